//! The row loop. It allocates nothing once the scratch memory is large enough.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::reader::Reader;
use super::rows::{Rows, Shape};
use super::stages::{Horizontal, Stages};
use super::writer::{Strip, Target, Writer};
use crate::base::buffer::{Input, Output};
use crate::base::error::Result;
use crate::base::memory::{Scratch, check_working_memory};
use crate::kernel::BLOCK;
use crate::kernel::resample::{Convolution, halve};
use crate::kernel::transpose::{ColumnPair, WideBlock, transpose_plane};
use crate::simd::{F32x4, U8x16};

/// The shapes and sizes of the pass's scratch buffers.
pub struct Workspace {
    /// The input of the horizontal pass.
    band: Shape,
    /// The ring buffer that the vertical pass reads.
    ring: Shape,
    /// The output of the second pass.
    output_rows: Shape,
    /// The bytes of each buffer, in the order that [`Stages::run_in`] takes them.
    pub(super) sizes: [usize; 7],
}

impl Workspace {
    pub fn new(stages: &Stages) -> Result<Self> {
        let (planes, input_width, output_width) =
            (stages.read_plan.decode_plan.planes, stages.read_plan.width(), stages.placement.kept.width);
        // The ring buffer must hold every band from the one with an output's first tap to the last one read so far.
        let (mut read, mut height, mut taps) = (0, 0, 0);
        for y in 0..stages.placement.kept.height {
            let rows = stages.vertical.input_range(y);
            read = rows.end.next_multiple_of(BLOCK).max(read);
            height = (read - rows.start / BLOCK * BLOCK).max(height);
            taps = rows.len().max(taps);
        }
        let band = Shape::new(planes, BLOCK, input_width);
        let (ring, output_rows) = match stages.horizontal {
            Horizontal::Before(_) => (Shape::new(planes, height, output_width), Shape::new(3, 1, output_width)),
            // Only four rows, so that they stay in the L1 cache. They are padded, since the last block reads past the
            // end.
            Horizontal::Halve(_) => {
                (Shape::new(planes, 4, input_width + 2 * BLOCK), Shape::new(planes, 1, output_width))
            }
            _ => (Shape::new(planes, height, input_width), Shape::new(planes, BLOCK, output_width)),
        };
        let sizes = [
            stages.read_plan.bytes(),
            band.bytes::<U8x16>(),
            band.stride * BLOCK / 2 * size_of::<ColumnPair>(),
            if stages.has_32_bit_intermediate() { ring.bytes::<WideBlock>() } else { ring.bytes::<U8x16>() },
            taps.div_ceil(2) * size_of::<[usize; 2]>(),
            if stages.has_float_output() { output_rows.bytes::<WideBlock>() } else { output_rows.bytes::<U8x16>() },
            Strip::new(&stages.encoding, &stages.placement).bytes(),
        ];
        check_working_memory(sizes.iter().map(|&size| size as u64).sum())?;
        Ok(Self { band, ring, output_rows, sizes })
    }
}

/// The ring buffer of rows that feeds the vertical pass.
struct RingBuffer<'a, T> {
    rows: Rows<'a, T>,
    /// The first row that has not been written yet.
    filled: usize,
    convolution: &'a Convolution,
    /// The offsets in `rows` of the current output's taps, in pairs.
    offsets: &'a mut [[usize; 2]],
}

impl<T> RingBuffer<'_, T> {
    /// Calls `fill` for more bands until all taps of output row `y` are buffered, then calls `pass` for each plane.
    #[inline(always)]
    fn step<U>(
        &mut self,
        y: usize,
        fill: &mut impl FnMut(usize, &mut Rows<'_, T>),
        pass: impl Fn(&Convolution, usize, &[T], &[[usize; 2]], &mut [U]),
        into: [&mut [U]; 3],
    ) {
        let taps = self.convolution.input_range(y);
        while self.filled < taps.end {
            fill(self.filled, &mut self.rows);
            self.filled += BLOCK.min(self.rows.shape.height);
        }
        let offsets = &mut self.offsets[..taps.len().div_ceil(2)];
        for (slot, row) in offsets.as_flattened_mut().iter_mut().zip(taps.start..) {
            *slot = self.rows.offset(row.min(taps.end - 1));
        }
        for (plane, into) in into.into_iter().enumerate().take(self.rows.shape.planes) {
            pass(self.convolution, y, self.rows.plane_from(plane, 0), offsets, into);
        }
    }
}

/// The input of the horizontal pass.
struct Band<'a> {
    rows: Rows<'a, U8x16>,
    columns: &'a mut [ColumnPair],
    /// Whether the reader can write the transposed `columns` directly, bypassing `rows`.
    is_upright_rgbx: bool,
}

impl Band<'_> {
    /// Reads the 16 rows from index `first` of the reader's list, and transposes them.
    fn read(&mut self, reader: &mut Reader<'_>, first: usize) -> &[ColumnPair] {
        if self.is_upright_rgbx {
            reader.read_transposed(first, self.columns);
            return self.columns;
        }
        reader.band(first, &mut self.rows);
        self.transpose()
    }

    /// Transposes `rows` into `columns`.
    fn transpose(&mut self) -> &[ColumnPair] {
        let Shape { planes, stride, .. } = self.rows.shape;
        for plane in 0..planes {
            transpose_plane(self.rows.plane_from(plane, 0), stride, plane, self.columns);
        }
        self.columns
    }
}

