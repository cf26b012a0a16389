//! Scenarios for sound. Besides not panicking, a stream must equal the whole.

use tensorprep::ndarray::{Array2, Axis, concatenate, s};
use tensorprep::stream::*;
use tensorprep::*;

use super::draw::{Draw, MAX_BYTES};

fn rate(draw: &mut Draw) -> usize {
    let usual = if draw.flag() { draw.pick(&[800, 1600, 2205, 4800]) } else { draw.integer(500, 2000) };
    if draw.one_in(48) { draw.pick(&[0, 50, 768_001, usize::MAX]) } else { usual }
}

/// `usual`, or now and then a drawn number.
fn usually(draw: &mut Draw, usual: f64, max: f64) -> f64 {
    if draw.one_in(4) { draw.number(max) } else { usual }
}

fn mel(draw: &mut Draw) -> MelOptions {
    let n_fft = draw.integer(2, 200);
    MelOptions {
        like: draw.variant(),
        n_fft: draw.or_extreme(n_fft),
        win_length: draw.maybe(|draw| draw.count(2, n_fft)),
        hop_length: draw.maybe(|draw| draw.count(1, 150)),
        window: draw.variant(),
        periodic: draw.flag(),
        normalized: draw.flag(),
        power: usually(draw, 1.0, 4.0),
        center: draw.flag(),
        pad_mode: draw.variant(),
        n_mels: if draw.one_in(48) { draw.pick(&[0, 2049, usize::MAX]) } else { draw.integer(1, 12) },
        f_min: usually(draw, 0.0, 200.0),
        f_max: draw.maybe(|draw| draw.number(3000.0)),
        mel_scale: draw.variant(),
        norm: draw.maybe(Draw::variant),
        drop_last: draw.flag(),
    }
}

fn fbank(draw: &mut Draw) -> FbankOptions {
    FbankOptions {
        like: draw.variant(),
        n_mels: draw.count(4, 12),
        channel: draw.one_in(4).then(|| draw.count(0, 1)),
        min_duration: usually(draw, 0.0, 0.3),
        frame_length: draw.number(80.0),
        frame_shift: draw.number(80.0),
        snip_edges: draw.flag(),
        remove_dc_offset: draw.flag(),
        preemphasis_coefficient: usually(draw, 0.97, 1.0),
        window_type: draw.variant(),
        blackman_coeff: usually(draw, 0.42, 1.0),
        round_to_power_of_two: !draw.one_in(4),
        use_power: draw.flag(),
        low_freq: usually(draw, 20.0, 90.0),
        high_freq: -usually(draw, 0.0, 40.0),
        vtln_warp: usually(draw, 1.0, 2.0),
        vtln_low: usually(draw, 100.0, 200.0),
        vtln_high: -usually(draw, 50.0, 200.0),
        use_log_fbank: draw.flag(),
        use_energy: draw.flag(),
        raw_energy: draw.flag(),
        energy_floor: usually(draw, 1.0, 2.0),
        htk_compat: draw.flag(),
        subtract_mean: draw.one_in(6),
    }
}

