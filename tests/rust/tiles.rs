//! Padding and shuffling against NumPy and torch, and blending against its definition.

use std::f64::consts::PI;

use bytemuck::cast_slice;
use serde_json::Value as Json;
use tensorprep::ndarray::{Array2, Array3, Axis, array, concatenate};
use tensorprep::stream::{DType, Grid, Padding, Scratch, TensorRef};
use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json::{count, named, size};
use crate::seeded::{cases, digest, noise};

fn cases_of(kind: &str) -> Vec<Json> {
    let all = cases(include_str!("../fixtures/tiles.json"));
    let chosen: Vec<_> = all.into_iter().filter(|case| case["kind"] == kind).collect();
    assert!(chosen.len() > 20);
    chosen
}

#[test]
fn padding_equals_numpy() {
    for case in cases_of("pad") {
        let bytes = noise(count(&case["seed"]) as u32, count(&case["bytes"]));
        let dims: Vec<_> = case["dims"].as_array().unwrap().iter().map(count).collect();
        let dtype = DType::named(case["type"].as_str().unwrap()).unwrap();
        let (given, image) = (&case["options"], TensorRef::new("image", dtype, &dims, &bytes).unwrap());
        let image_value = given["imageValue"].as_f64().unwrap_or(0.0);
        let options = PadOptions { image_value, mode: named(&given["mode"]), ..PadOptions::default() };
        let padding = Padding::of_image(&image, size(&case["size"]), &options).unwrap();
        let mut output = vec![0xa5_u8; padding.dims().iter().product::<usize>() * dtype.size()];
        padding.write(&mut output, &mut Scratch::default()).unwrap();
        assert_eq!(digest(&output), case["digest"], "{case}");
    }
}

#[test]
fn randperm_equals_torch() {
    for case in cases_of("randperm") {
        let order = randperm(count(&case["n"]), count(&case["seed"]) as u32).unwrap();
        let words: Vec<_> = order.into_iter().map(|index| index as u32).collect();
        assert_eq!(digest(cast_slice(&words)), case["digest"], "{case}");
    }
}

#[test]
fn grids_reach_the_largest_raster_without_overflow() {
    let side = 1_usize << 30;
    let (size, stride) = (Size::square(1 << 20), Size::square(side - 1));
    let grid = |edge| Grid::new(Size::square(side), &GridOptions { size, stride, edge }).unwrap();
    assert_eq!(grid(Edge::Shift).columns, [[0, 1 << 20], [side - (1 << 20), 1 << 20]]);
    assert_eq!(grid(Edge::Pad).rows, [[0, 1 << 20], [side - 1, 1 << 20]]);
}

#[test]
fn blending_is_a_weighted_mean_at_every_width() {
    for (side, blend) in (1..=33_usize).flat_map(|side| [(side, Blend::Average), (side, Blend::Hann)]) {
        let size = Size::new(2 * side + 1, side + 2);
        let mut stitcher = Stitcher::new(size, StitcherOptions { channels: 1, blend }).unwrap();
        let [mut sums, mut weights] = [(); 2].map(|()| Array2::<f64>::zeros((size.height, size.width)));
        let taper = |i: usize| match blend {
            Blend::Hann => (PI * (i as f64 + 0.5) / side as f64).sin().powi(2),
            Blend::Average => 1.0,
        };
        let grid = GridOptions { size: Size::square(side), stride: Size::square(side.div_ceil(2)), edge: Edge::Pad };
        for window in grid_windows(size, &grid).unwrap() {
            let levels = noise((window.y * size.width + window.x) as u32, side * side);
            let tile = Array3::from_shape_vec((1, side, side), levels).unwrap();
            stitcher.add(window, &tile).unwrap();
            for ((_, y, x), &level) in tile.indexed_iter() {
                if let Some(sum) = sums.get_mut((window.y + y, window.x + x)) {
                    *sum += taper(x) * taper(y) * f64::from(level);
                    weights[(window.y + y, window.x + x)] += taper(x) * taper(y);
                }
            }
        }
        for ((_, y, x), &mean) in stitcher.result().unwrap().tensor.indexed_iter() {
            // A few float32 steps at the top of the range of levels.
            let gap = (f64::from(mean) - sums[(y, x)] / weights[(y, x)]).abs();
            assert!(gap < 255.0 * 2e-7, "{blend} {side} at {x}, {y}");
        }
    }
}

#[test]
fn tiles_that_are_cut_and_stitched_with_flushes_give_the_raster_back() {
    // Wide enough for a strip to be 7 rows, so that windows and flushes start inside strips.
    let (raster, size) = (Array3::from_shape_vec((2, 50, 3000), noise(1, 300_000)).unwrap(), Size::new(3000, 50));
    let (mut stitcher, mut parts) = (Stitcher::new(size, StitcherOptions::new(2)).unwrap(), Vec::new());
    let grid = GridOptions { size: Size::new(700, 16), stride: Size::new(650, 11), edge: Edge::Pad };
    for window in grid_windows(size, &grid).unwrap() {
        parts.push(stitcher.flush(window.y).unwrap().tensor);
        stitcher.add(window, &cut_tile(&raster, window, &TileOptions::default()).unwrap()).unwrap();
    }
    let late = stitcher.add(Rect::new(0, 0, 1, 1), &Array3::<u8>::zeros((2, 1, 1))).unwrap_err();
    assert!(late.message().contains("flushed"), "{late}");
    parts.push(stitcher.result().unwrap().tensor);
    let parts: Vec<_> = parts.iter().map(|part| part.view()).collect();
    assert!(concatenate(Axis(1), &parts).unwrap() == raster.mapv(f32::from));
}

#[test]
fn a_larger_tile_must_be_called_padded_and_uncovered_pixels_have_no_class() {
    // Each row is a strip, so the second has none.
    let mut stitcher = Stitcher::new(Size::new(40_000, 2), StitcherOptions::new(2)).unwrap();
    let (window, tile) = (Rect::new(0, 0, 2, 1), array![[[1.0, 0.0, 9.0]], [[0.0, 1.0, 0.0]]]);
    assert!(stitcher.add(window, &tile).unwrap_err().message().contains("padded"));
    stitcher.add_padded(window, &tile).unwrap();
    let expected = Array2::from_shape_fn((2, 40_000), |(y, x)| if y == 0 && x < 2 { x as u16 } else { NO_CLASS });
    assert!(stitcher.flush_argmax(2).unwrap().tensor == expected);
}

#[test]
fn an_overview_is_made_of_a_raster_that_is_wider_than_a_picture_may_be() {
    let ramp = Array3::from_shape_fn((1, 2, 40_000), |(_, y, x)| (x + y) as u16);
    let size = Size::new(250, 2);
    let overview = resample_raster(&ramp, size, size.rect(), &ResampleOptions::default()).unwrap();
    assert!(overview == Array3::from_shape_fn((1, 2, 250), |(_, y, x)| (160 * x + y) as f32 + 79.5));
}
