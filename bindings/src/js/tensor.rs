//! Typed arrays and tensors. They stay in JavaScript's memory, and are copied to and from wasm in chunks.

use js_sys::{Function, Uint8Array};
use tensorprep::formats::Field;
use tensorprep::stream::{Buffer, DType, Input, Output, TensorRef};
use tensorprep::{Named, Result};
use wasm_bindgen::prelude::*;

use super::record::ToJs;
use super::thrown::{caught, fail};
use super::value::Unknown;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** A caller's tensor, which errors call `name`. Its `dims` are checked here. */
export interface Borrowed { name: string; type: string; dims: unknown; bytes: Uint8Array }
/** Makes the result once its dims are known, and gives its bytes. `type` is given where the caller cannot know it. */
export type Allocate = (dims: number[], type?: string) => Uint8Array;
";

#[wasm_bindgen]
extern "C" {
    /// The bytes of any typed array.
    #[wasm_bindgen(js_name = Uint8Array, typescript_type = "Uint8Array", extends = Uint8Array)]
    pub type Bytes;
    /// `js_sys` has this without `catch`.
    #[wasm_bindgen(catch, constructor, js_class = Uint8Array)]
    pub fn zeroed(len: usize) -> Result<Bytes, JsValue>;
    /// `js_sys` cannot write a slice at an offset.
    #[wasm_bindgen(method, js_name = set)]
    fn set_from(this: &Bytes, from: &[u8], offset: usize);

    #[wasm_bindgen(typescript_type = "Borrowed")]
    pub type Borrowed;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Borrowed) -> String;
    #[wasm_bindgen(method, getter, js_name = type)]
    fn dtype(this: &Borrowed) -> Unknown;
    #[wasm_bindgen(method, getter)]
    fn dims(this: &Borrowed) -> Unknown;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &Borrowed) -> Bytes;

    #[wasm_bindgen(typescript_type = "Allocate", extends = Function)]
    pub type Allocate;
}

// Through `js_sys`, each row would cost two calls out of wasm and a slot in its table of objects.
#[wasm_bindgen(inline_js = "
export function copy_rows(from, offset, stride, length, into, intoStride) {
  for (let to = 0; to < into.length; to += intoStride, offset += stride) {
    into.set(from.subarray(offset, offset + length), to);
  }
}")]
extern "C" {
    fn copy_rows(from: &Bytes, offset: usize, stride: usize, len: usize, into: &mut [u8], into_stride: usize);
}

impl Buffer for Bytes {
    fn byte_len(&self) -> usize {
        self.length() as usize
    }
}

impl Input for Bytes {
    fn read(&self, offset: usize, into: &mut [u8]) {
        copy_rows(self, offset, 0, into.len(), into, into.len());
    }

    fn read_rows(&self, offset: usize, stride: usize, len: usize, into: &mut [u8], into_stride: usize) {
        copy_rows(self, offset, stride, len, into, into_stride);
    }
}

impl Output for Bytes {
    fn write(&mut self, offset: usize, from: &[u8]) {
        self.set_from(from, offset);
    }
}

/// Arrays were checked when a call began, but may have been detached by a transfer during an `await`.
pub fn check_attached(input: &Bytes, read: usize, output: &Bytes, written: usize) -> Result<()> {
    if input.byte_len() < read || output.byte_len() < written {
        fail!(InvalidArgument, "an array was detached or shrunk while the call was pending");
    }
    Ok(())
}

/// The owner of what a [`TensorRef`] borrows.
pub struct Tensor {
    name: String,
    pub dtype: DType,
    dims: Vec<usize>,
    bytes: Bytes,
}

impl Borrowed {
    pub fn read(&self) -> Result<Tensor> {
        let (name, dtype) = (self.name(), Field::new("type", &self.dtype())?.choice()?);
        let dims = Field::new(&format!("{name}.dims"), &self.dims())?.dims()?;
        Ok(Tensor { name, dtype, dims, bytes: self.bytes() })
    }
}

impl Tensor {
    /// Checks the dims against the bytes. Call it once all settings are read, since a getter could detach them.
    pub fn view(&self) -> Result<TensorRef<'_>> {
        TensorRef::new(&self.name, self.dtype, &self.dims, &self.bytes)
    }
}

impl Allocate {
    /// The bytes of a new result.
    pub fn result_of(&self, dims: &[usize]) -> Result<Bytes> {
        self.call1(&JsValue::UNDEFINED, &dims.to_js()).map(JsCast::unchecked_into).map_err(caught)
    }

    /// The same, for a result whose element type depends on the arguments.
    pub fn typed_result_of(&self, dims: &[usize], dtype: DType) -> Result<Bytes> {
        let bytes = self.call2(&JsValue::UNDEFINED, &dims.to_js(), &dtype.name().to_js());
        bytes.map(JsCast::unchecked_into).map_err(caught)
    }
}
