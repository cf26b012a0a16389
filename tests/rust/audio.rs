//! Sound through the crate's own API, against first principles. `tests/node/audio.test.mjs` has Python's numbers.

use std::f64::consts::TAU;

use tensorprep::ndarray::{Array1, Array2, arr1, arr2};
use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::seeded::noise;

fn run<T: Element>(spec: AudioSpec, samples: &Array1<T>, rate: usize) -> Vec<f32> {
    AudioPreprocessor::new(spec).unwrap().run(samples, rate).unwrap().tensor.into_iter().collect()
}

#[test]
fn every_length_of_frame_gives_the_filtered_discrete_fourier_transform() {
    for n_fft in (2..=130).chain([200, 240, 256, 400, 441, 480, 800, 1000, 1024, 1536]) {
        let samples: Array1<f32> =
            noise(n_fft as u32, n_fft).iter().map(|&byte| f32::from(byte) / 128.0 - 1.0).collect();
        // Slaney's scale is linear below 1 kHz, so at these rates each filter peaks on one bin and ends on its neighbours.
        let n_mels = n_fft / 2;
        let mel = MelOptions {
            n_fft,
            n_mels,
            f_max: Some((n_mels + 1) as f64),
            window: MelWindow::Rectangular,
            center: false,
            norm: None,
            ..MelOptions::librosa()
        };
        let powers = run(AudioSpec { mel: Some(mel), ..AudioSpec::at(n_fft) }, &samples, n_fft);
        assert_eq!(powers.len(), n_mels);
        for (power, bin) in powers.into_iter().zip(1..) {
            let sum = |wave: fn(f64) -> f64| -> f64 {
                let term = |(index, &sample)| f64::from(sample) * wave(TAU * (index * bin) as f64 / n_fft as f64);
                samples.iter().enumerate().map(term).sum()
            };
            let expected = sum(f64::cos).powi(2) + sum(f64::sin).powi(2);
            assert!((f64::from(power) - expected).abs() <= 1e-6 * expected + 1e-9, "bin {bin} of {n_fft}: {power}");
        }
    }
}

#[test]
fn a_resampled_tone_is_the_same_tone() {
    let tone = |rate: usize| Array1::from_shape_fn(rate / 10, |index| (TAU * 440.0 * index as f64 / rate as f64).sin());
    // The ends ring, for as long as each filter is.
    for (load, ends) in [(Load::Torchaudio, 16), (Load::Ffmpeg, 32), (Load::FfmpegS16, 32), (Load::Librosa, 200)] {
        for rate in [8000, 22_050, 44_100, 48_000] {
            let spec = AudioSpec { load: Some(load), ..AudioSpec::at(16_000) };
            let (resampled, expected) = (run(spec, &tone(rate), rate), tone(16_000));
            assert_eq!(resampled.len(), 1600);
            // torchaudio's passband is flat to about a thousandth.
            let is_close = |index: usize| (f64::from(resampled[index]) - expected[index]).abs() < 1e-3;
            assert!((ends..1600 - ends).all(is_close), "{load} from {rate}");
        }
    }
}

#[test]
fn every_length_of_frame_is_inverted() {
    let samples: Array1<f32> = noise(1, 4000).iter().map(|&byte| f32::from(byte) / 128.0 - 1.0).collect();
    for n_fft in (2..=130).chain([400, 441, 1024, 1536]) {
        let stft = StftOptions { n_fft, power: None, window: MelWindow::Hamming, ..StftOptions::torchaudio() };
        let mut prep = AudioPreprocessor::new(AudioSpec { stft: Some(stft), ..AudioSpec::at(8000) }).unwrap();
        let spectrogram = prep.run(&samples, 8000).unwrap().tensor;
        let back = prep.inverse(&spectrogram, Some(4000)).unwrap();
        assert_eq!(back.dim(), (1, 4000));
        assert!(back.iter().zip(&samples).all(|(back, sample)| (back - sample).abs() < 1e-5), "{n_fft}");
    }
}

