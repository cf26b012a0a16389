//! The files that Python exported, and their probes.

use serde_json::{Value as Json, from_str, from_value, json};
use tensorprep::ndarray::Array4;
use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::seeded::cases;

const PICTURES: &str = include_str!("../fixtures/saved/export-v1.json");
const SOUND: &str = include_str!("../fixtures/saved/export-sound-v1.json");

#[test]
fn files_of_version_1_open_whole_and_verify() {
    let (pictures, sound): (Export, Export) = (from_str(PICTURES).unwrap(), from_str(SOUND).unwrap());
    assert_eq!((pictures.spec(), pictures.verify()), (Ok(Spec::imagenet()), Ok(0.0)));
    assert_eq!(sound.audio_spec().unwrap().mel.unwrap().hop_length, Some(512));
    assert!(sound.verify().unwrap() < 5e-3);
    assert!(pictures.audio_spec().unwrap_err().message().contains("`spec`"));
    assert!(sound.spec().unwrap_err().message().contains("`audio_spec`"));
}

#[test]
fn every_exported_pipeline_verifies() {
    let fixtures = [include_str!("../fixtures/exports.json"), include_str!("../fixtures/exported-functions.json")];
    let cases: Vec<_> = fixtures.into_iter().flat_map(cases).collect();
    assert!(cases.len() > 30);
    for case in cases {
        let difference = from_value::<Export>(case["file"].clone()).unwrap().verify().unwrap();
        assert!(difference <= case["file"]["tolerance"]["largest"].as_f64().unwrap(), "{}", case["name"]);
    }
}

#[test]
fn a_file_of_another_kind_is_refused_and_a_changed_one_fails() {
    let with = |pointer: &str, value: Json| {
        let mut file: Json = from_str(PICTURES).unwrap();
        *file.pointer_mut(pointer).unwrap() = value;
        from_value::<Export>(file).map_err(|error| error.to_string())
    };
    assert_eq!(with("/version", json!(2)).unwrap_err(), "file.version is 2, but this release reads only up to 1");
    assert_eq!(with("/class", json!("Scaler")).unwrap_err(), "file.class is 'Scaler', so open it as a Scaler");
    assert!(with("/spec/crop/width", json!(0)).unwrap_err().starts_with("file.spec.crop.width must be"));

    let error = with("/spec/resize/like", json!("torch-u8")).unwrap().verify().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.message().starts_with("file.probes[0] (width 640, height 480) failed: the value at"), "{error}");
    assert!(error.message().ends_with(". It passes with `resize.like`: 'pillow'"), "{error}");

    // As in JavaScript, the spec opens without the probes.
    let unproved = with("/probes", json!([])).unwrap();
    assert_eq!(unproved.spec(), Ok(Spec::imagenet()));
    assert!(unproved.verify().unwrap_err().message().starts_with("file.probes must be an array of 1 to 64"));
}

/// A probe of a tensor of ones, with the tolerance and the number of runs that ImageNet's export has.
fn probe_of_ones() -> (Probe, Array4<f32>) {
    let (dims, tolerance) = ([1, 3, 224, 224], Tolerance { largest: 1.75e-5, mean: 1.75e-6 });
    (Probe { seed: 1, dims: dims.into(), values: vec![1.0; 128], means: vec![1.0; 32], tolerance }, Array4::ones(dims))
}

#[test]
fn one_level_in_one_element_is_found() {
    let (probe, tensor) = probe_of_ones();
    assert_eq!(probe.compare(&tensor), Ok(0.0));
    for position in [[0, 0, 0, 0], [0, 1, 100, 7], [0, 2, 223, 223]] {
        let mut spoilt = tensor.clone();
        spoilt[position] += 1.0 / 255.0 / 0.229;
        assert_eq!(probe.compare(&spoilt).unwrap_err().kind(), ErrorKind::Unsupported);
    }
}

#[test]
fn a_probe_that_could_show_nothing_is_refused() {
    let (probe, tensor) = probe_of_ones();
    let tolerance = Tolerance { largest: f64::NAN, mean: 0.0 };
    assert!(Probe { tolerance, ..probe.clone() }.compare(&tensor).is_err());
    assert!(Probe { means: Vec::new(), ..probe.clone() }.compare(&tensor).is_err());
    assert!(Probe { dims: vec![0; 4], ..probe }.compare(&Array4::<f32>::zeros([0; 4])).is_err());
}

#[test]
fn probe_noise_is_the_input_that_python_had() {
    // `export(Compose([Resize((1, 1)), Grayscale()]))` records 127 for the probe of this seed and size.
    let spec = json!({ "color": "gray", "resize": { "width": 1, "height": 1 }, "gray": { "afterResize": true } });
    let (noise, mut prep) =
        (probe_noise(1, [480, 640, 3]).unwrap(), Preprocessor::new(from_value(spec).unwrap()).unwrap());
    assert_eq!(prep.run(Pixels::try_from(&noise).unwrap()).unwrap().tensor[[0; 4]], 127.0);
}
