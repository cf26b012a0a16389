//! The weights along one axis of a resize, and the ways to build them.

use std::ops::Range;

use crate::base::geometry::{Rect, Size};

/// How the weighted sums are accumulated and rounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arithmetic {
    /// Fixed point with [`Table::shift`] fraction bits, rounded to a byte after each pass, as in Pillow and torch on
    /// uint8.
    FixedPoint,
    /// OpenCV's bilinear on uint8: an unrounded first pass, then
    /// `((k0 * (a >> 4) >> 16) + (k1 * (b >> 4) >> 16) + 2) >> 2` for rows `a` and `b`.
    OpenCvLinear,
    /// Fixed point with 11 fraction bits in each pass, and 32-bit intermediates that are rounded only at the end.
    /// OpenCV's Lanczos uses it.
    WideFixedPoint,
    /// The integer sum over a box, multiplied by `scale` in float32 and rounded.
    BoxMean {
        /// The reciprocal of the box's area.
        scale: f32,
    },
    /// Float32 throughout. The weights are `f32` bit patterns.
    Float {
        /// Whether the result is rounded to a byte.
        round: bool,
    },
}

/// The taps of one output: consecutive inputs, and their weights.
#[derive(Clone, Debug)]
pub struct Window {
    /// The first input. With [`Arithmetic::OpenCvLinear`] a window may overhang by one row, which replicates the edge.
    pub start: i32,
    /// Its part of [`Table::weights`].
    pub weights: Range<usize>,
}

/// The weights along one axis.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// One for each output.
    pub windows: Vec<Window>,
    /// The weights of all windows, concatenated.
    pub weights: Vec<i32>,
    /// The weights' fraction bits, under [`Arithmetic::FixedPoint`].
    pub shift: u32,
}

impl Table {
    /// A window's weights.
    pub fn taps(&self, window: &Window) -> &[i32] {
        &self.weights[window.weights.clone()]
    }

    /// The smallest range of inputs that covers every window.
    pub fn input_range(&self) -> Range<i32> {
        Self::input_range_of(&self.windows)
    }

    /// The same for some of the windows.
    pub fn input_range_of(windows: &[Window]) -> Range<i32> {
        let ends = windows.iter().map(|window| window.start + window.weights.len() as i32);
        windows.iter().map(|window| window.start).min().unwrap_or(0)..ends.max().unwrap_or(0)
    }

    /// The inputs that any window reads, in ascending order.
    pub fn used_inputs(&self) -> Vec<i32> {
        let range = self.input_range();
        let mut used = vec![false; range.len()];
        for window in &self.windows {
            used[(window.start - range.start) as usize..][..window.weights.len()].fill(true);
        }
        range.zip(used).filter_map(|(input, used)| used.then_some(input)).collect()
    }

    /// Shifts every window by `inputs`, for an input with another origin.
    pub fn move_by(&mut self, inputs: i32) {
        self.windows.iter_mut().for_each(|window| window.start += inputs);
    }

    /// Whether this is a plain copy of consecutive inputs.
    pub fn is_copy(&self) -> bool {
        self.weights.len() == self.windows.len() && self.windows.is_sorted_by(|a, b| a.start + 1 == b.start)
    }

    /// Whether this is an exact 2x downscale with [`Arithmetic::OpenCvLinear`], where 1024 is a weight of one half.
    pub fn is_halving(&self) -> bool {
        self.weights.iter().all(|&weight| weight == 1024) && self.windows.is_sorted_by(|a, b| a.start + 2 == b.start)
    }

    /// Calls `window` for each output, which must append its weights and return the index of its first input.
    pub(super) fn build(axis: &Axis, window: &mut dyn FnMut(usize, &mut Vec<i32>) -> i32) -> Self {
        let (mut table, mut taps) = (Self::default(), Vec::new());
        for output in axis.wanted.clone() {
            taps.clear();
            let start = window(output, &mut taps);
            // Trim zero weights from both ends, so that the passes do not read those pixels.
            let end = taps.iter().rposition(|&weight| weight != 0).unwrap_or(0) + 1;
            let skip = taps.iter().position(|&weight| weight != 0).unwrap_or(0);
            let at = table.weights.len();
            table.weights.extend_from_slice(&taps[skip..end]);
            table.windows.push(Window { start: start + skip as i32, weights: at..table.weights.len() });
        }
        table
    }

    /// [`Self::build`] from `f64` weights, which `encode` converts to 32 bits.
    fn encode(axis: &Axis, window: &dyn Fn(usize, &mut Vec<f64>) -> i32, encode: &dyn Fn(f64) -> i32) -> Self {
        let mut reals = Vec::new();
        Self::build(axis, &mut |output, taps| {
            reals.clear();
            let start = window(output, &mut reals);
            taps.extend(reals.iter().map(|&weight| encode(weight)));
            start
        })
    }