#[test]
fn logarithms_are_within_two_units_in_the_last_place() {
    // A constant frame of two samples has the magnitudes 2x and 0.
    let values = (0..40_000).map(|index| f32::from_bits(0x0180_0000 + index * 52_361)).chain([0.5, 0.500_001]);
    let samples: Array1<f32> = values.flat_map(|value| [value; 2]).collect();
    let stft = StftOptions {
        n_fft: 2,
        hop_length: Some(2),
        window: MelWindow::Rectangular,
        center: false,
        power: Some(1.0),
        ..StftOptions::torchaudio()
    };
    let spec = AudioSpec { stft: Some(stft), ..AudioSpec::at(8000) };
    let ln = AudioSpec { log: Some(Log { min: 2e-38, offset: 0.0 }), ..spec.clone() };
    let log10 =
        AudioSpec { decibels: Some(Decibels { amin: 2e-38, multiplier: Some(1.0), ..Decibels::default() }), ..spec };
    for (spec, exact) in [(ln, f64::ln as fn(f64) -> f64), (log10, f64::log10)] {
        for (result, &sample) in run(spec, &samples, 8000).into_iter().zip(samples.iter().step_by(2)) {
            let expected = exact(2.0 * f64::from(sample));
            assert!((f64::from(result) - expected).abs() <= 2.0 * f64::from(f32::EPSILON) * expected.abs(), "{sample}");
        }
    }
}

#[test]
fn a_long_sound_is_refused_or_truncated_or_cut_into_chunks() {
    let spec = AudioSpec { length: Some(2), channels: Channels::Keep, ..AudioSpec::at(2) };
    let mut prep = AudioPreprocessor::new(spec).unwrap();
    let interleaved = arr2(&[[1.0_f32, -1.0], [2.0, -2.0], [3.0, -3.0]]);
    assert_eq!(prep.run(&interleaved.t(), 2).unwrap_err().kind(), ErrorKind::TooLarge);
    let (first, second) = (arr2(&[[1.0, 2.0], [-1.0, -2.0]]).into_dyn(), arr2(&[[3.0, 0.0], [-3.0, 0.0]]).into_dyn());
    assert_eq!(prep.run_truncated(&interleaved.t(), 2).unwrap().tensor, first);
    let chunks: Vec<_> = prep.run_chunks(&interleaved.t(), 2, 0.0).unwrap().map(Result::unwrap).collect();
    let chunk = |start, tensor, valid_length| AudioChunk { start, features: Features { tensor, valid_length } };
    assert_eq!(chunks, [chunk(0.0, first, 2), chunk(1.0, second, 1)]);
    assert_eq!(
        prep.run_chunks(&arr1(&[f32::NAN; 9]), 2, 0.0).unwrap().map(|chunk| chunk.is_err()).collect::<Vec<_>>(),
        [true]
    );
}

#[test]
fn whole_numbers_are_pcm_and_rows_are_channels() {
    let spec = || AudioSpec::at(8000);
    assert_eq!(run(spec(), &arr1(&[0_u8, 128, 192]), 8000), [-1.0, 0.0, 0.5]);
    assert_eq!(run(spec(), &arr1(&[i16::MIN, 0, 1 << 14]), 8000), [-1.0, 0.0, 0.5]);
    assert_eq!(run(spec(), &arr1(&[i32::MIN, 0, 1 << 30]), 8000), [-1.0, 0.0, 0.5]);

    let mut prep = AudioPreprocessor::new(spec()).unwrap();
    let interleaved = Array2::from_shape_vec((3, 2), vec![1.0_f32, 0.0, 0.5, 0.5, -1.0, 0.5]).unwrap();
    assert_eq!(prep.run(&interleaved.t(), 8000).unwrap().tensor.as_slice().unwrap(), [0.5, 0.5, -0.25]);
    let error = prep.run(&arr1(&[1_u16]), 8000).unwrap_err();
    assert_eq!(error.to_string(), "`samples` must hold floats, int16, int32 or uint8, but holds uint16");
}

#[test]
fn the_presets_equal_python() {
    let cases = crate::seeded::cases(include_str!("../fixtures/audio.json"));
    let cases: Vec<_> = cases.iter().filter(|case| case["group"] == "preset").collect();
    assert_eq!(cases.len(), 2);
    let samples: Array1<u8> = noise(1, 4000).into();
    let whisper = AudioSpec { load: Some(Load::Torchaudio), ..AudioSpec::whisper() };
    for (case, spec, tolerance) in [(cases[0], AudioSpec::desed(), 5e-3), (cases[1], whisper, 1e-3)] {
        let number = |value: &serde_json::Value| value.as_f64().unwrap() as f32;
        let result = AudioPreprocessor::new(spec).unwrap().run(&samples, 48_000).unwrap().tensor;
        assert_eq!(serde_json::json!(result.shape()), case["dims"]);
        for (index, value) in result.indexed_iter() {
            // A band's last value goes on to the end.
            let band = case["bands"][index[1]].as_array().unwrap();
            assert!((value - number(&band[index[2].min(band.len() - 1)])).abs() <= tolerance, "{index:?}");
        }
    }
}
