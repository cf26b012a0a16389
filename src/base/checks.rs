//! Validation of numeric settings: predicates with their error messages.

use std::fmt::Display;

use crate::base::error::{Number, Result, fail};

/// A rule for a number. NaN breaks every one.
pub struct Rule {
    /// Completes "it must ...".
    must: &'static str,
    holds: fn(f64) -> bool,
}

impl Rule {
    /// Finite once it is rounded to float32.
    pub const FINITE: Self = Self::new("be a finite number", |value| (value as f32).is_finite());
    pub const POSITIVE: Self = Self::new("be a positive number", |value| value > 0.0 && value.is_finite());
    pub const POSITIVE_FLOAT32: Self =
        Self::new("be a positive number, even in float32", |value| value > 0.0 && (value as f32).is_normal());
    pub const NOT_NEGATIVE: Self =
        Self::new("be a finite number of at least 0", |value| value >= 0.0 && value.is_finite());
    pub const DIVISOR: Self = Self::new("not be 0 or infinite, even in float32", |value| (value as f32).is_normal());
    pub const FRACTION: Self = Self::new("be from 0 to 1", |value| (0.0..=1.0).contains(&value));
    pub const UINT8: Self = Self::new("be a whole number from 0 to 255", |value| f64::from(value as u8) == value);

    pub const fn new(must: &'static str, holds: fn(f64) -> bool) -> Self {
        Self { must, holds }
    }

    /// Refuses a value that breaks the rule. The error calls it `name`.
    pub fn check(&self, name: &dyn Display, value: f64) -> Result<()> {
        if !(self.holds)(value) {
            fail!(InvalidArgument, "`{name}` must {}, but is {}", self.must, Number(value));
        }
        Ok(())
    }

    /// The same for both ends of a range, which must not be reversed.
    pub fn check_range(&self, name: &dyn Display, [low, high]: [f64; 2]) -> Result<()> {
        self.check(&format_args!("{name}[0]"), low)?;
        self.check(&format_args!("{name}[1]"), high)?;
        if low > high {
            fail!(InvalidArgument, "`{name}` must not be reversed, but is [{}, {}]", Number(low), Number(high));
        }
        Ok(())
    }

    /// The same for an optional range, which must be strictly increasing.
    pub fn check_increasing(&self, name: &dyn Display, range: Option<[f64; 2]>) -> Result<()> {
        let Some([low, high]) = range else { return Ok(()) };
        self.check_range(name, [low, high])?;
        if low == high {
            fail!(InvalidArgument, "`{name}` must have two different ends, but both are {}", Number(low));
        }
        Ok(())
    }
}

/// Refuses a count below `min` as invalid, and one above `limit` as too large.
pub fn check_count(name: &dyn Display, count: usize, min: usize, limit: usize) -> Result<()> {
    if count < min {
        fail!(InvalidArgument, "`{name}` must be a whole number of at least {min}, but is {count}");
    }
    if count > limit {
        fail!(TooLarge, "`{name}` is {count}, past the limit of {limit}");
    }
    Ok(())
}

/// The same for the length of a list.
pub fn check_length(name: &str, len: usize, min: usize, limit: usize) -> Result<()> {
    if len < min {
        fail!(InvalidArgument, "`{name}` must be an array of at least {min}, but is an array of {len}");
    }
    if len > limit {
        fail!(TooLarge, "`{name}` has {len} items, past the limit of {limit}");
    }
    Ok(())
}
