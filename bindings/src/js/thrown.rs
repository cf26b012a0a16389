//! How a call fails. An exception must never unwind through wasm, which would skip its clean-up and leak its stack.

use std::fmt;

use tensorprep::{Error, ErrorKind, Named};
use wasm_bindgen::prelude::*;

use super::record::Record;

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

    /// What JavaScript threw while we were calling it.
    pub fn passed_on(exception: JsValue) -> Self {
        Self(Record::new().with("passedOn", &exception).into())
    }
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self::new(error.kind(), format_args!("{}", in_camel_case(error.message())))
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

/// The crate puts the names of its fields and functions in backticks. This makes them camelCase, and drops the backticks.
fn in_camel_case(message: &str) -> String {
    let (mut spelt, mut in_name, mut starts_word) = (String::new(), false, false);
    for character in message.chars() {
        match character {
            '`' => in_name = !in_name,
            '_' if in_name => starts_word = true,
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
