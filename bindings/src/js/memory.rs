//! The wasm's own memory.

use std::cell::Cell;

use js_sys::ArrayBuffer;
use js_sys::WebAssembly::Memory;
use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};
use tensorprep::stream::Scratch;
use wasm_bindgen::prelude::*;

/// It has a third of the code of Rust's default allocator, in each wasm.
#[global_allocator]
static ALLOCATOR: WasmDynamicTalc = new_wasm_dynamic_allocator();

thread_local! {
    /// Calls into wasm are synchronous, so one scratch buffer serves them all.
    static SCRATCH: Cell<Scratch> = Cell::default();
}

/// Lends the scratch buffer to `work`.
pub fn with_scratch<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
    let mut scratch = SCRATCH.take();
    let result = work(&mut scratch);
    SCRATCH.set(scratch);
    result
}

/// The size of this wasm's memory.
#[wasm_bindgen(js_name = memoryBytes)]
pub fn memory_bytes() -> f64 {
    wasm_bindgen::memory().unchecked_into::<Memory>().buffer().unchecked_into::<ArrayBuffer>().byte_length().into()
}

/// Grows the memory once, by enough for a camera's frames. Pages cost nothing until they are touched.
#[wasm_bindgen(js_name = reserveMemory)]
pub fn reserve_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(12 << 20)));
}
