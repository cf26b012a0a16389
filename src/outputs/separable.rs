//! Separable resampling of tensors, with a weight table for each axis.
//!
//! Rows are filtered horizontally four at a time, into a ring buffer that the vertical pass reads. An argmax needs
//! every class of a pixel at once, so the ring buffer holds them all. To keep it small, the output is processed in
//! vertical strips.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::job::Job;
use super::sink::{Sink, Store};
use crate::base::buffer::Output;
use crate::base::error::{Result, fail};
use crate::base::geometry::Rect;
use crate::base::limits;
use crate::base::memory::{Scratch, check_working_memory};
use crate::base::tensor::DType;
use crate::kernel::BLOCK;
use crate::kernel::planes::{self, BAND, Floats, HorizontalFilter};
use crate::kernel::weights::{Table, Window};
use crate::simd::F32x4;

/// The size of the ring buffer, unless a single block of columns needs more.
const RING_BYTES: u64 = 1 << 20;

pub(crate) struct Separable {
    /// The horizontal and the vertical weights, as `f32` bit patterns.
    pub tables: [Table; 2],
    /// The input column and row that the tables' indices are relative to.
    pub origin: [usize; 2],
    /// The outputs that the tables compute. The rest get the fill value.
    pub covered: Rect,
}

impl Separable {
    pub fn new(job: &Job, tables: [Table; 2], origin: [usize; 2], covered: Rect) -> Result<Self> {
        // The horizontal pass runs first. If it upscales and the vertical pass then downscales, the intermediate can be
        // far larger than either tensor.
        let (planes, rows) = ((job.planes() * job.classes) as u64, tables[1].weights.len().min(job.input.height));
        let intermediate_bytes = planes.saturating_mul(rows as u64 * covered.width as u64 * size_of::<f32>() as u64);
        if covered.width > job.input.width && rows > 4 * covered.height && intermediate_bytes > limits::BYTES as u64 {
            let (name, limit) = (job.tensor.name, limits::BYTES);
            fail!(
                TooLarge,
                "{name} is widened before it is shortened, to past the limit of {limit} bytes; shorten it first"
            );
        }
        Ok(Self { tables, origin, covered })
    }

    pub fn run(&self, job: &Job, output: &mut dyn Output, scratch: &mut Scratch) -> Result<()> {
        let (dtype, [horizontal, vertical]) = (job.store.dtype(), &self.tables);
        let rows = UsedRows::new(vertical);
        let ring_column = (rows.ring_rows as u64 * job.classes as u64) * size_of::<Floats>() as u64;
        check_working_memory(ring_column)?;
        let blocks = (RING_BYTES / ring_column).min(self.covered.width.div_ceil(BLOCK) as u64).max(1) as usize;
        let (input_range, row) =
            (horizontal.input_range().len().next_multiple_of(4), blocks * job.classes * size_of::<Floats>());
        let band = BAND * input_range * size_of::<f32>();
        let [sink, staging, columns, ring, output_row] =
            scratch.split([Sink::bytes(job.output.width, dtype), band, band, rows.ring_rows * row, row])?;
        let mut sink = Sink::new(output, dtype, sink);
        let (columns, ring, output_row) = (cast_slice_mut(columns), cast_slice_mut(ring), cast_slice_mut(output_row));
        let mut buffers = Buffers { staging, columns, ring, output_row };

        (0..job.planes()).for_each(|plane| self.fill_around(job, plane, &mut sink));
        if job.is_copy && self.covered.size().area() > 0 {
            self.copy(job, buffers.staging, &mut sink);
        } else if self.covered.size().area() > 0 {
            for first in (0..self.covered.width).step_by(blocks * BLOCK) {
                self.filter(job, first..self.covered.width.min(first + blocks * BLOCK), &rows, &mut buffers, &mut sink);
            }
        }
        sink.flush();
        Ok(())
    }

    /// Writes the fill value to every output outside `covered`.
    fn fill_around(&self, job: &Job, plane: usize, sink: &mut Sink) {
        let mut start = job.plane_start(plane);
        for y in self.covered.rows() {
            sink.fill(start..job.index(plane, self.covered.x, y), &job.fill);
            start = job.index(plane, self.covered.columns().end, y);
        }
        sink.fill(start..job.plane_start(plane + 1), &job.fill);
    }

    /// Nearest-neighbour resampling of every plane.
    fn copy(&self, job: &Job, staging: &mut [u8], sink: &mut Sink) {
        let ([horizontal, vertical], size) = (&self.tables, job.store.dtype().size());
        let input_range = horizontal.input_range();
        let indices: Vec<i32> = horizontal.windows.iter().map(|window| window.start - input_range.start).collect();
        let (staging, mut staged) = (&mut staging[..input_range.len() * size], None);
        for plane in 0..job.planes() {
            for (y, window) in self.covered.rows().zip(&vertical.windows) {
                if staged.replace((plane, window.start)) != Some((plane, window.start)) {
                    let (left, row) =
                        (self.origin[0] + input_range.start as usize, self.origin[1] + window.start as usize);
                    job.read(plane, left, row, staging);
                }
                planes::gather(
                    size,
                    staging,
                    &indices,
                    sink.reserve(job.index(plane, self.covered.x, y), self.covered.width),
                );
            }
        }
    }

