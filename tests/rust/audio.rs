//! Sound through the crate's own API, against first principles. `tests/node/audio.test.mjs` has Python's numbers.

use std::f64::consts::TAU;

use tensorprep::ndarray::{Array1, Array2, arr1};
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
    for rate in [8000, 22_050, 44_100, 48_000] {
        let (resampled, expected) = (run(AudioSpec::at(16_000), &tone(rate), rate), tone(16_000));
        assert_eq!(resampled.len(), 1600);
        // The ends ring, and the filter's passband is flat to about a thousandth.
        assert!((16..1584).all(|index| (f64::from(resampled[index]) - expected[index]).abs() < 1e-3), "from {rate}");
    }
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
    for (case, spec, tolerance) in [(cases[0], AudioSpec::desed(), 5e-3), (cases[1], AudioSpec::whisper(), 1e-3)] {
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
