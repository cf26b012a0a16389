//! Resampling by a weight table for each axis.
//!
//! Rows are filtered horizontally four at a time, into a ring that the vertical pass reads. An argmax needs every class
//! of a pixel at once, so the ring holds them all, and for only as many columns as keep it small.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::job::Job;
use super::sink::{Sink, Store};
use crate::buffer::Output;
use crate::error::{Result, fail};
use crate::geometry::Rect;
use crate::kernel::BLOCK;
use crate::kernel::planes::{self, BAND, ColumnFilter, Floats};
use crate::kernel::weights::{Table, Window};
use crate::limits;
use crate::memory::{Scratch, check_working_memory};
use crate::simd::F32x4;
use crate::tensor::DType;

/// The size of the ring, unless a single block of columns needs more.
const RING_BYTES: u64 = 1 << 20;

pub(super) struct Separable {
    /// The horizontal and the vertical weights, as the bits of floats.
    tables: [Table; 2],
    /// The column and the row of the input that the tables count from.
    origin: [usize; 2],
    /// The outputs that the tables make. The rest are filled.
    seen: Rect,
}

impl Separable {
    pub fn new(job: &Job, tables: [Table; 2], origin: [usize; 2], seen: Rect) -> Result<Self> {
        // Widening rows that are then averaged away can be far more work than either tensor suggests.
        let (planes, rows) = ((job.planes() * job.classes) as u64, tables[1].weights.len().min(job.input.height));
        let widened = planes.saturating_mul(rows as u64 * seen.width as u64 * size_of::<f32>() as u64);
        if seen.width > job.input.width && rows > 4 * seen.height && widened > limits::BYTES as u64 {
            let (name, limit) = (job.tensor.name, limits::BYTES);
            fail!(
                TooLarge,
                "{name} is widened before it is shortened, to past the limit of {limit} bytes; shorten it first"
            );
        }
        Ok(Self { tables, origin, seen })
    }

    pub fn run(&self, job: &Job, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let (dtype, [horizontal, vertical]) = (job.store.dtype(), &self.tables);
        let rows = UsedRows::new(vertical);
        let ring_column = (rows.depth as u64 * job.classes as u64) * size_of::<Floats>() as u64;
        check_working_memory(ring_column)?;
        let blocks = (RING_BYTES / ring_column).min(self.seen.width.div_ceil(BLOCK) as u64).max(1) as usize;
        let (reach, row) = (horizontal.reach().len().next_multiple_of(4), blocks * job.classes * size_of::<Floats>());
        let band = BAND * reach * size_of::<f32>();
        let [sink, staging, columns, ring, blended] =
            scratch.split([Sink::bytes(job.output.width, dtype), band, band, rows.depth * row, row])?;
        let mut sink = Sink::new(output, dtype, sink);
        let (columns, ring, blended) = (cast_slice_mut(columns), cast_slice_mut(ring), cast_slice_mut(blended));
        let mut memory = Memory { staging, columns, ring, blended };

        (0..job.planes()).for_each(|plane| self.fill_around(job, plane, &mut sink));
        if job.copies && self.seen.size().area() > 0 {
            self.copy(job, memory.staging, &mut sink);
        } else if self.seen.size().area() > 0 {
            for first in (0..self.seen.width).step_by(blocks * BLOCK) {
                self.filter(job, first..self.seen.width.min(first + blocks * BLOCK), &rows, &mut memory, &mut sink);
            }
        }
        sink.flush();
        Ok(())
    }

    /// Fills what lies before, between and after the rows of `seen`.
    fn fill_around(&self, job: &Job, plane: usize, sink: &mut Sink) {
        let mut start = job.index(plane, 0, 0);
        for y in self.seen.rows() {
            sink.fill(start..job.index(plane, self.seen.x, y), &job.fill);
            start = job.index(plane, self.seen.columns().end, y);
        }
        sink.fill(start..job.index(plane + 1, 0, 0), &job.fill);
    }

    /// Makes every plane by a nearest filter.
    fn copy(&self, job: &Job, staging: &mut [u8], sink: &mut Sink) {
        let ([horizontal, vertical], size) = (&self.tables, job.store.dtype().size());
        let reach = horizontal.reach();
        let indices: Vec<i32> = horizontal.windows.iter().map(|window| window.start - reach.start).collect();
        let (staging, mut staged) = (&mut staging[..reach.len() * size], None);
        for plane in 0..job.planes() {
            for (y, window) in self.seen.rows().zip(&vertical.windows) {
                if staged.replace((plane, window.start)) != Some((plane, window.start)) {
                    let (left, row) = (self.origin[0] + reach.start as usize, self.origin[1] + window.start as usize);
                    job.read(plane, left, row, staging);
                }
                planes::gather(size, staging, &indices, sink.piece(job.index(plane, self.seen.x, y), self.seen.width));
            }
        }
    }

