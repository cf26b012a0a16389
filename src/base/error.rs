//! The one error type.

use std::fmt;
use std::sync::Arc;

use crate::base::names::named_enum;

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
        /// The data that the call needs has not arrived yet.
        NotReady = "not-ready",
        /// A file is cut off or damaged.
        Decode = "decode",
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
#[derive(Clone)]
// Boxed, so that a `Result` is little larger than its value.
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The result of anything that checks its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Makes an error, as a binding to another language must.
    #[cold]
    pub fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details { kind, message: fmt::format(message), source: None }))
    }

    /// Adds the error that caused this one, which becomes its [`source`](std::error::Error::source).
    #[must_use]
    pub fn caused_by(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The message with names as JSON and JavaScript spell them: `` `min_edge` `` is `minEdge`. Two backticks in a row
    /// stand for one.
    pub fn json_message(&self) -> String {
        let (mut spelt, mut in_name) = (String::new(), false);
        let mut characters = self.message().chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '`' if characters.next_if_eq(&'`').is_none() => in_name = !in_name,
                '_' if in_name => spelt.extend(characters.next().map(|initial| initial.to_ascii_uppercase())),
                _ => spelt.push(character),
            }
        }
        spelt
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

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.kind(), self.message()) == (other.kind(), other.message())
    }
}

impl Eq for Error {}

// The source is only ever read.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

/// Returns an [`Error`] of the given [`ErrorKind`], with a formatted message.
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::base::error::Error::new($crate::base::error::ErrorKind::$kind, format_args!($($message)+)))
    };
}
pub(crate) use fail;

/// Displays a number in a message as JavaScript does: `0.5`, `1e+39` or `Infinity`.
pub(crate) struct Number(pub f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(ryu_js::Buffer::new().format(self.0))
    }
}
