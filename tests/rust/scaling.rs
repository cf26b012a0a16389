//! Scalers, `normalize` and batch norm against plain reference loops.

use tensorprep::ndarray::{Array2, Array3, array};
use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::seeded::noise;

fn floats(seed: u32, count: usize) -> Vec<f32> {
    noise(seed, count).into_iter().map(|level| f32::from(level) / 64.0).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[track_caller]
fn assert_close(actual: &[f32], expected: &[f64]) {
    assert_eq!(actual.len(), expected.len());
    for (index, (&a, &b)) in actual.iter().zip(expected).enumerate() {
        assert!((f64::from(a) - b).abs() <= 1e-6 * b.abs().max(1.0), "element {index} is {a}, not {b}");
    }
}

#[test]
fn instance_statistics_are_right_at_every_width() {
    use NormType::*;
    for width in 2..=41 {
        let data = floats(width as u32, 3 * width);
        let x = Array2::from_shape_vec((3, width), data.clone()).unwrap();
        for (normtype, nodata) in [(Standard, None), (Standard, Some(-1.0)), (Mean, None), (MinMax, Some(-1.0))] {
            let (statistic, axes) = (Some(Statistic::Instance), Some(vec![1]));
            let scaler = Scaler::new(ScalerOptions {
                statistic,
                normtype: Some(normtype),
                axes,
                nodata,
                ..ScalerOptions::default()
            });
            let output = scaler.unwrap().transform(&x).unwrap();
            for (row, output) in data.chunks(width).zip(output.as_slice().unwrap().chunks(width)) {
                let values = || row.iter().map(|&x| f64::from(x));
                let (middle, low, high) = (mean(values()), values().fold(9.0, f64::min), values().fold(0.0, f64::max));
                let variance = values().map(|x| (x - middle).powi(2)).sum::<f64>() / (width - 1) as f64;
                let (center, spread) = match normtype {
                    Standard => (middle, variance.sqrt() + 1e-8),
                    Mean => (middle, 1.0),
                    _ => (low, high - low + 1e-8),
                };
                assert_close(output, &values().map(|x| (x - center) / spread).collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn levels_normalise_in_float32_at_every_width_and_in_both_layouts() {
    let (means, stds) = ([0.485_f32, 0.456, 0.406], [0.229_f32, -0.224, 0.225]);
    for width in 1..=41 {
        let levels = Array2::from_shape_vec((3, width), noise(width as u32, 3 * width)).unwrap();
        for (axis, levels) in [(0, levels.view()), (1, levels.t())] {
            let (mean, std) = (means.map(f64::from).into(), stds.map(f64::from).into());
            let output = normalize(&levels, &NormalizeOptions { scale: None, mean, std, axis: Some(axis) }).unwrap();
            for ((row, column), &level) in levels.indexed_iter() {
                let channel = if axis == 0 { row } else { column };
                assert_eq!(output[(row, column)], (f32::from(level) / 255.0 - means[channel]) / stds[channel]);
            }
        }
    }
}

#[test]
fn batch_norm_and_its_gradient_are_right_at_every_width() {
    for width in 2..=41 {
        let (xs, gs) = (floats(1, 2 * width), floats(2, 2 * width));
        let [x, grad] = [&xs, &gs].map(|values| Array3::from_shape_vec((2, 1, width), values.clone()).unwrap());
        let mut layer = BatchNorm2d::new(2, BatchNormOptions::default()).unwrap();
        let output = layer.forward(&x, Mode::Train).unwrap().into_flat().to_vec();
        let input = layer.backward(&x, &grad, Mode::Train).unwrap().input.into_flat().to_vec();
        for range in [0..width, width..2 * width] {
            let [x, g] = [&xs, &gs].map(|all| all[range.clone()].iter().map(|&v| f64::from(v)).collect::<Vec<_>>());
            let middle = mean(x.iter().copied());
            let std = (mean(x.iter().map(|x| (x - middle).powi(2))) + 1e-5).sqrt();
            let z: Vec<_> = x.iter().map(|x| (x - middle) / std).collect();
            assert_close(&output[range.clone()], &z);
            let (mean_g, mean_gz) = (mean(g.iter().copied()), mean(g.iter().zip(&z).map(|(g, z)| g * z)));
            let expected: Vec<_> = g.iter().zip(&z).map(|(g, z)| (g - mean_g - z * mean_gz) / std).collect();
            assert_close(&input[range], &expected);
        }
    }
}

#[test]
fn a_call_that_fails_changes_nothing() {
    let mut scaler = Scaler::new(ScalerOptions { axes: Some(vec![0]), ..ScalerOptions::default() }).unwrap();
    assert_eq!(scaler.transform(&array![1.0]).unwrap_err().kind(), ErrorKind::NotFitted);
    scaler.fit([array![1.0, 3.0].view()]).unwrap();
    let before = scaler.clone();
    assert!(scaler.fit([array![5.0], array![f64::NAN]]).is_err());
    assert!(scaler.fit([Array2::<f32>::zeros((0, 1))]).is_err());
    assert!(scaler.partial_fit(&array![[1.0]]).is_err());
    assert_eq!(scaler, before);

    let mut layer = BatchNorm2d::new(2, BatchNormOptions::default()).unwrap();
    let before = layer.clone();
    assert!(layer.forward(&array![[[1.0, 2.0]], [[3.0, f64::INFINITY]]], Mode::Train).is_err());
    assert!(layer.step(&array![1.0, 1.0], &array![1.0, 1e300], 1e300).is_err());
    let state = BatchNormStateDict { weight: array![5.0, 5.0], running_var: array![1.0, -1.0], ..layer.state_dict() };
    assert!(layer.load_state_dict(&state).is_err());
    assert_eq!(layer, before);
}
