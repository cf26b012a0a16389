//! Tilings, and the statistics and maps that run on them, against plain loops.

use serde_json::json;
use tensorprep::batch_norm::BatchNorm;
use tensorprep::buffer::{Input, Scratch};
use tensorprep::kernel::moments::{Measure, Summary};
use tensorprep::scaler::{Scaler, normalize};
use tensorprep::statistics::{AxisSet, Tiling};
use tensorprep::tensor::{DType, Tensor};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json::field;
use crate::seeded::{noise, word};

fn tensor<'a>(dtype: DType, dims: &[usize], data: &'a dyn Input) -> Tensor<'a> {
    Tensor { name: "x", dtype, dims: dims.to_vec(), data }
}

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
fn a_tiling_visits_each_element_once_and_in_its_group() {
    const LENGTHS: [usize; 12] = [1, 1, 2, 2, 3, 5, 15, 16, 33, 1023, 1025, 8193];
    for seed in 0..600 {
        let mut dims = Vec::new();
        for axis in 0..=seed % 6 {
            let len = LENGTHS[word(seed, axis) as usize % LENGTHS.len()];
            dims.push(if len * dims.iter().product::<usize>() > 60_000 { 1 } else { len });
        }
        let reduced = (0..6).filter(|axis| word(seed, 9) >> axis & 1 == 1).fold(AxisSet::default(), AxisSet::with);
        let group_of = |mut index: usize| {
            let (mut group, mut stride) = (0, 1);
            for (axis, &len) in dims.iter().enumerate().rev() {
                if !reduced.has(axis) {
                    group += index % len * stride;
                    stride *= len;
                }
                index /= len;
            }
            group
        };
        let (tiling, mut visits) = (Tiling::new(&dims, reduced), vec![0; dims.iter().product()]);
        for block in tiling.blocks() {
            for tile in tiling.tiles(&block) {
                assert!(tile.len <= tiling.room());
                for place in 0..tile.len {
                    let group = block.groups.start + usize::from(tiling.owners()[place / tiling.run()]);
                    assert!(block.groups.contains(&group));
                    assert_eq!(group, group_of(tile.start + place), "{dims:?} {reduced:?}");
                    visits[tile.start + place] += 1;
                }
            }
        }
        assert!(visits.iter().all(|&count| count == 1), "{dims:?} {reduced:?}");
    }
    assert_eq!(Tiling::new(&[3, 0, 2], AxisSet::ALL).blocks().count(), 0);
}

#[test]
fn instance_statistics_are_right_at_every_width() {
    let mut scratch = Scratch::default();
    for width in 2..=41 {
        let data = floats(width as u32, 3 * width);
        let data = data.as_slice();
        for (normtype, nodata) in [("standard", false), ("standard", true), ("mean", false), ("minmax", true)] {
            let mut options = json!({ "statistic": "instance", "normtype": normtype, "axes": [1] });
            if nodata {
                options["nodata"] = json!(-1);
            }
            let (scaler, mut output) = (Scaler::read(&field("options", &options)).unwrap(), vec![f32::NAN; 3 * width]);
            let x = tensor(DType::Float32, &[3, width], &data);
            scaler.transform(None, &x, false, &mut output, &mut scratch).unwrap();
            for (row, output) in data.chunks(width).zip(output.chunks(width)) {
                let values = || row.iter().map(|&x| f64::from(x));
                let (middle, low, high) = (mean(values()), values().fold(9.0, f64::min), values().fold(0.0, f64::max));
                let variance = values().map(|x| (x - middle).powi(2)).sum::<f64>() / (width - 1) as f64;
                let (center, spread) = match normtype {
                    "standard" => (middle, variance.sqrt() + 1e-8),
                    "mean" => (middle, 1.0),
                    _ => (low, high - low + 1e-8),
                };
                assert_close(output, &values().map(|x| (x - center) / spread).collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn levels_normalise_in_float32_at_every_width_and_in_both_layouts() {
    let (means, stds, mut scratch) = ([0.485_f32, 0.456, 0.406], [0.229_f32, -0.224, 0.225], Scratch::default());
    for width in 1..=41 {
        let levels = noise(width as u32, 3 * width);
        for (axis, dims) in [(0, [3, width]), (1, [width, 3])] {
            let options = field("options", &json!({ "mean": means, "std": stds, "axis": axis }));
            let (data, mut output) = (levels.as_slice(), vec![f32::NAN; levels.len()]);
            normalize(&tensor(DType::Uint8, &dims, &data), &options, false, &mut output, &mut scratch).unwrap();
            for (index, (&level, actual)) in levels.iter().zip(output).enumerate() {
                let channel = if axis == 0 { index / width } else { index % 3 };
                assert_eq!(actual, (f32::from(level) / 255.0 - means[channel]) / stds[channel]);
            }
        }
    }
}

#[test]
fn batch_norm_and_its_gradient_are_right_at_every_width() {
    let mut scratch = Scratch::default();
    for width in 2..=41 {
        let (xs, gs) = (floats(1, 2 * width), floats(2, 2 * width));
        let (xs, gs, dims) = (xs.as_slice(), gs.as_slice(), [2, 1, width]);
        let (x, grad) = (tensor(DType::Float32, &dims, &xs), tensor(DType::Float32, &dims, &gs));
        let mut layer = BatchNorm::new(&field("channels", &json!(2)), &field("options", &json!({}))).unwrap();
        let (mut output, mut input) = (vec![f32::NAN; 2 * width], vec![f32::NAN; 2 * width]);
        layer.forward(&x, true, &mut output, &mut scratch).unwrap();
        layer.backward(&x, &grad, true, &mut input, &mut scratch).unwrap();
        for range in [0..width, width..2 * width] {
            let [x, g] = [xs, gs].map(|all| all[range.clone()].iter().map(|&v| f64::from(v)).collect::<Vec<_>>());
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
fn summaries_merge_by_count() {
    // The values 1 and 3 with the values 5 and 7, and with nothing.
    let mut summary = Summary::default();
    for (count, figures) in [(2.0, [2.0, 1.0]), (0.0, [0.0, 0.0]), (2.0, [6.0, 1.0])] {
        summary.merge(Summary { count, figures }, Measure::Moments);
    }
    assert_eq!(summary, Summary { count: 4.0, figures: [4.0, 5.0] });
}
