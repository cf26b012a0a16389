//! The one error type. It becomes `TensorprepError` in JavaScript.

use std::fmt;

/// The kind of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// The caller broke a rule.
    InvalidArgument,
    /// A valid request that cannot be reproduced.
    Unsupported,
    /// Past one of the [limits](crate::limits), or out of memory.
    TooLarge,
    /// The statistics that the call needs do not exist yet.
    NotFitted,
}

impl Code {
    /// The value of `TensorprepError.code`.
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidArgument => "invalid-argument",
            Self::Unsupported => "unsupported",
            Self::TooLarge => "too-large",
            Self::NotFitted => "not-fitted",
        }
    }
}

/// A failure whose message gives the field, the rule and the value. Boxed, so that `Result`s stay small.
#[derive(Debug)]
pub struct Error(Box<(Code, String)>);

/// The result of anything that checks its input.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Makes an error.
    #[cold]
    #[inline(never)]
    pub fn new(code: Code, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new((code, fmt::format(message))))
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.0.0
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.1
    }
}

/// Returns an [`Error`] with the given [`Code`] and message.
macro_rules! fail {
    ($code:ident, $($message:tt)+) => {
        return Err($crate::error::Error::new($crate::error::Code::$code, format_args!($($message)+)))
    };
}
pub(crate) use fail;
