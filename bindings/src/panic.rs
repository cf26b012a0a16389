//! A panic ends in a wasm trap, which carries no text. The hook keeps the text until JavaScript has caught the trap.

use std::cell::Cell;

use wasm_bindgen::prelude::*;

thread_local! {
    static LAST_PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// The hook must return, and not throw. Rust would otherwise take it to be still running, and skip it at the next panic.
#[wasm_bindgen(start)]
fn set_panic_hook() {
    std::panic::set_hook(Box::new(|panic| LAST_PANIC.set(Some(panic.to_string().replacen('\n', " ", 1)))));
}

/// Gives `panicked at file:line:column: message` once after each panic.
#[wasm_bindgen(js_name = takePanic)]
pub fn take_panic() -> Option<String> {
    LAST_PANIC.take()
}
