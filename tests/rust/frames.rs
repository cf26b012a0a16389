//! The fused pass against the real Python libraries.

use serde_json::Value as Json;
use tensorprep::ndarray::{Array2, Array3, Array4, Axis, array, s};
use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json;
use crate::seeded::{cases, digest, noise};

fn check_case<T: OutputElement>(case: &Json, spec: Spec) {
    let input = noise(json::count(&case["seed"]) as u32, json::count(&case["source"]["byteLength"]));
    let pixels = json::pixels(&case["source"], &input);
    let roi = case.get("roi").map_or(pixels.size().rect(), |roi| json::field(roi).rect(limits::SIDE).unwrap());
    let tensor = Preprocessor::<T>::with_element(spec).unwrap().run_roi(pixels, roi).unwrap().tensor;
    assert_eq!(serde_json::json!(tensor.shape()), case["dims"], "{case}");
    assert_eq!(digest(bytemuck::cast_slice(tensor.as_slice().unwrap())), case["digest"], "{case}");
}

#[test]
fn exact_cases_equal_python_byte_for_byte() {
    let fixtures = [include_str!("../fixtures/resize.json"), include_str!("../fixtures/pipelines.json")];
    let exact: Vec<_> = fixtures.into_iter().flat_map(cases).filter(|case| case["digest"].is_string()).collect();
    assert!(exact.len() > 300);
    for case in exact {
        let spec = json::spec(&case["spec"]);
        match spec.dtype {
            OutputType::Float32 => check_case::<f32>(&case, spec),
            OutputType::Float16 => check_case::<f16>(&case, spec),
            OutputType::Uint8 => check_case::<u8>(&case, spec),
        }
    }
}

#[test]
fn each_preset_is_the_spec_that_python_was_compared_with() {
    let cases = cases(include_str!("../fixtures/pipelines.json"));
    let presets =
        [("imagenet", Spec::imagenet()), ("clip", Spec::clip()), ("yolo", Spec::yolo()), ("vjepa2", Spec::vjepa2())];
    for (name, preset) in presets {
        assert_eq!(preset, json::spec(&cases.iter().find(|case| case["preset"] == name).unwrap()["spec"]));
    }
}

fn by_opencv(width: usize, height: usize) -> Option<Resize> {
    Some(Resize { like: Library::OpenCv, ..Resize::new(Sizing::Stretch(Size { width, height })) })
}

#[test]
fn a_picture_on_its_side_can_be_halved() {
    // As a portrait 720p video is on its way to YOLO. Rows of one level keep it.
    let stored = Array2::from_shape_fn((40, 72), |(y, _)| y as u8 / 2);
    let pixels = Pixels::try_from(stored.view()).unwrap().oriented(Orientation::new(3, false));
    let spec = Spec { color: Color::Gray, resize: by_opencv(20, 36), ..Spec::default() };
    let tensor = Preprocessor::<u8>::with_element(spec).unwrap().run(pixels).unwrap().tensor;
    assert_eq!(tensor, Array4::from_shape_fn((1, 1, 36, 20), |(.., x)| x as u8));
}

#[test]
fn every_orientation_equals_turning_first() {
    // The larger picture takes several slabs when it lies on its side.
    for (width, height) in [(37, 22), (1300, 1000)] {
        let stored = Array3::from_shape_vec((height, width, 3), noise(1, width * height * 3)).unwrap();
        for (turns, flip) in (0..8).map(|index| (index % 4, index >= 4)) {
            // A view in another order than the memory's.
            let mut upright = stored.view();
            for _ in 0..turns {
                upright.swap_axes(0, 1);
                upright.invert_axis(Axis(1));
            }
            if flip {
                upright.invert_axis(Axis(1));
            }
            let upright = Pixels::try_from(upright).unwrap();
            let turned = Pixels::try_from(stored.view()).unwrap().oriented(Orientation::new(turns, flip));
            let roi = Rect::new(3, 1, upright.size().width - 4, upright.size().height - 3);
            for resize in [None, by_opencv(19, 30)] {
                let mut prep = Preprocessor::new(Spec { resize, ..Spec::default() }).unwrap();
                assert!(prep.run_roi(&turned, roi) == Ok(prep.run_roi(&upright, roi).unwrap()), "{turns} {flip}");
            }
        }
    }
}

#[test]
fn a_batch_pads_to_its_largest_sides() {
    let pad = Pad { align: Align::TopLeft, value: 9.0.into(), ..Pad::new(PadTo::Batch { multiple_of: 1 }) };
    let (wide, tall) = (array![[1, 2, 3]], array![[4], [5]]);
    let pictures = [&wide, &tall].map(|picture| Pixels::try_from(picture.view()).unwrap());
    let spec = Spec { color: Color::Gray, pad: Some(pad), ..Spec::default() };
    let batch = Preprocessor::<u8>::with_element(spec).unwrap().run_batch(&pictures).unwrap();
    assert_eq!(batch.tensor, array![[[[1, 2, 3], [9, 9, 9]]], [[[4, 9, 9], [5, 9, 9]]]]);

    let error = Preprocessor::new(Spec::default()).unwrap().run_batch(&pictures).unwrap_err();
    assert!(error.message().starts_with("`pictures[1]` becomes 1x2, but the first becomes 3x1"), "{error}");
}

#[test]
fn an_out_of_another_shape_or_order_is_refused_and_untouched() {
    let (image, mut prep) = (Array3::<u8>::ones((2, 2, 3)), Preprocessor::new(Spec::default()).unwrap());
    let (pixels, mut out) = (Pixels::try_from(image.view()).unwrap(), Array4::zeros((1, 3, 2, 4)));
    assert!(prep.run_into(&pixels, &mut out).unwrap_err().message().contains("shape [1, 3, 2, 2]"));
    let every_other = &mut out.slice_mut(s![.., .., .., ..;2]);
    assert!(prep.run_into(&pixels, every_other).unwrap_err().message().contains("row-major"));
    assert_eq!(out, Array4::<f32>::zeros((1, 3, 2, 4)));
}

#[test]
fn errors_name_rust_fields_and_what_holds_state_can_change_threads() {
    fn is_send<T: Send + Sync>() {}
    is_send::<(Error, Preprocessor, Scaler, BatchNorm2d, VideoTransform, ClipBuffer, Stitcher)>();

    let normalize = Some(Normalize { std: [1.0, 0.0, 1.0].into(), ..Normalize::default() });
    let error: Box<dyn std::error::Error> =
        Preprocessor::new(Spec { normalize, ..Spec::default() }).unwrap_err().into();
    assert_eq!(error.to_string(), "`spec.normalize.std[1]` must not be 0 or infinite, even in float32, but is 0");
}
