//! Regions against Pillow and OpenCV, through the crate's own API.

use serde_json::{Value as Json, from_value};
use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json;
use crate::seeded::{cases, digest, noise};

fn region(region: &Json) -> Region {
    let numbers = |key: &str| from_value::<Vec<f64>>(region[key].clone()).unwrap_or_default();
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
