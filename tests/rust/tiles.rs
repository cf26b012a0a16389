//! Padding and shuffling against NumPy and torch, and blending against its definition.

use std::f64::consts::PI;

use bytemuck::{cast_slice, cast_slice_mut};
use serde_json::{Value as Json, json};
use tensorprep::buffer::Scratch;
use tensorprep::geometry::Size;
use tensorprep::sampling::randperm;
use tensorprep::tensor::Tensor;
use tensorprep::tile::{Canvas, Grid, Padded, Strips, Window};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json::field;
use crate::seeded::{cases, digest, noise};

fn cases_of(kind: &str) -> Vec<Json> {
    let all = cases(include_str!("../fixtures/tiles.json"));
    let chosen: Vec<_> = all.into_iter().filter(|case| case["kind"] == kind).collect();
    assert!(chosen.len() > 20);
    chosen
}

fn number(json: &Json) -> usize {
    json.as_u64().unwrap() as usize
}

#[test]
fn padding_equals_numpy() {
    let mut scratch = Scratch::default();
    for case in cases_of("pad") {
        let bytes = noise(number(&case["seed"]) as u32, number(&case["bytes"]));
        let input = bytes.as_slice();
        let tensor = Tensor::new("image", &field("image", &case), &input, bytes.len()).unwrap();
        let padded = Padded::new(&tensor, &field("", &case), &field("options", &case["options"])).unwrap();
        let mut output = vec![0xa5_u8; tensor.dims[0] * padded.size().area() as usize * tensor.dtype.size()];
        padded.write(&mut output, &mut scratch).unwrap();
        assert_eq!(digest(&output), case["digest"], "{case}");
    }
}

#[test]
fn randperm_equals_torch() {
    for case in cases_of("randperm") {
        let mut order = vec![0; number(&case["n"])];
        randperm(&mut order, number(&case["seed"]) as u32);
        let words: Vec<_> = order.into_iter().map(|index| index as u32).collect();
        assert_eq!(digest(cast_slice(&words)), case["digest"], "{case}");
    }
}

/// The left and the top edges of a grid's windows.
fn offsets(raster: &Json, options: &Json) -> (Vec<usize>, Vec<usize>) {
    let grid = Grid::new(&field("raster", raster), &field("options", options)).unwrap();
    let mut columns = vec![0; grid.offset_count()];
    grid.write_offsets(&mut columns);
    let rows = columns.split_off(grid.columns());
    (columns, rows)
}

#[test]
fn grids_reach_the_largest_raster_without_overflow() {
    let side = 1_usize << 30;
    let raster = json!({ "width": side, "height": side });
    let options = |edge| json!({ "size": 1 << 20, "stride": side - 1, "edge": edge });
    assert_eq!(offsets(&raster, &options("shift")).0, [0, side - (1 << 20)]);
    assert_eq!(offsets(&raster, &options("pad")).1, [0, side - 1]);
}

/// A canvas small enough for one strip.
struct OneStrip(Vec<f32>);

impl Strips for OneStrip {
    fn read(&self, strip: usize, offset: usize, into: &mut [u8]) {
        assert_eq!(strip, 0);
        into.copy_from_slice(&cast_slice(&self.0)[offset..][..into.len()]);
    }

    fn write(&mut self, _: usize, offset: usize, from: &[u8]) {
        cast_slice_mut(&mut self.0)[offset..][..from.len()].copy_from_slice(from);
    }
}

#[test]
fn blending_is_a_weighted_mean_at_every_width() {
    let mut scratch = Scratch::default();
    for (side, blend) in (1..=33_usize).flat_map(|side| [(side, "average"), (side, "hann")]) {
        let size = Size { width: 2 * side + 1, height: side + 2 };
        let (raster, area) = (json!({ "width": size.width, "height": size.height }), size.area() as usize);
        let options = json!({ "channels": 1, "blend": blend });
        let canvas = Canvas::read(&field("size", &raster), &field("options", &options)).unwrap();
        let mut strip = OneStrip([vec![f32::NAN; area], vec![0.0; area]].concat());
        let (mut sums, mut weights) = (vec![0.0; area], vec![0.0; area]);
        let taper = |i: usize| if blend == "hann" { (PI * (i as f64 + 0.5) / side as f64).sin().powi(2) } else { 1.0 };

        let (columns, rows) = offsets(&raster, &json!({ "size": side, "stride": side.div_ceil(2), "edge": "pad" }));
        for (x, y) in rows.iter().flat_map(|&y| columns.iter().map(move |&x| (x, y))) {
            let levels = noise((y * size.width + x) as u32, side * side);
            let (input, header) = (levels.as_slice(), json!({ "type": "uint8", "dims": [1, side, side] }));
            let tile = Tensor::new("tile", &field("tile", &header), &input, levels.len()).unwrap();
            let rect = json!({ "x": x, "y": y, "width": side, "height": side });
            canvas.add(Window::read(&field("window", &rect), size).unwrap(), &tile, &mut strip, &mut scratch).unwrap();
            for (i, &level) in levels.iter().enumerate() {
                let (column, row) = (x + i % side, y + i / side);
                if column < size.width && row < size.height {
                    let weight = taper(i % side) * taper(i / side);
                    sums[row * size.width + column] += weight * f64::from(level);
                    weights[row * size.width + column] += weight;
                }
            }
        }
        for (i, &mean) in strip.0[..area].iter().enumerate() {
            // A few float32 steps at the top of the range of levels.
            assert!((f64::from(mean) - sums[i] / weights[i]).abs() < 255.0 * 2e-7, "{blend} {side} at {i}");
        }
    }
}
