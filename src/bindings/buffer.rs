//! Typed arrays as [`Input`] and [`Output`]. They stay in JavaScript's memory; only pieces cross.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::data::field;
use crate::buffer::{Input, Output};
use crate::error::{Result, fail};
use crate::tensor::Tensor;

#[wasm_bindgen]
extern "C" {
    /// A `Uint8Array`, with the one method that `js_sys` cannot give a slice.
    type Bytes;

    #[wasm_bindgen(method)]
    fn set(this: &Bytes, from: &[u8], offset: usize);
}

impl Input for Uint8Array {
    fn read(&self, offset: usize, into: &mut [u8]) {
        self.subarray(offset as u32, (offset + into.len()) as u32).copy_to(into);
    }
}

impl Output for Uint8Array {
    fn write(&mut self, offset: usize, from: &[u8]) {
        self.unchecked_ref::<Bytes>().set(from, offset);
    }
}

/// A tensor's `type` and `dims` together with its bytes.
pub fn tensor<'a>(name: &'a str, header: JsValue, bytes: &'a Uint8Array) -> Result<Tensor<'a>> {
    Tensor::new(name, &field(name, header), bytes, bytes.length() as usize)
}

/// Arrays were checked when a call began, but may have been transferred while it waited.
pub fn check_lengths(input: &Uint8Array, read: usize, output: &Uint8Array, written: usize) -> Result<()> {
    if (input.length() as usize) < read || (output.length() as usize) < written {
        fail!(InvalidArgument, "an array was detached or shrunk while the call was pending");
    }
    Ok(())
}
