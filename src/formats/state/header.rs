//! The `version` and the `class` that a saved state starts with.

use crate::base::error::Result;
use crate::formats::field::Field;
use crate::formats::json::{Json, ToJson};
use crate::formats::version::check_version;

/// The version that is written. Version 2 only added keys and values to version 1, so one reader serves both.
const VERSION: usize = 2;

/// Requires the saved state of `class`, in a version that this release knows.
pub fn check_header(json: &Field, class: &str) -> Result<()> {
    check_version(json, VERSION)?;
    json.member("class")?.position_in(&[class]).map(drop)
}

/// The saved state of `class`.
pub fn with_header(class: &'static str, members: Vec<(&'static str, Json)>) -> Json {
    Json::Object([("version", VERSION.to_json()), ("class", Json::Text(class))].into_iter().chain(members).collect())
}
