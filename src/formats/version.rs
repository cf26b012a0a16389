//! The `version` that every saved state and exported file has.

use super::field::Field;
use super::value::Kind;
use crate::base::error::{Number, Result, fail};

/// Requires an object whose `version` is at most `latest`.
pub fn check_version(file: &Field, latest: usize) -> Result<()> {
    let version = file.member("version")?;
    if let Kind::Number(newer) = version.kind()
        && newer.fract() == 0.0
        && newer > latest as f64
    {
        fail!(Unsupported, "{version} is {}, but this release reads only up to {latest}", Number(newer));
    }
    version.count(1, latest).map(drop)
}
