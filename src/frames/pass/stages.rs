//! The stages of the pass, set up for one shape of input.

use std::ops::Range;

use super::encoding::Encoding;
use super::reader::{ReadPlan, Source};
use crate::frames::placement::Placement;
use crate::frames::resize_plan::ResizePlan;
use crate::frames::spec::{OutputType, Spec};
use crate::kernel::BLOCK;
use crate::kernel::resample::Convolution;
use crate::kernel::weights::{Arithmetic, Resampling};

/// What the horizontal pass does, and when.
pub enum Horizontal {
    /// No filter: the output is a copy of the reader's columns, starting at this one.
    Copy(usize),
    /// A 2x2 box downscale that starts at this column, fused with the vertical pass. It is the fast path for 1280x720
    /// frames to YOLO's 640x360.
    Halve(usize),
    /// A convolution before the vertical pass.
    Before(Convolution),
    /// A convolution after the vertical pass.
    After(Convolution),
}

pub struct Stages {
    pub read_plan: ReadPlan,
    pub horizontal: Horizontal,
    pub vertical: Convolution,
    pub arithmetic: Arithmetic,
    pub placement: Placement,
    pub encoding: Encoding,
}

impl Stages {
    pub fn new(spec: &Spec, output: OutputType, source: &Source, resize_plan: &ResizePlan) -> Self {
        let ResizePlan { placement, corner: [left, top], input, .. } = *resize_plan;
        let Resampling { ref horizontal, ref vertical, arithmetic, vertical_first } = resize_plan.resampling;

        // Only the columns and rows that the filter's taps cover are read.
        let (columns, used) = (horizontal.input_range(), vertical.used_inputs());
        let rows = used.iter().map(|&y| top + y.min(input.height as i32 - 1).max(0)).collect();
        let read_plan = ReadPlan::new(source, left + columns.start..left + columns.end, rows);
        let origin = read_plan.first_column - left;

        let horizontal = if arithmetic == Arithmetic::FixedPoint && horizontal.is_copy() {
            Horizontal::Copy((columns.start - origin) as usize)
        } else if arithmetic == Arithmetic::OpenCvLinear && horizontal.is_halving() && vertical.is_halving() {
            Horizontal::Halve((columns.start - origin) as usize)
        } else {
            let convolution = Convolution::new_horizontal(horizontal, arithmetic, origin);
            if vertical_first { Horizontal::After(convolution) } else { Horizontal::Before(convolution) }
        };
        let vertical = Convolution::new_vertical(vertical, arithmetic, &|start| used.partition_point(|&y| y < start));
        let encoding = Encoding::new(spec, output, source);
        Self { read_plan, horizontal, vertical, arithmetic, placement, encoding }
    }

    /// The indices of the reader's rows that output rows `ys` are made from. The reader delivers whole blocks.
    pub fn input_rows(&self, ys: Range<usize>) -> Range<usize> {
        let taps = ys.map(|y| self.vertical.input_range(y));
        let (start, end) = taps.fold((usize::MAX, 0), |(start, end), taps| (start.min(taps.start), end.max(taps.end)));
        start / BLOCK * BLOCK..end.next_multiple_of(BLOCK)
    }

    /// The rows of the stored picture that output rows `ys` are made from.
    pub fn stored_rows(&self, ys: Range<usize>) -> Range<usize> {
        self.read_plan.stored_rows(self.input_rows(ys))
    }

    /// Whether the intermediate rows between the passes have 32-bit samples, rather than bytes.
    pub fn has_32_bit_intermediate(&self) -> bool {
        matches!(self.horizontal, Horizontal::Before(_)) && self.arithmetic != Arithmetic::FixedPoint
    }

    /// Whether the second pass gives unrounded floats, rather than bytes.
    pub fn has_float_output(&self) -> bool {
        self.arithmetic == Arithmetic::Float { round: false }
    }
}
