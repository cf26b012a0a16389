//! Regions against Pillow and OpenCV, through the crate's own API.

use serde_json::{Value as Json, from_value};
use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json;
use crate::seeded::{cases, digest, noise};

fn region(region: &Json) -> Region {
    let numbers = |key: &str| from_value::<Vec<f64>>(region[key].clone()).unwrap_or_default();
    if let Ok(corners) = numbers("quad").as_chunks().0.try_into() {
        return Region::Quad(corners);
    }
    match (numbers("box").try_into(), numbers("transform").try_into(), numbers("transform").try_into()) {
        (Ok(edges), ..) => Region::Box(edges),
        (_, Ok(affine), _) => Region::Transform(Transform::Affine(affine)),
        (.., Ok(perspective)) => Region::Transform(Transform::Perspective(perspective)),
        _ => {
            let [x, y] = ["x", "y"].map(|key| region[key].as_i64().unwrap() as i32);
            Region::Rect { x, y, size: Size::new(json::count(&region["width"]), json::count(&region["height"])) }
        }
    }
}

#[test]
fn exact_regions_equal_python_byte_for_byte() {
    let all = cases(include_str!("../fixtures/regions.json"));
    let exact: Vec<_> = (0..).zip(all).filter(|(_, case)| case["digest"].is_string()).collect();
    assert!(exact.len() > 40);
    for (seed, case) in exact {
        let size = Size::new(json::count(&case["source"]["width"]), json::count(&case["source"]["height"]));
        let bytes = noise(seed, 3 * size.width * size.height);
        let regions: Vec<_> = case["regions"].as_array().unwrap().iter().map(region).collect();
        let border = match case["options"]["border"].is_string() {
            true => Border::Edge,
            false => Border::Constant(PerChannel(from_value(case["options"]["value"].clone()).unwrap_or(vec![0.0]))),
        };
        let mut prep = Preprocessor::<u8>::with_element(json::spec(&case["spec"])).unwrap();
        let batch = prep.run_regions(Pixels::new(&bytes, size, PixelFormat::RGB).unwrap(), &regions, &border).unwrap();
        assert_eq!(digest(batch.tensor.as_slice().unwrap()), case["digest"], "{case}");
    }
}

#[test]
fn a_text_line_is_the_same_however_its_picture_is_stored() {
    let pad = Some(Pad::new(PadTo::Batch { multiple_of: 1 }));
    let spec = Spec { resize: Some(Resize::new(Sizing::Height(48))), pad, ..Spec::default() };
    let (mut prep, mut to_rgb) = (
        Preprocessor::new(spec).unwrap(),
        Preprocessor::<u8>::with_element(Spec { layout: Layout::Nhwc, ..Spec::default() }).unwrap(),
    );
    let regions = [
        Region::Quad([[3.0, 20.5], [58.0, 6.0], [61.0, 19.0], [6.5, 33.0]]),
        Region::Quad([[-4.0, 40.0], [25.0, 47.0], [22.0, 62.0], [-7.0, 55.0]]),
        Region::Box([30.5, 31.5, 70.2, 44.0]),
    ];
    let bytes = noise(1, 64 * 50 * 3 / 2);
    for (turns, flip) in (0..4).flat_map(|turns| [(turns, false), (turns, true)]) {
        let stored = Pixels::new(&bytes, Size::new(64, 50), PixelFormat::NV12).unwrap();
        let stored = stored.oriented(Orientation::new(turns, flip));
        let rgb = to_rgb.run(&stored).unwrap().tensor;
        let upright = Pixels::new(rgb.as_slice().unwrap(), stored.size(), PixelFormat::RGB).unwrap();
        let [actual, expected] =
            [stored, upright].map(|pixels| prep.run_regions(pixels, &regions, &Border::Edge).unwrap());
        assert_eq!(actual, expected, "{turns} turns, flip {flip}");
    }
}
