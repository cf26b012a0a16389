//! The scenarios of `tests/rust/bad_input` but those of sound, on a fuzzer's bytes. The first of those choose the scenario.
#![no_main]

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
#[path = "../../tests/rust/bad_input/states.rs"]
mod states;
#[path = "../../tests/rust/bad_input/tiles.rs"]
mod tiles;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let draw = &mut draw::Draw::new(bytes);
    let scenario = draw.pick(&[
        pictures::plans,
        pictures::preprocessors,
        pictures::whole_frames,
        pictures::mappings,
        pictures::clip_jobs,
        pictures::video_transforms,
        maps::resamplers,
        maps::regions,
        processors::patches,
        processors::steps,
        samples::sample_draws,
        samples::sample_jobs,
        states::constants,
        states::given_statistics,
        states::scalers,
        states::stateless_scalers,
        states::batch_norms,
        tiles::windows,
        tiles::cuts_and_pads,
        tiles::stitchers,
        tiles::resampled_rasters,
        tiles::boxes,
    ]);
    _ = scenario(draw);
});
