//! Folding a linear map into the normalisation of the fused pass.

use super::column;
use crate::data::{Number, Value};
use crate::error::{Result, fail};
use crate::kernel::linear::Linear;
use crate::pipeline::{Normalize, Spec};

/// Stands in for a gain of 0, which no `std` can express. The input then vanishes in rounding against the offset.
const LEAST_GAIN: f64 = 1e-20;

/// The `normalize` that equals that of `spec` followed by the `map` of each channel.
pub fn fold(spec: &Spec, map: &dyn Fn(usize) -> Linear) -> Result<Value> {
    let (Normalize { scale, mean, std }, mut rows) = (&spec.normalize, [[0.0; 2]; 3]);
    for (channel, row) in rows.iter_mut().enumerate().take(spec.channels()) {
        let map = map(channel);
        if map != Linear::IDENTITY && spec.pad.is_some_and(|pad| !pad.in_levels) {
            fail!(Unsupported, "fedBy.pad.units must be 'pixel' for the padding to be scaled too, but is 'tensor'");
        }
        let gain = if map.gain.abs() < LEAST_GAIN { LEAST_GAIN } else { map.gain };
        let (mean, std) = (mean[channel] + std[channel] * (map.center - map.offset / gain), std[channel] / gain);
        *row = [mean, std];
        if !(mean as f32).is_finite() || !(std as f32).is_normal() {
            let (mean, std) = (Number(mean), Number(std));
            fail!(Unsupported, "channel {channel} needs a mean of {mean} and a std of {std}, which do not fit float32");
        }
    }
    let rows = rows[..spec.channels()].as_flattened();
    Ok(Value::object([("scale", Value::Number(*scale)), ("mean", column(rows, 0, 2)?), ("std", column(rows, 1, 2)?)]))
}
