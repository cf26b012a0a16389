//! Specs, states and draws through serde. `tests/packaging/crate.test.mjs` compares the same with JavaScript.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, from_str, from_value, json, to_string, to_value};
use tensorprep::ndarray::{Array2, array};
use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::seeded::{cases, noise};

#[track_caller]
fn assert_round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    let text = to_string(value).unwrap();
    assert_eq!(&from_str::<T>(&text).unwrap(), value, "{text}");
}

fn refusal<T: DeserializeOwned + Debug>(json: Json) -> String {
    from_str::<T>(&json.to_string()).unwrap_err().to_string()
}

#[test]
fn every_form_of_a_spec_is_read_and_written_back() {
    let size = Size::new(30, 20);
    let sides = json!({ "width": 30, "height": 20 });
    for (json, sizing) in [
        (sides.clone(), Sizing::Stretch(size)),
        (json!({ "width": 30 }), Sizing::Width(30)),
        (json!({ "height": 20 }), Sizing::Height(20)),
        (json!({ "shortestEdge": 8 }), Sizing::shortest_edge(8)),
        (
            json!({ "shortestEdge": 8, "maxLongestEdge": 9, "multipleOf": 2 }),
            Sizing::ShortestEdge { length: 8, max_longest_edge: Some(9), multiple_of: 2 },
        ),
        (
            json!({ "shortestEdge": 8, "halves": "even" }),
            Sizing::NearestShortestEdge { length: 8, max_longest_edge: None, halves: Halves::Even },
        ),
        (json!({ "longestEdge": 8 }), Sizing::LongestEdge(8)),
        (json!({ "longestEdge": 8, "truncate": true }), Sizing::TruncatedLongestEdge(8)),
        (json!({ "fit": sides, "upscale": false }), Sizing::Fit { bounds: size, upscale: false }),
        (json!({ "shrink": sides }), Sizing::Shrink(size)),
        (json!({ "cover": sides }), Sizing::Cover(size)),
        (json!({ "fit": sides, "downscale": false }), Sizing::UpscaleToFit(size)),
        (json!({ "cover": sides, "downscale": false }), Sizing::UpscaleToCover(size)),
        (json!({ "cover": sides, "upscale": false }), Sizing::DownscaleToCover(size)),
        (
            json!({ "near": sides, "keepAspectRatio": true, "multipleOf": 4 }),
            Sizing::Near { target: size, keep_aspect_ratio: true, multiple_of: 4 },
        ),
        (
            json!({ "minArea": 4, "maxArea": 900, "frames": 3, "multipleOf": 2 }),
            Sizing::Area { min: 4, max: 900, frames: 3, multiple_of: 2 },
        ),
    ] {
        let spec: Spec = from_value(json!({ "resize": json })).unwrap();
        assert_eq!(spec.resize, Some(Resize::new(sizing)));
        assert_round_trip(&spec);
    }
    for (json, to) in [
        (sides.clone(), PadTo::Size(size)),
        (json!({ "atLeast": sides }), PadTo::AtLeast(size)),
        (json!({ "multipleOf": 8 }), PadTo::MultipleOf(8)),
        (json!({ "pastMultipleOf": 8 }), PadTo::PastMultipleOf(8)),
        (json!({ "to": "square" }), PadTo::Square),
        (json!({ "to": "batch", "multipleOf": 8 }), PadTo::Batch { multiple_of: 8 }),
    ] {
        let spec: Spec = from_value(json!({ "pad": json })).unwrap();
        assert_eq!(spec.pad, Some(Pad::new(to)));
        assert_round_trip(&spec);
    }
}

#[test]
fn every_spec_of_the_fixtures_comes_back_equal() {
    let fixtures = [include_str!("../fixtures/resize.json"), include_str!("../fixtures/pipelines.json")];
    let exports = cases(include_str!("../fixtures/exports.json")).into_iter().map(|case| case["file"].clone());
    let sounds = [
        include_str!("../fixtures/audio.json"),
        include_str!("../fixtures/audio-loading.json"),
        include_str!("../fixtures/audio-spectra.json"),
    ];
    let all = fixtures.into_iter().chain(sounds).flat_map(cases).chain(exports);
    let (sounds, pictures): (Vec<_>, Vec<_>) =
        all.filter_map(|case| case.get("spec").cloned()).partition(|spec| spec.get("sampleRate").is_some());
    assert!(pictures.len() > 300 && sounds.len() > 50);
    pictures.into_iter().for_each(|json| assert_round_trip(&from_value::<Spec>(json).unwrap()));
    sounds.into_iter().for_each(|json| assert_round_trip(&from_value::<AudioSpec>(json).unwrap()));
}

#[test]
fn a_preprocessor_gives_the_dtype_that_its_spec_asks_for() {
    let spec: Spec = from_value(json!({ "dtype": "float16" })).unwrap();
    assert!(Preprocessor::new(spec.clone()).unwrap_err().message().contains("`with_element`"));
    assert_eq!(Preprocessor::<f16>::with_element(Spec::default()).unwrap().spec(), &spec);
}

#[test]
fn settings_that_only_rust_can_spell_keep_their_meaning() {
    let spec = Spec { resize: Some(Resize::new(Sizing::Original)), ..Spec::default() };
    let resize = from_value::<Spec>(to_value(&spec).unwrap()).unwrap().resize.unwrap();
    assert_eq!((resize.sizing, resize.snap), (Sizing::Original, Some(Snap::Up(1))));

    let mel = Some(MelOptions { hop_length: None, ..MelOptions::librosa() });
    assert_eq!(to_value(AudioSpec { mel, ..AudioSpec::at(22_050) }).unwrap()["mel"]["hopLength"], 1024);
}

