//! Runs the scenarios of `tests/rust/bad_input`, except those for sound and files, on a fuzzer's input. Its first
//! bytes choose the scenario.
#![no_main]

#[path = "../../tests/rust/bad_input/detections.rs"]
mod detections;
#[path = "../../tests/rust/bad_input/draw.rs"]
mod draw;
#[path = "../../tests/rust/bad_input/maps.rs"]
mod maps;
#[path = "../../tests/rust/bad_input/pictures.rs"]
mod pictures;
#[path = "../../tests/rust/bad_input/processors.rs"]
mod processors;
#[path = "../../tests/rust/bad_input/samples.rs"]
mod samples;
#[path = "../../tests/rust/bad_input/scaling.rs"]
mod scaling;
#[path = "../../tests/rust/bad_input/tiles.rs"]
mod tiles;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let draw = &mut draw::Draw::new(bytes);
    let scenario = draw.pick(&[
        pictures::plans,
        pictures::preprocessors,
        pictures::yuv_frames,
        pictures::mappings,
        pictures::clip_jobs,
        pictures::video_transforms,
        maps::resamplers,
        maps::regions,
        maps::overlays,
        detections::suppression,
        detections::heads,
        detections::masks,
        detections::shapes,
        processors::patches,
        processors::steps,
        samples::sample_draws,
        samples::sample_jobs,
        scaling::constants,
        scaling::given_statistics,
        scaling::scalers,
        scaling::stateless_scalers,
        scaling::batch_norms,
        tiles::windows,
        tiles::cuts_and_pads,
        tiles::stitchers,
        tiles::resampled_rasters,
        tiles::boxes,
    ]);
    _ = scenario(draw);
});