    /// Filters one vertical strip of every plane. Its columns, `outputs`, are relative to `covered`.
    fn filter(&self, job: &Job, outputs: Range<usize>, rows: &UsedRows, buffers: &mut Buffers, sink: &mut Sink) {
        let (horizontal, vertical) = (HorizontalFilter::new(&self.tables[0], outputs.clone()), &self.tables[1]);
        let row_len = outputs.len().div_ceil(BLOCK) * job.classes;
        // Several float32 rows can be computed at once if they are contiguous in the output, and a whole number of
        // blocks wide.
        let is_floats = job.store == Store::Values(DType::Float32);
        let is_contiguous = outputs.len() == job.output.width && outputs.len().is_multiple_of(BLOCK);
        let max_rows = if is_floats && is_contiguous { sink.capacity() / job.output.width } else { 1 };
        for plane in 0..job.planes() {
            let (mut filled, mut done) = (0, 0);
            while let [window, rest @ ..] = &vertical.windows[done..] {
                let (y, first) = (self.covered.y + done, rows.first_taps[done]);
                while filled < first + window.weights.len() {
                    let band = &rows.inputs[filled..rows.inputs.len().min(filled + BAND)];
                    for class in 0..job.classes {
                        self.read_band(job, plane * job.classes + class, horizontal.input_range.clone(), band, buffers);
                        let mut ring = buffers.ring[filled % rows.ring_rows * row_len..].chunks_exact_mut(row_len);
                        let into = std::array::from_fn(|_| &mut ring.next().unwrap_or_default()[class..]);
                        horizontal.apply(buffers.columns, into, job.classes);
                    }
                    filled += BAND;
                }
                let row = |tap: usize| &buffers.ring[(first + tap) % rows.ring_rows * row_len..][..row_len];
                let shares_rows = |other: &&Window| other.start == window.start && other.weights.len() == 2;
                let others = rest.iter().take(if shares_rows(&window) { max_rows - 1 } else { 0 });
                let count = 1 + others.take_while(shares_rows).count();
                let weights = cast_slice(&vertical.weights[window.weights.start..][..count * window.weights.len()]);
                let slice = sink.reserve(job.index(plane, self.covered.x + outputs.start, y), count * outputs.len());
                done += count;
                if count > 1 {
                    planes::vertical_shared_rows(weights.as_chunks().0, [row(0), row(1)], cast_slice_mut(slice));
                } else if is_floats {
                    planes::vertical(weights, &row, cast_slice_mut(slice));
                } else {
                    planes::vertical(weights, &row, &mut buffers.output_row[..row_len]);
                    job.store.finish(&buffers.output_row[..row_len], job.classes, slice);
                }
            }
        }
    }

    /// Reads the columns `input_range` of up to four rows, and transposes them.
    fn read_band(&self, job: &Job, plane: usize, input_range: Range<i32>, rows: &[i32], buffers: &mut Buffers) {
        let stride = input_range.len().next_multiple_of(4) * size_of::<f32>();
        let (staging, left) = (&mut buffers.staging[..BAND * stride], self.origin[0] + input_range.start as usize);
        for (row, &y) in staging.chunks_exact_mut(stride).zip(rows) {
            job.read(plane, left, self.origin[1] + y as usize, &mut row[..input_range.len() * size_of::<f32>()]);
        }
        planes::transpose_band(cast_slice(staging), buffers.columns);
    }
}

struct Buffers<'a> {
    /// Rows as they are read.
    staging: &'a mut [u8],
    /// Those rows, transposed.
    columns: &'a mut [F32x4],
    /// The ring buffer of horizontally filtered rows.
    ring: &'a mut [Floats],
    /// A row of the vertical pass's results.
    output_row: &'a mut [Floats],
}

/// The rows of the input that some output needs. The others are never read.
struct UsedRows {
    inputs: Vec<i32>,
    /// For each output row, the index in `inputs` of its first tap.
    first_taps: Vec<usize>,
    /// The rows that the ring buffer must hold: every band from the one with an output's first tap to the last one read
    /// so far.
    ring_rows: usize,
}

impl UsedRows {
    fn new(table: &Table) -> Self {
        let (mut rows, mut read) = (Self { inputs: table.used_inputs(), first_taps: Vec::new(), ring_rows: BAND }, 0);
        for window in &table.windows {
            let first = rows.inputs.partition_point(|&y| y < window.start);
            read = (first + window.weights.len()).next_multiple_of(BAND).max(read);
            rows.ring_rows = (read - first / BAND * BAND).max(rows.ring_rows);
            rows.first_taps.push(first);
        }
        rows
    }
}
