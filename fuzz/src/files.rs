//! Decodes picture files: the fixtures with bytes that the fuzzer's input changes, or else that input itself.
#![no_main]

#[path = "../../tests/rust/bad_input/draw.rs"]
#[expect(dead_code, reason = "the rest draws tensors")]
mod draw;
#[path = "../../tests/rust/bad_input/files.rs"]
mod files;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let draw = &mut draw::Draw::new(bytes);
    _ = match tensorprep::stream::FileFormat::of(bytes) {
        Some(_) => files::decode(draw, bytes.to_vec()),
        None => files::changed_files(draw),
    };
});
