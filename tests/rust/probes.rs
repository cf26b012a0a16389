//! Probes, against a file that Python exported.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value as Json;
use tensorprep::ndarray::Array4;
use tensorprep::{ErrorKind, Pixels, Preprocessor, Probe, Spec, Tolerance, probe_noise};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json::count;

fn unpack(base64: &Json) -> Vec<f64> {
    let bytes = BASE64_STANDARD.decode(base64.as_str().unwrap()).unwrap();
    bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float).into()).collect()
}

/// Each probe of torchvision's ImageNet pipeline, with what we make of its picture.
fn probes() -> Vec<(Probe, Array4<f32>)> {
    let file: Json = serde_json::from_str(include_str!("../fixtures/saved/export-v1.json")).unwrap();
    let [largest, mean] = ["largest", "mean"].map(|key| file["tolerance"][key].as_f64().unwrap());
    let mut prep = Preprocessor::new(Spec::imagenet()).unwrap();
    let run = |json: &Json| {
        let seed = count(&json["seed"]) as u32;
        let picture = probe_noise(seed, [count(&json["height"]), count(&json["width"]), 3]).unwrap();
        let [values, means] = ["values", "means"].map(|key| unpack(&json[key]));
        let dims = json["dims"].as_array().unwrap().iter().map(count).collect();
        let probe = Probe { seed, dims, values, means, tolerance: Tolerance { largest, mean } };
        (probe, prep.run(Pixels::try_from(picture.view()).unwrap()).unwrap().tensor)
    };
    file["probes"].as_array().unwrap().iter().map(run).collect()
}

#[test]
fn pythons_probes_agree() {
    let differences: Vec<_> = probes().iter().map(|(probe, tensor)| probe.compare(tensor)).collect();
    assert_eq!(differences, vec![Ok(0.0); 5]);
}

#[test]
fn one_level_in_one_element_is_found() {
    let (probe, tensor) = probes().remove(0);
    for place in [[0, 0, 0, 0], [0, 1, 100, 7], [0, 2, 223, 223]] {
        let mut spoilt = tensor.clone();
        spoilt[place] += 1.0 / 255.0 / 0.229;
        assert_eq!(probe.compare(&spoilt).unwrap_err().kind(), ErrorKind::Unsupported);
    }
}

#[test]
fn a_probe_that_could_show_nothing_is_refused() {
    let (probe, tensor) = probes().remove(0);
    let tolerance = Tolerance { largest: f64::NAN, mean: 0.0 };
    assert!(Probe { tolerance, ..probe.clone() }.compare(&tensor).is_err());
    assert!(Probe { means: Vec::new(), ..probe.clone() }.compare(&tensor).is_err());
    assert!(Probe { dims: vec![0; 4], ..probe }.compare(&Array4::<f32>::zeros([0; 4])).is_err());
}