#[test]
fn an_error_gives_the_path_the_rule_and_the_value_as_json_spells_them() {
    for (json, message) in [
        (json!([1]), "spec must be an object, but is an array of 1"),
        (json!({ "resize": {} }), "spec.resize.width must be a whole number of at least 1, but is undefined"),
        (
            json!({ "resize": { "shortestEdge": 1e9 } }),
            "spec.resize.shortestEdge is 1000000000, past the limit of 32768",
        ),
        (
            json!({ "resize": { "width": 2, "longestEdge": 4 } }),
            "spec.resize cannot have 'width' together with 'longestEdge'",
        ),
        (json!({ "gray": { "`a_b`": 1 } }), "spec.gray has an unknown key '`a_b`'; it takes like, afterResize"),
        (
            json!({ "crop": { "with": 4 } }),
            "spec.crop has an unknown key 'with'; it takes width, height, value, oddPixel",
        ),
        (json!({ "layout": null }), "spec.layout must be one of 'nchw', 'nhwc', but is null"),
        (json!({ "normalize": {}, "dtype": "uint8" }), "spec.normalize cannot be used with the dtype 'uint8'"),
        (
            json!({ "resize": { "longestEdge": 4, "areaToShrink": true } }),
            "spec.resize.areaToShrink is for 'opencv' and 'opencv-f32', not for 'pillow'",
        ),
    ] {
        assert_eq!(refusal::<Spec>(json), message);
    }
    let sound = json!({ "sampleRate": 8000, "mel": { "winLength": 500 } });
    assert_eq!(refusal::<AudioSpec>(sound), "spec.mel.winLength must be from 2 to nFft, 400, but is 500");
    assert_eq!(refusal::<Scaler>(json!({ "version": 3 })), "json.version is 3, but this release reads only up to 2");
}

/// Opens a saved state, and requires that it is written back whole, as the current version.
fn opened<T: Serialize + DeserializeOwned>(text: &str) -> T {
    let (value, mut expected): (T, Json) = (from_str(text).unwrap(), from_str(text).unwrap());
    expected["version"] = json!(2);
    assert_eq!(to_value(&value).unwrap(), expected);
    value
}

#[test]
fn saved_states_of_every_version_open_whole() {
    let scaler: Scaler = opened(include_str!("../fixtures/saved/scaler-v1.json"));
    assert_eq!(scaler.transform(&array![[40.0, -1.0]]).unwrap(), array![[2.0, -1.5]]);
    let scaler: Scaler = opened(include_str!("../fixtures/saved/scaler-minmax-v1.json"));
    assert_eq!(scaler.transform(&array![[3.0, -9999.0]]).unwrap(), array![[0.5, -9999.0]]);
    let scaler: Scaler = opened(include_str!("../fixtures/saved/scaler-percentile-v2.json"));
    assert_eq!(scaler.transform(&array![0.0, 15.0, 255.0]).unwrap(), array![-1.0, -0.5, 0.0]);
    let scaler: Scaler = opened(include_str!("../fixtures/saved/scaler-statistics-v2.json"));
    assert_eq!(scaler.transform(&array![14.0, 2.0]).unwrap(), array![2.0, 0.5]);

    let mut layer: BatchNorm2d = opened(include_str!("../fixtures/saved/batch-norm-v1.json"));
    assert_eq!(layer.forward(&array![[[5.0]], [[1.0]]], Mode::Eval).unwrap(), array![[[4.5]], [[-2.0]]]);
    let layer: BatchNorm2d = opened(include_str!("../fixtures/saved/batch-norm-v2.json"));
    assert_eq!(layer.state_dict().num_batches_tracked, 3);
}

#[test]
fn a_fitted_scaler_keeps_every_digit() {
    let batch = Array2::from_shape_vec((70, 30), noise(1, 2100)).unwrap().mapv(|level| f64::from(level) / 7.0);
    for &normtype in NormType::ALL {
        let options = ScalerOptions { normtype: Some(normtype), axes: Some(vec![0]), ..ScalerOptions::default() };
        let mut scaler = Scaler::new(options).unwrap();
        assert_round_trip(&scaler);
        scaler.partial_fit(&batch).unwrap();
        assert_round_trip(&scaler);
    }
}

#[test]
fn given_statistics_and_every_draw_of_a_clip_come_back_equal() {
    assert_round_trip(&Scaler::from_statistics(&[10.0, 0.1], &[2.0, 4.0], StatisticsOptions::default()).unwrap());
    let rand_augment = Some(RandAugment::default());
    let options =
        VideoTransformOptions { rand_augment, motion_shift: true, erase_probability: 0.5, ..Default::default() };
    for index in 0..20 {
        assert_round_trip(&stream::draw_clip(&options, Size::new(320, 240), 1, index).unwrap());
    }
}

#[test]
fn saved_draws_open_whole() {
    let saved: Json = from_str(include_str!("../fixtures/saved/sample-params.json")).unwrap();
    let params: SampleParams = from_value(saved.clone()).unwrap();
    assert_eq!((params.crop, params.quarter_turns), (Some(Rect::new(1, 0, 2, 2)), 1));
    assert_eq!(to_value(params).unwrap(), saved);
}
