//! How a call fails. An exception must never unwind through wasm, which would skip its clean-up and leak its stack.

use std::fmt;

use tensorprep::{Error, ErrorKind, Named};
use wasm_bindgen::prelude::*;

use super::record::Record;

#[wasm_bindgen]
extern "C" {
    /// JavaScript's `String(value)`.
    #[wasm_bindgen(js_name = String)]
    pub fn to_text(primitive: &JsValue) -> String;
}

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** What a function here throws: our refusal, or what the caller's own getter or callback threw. */
export type Failure =
  | { code: 'invalid-argument' | 'unsupported' | 'too-large' | 'not-fitted'; message: string }
  | { passedOn: unknown };
";

/// A `Failure` on its way out.
pub struct Thrown(JsValue);

pub type Result<T> = std::result::Result<T, Thrown>;

impl Thrown {
    pub fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Record::new().with("code", &kind.name()).with("message", &fmt::format(message).as_str()).into())
    }

    /// An error of the crate, with some more words after its message.
    pub fn with_ending(error: &Error, ending: &str) -> Self {
        Self::new(error.kind(), format_args!("{}{ending}", in_javascript_spelling(error.message())))
    }

    /// What JavaScript threw while we were calling it.
    pub fn passed_on(exception: JsValue) -> Self {
        Self(Record::new().with("passedOn", &exception).into())
    }
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self::with_ending(&error, "")
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

/// Respells a message of the crate. Names of fields and functions are in backticks, and become camelCase without them.
/// A number is given by its bits, between NULs.
fn in_javascript_spelling(message: &str) -> String {
    let (mut spelt, mut in_name, mut starts_word, mut bits) = (String::new(), false, false, None::<u64>);
    for character in message.chars() {
        match (character, bits) {
            ('\0', None) => bits = Some(0),
            ('0'..='9', Some(so_far)) => {
                bits = Some(so_far.wrapping_mul(10).wrapping_add(character as u64 - '0' as u64))
            }
            ('\0', Some(whole)) => {
                spelt.push_str(&to_text(&f64::from_bits(whole).into()));
                bits = None;
            }
            ('`', _) => in_name = !in_name,
            ('_', _) if in_name => starts_word = true,
            _ if std::mem::take(&mut starts_word) => spelt.push(character.to_ascii_uppercase()),
            _ => spelt.push(character),
        }
    }
    spelt
}

/// Returns a refusal of the given [`ErrorKind`], with a formatted message.
macro_rules! refuse {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::js::thrown::Thrown::new(tensorprep::ErrorKind::$kind, format_args!($($message)+)))
    };
}
pub(crate) use refuse;
