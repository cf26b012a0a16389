//! The fused pass against the real Python libraries.

use ndarray::{Array3, Axis};
use serde_json::{Value as Json, json};
use tensorprep::buffer::Scratch;
use tensorprep::error::Result;
use tensorprep::pipeline::{Plan, Request, Spec, Target};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json::field;
use crate::seeded::{cases, digest, noise};

pub fn plan(spec: &Json, source: &Json, framing: &Json) -> Result<Plan> {
    Plan::new(&Spec::read(&field("spec", spec))?, &Request::read(&field("source", source), &field("", framing))?)
}

pub fn run(plan: &Plan, input: &[u8], scratch: &mut Scratch) -> Vec<u8> {
    let mut output = vec![0xa5_u8; plan.output_bytes(0)];
    plan.run(&input, &mut output, Target::default(), scratch).unwrap();
    output
}

#[test]
fn exact_cases_equal_python_byte_for_byte() {
    let mut scratch = Scratch::default();
    let fixtures = [include_str!("../fixtures/resize.json"), include_str!("../fixtures/pipelines.json")];
    let exact: Vec<_> = fixtures.into_iter().flat_map(cases).filter(|case| case["digest"].is_string()).collect();
    assert!(exact.len() > 300);
    for case in exact {
        let plan = plan(&case["spec"], &case["source"], &case).unwrap();
        let input = noise(case["seed"].as_u64().unwrap() as u32, plan.storage().bytes);
        assert_eq!(json!(plan.dims()), case["dims"], "{case}");
        assert_eq!(digest(&run(&plan, &input, &mut scratch)), case["digest"], "{case}");
    }
}

#[test]
fn a_picture_on_its_side_can_be_halved() {
    // As a portrait 720p video is on its way to YOLO. Rows of one level keep it.
    let stored: Vec<u8> = (0..40).flat_map(|y| [y / 2; 72]).collect();
    let source = json!({ "width": 72, "height": 40, "channels": 1, "byteLength": stored.len(), "turns": 3 });
    let spec = json!({ "color": "gray", "dtype": "uint8", "resize": { "width": 20, "height": 36, "like": "opencv" } });
    let output = run(&plan(&spec, &source, &json!({})).unwrap(), &stored, &mut Scratch::default());
    assert_eq!(output, (0..36).flat_map(|_| 0..20).collect::<Vec<u8>>());
}

#[test]
fn every_orientation_equals_turning_first() {
    // The larger picture takes several slabs when it lies on its side.
    for (width, height) in [(37, 22), (1300, 1000)] {
        let stored = noise(1, width * height * 3);
        for (turns, flip) in (0..8).map(|index| (index % 4, index >= 4)) {
            let mut upright = Array3::from_shape_vec((height, width, 3), stored.clone()).unwrap();
            for _ in 0..turns {
                upright.swap_axes(0, 1);
                upright.invert_axis(Axis(1));
            }
            if flip {
                upright.invert_axis(Axis(1));
            }
            let (rows, columns, _) = upright.dim();
            let upright: Vec<u8> = upright.iter().copied().collect();
            let source =
                |width, height| json!({ "width": width, "height": height, "channels": 3, "byteLength": stored.len() });
            let mut turned = source(width, height);
            (turned["turns"], turned["flip"]) = (turns.into(), flip.into());
            let framing = json!({ "roi": { "x": 3, "y": 1, "width": columns - 4, "height": rows - 3 } });
            for spec in [json!({}), json!({ "resize": { "width": 19, "height": 30, "like": "opencv" } })] {
                let result = |source: &Json, input: &[u8]| {
                    run(&plan(&spec, source, &framing).unwrap(), input, &mut Scratch::default())
                };
                assert!(result(&turned, &stored) == result(&source(columns, rows), &upright), "{turned} {spec}");
            }
        }
    }
}
