//! The stages of the pass, set up for one shape of input.

use super::encoding::Encoding;
use super::reader::{Reading, Source};
use crate::frames::outline::Outline;
use crate::frames::placement::Placement;
use crate::frames::spec::{OutputType, Spec};
use crate::kernel::resample::Convolution;
use crate::kernel::weights::{Arithmetic, Resampling};

/// What the horizontal pass does, and when.
pub enum Horizontal {
    /// Nothing: the output's columns are the reader's, from this one on.
    Copy(usize),
    /// It averages pairs of columns from this one on, within the vertical pass. 720p frames reach YOLO this way.
    Halve(usize),
    /// It filters, and the vertical pass follows.
    Before(Convolution),
    /// It filters the results of the vertical pass.
    After(Convolution),
}

pub struct Stages {
    pub reading: Reading,
    pub horizontal: Horizontal,
    pub vertical: Convolution,
    pub arithmetic: Arithmetic,
    pub placement: Placement,
    pub encoding: Encoding,
}

impl Stages {
    pub fn new(spec: &Spec, output: OutputType, source: &Source, outline: &Outline) -> Self {
        let Outline { placement, corner: [left, top], input, .. } = *outline;
        let Resampling { ref horizontal, ref vertical, arithmetic, vertical_first } = outline.resampling;

        // Only the columns and rows under some window are ever read.
        let (columns, used) = (horizontal.reach(), vertical.used());
        let rows = used.iter().map(|&y| top + y.min(input.height as i32 - 1).max(0)).collect();
        let reading = Reading::new(source, left + columns.start..left + columns.end, rows);
        let origin = reading.first_column - left;

        let horizontal = if arithmetic == Arithmetic::Bytes && horizontal.is_copy() {
            Horizontal::Copy((columns.start - origin) as usize)
        } else if arithmetic == Arithmetic::Linear && horizontal.is_halving() && vertical.is_halving() {
            Horizontal::Halve((columns.start - origin) as usize)
        } else {
            let convolution = Convolution::along_rows(horizontal, arithmetic, origin);
            if vertical_first { Horizontal::After(convolution) } else { Horizontal::Before(convolution) }
        };
        let vertical = Convolution::along_columns(vertical, arithmetic, &|start| used.partition_point(|&y| y < start));
        let encoding = Encoding::new(spec, output, source);
        Self { reading, horizontal, vertical, arithmetic, placement, encoding }
    }

    /// Whether the rows between the passes hold 32 bits a sample, rather than bytes.
    pub fn has_wide_ring(&self) -> bool {
        matches!(self.horizontal, Horizontal::Before(_)) && self.arithmetic != Arithmetic::Bytes
    }

    /// Whether the second pass gives unrounded levels.
    pub fn ends_in_floats(&self) -> bool {
        self.arithmetic == Arithmetic::Float { round: false }
    }
}