/// Each row as bytes, from column `first` on.
fn row_bytes(planes: [&mut [U8x16]; 3], first: usize) -> [&[u8]; 3] {
    planes.map(|row| cast_slice(row).get(first..).unwrap_or_default())
}

impl Stages {
    /// Turns the picture in `input` into rows `ys` of the content of the tensor in `output`. They must start on a block.
    pub fn run(
        &self,
        workspace: &Workspace,
        ys: Range<usize>,
        input: &dyn Input,
        output: &mut dyn Output,
        target: Target,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.run_in(workspace, ys, input, output, target, scratch.split(workspace.sizes)?);
        Ok(())
    }

    /// The same, in buffers of the workspace's sizes.
    pub(super) fn run_in(
        &self,
        workspace: &Workspace,
        ys: Range<usize>,
        input: &dyn Input,
        output: &mut dyn Output,
        target: Target,
        [reader, band, columns, ring, offsets, output_rows, strip]: [&mut [u8]; 7],
    ) {
        let convolution = &self.vertical;
        let mut reader = Reader::new(&self.read_plan, input, reader);
        let mut band = Band {
            rows: workspace.band.view(band),
            columns: cast_slice_mut(columns),
            is_upright_rgbx: self.read_plan.is_upright_rgbx(),
        };
        let mut writer = Writer::begin(&self.encoding, &self.placement, ys.start, output, target, strip);
        let (offsets, filled) = (cast_slice_mut(offsets), self.input_rows(ys.clone()).start);

        match &self.horizontal {
            Horizontal::Before(horizontal) if self.has_32_bit_intermediate() => {
                let mut ring = RingBuffer { rows: workspace.ring.view(ring), filled, convolution, offsets };
                let mut fill = |first, into: &mut Rows<'_, WideBlock>| {
                    horizontal.horizontal_wide(
                        band.read(&mut reader, first),
                        into.planes_from(first),
                        workspace.ring.stride,
                    );
                };
                for y in ys {
                    if self.has_float_output() {
                        let mut row = workspace.output_rows.view::<[F32x4; 4]>(output_rows);
                        ring.step(y, &mut fill, Convolution::vertical_float, row.row(0));
                        writer.push_f32(row.row(0).map(<[_]>::as_flattened_mut));
                    } else {
                        let mut row = workspace.output_rows.view(output_rows);
                        ring.step(y, &mut fill, Convolution::vertical_wide, row.row(0));
                        writer.push_u8(row_bytes(row.row(0), 0));
                    }
                }
            }
            Horizontal::Before(horizontal) => {
                let mut ring = RingBuffer { rows: workspace.ring.view(ring), filled, convolution, offsets };
                let mut row = workspace.output_rows.view(output_rows);
                let mut fill = |first, into: &mut Rows<'_, U8x16>| {
                    horizontal.horizontal(
                        band.read(&mut reader, first),
                        into.planes_from(first),
                        workspace.ring.stride,
                    );
                };
                for y in ys {
                    ring.step(y, &mut fill, Convolution::vertical, row.row(0));
                    writer.push_u8(row_bytes(row.row(0), 0));
                }
            }
            Horizontal::Halve(_) if self.read_plan.can_halve() => {
                let mut row = workspace.output_rows.view(output_rows);
                for y in ys {
                    reader.read_halved(y, row.row(0));
                    writer.push_u8(row_bytes(row.row(0), 0));
                }
            }
            &Horizontal::Halve(first) => {
                let mut ring = RingBuffer { rows: workspace.ring.view(ring), filled, convolution, offsets };
                let mut row = workspace.output_rows.view(output_rows);
                let pass = |_: &Convolution, _, rows: &[U8x16], offsets: &[[usize; 2]], into: &mut [U8x16]| {
                    let [upper, lower] = offsets[0].map(|offset| &cast_slice(&rows[offset..])[first..]);
                    halve(upper, lower, into);
                };
                for y in ys {
                    ring.step(y, &mut |first, into| reader.band(first, into), pass, row.row(0));
                    writer.push_u8(row_bytes(row.row(0), 0));
                }
            }
            vertical_first => {
                let mut ring = RingBuffer { rows: workspace.ring.view(ring), filled, convolution, offsets };
                let mut output_rows = workspace.output_rows.view(output_rows);
                for top in ys.clone().step_by(BLOCK) {
                    let ys = top..ys.end.min(top + BLOCK);
                    for y in ys.clone() {
                        ring.step(
                            y,
                            &mut |first, into| reader.band(first, into),
                            Convolution::vertical,
                            band.rows.row(y),
                        );
                        if let Horizontal::Copy(first) = vertical_first {
                            writer.push_u8(row_bytes(band.rows.row(y), *first));
                        }
                    }
                    if let Horizontal::After(horizontal) = vertical_first {
                        horizontal.horizontal(
                            band.transpose(),
                            output_rows.planes_from(0),
                            workspace.output_rows.stride,
                        );
                        ys.for_each(|y| writer.push_u8(row_bytes(output_rows.row(y), 0)));
                    }
                }
            }
        }
        writer.end();
    }
}
