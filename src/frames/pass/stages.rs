//! The stages of the pass, set up for one shape of input.

use super::decoder::Decoding;
use super::encoding::Encoding;
use super::reader::Reading;
use crate::frames::outline::Outline;
use crate::frames::placement::Placement;
use crate::frames::spec::{Color, OutputType, Spec};
use crate::geometry::Rect;
use crate::kernel::resample::Convolution;
use crate::kernel::weights::{Arithmetic, Resampling};
use crate::pixels::{Arrangement, Picture, Storage};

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
    pub fn new(spec: &Spec, output: OutputType, picture: Picture, outline: &Outline) -> Self {
        let Outline { placement, roi, .. } = *outline;
        let Resampling { ref horizontal, ref vertical, arithmetic, vertical_first } = outline.resampling;

        // Only the columns and rows under some window are ever read.
        let (columns, used) = (horizontal.reach(), vertical.used());
        let row = |y: i32| roi.y + (y.max(0) as usize).min(roi.height - 1);
        let needed = Rect::spanning(
            roi.x + columns.start as usize..roi.x + columns.end as usize,
            row(used[0])..row(used[used.len() - 1]) + 1,
        );
        let region = picture.format.align(picture.orientation.to_stored(needed, picture.upright_size()));
        let delivered = picture.orientation.to_upright(region, picture.upright_size());

        let gray = spec.color == Color::Gray || picture.format.arrangement == Arrangement::Gray;
        let storage = picture.storage.unwrap_or_else(|| Storage::for_copy(picture.format, region));
        let decoding = Decoding { picture, storage, background: spec.background, planes: if gray { 1 } else { 3 } };
        let reading = Reading { decoding, region, rows: used.iter().map(|&y| row(y) - delivered.y).collect() };

        let horizontal = if arithmetic == Arithmetic::Bytes && horizontal.is_copy() {
            Horizontal::Copy(needed.x - delivered.x)
        } else if arithmetic == Arithmetic::Linear && horizontal.is_halving() && vertical.is_halving() {
            Horizontal::Halve(needed.x - delivered.x)
        } else {
            let convolution = Convolution::along_rows(horizontal, arithmetic, delivered.x as i32 - roi.x as i32);
            if vertical_first { Horizontal::After(convolution) } else { Horizontal::Before(convolution) }
        };
        let vertical = Convolution::along_columns(vertical, arithmetic, &|start| used.partition_point(|&y| y < start));
        let encoding = Encoding::new(spec, output, decoding.planes);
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
