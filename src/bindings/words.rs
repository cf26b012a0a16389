//! Functions from settings to whole numbers. An `Int32Array` is the cheap way across for what has been checked.

use js_sys::Int32Array;
use wasm_bindgen::JsValue;

use super::data::field;
use crate::buffer::zeroed;
use crate::data::Field;
use crate::error::Result;

/// What such a function gives.
pub type Words = Result<Int32Array>;

/// An argument with the name that errors call it.
type Named<'a> = (&'a str, JsValue);

/// Stands in for the second argument of [`with_fields`].
pub const UNUSED: Named = ("", JsValue::UNDEFINED);

/// Runs `read` on two arguments. It is not generic, so that the wasm has their set-up and clean-up only once.
#[inline(never)]
pub fn with_fields(a: Named, b: Named, read: &mut dyn FnMut(&Field, &Field) -> Words) -> Words {
    read(&field(a.0, a.1), &field(b.0, b.1))
}

/// A copy of `numbers`, which the limits keep below 2^31.
#[inline(never)]
pub fn to_words(numbers: &[usize]) -> Int32Array {
    Int32Array::from(bytemuck::cast_slice::<_, i32>(numbers))
}

/// `head`, followed by the `len` numbers that `write` gives.
#[inline(never)]
pub fn listed(head: &[usize], len: usize, write: &mut dyn FnMut(&mut [usize]) -> Result<()>) -> Words {
    let mut numbers = zeroed(head.len() + len)?;
    numbers[..head.len()].copy_from_slice(head);
    write(&mut numbers[head.len()..])?;
    Ok(to_words(&numbers))
}

/// The numbers that [`to_words`] gave earlier.
pub fn from_words<const N: usize>(words: &Int32Array) -> [usize; N] {
    let mut numbers = [0; N];
    words.copy_to(&mut numbers);
    numbers.map(|number| number as usize)
}
