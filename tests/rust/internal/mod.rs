//! Tests of what is private to the crate. `src/lib.rs` includes them.

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

#[expect(dead_code, reason = "these tests need only its random words")]
#[path = "../seeded.rs"]
mod seeded;

mod kernels;
#[cfg(target_arch = "x86_64")]
mod sse2;
#[cfg(feature = "scaling")]
mod statistics;
