//! torch's weights for an output that lies anywhere over its input, and not just from edge to edge.

use std::ops::Range;

use super::convention::Filter;
use super::table::{Axis, Table};
use super::torch;
use crate::limits;

/// What float64 may leave between two positions that are meant to be the same.
const SLACK: f64 = 1e-7;

/// How outputs lie over inputs along one axis: `input = output * scale + offset`, with 0 at the edge of the first of each.
#[derive(Clone, Debug)]
pub struct PlacedAxis {
    pub scale: f64,
    pub offset: f64,
    /// The inputs that may be read.
    pub inputs: Range<usize>,
    /// The outputs to make.
    pub outputs: Range<usize>,
}

impl PlacedAxis {
    /// The plain resize that this is a part of, if both ends of the inputs fall between two outputs.
    pub fn as_resize(&self) -> Option<Axis> {
        let output_at = |input: usize| {
            let output = (input as f64 - self.offset) / self.scale;
            let whole = output.round_ties_even();
            ((output - whole).abs() < SLACK && whole.abs() <= limits::RESIZED_SIDE as f64).then_some(whole as isize)
        };
        let (first, end) = (output_at(self.inputs.start)?, output_at(self.inputs.end)?);
        let wanted = self.outputs.start.checked_add_signed(-first)?..self.outputs.end.checked_add_signed(-first)?;
        let output = (end - first) as usize;
        (wanted.end <= output).then_some(Axis { input: self.inputs.len(), output, wanted })
    }

    /// The table, whose windows count from the first of the inputs. Its weights are the bits of floats.
    pub fn table(&self, filter: Filter) -> Table {
        let axis = Axis { input: self.inputs.len(), output: self.outputs.end, wanted: self.outputs.clone() };
        let last = (axis.input - 1) as f64;
        Table::float_with_zeros(&axis, &|output, weights| {
            let at = |share: f64| (output as f64 + share) * self.scale + self.offset - self.inputs.start as f64;
            let input_at = |share: f64| (at(share) + SLACK).floor().min(last).max(0.0);
            match filter {
                Filter::Nearest | Filter::NearestExact => {
                    weights.push(1.0);
                    input_at(if filter == Filter::Nearest { 0.0 } else { 0.5 }) as i32
                }
                Filter::Area => {
                    let count = ((at(1.0) - SLACK).ceil().min(last + 1.0) - input_at(0.0)).max(1.0);
                    weights.extend((0..count as usize).map(|_| 1.0 / count));
                    input_at(0.0) as i32
                }
                // Two inputs past the end, every tap is on the edge.
                _ => torch::around(filter, (at(0.5) - 0.5).min(last + 2.0).max(-2.0), &axis, weights),
            }
        })
    }
}

/// The whole numbers from 0 to `len` whose cells have their centres in `span`.
pub fn centred_in([start, end]: [f64; 2], len: usize) -> Range<usize> {
    let [start, end] = [start, end].map(|edge| ((edge - 0.5 - SLACK).ceil() as usize).min(len));
    start..end.max(start)
}

/// The whole numbers from 0 to `len` whose cells `span` touches, or the nearest one.
pub fn touched_by([start, end]: [f64; 2], len: usize) -> Range<usize> {
    let first = ((start + SLACK) as usize).min(len - 1);
    first..((end - SLACK).ceil() as usize).min(len).max(first + 1)
}