    /// Makes some columns of every plane, which `outputs` counts from the first of `seen`.
    fn filter(&self, job: &Job, outputs: Range<usize>, rows: &UsedRows, memory: &mut Memory, sink: &mut Sink) {
        let (horizontal, vertical) = (ColumnFilter::new(&self.tables[0], outputs.clone()), &self.tables[1]);
        let row_len = outputs.len().div_ceil(BLOCK) * job.classes;
        // Rows of floats can be made several at a time if they follow each other in whole blocks.
        let is_floats = job.store == Store::Values(DType::Float32);
        let is_gapless = outputs.len() == job.output.width && outputs.len().is_multiple_of(BLOCK);
        let at_once = if is_floats && is_gapless { sink.room() / job.output.width } else { 1 };
        for plane in 0..job.planes() {
            let (mut filled, mut done) = (0, 0);
            while let [window, rest @ ..] = &vertical.windows[done..] {
                let (y, first) = (self.seen.y + done, rows.firsts[done]);
                while filled < first + window.weights.len() {
                    let band = &rows.inputs[filled..rows.inputs.len().min(filled + BAND)];
                    for class in 0..job.classes {
                        self.read_band(job, plane * job.classes + class, horizontal.reach.clone(), band, memory);
                        let mut ring = memory.ring[filled % rows.depth * row_len..].chunks_exact_mut(row_len);
                        let into = std::array::from_fn(|_| &mut ring.next().unwrap_or_default()[class..]);
                        horizontal.apply(memory.columns, into, job.classes);
                    }
                    filled += BAND;
                }
                let row = |tap: usize| &memory.ring[(first + tap) % rows.depth * row_len..][..row_len];
                let shares_rows = |other: &&Window| other.start == window.start && other.weights.len() == 2;
                let others = rest.iter().take(if shares_rows(&window) { at_once - 1 } else { 0 });
                let count = 1 + others.take_while(shares_rows).count();
                let weights = cast_slice(&vertical.weights[window.weights.start..][..count * window.weights.len()]);
                let piece = sink.piece(job.index(plane, self.seen.x + outputs.start, y), count * outputs.len());
                done += count;
                if count > 1 {
                    planes::blend_between(weights.as_chunks().0, [row(0), row(1)], cast_slice_mut(piece));
                } else if is_floats {
                    planes::blend_rows(weights, &row, cast_slice_mut(piece));
                } else {
                    planes::blend_rows(weights, &row, &mut memory.blended[..row_len]);
                    job.store.finish(&memory.blended[..row_len], job.classes, piece);
                }
            }
        }
    }

    /// Reads the columns `reach` of up to four rows, and turns them on their side.
    fn read_band(&self, job: &Job, plane: usize, reach: Range<i32>, rows: &[i32], memory: &mut Memory) {
        let stride = reach.len().next_multiple_of(4) * size_of::<f32>();
        let (staging, left) = (&mut memory.staging[..BAND * stride], self.origin[0] + reach.start as usize);
        for (row, &y) in staging.chunks_exact_mut(stride).zip(rows) {
            job.read(plane, left, self.origin[1] + y as usize, &mut row[..reach.len() * size_of::<f32>()]);
        }
        planes::to_columns(cast_slice(staging), memory.columns);
    }
}

struct Memory<'a> {
    /// Rows as they are read.
    staging: &'a mut [u8],
    columns: &'a mut [F32x4],
    ring: &'a mut [Floats],
    /// A row of the vertical pass's results.
    blended: &'a mut [Floats],
}

/// The rows of the input that some output needs. The others are never read.
struct UsedRows {
    inputs: Vec<i32>,
    /// For each row of the output, which of those is its first.
    firsts: Vec<usize>,
    /// How many the ring must hold: every band from that of an output's first row to the last one read so far.
    depth: usize,
}

impl UsedRows {
    fn new(table: &Table) -> Self {
        let (mut rows, mut read) = (Self { inputs: table.used(), firsts: Vec::new(), depth: BAND }, 0);
        for window in &table.windows {
            let first = rows.inputs.partition_point(|&y| y < window.start);
            read = (first + window.weights.len()).next_multiple_of(BAND).max(read);
            rows.depth = (read - first / BAND * BAND).max(rows.depth);
            rows.firsts.push(first);
        }
        rows
    }
}
