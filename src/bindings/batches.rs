//! Batches.

use wasm_bindgen::prelude::*;

use super::words::{UNUSED, Words, listed, with_fields};
use crate::{limits, sampling};

/// See [`sampling::randperm`]. Errors call the length `name`.
#[wasm_bindgen]
pub fn randperm(name: &str, len: JsValue, seed: u32) -> Words {
    with_fields((name, len), UNUSED, &mut |len, _| {
        listed(&[], len.count(0, limits::NUMBERS)?, &mut |order| {
            sampling::randperm(order, seed);
            Ok(())
        })
    })
}
