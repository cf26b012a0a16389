//! Padding one plane at the bottom and the right. It moves bytes, so one copy of the code serves every element type.

use half::f16;

use crate::base::buffer::{Input, Output};
use crate::base::error::{Number, Result, fail};
use crate::base::geometry::{Size, reflect};
use crate::base::memory::Scratch;
use crate::base::names::named_enum;
use crate::base::tensor::DType;

/// How many bytes of padded rows are in working memory at a time.
const STRIP_BYTES: usize = 64 << 10;

named_enum! {
    /// What goes past the edge, as in `numpy.pad`.
    #[derive(Default)]
    pub enum PadMode {
        /// A given value.
        #[default]
        Constant = "constant",
        /// The last pixel, repeated.
        Edge = "edge",
        /// The pixels before the last, mirrored.
        Reflect = "reflect",
    }
}

impl PadMode {
    /// The source row, out of `len`, of padded row `index`. A constant row needs none, and gets the last.
    fn source(self, index: usize, len: usize) -> usize {
        if self == Self::Reflect { reflect(index as i32, len, false) } else { index.min(len - 1) }
    }
}

/// One element to pad with.
#[derive(Clone, Copy)]
pub(super) struct PadElement {
    bits: u64,
    /// In bytes.
    len: usize,
}

impl PadElement {
    /// Converts a value that errors call `name`.
    pub fn new(name: &str, value: f64, dtype: DType) -> Result<Self> {
        let Some(element) = Self::of(value, dtype) else {
            fail!(InvalidArgument, "`{name}` must be a number that {dtype} can hold, but is {}", Number(value));
        };
        Ok(element)
    }

    /// `None` if the value would wrap, truncate or overflow. A float type may round it.
    pub fn of(value: f64, dtype: DType) -> Option<Self> {
        let (bits, holds) = match dtype {
            DType::Float16 => {
                // By way of float32, as in torch.
                let half = f16::from_f32(value as f32);
                (half.to_bits().into(), half.is_finite() == value.is_finite())
            }
            DType::Float32 => ((value as f32).to_bits().into(), (value as f32).is_finite() == value.is_finite()),
            DType::Float64 => (value.to_bits(), true),
            DType::Bool => (value as u64, value == 0.0 || value == 1.0),
            _ => {
                let half_range = (1_u64 << (8 * dtype.size() - 1)) as f64;
                let is_unsigned = matches!(dtype, DType::Uint8 | DType::Uint16 | DType::Uint32 | DType::Uint64);
                let range = if is_unsigned { 0.0..2.0 * half_range } else { -half_range..half_range };
                (
                    if is_unsigned { value as u64 } else { value as i64 as u64 },
                    value.fract() == 0.0 && range.contains(&value),
                )
            }
        };
        holds.then_some(Self { bits, len: dtype.size() })
    }
}

/// The padding of planes from one size to a larger one.
#[derive(Clone, Copy)]
pub(super) struct PlanePadding {
    pub from: Size,
    pub to: Size,
    pub mode: PadMode,
    pub element: PadElement,
}

impl PlanePadding {
    /// Pads plane `band` of `input` into plane `channel` of `output`.
    pub fn pad(
        &self,
        (input, band): (&dyn Input, usize),
        (output, channel): (&mut dyn Output, usize),
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (source_stride, target_stride) = (self.from.width * self.element.len, self.to.width * self.element.len);
        let strip_rows = (STRIP_BYTES / target_stride).max(1);
        let [source, target] = scratch.split([strip_rows * source_stride, strip_rows * target_stride])?;
        let mut top = 0;
        while top < self.to.height {
            let rows = top..self.to.height.min(top + strip_rows);
            // Neighbouring rows come from the same or neighbouring rows, so one read serves a strip.
            let sources = rows.clone().map(|y| self.mode.source(y, self.from.height));
            let (first, end) = sources.fold((usize::MAX, 0), |(first, end), y| (first.min(y), end.max(y + 1)));
            let (source, target) =
                (&mut source[..(end - first) * source_stride], &mut target[..rows.len() * target_stride]);
            input.read((band * self.from.height + first) * source_stride, source);
            for (y, row) in rows.clone().zip(target.chunks_exact_mut(target_stride)) {
                let is_blank = self.mode == PadMode::Constant && y >= self.from.height;
                let start = (self.mode.source(y, self.from.height) - first) * source_stride;
                self.row(&source[start..][..if is_blank { 0 } else { source_stride }], row);
            }
            output.write((channel * self.to.height + top) * target_stride, target);
            top = rows.end;
        }
        Ok(())
    }

    /// Pads one row. In every mode the margin is a pattern that repeats, so this writes it once and then doubles it.
    fn row(&self, content: &[u8], row: &mut [u8]) {
        let (element, mut done) = (self.element.len, content.len());
        row[..done].copy_from_slice(content);
        if done == row.len() {
            return;
        }
        let period_start = match self.mode {
            PadMode::Constant => {
                row[done..][..element].copy_from_slice(&self.element.bits.to_le_bytes()[..element]);
                done += element;
                content.len()
            }
            PadMode::Reflect if self.from.width > 1 => {
                // Mirroring bytes would also reverse each element's own. The XOR undoes that, as lengths are powers of 2.
                let period = row.len().min(2 * (done - element));
                for byte in done..period {
                    row[byte] = content[(2 * done - element - 1 - byte) ^ (element - 1)];
                }
                done = period;
                0
            }
            _ => done - element,
        };
        while done < row.len() {
            let len = (done - period_start).min(row.len() - done);
            row.copy_within(period_start..period_start + len, done);
            done += len;
        }
    }
}
