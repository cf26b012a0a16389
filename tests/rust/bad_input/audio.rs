//! Scenarios for sound. Besides not panicking, streams and windows must equal the whole, and chunks must cover it.

use tensorprep::ndarray::{Array2, ArrayD, Axis, concatenate, s};
use tensorprep::stream::*;
use tensorprep::*;

use super::audio_spec::{rate, spec, stft};
use super::draw::{Draw, MAX_BYTES};

fn samples(draw: &mut Draw) -> Array2<f32> {
    let (channels, len) = (draw.length(2), draw.pick(&[0, 1, 30, 300, 1000, 1000, 1000]) + draw.integer(0, 1) * 53);
    let outlier = (draw.integer(0, 4000), draw.number(1.0) as f32);
    let sample = |(channel, index)| {
        if index == outlier.0 { outlier.1 } else { ((index * index + channel) % 97) as f32 / 97.0 - 0.4 }
    };
    Array2::from_shape_fn((channels, len), sample)
}

/// Calls `push` with one part of the samples after another.
fn in_parts(draw: &mut Draw, samples: &Array2<f32>, mut push: impl FnMut(Array2<f32>) -> Result<()>) -> Result<()> {
    let mut start = 0;
    loop {
        let most = draw.pick(&[40, 3, 400]);
        let end = samples.ncols().min(start + 1 + draw.integer(0, most));
        push(samples.slice(s![.., start..end]).to_owned())?;
        if end == samples.ncols() {
            return Ok(());
        }
        start = end;
    }
}

fn assert_same(ours: &ArrayD<f32>, whole: &ArrayD<f32>, spec: &AudioSpec) {
    assert_eq!(ours.shape(), whole.shape(), "{spec:?}");
    let difference = ours.iter().zip(whole).find(|(a, b)| a != b && !(a.is_nan() && b.is_nan()));
    assert_eq!(difference, None, "{spec:?}");
}

pub fn sounds(draw: &mut Draw) -> Result<()> {
    let (spec, rate, samples) = (spec(draw), rate(draw), samples(draw));
    let mut prep = AudioPreprocessor::new(spec.clone())?;
    let whole = prep.run(&samples, rate).or_else(|error| prep.run_truncated(&samples, rate).and(Err(error)))?;
    let time = match spec.layout {
        Some(AudioLayout::Nct | AudioLayout::N1tc) => Axis(2),
        None if spec.mel.is_some() || spec.stft.is_some() => Axis(2),
        _ => Axis(1),
    };
    assert!(whole.valid_length <= whole.tensor.len_of(time));

    let (mut stream, mut pieces) = (prep.stream(rate)?, Vec::new());
    in_parts(draw, &samples, |part| stream.push(&part).map(|piece| pieces.push(piece)))?;
    pieces.push(stream.flush().expect("the whole sound was long enough"));
    let joined = concatenate(time, &pieces.iter().map(|piece| piece.view()).collect::<Vec<_>>()).unwrap();
    // In soxr's cascade, a sample near the largest float overflows between two filters. The second then makes NaN a
    // little ahead of it, at a step that the stream has already given.
    let like = spec.stft.map(|stft| stft.like).or(spec.mel.map(|mel| mel.like));
    let uses_soxr = spec.load.map_or(like == Some(MelLibrary::Librosa), |load| load == Load::Librosa);
    if !(uses_soxr && samples.iter().any(|sample| sample.abs() > 1e38)) {
        assert_same(&joined, &whole.tensor, &spec);
    }
    Ok(())
}

pub fn sliding_windows(draw: &mut Draw) -> Result<()> {
    let (spec, rate, samples, seconds) = (spec(draw), rate(draw), samples(draw), draw.number(1.0));
    let mut prep = AudioPreprocessor::new(spec.clone())?;
    if seconds * rate as f64 > MAX_BYTES as f64 && seconds < 1e9 {
        return Ok(());
    }
    let mut window = prep.window(rate, seconds)?;
    in_parts(draw, &samples, |part| window.push(&part))?;
    let start = samples.ncols().saturating_sub(((seconds * rate as f64).round() as usize).max(1));
    let whole = prep.run_truncated(&samples.slice(s![.., start..]), rate)?;
    assert_same(&window.latest()?.tensor, &whole.tensor, &spec);
    Ok(())
}

pub fn chunks(draw: &mut Draw) -> Result<()> {
    let (spec, rate, samples) = (spec(draw), rate(draw), samples(draw));
    let overlap = if draw.flag() { draw.number(0.1) } else { 0.0 };
    let mut prep = AudioPreprocessor::new(spec.clone())?;
    let chunks = prep.run_chunks(&samples, rate, overlap)?.take(50).collect::<Result<Vec<_>>>()?;
    assert!(chunks[0].start == 0.0 && chunks.is_sorted_by(|a, b| a.start <= b.start), "{spec:?}");
    if let Ok(whole) = prep.run(&samples, rate) {
        assert_eq!(chunks.len(), 1, "{spec:?}");
        assert_same(&chunks[0].features.tensor, &whole.tensor, &spec);
    }
    Ok(())
}

/// A spectrogram of any type, whose dims are near to those that the spec takes.
pub fn inverses(draw: &mut Draw) -> Result<()> {
    let stft = StftOptions { power: draw.one_in(48).then_some(2.0), ..stft(draw) };
    let (is_by_step, spec) = (draw.flag(), AudioSpec { stft: Some(stft), ..AudioSpec::at(8000) });
    let plan = AudioPlan::new(&AudioSpec { layout: is_by_step.then_some(AudioLayout::Ntc), ..spec }, 8000)?;
    let (channels, bins, steps) = (draw.length(2), stft.n_fft / 2 + 1, draw.integer(0, 9));
    let (dtype, dims, data) =
        draw.tensor(&if is_by_step { [channels, steps, bins, 2] } else { [channels, bins, steps, 2] });
    let tensor = TensorRef::new("spectrogram", dtype, &dims, &data)?;
    let inverse = Inverse::new(&plan, &tensor, draw.maybe(|draw| draw.count(0, 2000)))?;
    let [channels, len] = inverse.dims();
    if 4 * len <= MAX_BYTES {
        inverse.write(draw.count(0, channels - 1), &mut draw.buffer(4 * len), &mut Scratch::default())?;
    }
    Ok(())
}

/// A stream at any position, with arbitrary bytes in its ring buffer, and channels of any type.
pub fn live_streams(draw: &mut Draw) -> Result<()> {
    let plan = AudioPlan::new(&spec(draw), rate(draw))?;
    let received =
        draw.pick(&[0, 700, 1 << 24, 1 << 29, 1 << 32, 1 << 42, u64::MAX - 999]) + draw.integer(0, 999) as u64;
    let count = draw.length(1);
    let live = Live::new(&plan, draw.or_extreme(count), received)?;
    let len = draw.integer(0, 300);
    let (dtype, dims, data) = draw.tensor(&[len]);
    let channels = vec![TensorRef::new("channel", dtype, &dims, &data)?; count];
    let sound = if draw.one_in(4) { None } else { Some(Sound::new("channels", &channels)?) };
    let bytes = 4 * live.next(sound)?.dims().iter().product::<usize>();
    if bytes.max(live.ring_bytes()) <= MAX_BYTES {
        let (mut ring, mut output) = (draw.buffer(live.ring_bytes()), draw.buffer(bytes));
        live.advance(sound, &mut ring, &mut output, &mut Scratch::default())?;
    }
    Ok(())
}
