//! The boundary with JavaScript. It converts and nothing more; `pkg-template/runtime/core.ts` is its other side.

mod batches;
mod buffer;
mod clips;
mod data;
mod frames;
mod scaling;
mod tiles;
mod words;

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

use crate::buffer::Scratch;

thread_local! {
    /// Calls never overlap, so one scratch memory serves them all.
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Grows the memory once, by enough for camera-sized work. Pages cost nothing until they are touched.
#[wasm_bindgen(js_name = reserveMemory)]
pub fn reserve_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(12 << 20)));
}

/// A seed from the platform's entropy.
#[wasm_bindgen(js_name = randomSeed)]
pub fn random_seed() -> Option<u32> {
    getrandom::u32().ok()
}
