//! The row loop. It allocates nothing once the scratch memory is large enough.

use bytemuck::{cast_slice, cast_slice_mut};

use super::reader::Reader;
use super::rows::{Rows, Shape};
use super::stages::{Horizontal, Stages};
use super::writer::{Strip, Target, Writer};
use crate::buffer::{Input, Output};
use crate::error::Result;
use crate::kernel::BLOCK;
use crate::kernel::resample::{Convolution, halve};
use crate::kernel::transpose::{Columns, WideBlock, to_pairs};
use crate::memory::{Scratch, check_working_memory};
use crate::simd::{F32x4, U8x16};

/// The shapes of the pass's working memory.
pub struct Workspace {
    /// The input of the horizontal pass.
    band: Shape,
    /// The input of the vertical pass.
    ring: Shape,
    /// The output of the second pass.
    finished: Shape,
    /// The bytes of each part, in the order that [`Stages::run`] takes them.
    sizes: [usize; 7],
}

impl Workspace {
    pub fn new(stages: &Stages) -> Result<Self> {
        let (planes, wide, narrow) =
            (stages.reading.decoding.planes, stages.reading.width(), stages.placement.kept.width);
        // The ring must hold every band from the one that has an output's first row to the last one read so far.
        let (mut read, mut depth, mut taps) = (0, 0, 0);
        for y in 0..stages.placement.kept.height {
            let rows = stages.vertical.samples(y);
            read = rows.end.next_multiple_of(BLOCK).max(read);
            depth = (read - rows.start / BLOCK * BLOCK).max(depth);
            taps = rows.len().max(taps);
        }
        let band = Shape::new(planes, BLOCK, wide);
        let (ring, finished) = match stages.horizontal {
            Horizontal::Before(_) => (Shape::new(planes, depth, narrow), Shape::new(3, 1, narrow)),
            // Only four rows, so that they stay in the L1 cache. They are wider, since the last block reads past the end.
            Horizontal::Halve(_) => (Shape::new(planes, 4, wide + 2 * BLOCK), Shape::new(planes, 1, narrow)),
            _ => (Shape::new(planes, depth, wide), Shape::new(planes, BLOCK, narrow)),
        };
        let sizes = [
            stages.reading.bytes(),
            band.bytes::<U8x16>(),
            band.stride * BLOCK / 2 * size_of::<Columns>(),
            if stages.has_wide_ring() { ring.bytes::<WideBlock>() } else { ring.bytes::<U8x16>() },
            taps.div_ceil(2) * size_of::<[usize; 2]>(),
            if stages.ends_in_floats() { finished.bytes::<WideBlock>() } else { finished.bytes::<U8x16>() },
            Strip::new(&stages.encoding, &stages.placement).bytes(),
        ];
        check_working_memory(sizes.iter().map(|&size| size as u64).sum())?;
        Ok(Self { band, ring, finished, sizes })
    }
}

/// The rows between the passes, and which of them each output row takes.
struct Ring<'a, T> {
    rows: Rows<'a, T>,
    filled: usize,
    convolution: &'a Convolution,
    offsets: &'a mut [[usize; 2]],
}

impl<T> Ring<'_, T> {
    /// Has `fill` supply bands until the taps of output row `y` are there, then calls `pass` for each plane.
    #[inline(always)]
    fn step<U>(
        &mut self,
        y: usize,
        fill: &mut impl FnMut(usize, &mut Rows<'_, T>),
        pass: impl Fn(&Convolution, usize, &[T], &[[usize; 2]], &mut [U]),
        into: [&mut [U]; 3],
    ) {
        let taps = self.convolution.samples(y);
        while self.filled < taps.end {
            fill(self.filled, &mut self.rows);
            self.filled += BLOCK.min(self.rows.shape.depth);
        }
        let offsets = &mut self.offsets[..taps.len().div_ceil(2)];
        for (slot, row) in offsets.as_flattened_mut().iter_mut().zip(taps.start..) {
            *slot = self.rows.offset(row.min(taps.end - 1));
        }
        for (plane, into) in into.into_iter().enumerate().take(self.rows.shape.planes) {
            pass(self.convolution, y, self.rows.from(plane, 0), offsets, into);
        }
    }
}

/// The input of the horizontal pass.
struct Band<'a> {
    rows: Rows<'a, U8x16>,
    columns: &'a mut [Columns],
    /// Whether the reader can fill `columns` without `rows`.
    is_plain: bool,
}