fn spec(draw: &mut Draw) -> AudioSpec {
    let kind = draw.integer(0, 4);
    AudioSpec {
        length: draw.one_in(3).then(|| draw.count(1, 1500)),
        gain: usually(draw, 1.0, 100.0),
        mel: (kind < 2 || draw.one_in(48)).then(|| mel(draw)),
        fbank: (kind > 2).then(|| fbank(draw)),
        decibels: draw.one_in(if kind < 2 { 2 } else { 12 }).then(|| Decibels {
            reference: if draw.one_in(6) { Reference::Max } else { Reference::Value(draw.number(2.0)) },
            amin: usually(draw, 1e-10, 1.0),
            multiplier: draw.maybe(|draw| draw.number(20.0)),
            top_db: draw.one_in(6).then(|| draw.number(80.0)),
            clamp: draw.maybe(|draw| [-draw.number(50.0), draw.number(50.0)]),
        }),
        log: draw.one_in(12).then(|| Log { min: usually(draw, 0.0, 1.0), offset: draw.number(1.0) }),
        standardize: draw.one_in(5).then(|| Standardize {
            center: draw.flag(),
            scale: draw.flag(),
            unbiased: draw.flag(),
            eps: usually(draw, 0.0, 1.0),
        }),
        pad: draw.maybe(|draw| PadSteps {
            length: draw.maybe(|draw| draw.count(1, 40)),
            multiple: draw.count(1, 5),
            value: draw.number(2.0),
        }),
        normalize: draw
            .one_in(3)
            .then(|| BandNormalize { mean: draw.number(2.0).into(), std: draw.number(2.0).into() }),
        stack: if draw.one_in(3) { draw.count(1, 4) } else { 1 },
        layout: draw.maybe(Draw::variant),
        ..AudioSpec::at(rate(draw))
    }
}

pub fn sounds(draw: &mut Draw) -> Result<()> {
    let (spec, rate) = (spec(draw), rate(draw));
    let (channels, len) = (draw.length(2), draw.pick(&[0, 1, 30, 300, 1000, 1000, 1000]) + draw.integer(0, 1) * 53);
    let outlier = (draw.integer(0, 4000), draw.number(1.0) as f32);
    let sample = |(channel, index)| {
        if index == outlier.0 { outlier.1 } else { ((index * index + channel) % 97) as f32 / 97.0 - 0.4 }
    };
    let samples = Array2::from_shape_fn((channels, len), sample);

    let mut prep = AudioPreprocessor::new(spec.clone())?;
    let whole = prep.run(&samples, rate)?;
    let time = match spec.layout {
        Some(AudioLayout::Nct) => Axis(2),
        None if spec.mel.is_some() => Axis(2),
        _ => Axis(1),
    };
    assert!(whole.valid_length <= whole.tensor.len_of(time));

    let (mut stream, mut pieces, mut start) = (prep.stream(rate)?, Vec::new(), 0);
    while start < len {
        let most = draw.pick(&[40, 3, 400]);
        let end = len.min(start + 1 + draw.integer(0, most));
        pieces.push(stream.push(&samples.slice(s![.., start..end]))?);
        start = end;
    }
    pieces.push(stream.flush().expect("the whole sound was long enough"));
    let joined = concatenate(time, &pieces.iter().map(|piece| piece.view()).collect::<Vec<_>>()).unwrap();
    assert_eq!(joined.shape(), whole.tensor.shape());
    assert!(joined.iter().zip(&whole.tensor).all(|(a, b)| a == b || (a.is_nan() && b.is_nan())), "{spec:?}");
    Ok(())
}

/// A stream at any position, with arbitrary bytes in its ring buffer, and channels of any type.
pub fn live_streams(draw: &mut Draw) -> Result<()> {
    let plan = AudioPlan::new(&spec(draw), rate(draw))?;
    let received =
        draw.pick(&[0, 700, 1 << 24, 1 << 29, 1 << 32, 1 << 42, u64::MAX - 999]) + draw.integer(0, 999) as u64;
    let live = Live::new(&plan, received)?;
    let len = draw.integer(0, 300);
    let (dtype, dims, data) = draw.tensor(&[len]);
    let channels = vec![TensorRef::new("channel", dtype, &dims, &data)?; draw.length(1)];
    let sound = if draw.one_in(4) { None } else { Some(Sound::new("channels", &channels)?) };
    let bytes = 4 * live.next(sound)?.dims().iter().product::<usize>();
    if bytes.max(live.ring_bytes()) <= MAX_BYTES {
        let (mut ring, mut output) = (draw.buffer(live.ring_bytes()), draw.buffer(bytes));
        live.advance(sound, &mut ring, &mut output, &mut Scratch::default())?;
    }
    Ok(())
}
