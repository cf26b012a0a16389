//! Tests of the public API, in one binary with a file for each topic. It runs natively on SSE2 or NEON, and in
//! Chromium on `simd128`.

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

mod json;
mod seeded;

mod allocation;
mod audio;
mod bad_input;
mod clips;
mod exports;
mod formats;
mod frames;
mod pictures;
mod processors;
mod regions;
mod scaling;
mod seeds;
mod tiles;
#[cfg(target_arch = "wasm32")]
mod web;
mod yuv;