    /// Quantises weights to fixed point with `shift` fraction bits, rounding half away from zero.
    pub(super) fn fixed(axis: &Axis, shift: u32, window: &dyn Fn(usize, &mut Vec<f64>) -> i32) -> Self {
        let one = f64::from(1 << shift);
        let mut table = Self::encode(axis, window, &|weight| (weight * one + 0.5_f64.copysign(weight)) as i32);
        // Drop the trailing zero bits that all weights share. It changes no result, and the weights may then fit 16
        // bits.
        let shared_zeros = table.weights.iter().fold(1 << shift, |bits, weight| bits | weight).trailing_zeros();
        table.weights.iter_mut().for_each(|weight| *weight >>= shared_zeros);
        Self { shift: shift - shared_zeros, ..table }
    }

    /// Stores weights as `f32` bit patterns.
    pub(super) fn float(axis: &Axis, window: &dyn Fn(usize, &mut Vec<f64>) -> i32) -> Self {
        Self::encode(axis, window, &|weight| if weight == 0.0 { 0 } else { (weight as f32).to_bits() as i32 })
    }

    /// The same without trimming zero weights. Float input may be NaN or infinite, and that propagates even through a
    /// weight of 0.
    pub(super) fn float_with_zeros(axis: &Axis, window: &dyn Fn(usize, &mut Vec<f64>) -> i32) -> Self {
        let (outputs, mut reals) = (axis.wanted.len(), Vec::new());
        let mut table =
            Self { windows: Vec::with_capacity(outputs), weights: Vec::with_capacity(2 * outputs), shift: 0 };
        for output in axis.wanted.clone() {
            reals.clear();
            let (start, at) = (window(output, &mut reals), table.weights.len());
            for &weight in &reals {
                table.weights.push((weight as f32).to_bits() as i32);
            }
            table.windows.push(Window { start, weights: at..table.weights.len() });
        }
        table
    }

    /// [`Self::float_with_zeros`] specialised to two linear taps, about twice as fast. That matters because dense maps
    /// are resized on every frame, and their tables are not cached.
    pub(super) fn bilinear(axis: &Axis, position: impl Fn(usize) -> f32) -> Self {
        let (outputs, last) = (axis.wanted.len(), axis.input as i32 - 1);
        let (mut windows, mut weights) = (Vec::with_capacity(outputs), Vec::<f32>::with_capacity(2 * outputs));
        for output in axis.wanted.clone() {
            let (x, at) = (position(output), weights.len());
            let (start, fraction) = if x > 0.0 { (x as i32, x - x.floor()) } else { (0, 0.0) };
            weights.push(if start < last { 1.0 - fraction } else { 1.0 });
            if start < last {
                weights.push(fraction);
            }
            windows.push(Window { start: start.min(last), weights: at..weights.len() });
        }
        Self { windows, weights: bytemuck::cast_vec(weights), shift: 0 }
    }

    /// Nearest-neighbour sampling: a single tap for each output.
    pub(super) fn single_tap(axis: &Axis, input: &mut dyn FnMut(usize) -> usize) -> Self {
        Self::build(axis, &mut |output, taps| {
            taps.push(1);
            input(output).min(axis.input - 1) as i32
        })
    }

    pub(super) fn identity(axis: &Axis) -> Self {
        Self::single_tap(axis, &mut |output| output)
    }
}

/// One axis of a resize.
pub struct Axis {
    pub input: usize,
    pub output: usize,
    /// The outputs that survive the crop.
    pub wanted: Range<usize>,
}

impl Axis {
    /// Both axes of a resize from `input` to `output`, of which only a part may be `wanted`.
    pub fn of(input: Size, output: Size, wanted: Rect) -> [Self; 2] {
        [
            Self { input: input.width, output: output.width, wanted: wanted.columns() },
            Self { input: input.height, output: output.height, wanted: wanted.rows() },
        ]
    }

    pub(super) fn scale(&self) -> f64 {
        self.input as f64 / self.output as f64
    }

    /// Replicates the border, by adding the weights of taps outside the input to its edge pixel. Returns the new first
    /// input.
    pub(super) fn clamp_to_edge<T: Copy + std::ops::AddAssign>(&self, mut start: i32, weights: &mut Vec<T>) -> i32 {
        while start < 0 && weights.len() > 1 {
            let outside = weights.remove(0);
            weights[0] += outside;
            start += 1;
        }
        while start + weights.len() as i32 > self.input as i32
            && let [.., edge, outside] = weights.as_mut_slice()
        {
            *edge += *outside;
            weights.pop();
        }
        start.min(self.input as i32 - 1).max(0)
    }
}

/// Builds the horizontal and the vertical table.
pub(super) fn per_axis([x, y]: &[Axis; 2], table: &dyn Fn(&Axis) -> Table) -> [Table; 2] {
    [table(x), table(y)]
}
