//! Drawn specs for sound.

use tensorprep::*;

use super::draw::Draw;

pub fn rate(draw: &mut Draw) -> usize {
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
        padding: draw.one_in(4).then(|| [draw.count(0, n_fft), draw.count(0, n_fft)]),
        n_mels: if draw.one_in(48) { draw.pick(&[0, 2049, usize::MAX]) } else { draw.integer(1, 12) },
        f_min: usually(draw, 0.0, 200.0),
        f_max: draw.maybe(|draw| draw.number(3000.0)),
        mel_scale: draw.variant(),
        norm: draw.maybe(Draw::variant),
        drop_last: draw.flag(),
    }
}

pub fn stft(draw: &mut Draw) -> StftOptions {
    let MelOptions { like, n_fft, win_length, hop_length, window, periodic, power, center, pad_mode, padding, .. } =
        mel(draw);
    let (normalized, power) = (draw.maybe(Draw::variant), draw.flag().then_some(power));
    StftOptions { like, n_fft, win_length, hop_length, window, periodic, normalized, power, center, pad_mode, padding }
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

pub fn spec(draw: &mut Draw) -> AudioSpec {
    let kind = draw.integer(0, 5);
    let length = draw.one_in(3).then(|| draw.count(1, 3000));
    AudioSpec {
        load: draw.maybe(Draw::variant),
        resample: draw.one_in(16).then(|| SincOptions {
            resampling_method: draw.variant(),
            lowpass_filter_width: draw.count(1, 20),
            rolloff: usually(draw, 0.99, 1.0),
            beta: usually(draw, 14.0, 100.0),
        }),
        channels: draw.variant(),
        length,
        fill: Fill {
            mode: if length.is_some() || draw.one_in(48) { draw.variant() } else { FillMode::Zeros },
            multiple: if draw.one_in(4) { draw.count(1, 130) } else { 1 },
        },
        preemphasis: usually(draw, 0.0, 1.0),
        stft: (kind == 5).then(|| stft(draw)),
        mfcc: draw.one_in(10).then(|| Mfcc { n_mfcc: draw.count(1, 4), lifter: usually(draw, 0.0, 30.0) }),
        deltas: draw.one_in(6).then(|| Deltas {
            order: draw.count(1, 2),
            width: draw.maybe(|draw| draw.count(3, 7)),
            only: draw.flag(),
        }),
        mask: draw
            .one_in(6)
            .then(|| StepMask { samples: draw.count(1, 300), value: draw.maybe(|draw| draw.number(2.0)) }),
        gain: usually(draw, 1.0, 100.0),
        mel: (kind < 2 || draw.one_in(48)).then(|| mel(draw)),
        fbank: (kind == 3 || kind == 4).then(|| fbank(draw)),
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
            std_eps: usually(draw, 0.0, 1.0),
        }),
        pad: draw.maybe(|draw| PadSteps {
            length: draw.maybe(|draw| draw.count(1, 200)),
            multiple: draw.count(1, 5),
            value: draw.number(2.0),
        }),
        normalize: draw
            .one_in(3)
            .then(|| BandNormalize { mean: draw.number(2.0).into(), std: draw.number(2.0).into() }),
        stack: if draw.one_in(3) { draw.count(1, 4) } else { 1 },
        layout: draw.maybe(Draw::variant),
        sample_rate: rate(draw),
    }
}