impl Band<'_> {
    /// Reads the 16 rows from item `first` of the reader's list, and turns them.
    fn read(&mut self, reader: &mut Reader<'_>, first: usize) -> &[Columns] {
        if self.is_plain {
            reader.turned(first, self.columns);
            return self.columns;
        }
        reader.band(first, &mut self.rows);
        self.turn()
    }

    /// Turns the rows on their side.
    fn turn(&mut self) -> &[Columns] {
        let Shape { planes, stride, .. } = self.rows.shape;
        for plane in 0..planes {
            to_pairs(self.rows.from(plane, 0), stride, plane, self.columns);
        }
        self.columns
    }
}

fn levels(planes: [&mut [U8x16]; 3], first: usize) -> [&[u8]; 3] {
    planes.map(|row| cast_slice(row).get(first..).unwrap_or_default())
}

impl Stages {
    /// Turns the picture in `input` into its part of the tensor in `output`.
    pub fn run(
        &self,
        workspace: &Workspace,
        input: &dyn Input,
        output: &mut dyn Output,
        target: Target,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let convolution = &self.vertical;
        let [reader, band, columns, ring, offsets, finished, strip] = scratch.split(workspace.sizes)?;
        let mut reader = Reader::new(&self.reading, input, reader);
        let mut band = Band {
            rows: workspace.band.over(band),
            columns: cast_slice_mut(columns),
            is_plain: self.reading.is_plain(),
        };
        let mut writer = Writer::begin(&self.encoding, &self.placement, output, target, strip);
        let (offsets, height) = (cast_slice_mut(offsets), self.placement.kept.height);

        match &self.horizontal {
            Horizontal::Before(along_rows) if self.has_wide_ring() => {
                let mut ring = Ring { rows: workspace.ring.over(ring), filled: 0, convolution, offsets };
                let mut fill = |first, into: &mut Rows<'_, WideBlock>| {
                    along_rows.horizontal_wide(
                        band.read(&mut reader, first),
                        into.planes_from(first),
                        workspace.ring.stride,
                    );
                };
                for y in 0..height {
                    if self.ends_in_floats() {
                        let mut row = workspace.finished.over::<[F32x4; 4]>(finished);
                        ring.step(y, &mut fill, Convolution::vertical_float, row.row(0));
                        writer.floats(row.row(0).map(<[_]>::as_flattened_mut));
                    } else {
                        let mut row = workspace.finished.over(finished);
                        ring.step(y, &mut fill, Convolution::vertical_wide, row.row(0));
                        writer.levels(levels(row.row(0), 0));
                    }
                }
            }
            Horizontal::Before(along_rows) => {
                let mut ring = Ring { rows: workspace.ring.over(ring), filled: 0, convolution, offsets };
                let mut row = workspace.finished.over(finished);
                let mut fill = |first, into: &mut Rows<'_, U8x16>| {
                    along_rows.horizontal(
                        band.read(&mut reader, first),
                        into.planes_from(first),
                        workspace.ring.stride,
                    );
                };
                for y in 0..height {
                    ring.step(y, &mut fill, Convolution::vertical, row.row(0));
                    writer.levels(levels(row.row(0), 0));
                }
            }
            Horizontal::Halve(_) if self.reading.can_halve() => {
                let mut row = workspace.finished.over(finished);
                for y in 0..height {
                    reader.halved(y, row.row(0));
                    writer.levels(levels(row.row(0), 0));
                }
            }
            &Horizontal::Halve(first) => {
                let mut ring = Ring { rows: workspace.ring.over(ring), filled: 0, convolution, offsets };
                let mut row = workspace.finished.over(finished);
                let pass = |_: &Convolution, _, rows: &[U8x16], offsets: &[[usize; 2]], into: &mut [U8x16]| {
                    let [upper, lower] = offsets[0].map(|offset| &cast_slice(&rows[offset..])[first..]);
                    halve(upper, lower, into);
                };
                for y in 0..height {
                    ring.step(y, &mut |first, into| reader.band(first, into), pass, row.row(0));
                    writer.levels(levels(row.row(0), 0));
                }
            }
            vertical_first => {
                let mut ring = Ring { rows: workspace.ring.over(ring), filled: 0, convolution, offsets };
                let mut finished = workspace.finished.over(finished);
                for top in (0..height).step_by(BLOCK) {
                    let ys = top..height.min(top + BLOCK);
                    for y in ys.clone() {
                        ring.step(
                            y,
                            &mut |first, into| reader.band(first, into),
                            Convolution::vertical,
                            band.rows.row(y),
                        );
                        if let Horizontal::Copy(first) = vertical_first {
                            writer.levels(levels(band.rows.row(y), *first));
                        }
                    }
                    if let Horizontal::After(along_rows) = vertical_first {
                        along_rows.horizontal(band.turn(), finished.planes_from(0), workspace.finished.stride);
                        ys.for_each(|y| writer.levels(levels(finished.row(y), 0)));
                    }
                }
            }
        }
        writer.end();
        Ok(())
    }
}
