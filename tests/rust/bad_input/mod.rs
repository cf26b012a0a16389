//! No public function panics, whatever it is given. Each scenario runs on thousands of seeds, with overflow checks on.
//! `fuzz/` runs the same scenarios on a fuzzer's bytes.

mod audio;
mod audio_spec;
mod detections;
mod draw;
mod files;
mod maps;
mod pictures;
mod processors;
mod samples;
mod scaling;
mod tiles;

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::seeded::noise;
pub use draw::BoundsChecked;
use draw::Draw;

/// Runs a scenario on each seed. At least 5% of the runs must succeed and 5% be refused, or it would not exercise both
/// paths.
fn never_panics(seeds: u32, scenario: fn(&mut Draw) -> tensorprep::Result<()>) {
    let seeds = seeds * std::env::var("SEEDS_TIMES").map_or(1, |times| times.parse().unwrap());
    let mut finished = 0;
    for seed in 0..seeds {
        let bytes = noise(seed, 1024);
        let outcome = std::panic::catch_unwind(|| scenario(&mut Draw::new(&bytes)));
        finished += u32::from(outcome.unwrap_or_else(|_| panic!("seed {seed} panicked")).is_ok());
    }
    assert!((seeds / 20..seeds - seeds / 20).contains(&finished), "{finished} of {seeds} runs were not refused");
}

macro_rules! scenarios {
    ($($module:ident::$name:ident on $seeds:literal;)*) => {
        $(#[test]
        fn $name() {
            never_panics($seeds, $module::$name);
        })*
    };
}

scenarios! {
    audio::sounds on 6000;
    audio::sliding_windows on 3000;
    audio::chunks on 3000;
    audio::inverses on 3000;
    audio::live_streams on 3000;
    files::changed_files on 20000;
    pictures::plans on 6000;
    pictures::preprocessors on 3000;
    pictures::yuv_frames on 3000;
    pictures::mappings on 3000;
    pictures::clip_jobs on 3000;
    pictures::video_transforms on 2000;
    maps::resamplers on 6000;
    maps::regions on 6000;
    maps::overlays on 6000;
    detections::suppression on 3000;
    detections::heads on 6000;
    detections::masks on 3000;
    detections::shapes on 6000;
    processors::patches on 3000;
    processors::steps on 3000;
    samples::sample_draws on 3000;
    samples::sample_jobs on 3000;
    scaling::constants on 3000;
    scaling::given_statistics on 3000;
    scaling::scalers on 3000;
    scaling::stateless_scalers on 3000;
    scaling::batch_norms on 3000;
    tiles::windows on 3000;
    tiles::cuts_and_pads on 3000;
    tiles::stitchers on 3000;
    tiles::resampled_rasters on 3000;
    tiles::boxes on 3000;
}
