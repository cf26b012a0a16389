//! Runs the scenarios for sound in `tests/rust/bad_input` on a fuzzer's input. Its first bytes choose the scenario.
#![no_main]

#[path = "../../tests/rust/bad_input/audio.rs"]
mod audio;
#[path = "../../tests/rust/bad_input/audio_spec.rs"]
mod audio_spec;
#[path = "../../tests/rust/bad_input/draw.rs"]
#[expect(dead_code, reason = "the rest draws pictures")]
mod draw;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let draw = &mut draw::Draw::new(bytes);
    let scenario =
        draw.pick(&[audio::sounds, audio::live_streams, audio::sliding_windows, audio::chunks, audio::inverses]);
    _ = scenario(draw);
});
