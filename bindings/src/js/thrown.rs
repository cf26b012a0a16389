//! How a call fails. An exception must never unwind through wasm, which would skip its clean-up and leak its stack.

use std::error::Error as _;
use std::fmt;

use tensorprep::{Error, ErrorKind, Named};
use wasm_bindgen::prelude::*;

use super::record::Record;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** What a function here throws: our refusal, or what the caller's own getter or callback threw. */
export type Failure =
  | { code: 'invalid-argument' | 'unsupported' | 'too-large' | 'not-fitted' | 'not-ready' | 'decode'; message: string }
  | { passedOn: unknown };
";

/// A `Failure` on its way out.
pub struct Thrown(Error);

/// The result of an exported function. All others give the crate's own error.
pub type Result<T, E = Thrown> = std::result::Result<T, E>;

/// What JavaScript threw while we were calling it.
#[derive(Debug)]
struct Exception(JsValue);

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a getter or a callback threw")
    }
}

impl std::error::Error for Exception {}

/// Carries an exception through the crate, so that the caller gets it back as it was thrown.
pub fn caught(exception: JsValue) -> Error {
    let exception = Exception(exception);
    Error::new(ErrorKind::InvalidArgument, format_args!("{exception}")).caused_by(exception)
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(error): Thrown) -> Self {
        match error.source().and_then(|source| source.downcast_ref()) {
            Some(Exception(exception)) => Record::new().with("passedOn", exception),
            None => Record::new().with("code", &error.kind().name()).with("message", &error.json_message().as_str()),
        }
        .into()
    }
}

/// Returns a refusal of the given [`ErrorKind`], with a formatted message.
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err(tensorprep::Error::new(tensorprep::ErrorKind::$kind, format_args!($($message)+)).into())
    };
}
pub(crate) use fail;
