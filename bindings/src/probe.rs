//! The probes of a file that Python exported.

use tensorprep::stream::probe_noise_into;
use tensorprep::{Probe, Tolerance, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Borrowed, Bytes, Field, Result, Unknown};

/// Fills `output` with the input of the probe that has this seed.
#[wasm_bindgen(js_name = probeNoise)]
pub fn probe_noise(seed: u32, mut output: Bytes) {
    probe_noise_into(seed, &mut output);
}

/// The largest difference between a tensor and a probe, or else a refusal that says where they part.
#[wasm_bindgen(js_name = compareProbe)]
pub fn compare_probe(
    tensor: &Borrowed,
    seed: u32,
    dims: &Unknown,
    values: Vec<f64>,
    means: Vec<f64>,
    largest: f64,
    mean: f64,
) -> Result<f64> {
    let dims = Field::new("dims", dims)?.items(limits::RANK, |len| len.count(0, limits::BYTES))?;
    let probe = Probe { seed, dims, values, means, tolerance: Tolerance { largest, mean } };
    Ok(probe.compare_streamed(&tensor.read()?.view()?)?)
}
