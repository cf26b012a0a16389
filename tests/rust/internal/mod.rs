//! Tests of what is private to the crate. `src/lib.rs` includes them.

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

#[expect(dead_code, reason = "these tests need only its random words")]
#[path = "../seeded.rs"]
mod seeded;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod intrinsics;
mod kernels;
#[cfg(feature = "scaling")]
mod statistics;
