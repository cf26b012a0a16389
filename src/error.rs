//! The one error type.

use std::fmt;

use crate::names::named_enum;

named_enum! {
    /// The kind of an [`Error`].
    #[non_exhaustive]
    pub enum ErrorKind {
        /// An argument breaks a rule.
        InvalidArgument = "invalid-argument",
        /// The request is valid, but its result cannot be reproduced.
        Unsupported = "unsupported",
        /// It is past one of the [limits](crate::limits), or memory ran out.
        TooLarge = "too-large",
        /// The statistics that the call needs do not exist yet.
        NotFitted = "not-fitted",
    }
}

/// Why a call was refused. The message gives the field, the rule and the value. Names of settings are in backticks.
///
/// ```
/// use tensorprep::{ErrorKind, PixelFormat, Pixels, Size};
///
/// let error = Pixels::new(&[0; 12], Size::new(4, 2), PixelFormat::RGBA).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::InvalidArgument);
/// assert_eq!(error.to_string(), "`data` has 12 bytes, but 4x2 rgba needs 32");
/// ```
#[derive(Clone, PartialEq, Eq)]
// Boxed, so that a `Result` is little larger than its value.
pub struct Error(Box<(ErrorKind, String)>);

/// The result of anything that checks its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new((kind, fmt::format(message))))
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.1
    }

    /// Says what the field that starts the message belongs to: `std` within `spec.normalize` is `spec.normalize.std`.
    #[cold]
    #[must_use]
    pub fn within(self, parent: &dyn fmt::Display) -> Self {
        match self.message().strip_prefix('`') {
            Some(rest) => Self::new(self.kind(), format_args!("`{parent}.{rest}")),
            None => self,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error").field("kind", &self.kind()).field("message", &self.message()).finish()
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] of the given [`ErrorKind`], with a formatted message.
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::error::Error::new($crate::error::ErrorKind::$kind, format_args!($($message)+)))
    };
}
pub(crate) use fail;

/// Displays a number in a message, as `0.5`, `1e+39` or `Infinity`. The standard library's own float formatting would
/// add 8 kB to a compressed wasm.
pub(crate) struct Number(pub f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if cfg!(numbers_as_bits) {
            // For a caller that can spell numbers itself, and so need not carry the 2 kB of code below.
            return write!(f, "\0{}\0", self.0.to_bits());
        }
        f.write_str(ryu_js::Buffer::new().format(self.0))
    }
}
