//! The inputs of `tests/fixtures/generate/seeded.py`, and the fixtures made from them.

use serde_json::Value as Json;
use sha2::{Digest, Sha256};

pub fn word(seed: u32, index: u32) -> u32 {
    let x = index.wrapping_add(seed.wrapping_mul(0x9e37_79b9));
    let x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    let x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

pub fn noise(seed: u32, count: usize) -> Vec<u8> {
    (0..count as u32).map(|index| (word(seed, index) >> 24) as u8).collect()
}

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The cases of a fixture's text.
pub fn cases(fixture: &str) -> Vec<Json> {
    serde_json::from_str::<Json>(fixture).unwrap()["cases"].as_array().unwrap().clone()
}
