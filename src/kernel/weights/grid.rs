//! torch's weights for an output grid with any scale and offset, where a plain resize aligns the edges of input and
//! output.

use std::ops::Range;

use super::convention::Filter;
use super::table::{Axis, Table};
use super::torch;
use crate::base::limits;

/// The tolerance for float64 rounding error when positions are compared.
const EPSILON: f64 = 1e-7;

/// The sampling positions along one axis: `input = output * scale + offset`, where 0 is the outer edge of the first
/// pixel.
#[derive(Clone, Debug)]
pub struct SamplingGrid {
    pub scale: f64,
    pub offset: f64,
    /// The inputs that may be read.
    pub inputs: Range<usize>,
    /// The outputs to compute.
    pub outputs: Range<usize>,
}

impl SamplingGrid {
    /// The same grid with only the outputs that lie in `window`.
    pub fn within(&self, window: Range<usize>) -> Self {
        let clamp = |output: usize| output.clamp(window.start, window.end);
        Self { outputs: clamp(self.outputs.start)..clamp(self.outputs.end), ..self.clone() }
    }

    /// The plain resize of which this is a crop, if both ends of the input range fall on pixel boundaries of the
    /// output.
    pub fn as_resize(&self) -> Option<Axis> {
        let output_at = |input: usize| {
            let output = (input as f64 - self.offset) / self.scale;
            let rounded = output.round_ties_even();
            ((output - rounded).abs() < EPSILON && rounded.abs() <= limits::RESIZED_SIDE as f64)
                .then_some(rounded as isize)
        };
        let (first, end) = (output_at(self.inputs.start)?, output_at(self.inputs.end)?);
        let wanted = self.outputs.start.checked_add_signed(-first)?..self.outputs.end.checked_add_signed(-first)?;
        let output = (end - first) as usize;
        (wanted.end <= output).then_some(Axis { input: self.inputs.len(), output, wanted })
    }

    /// The weight table, as `f32` bit patterns. Its windows are relative to `inputs.start`.
    pub fn table(&self, filter: Filter) -> Table {
        let axis = Axis { input: self.inputs.len(), output: self.outputs.end, wanted: self.outputs.clone() };
        let last = (axis.input - 1) as f64;
        Table::float_with_zeros(&axis, &|output, weights| {
            let at = |fraction: f64| (output as f64 + fraction) * self.scale + self.offset - self.inputs.start as f64;
            let input_at = |fraction: f64| (at(fraction) + EPSILON).floor().min(last).max(0.0);
            match filter {
                Filter::Nearest | Filter::NearestExact => {
                    weights.push(1.0);
                    input_at(if filter == Filter::Nearest { 0.0 } else { 0.5 }) as i32
                }
                Filter::Area => {
                    let count = ((at(1.0) - EPSILON).ceil().min(last + 1.0) - input_at(0.0)).max(1.0);
                    weights.extend((0..count as usize).map(|_| 1.0 / count));
                    input_at(0.0) as i32
                }
                // Clamp the position: two pixels outside the input, every tap already reads the edge.
                _ => torch::interpolation_taps(filter, (at(0.5) - 0.5).min(last + 2.0).max(-2.0), &axis, weights),
            }
        })
    }
}

/// The pixels in `0..len` whose centres lie between `start` and `end`.
pub fn pixels_centered_in([start, end]: [f64; 2], len: usize) -> Range<usize> {
    let [start, end] = [start, end].map(|edge| ((edge - 0.5 - EPSILON).ceil() as usize).min(len));
    start..end.max(start)
}

/// The pixels in `0..len` that overlap the interval from `start` to `end`, or else the nearest one.
pub fn pixels_overlapping([start, end]: [f64; 2], len: usize) -> Range<usize> {
    let first = ((start + EPSILON) as usize).min(len - 1);
    first..((end - EPSILON).ceil() as usize).min(len).max(first + 1)
}
