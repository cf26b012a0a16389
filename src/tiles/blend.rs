//! Blending one tile into the strips under it.
//!
//! Each pixel accumulates a running weighted mean and its total weight, not a weighted sum. Tiles that agree then give
//! their value back exactly, which a float32 sum divided by its weight would not.

use std::f64::consts::PI;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::converted::{AsFloat32, Conversion};
use super::shape::Window;
use super::strips::StripShape;
use crate::base::buffer::{Input, InputOutput};
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::memory::Scratch;
use crate::base::names::named_enum;
use crate::base::tensor::TensorRef;
use crate::simd::{F32x4, I32x4};

const FLOAT: usize = size_of::<f32>();

named_enum! {
    /// How much each pixel of a tile counts where tiles overlap.
    #[derive(Default)]
    pub enum Blend {
        /// All count equally.
        #[default]
        Average = "average",
        /// A tile fades towards its edges, which hides seams.
        Hann = "hann",
    }
}

impl Blend {
    /// The weight of pixel `index` of `len` along one axis. Taken at the pixel's centre, it is never 0.
    fn weight(self, index: usize, len: usize) -> f32 {
        let sine = if self == Self::Hann { libm::sin(PI * (index as f64 + 0.5) / len as f64) } else { 1.0 };
        (sine * sine) as f32
    }
}

/// A tile at its window, with the row buffers to blend it.
pub(super) struct Blender<'a> {
    tile: &'a TensorRef<'a>,
    floats: AsFloat32<'a>,
    tile_size: Size,
    window: Window,
    strip: StripShape,
    blend: Blend,
    // Each of these is rounded up to whole vectors. The lanes past the end of a row hold anything, and are not stored.
    column_weights: &'a [F32x4],
    shares: &'a mut [[F32x4; 2]],
    strip_row: &'a mut [u8],
    tile_row: &'a mut [u8],
}

impl<'a> Blender<'a> {
    /// The tile must cover the window, and have the channels of a `strip`.
    pub fn new(
        (tile, tile_size): (&'a TensorRef<'a>, Size),
        window: Window,
        strip: StripShape,
        blend: Blend,
        scratch: &'a mut Scratch,
    ) -> Result<Self> {
        let floats = AsFloat32::new(tile, Conversion::Scale(1.0), None)?;
        let bytes = (window.inside.width * FLOAT).next_multiple_of(size_of::<F32x4>());
        let [column_weights, shares, strip_row, tile_row] = scratch.split([bytes, 2 * bytes, bytes, bytes])?;
        for (x, weight) in cast_slice_mut(column_weights).iter_mut().enumerate() {
            *weight = blend.weight(x, window.size.width);
        }
        let (column_weights, shares) = (vectors(column_weights), vectors(shares).as_chunks_mut().0);
        Ok(Self { tile, floats, tile_size, window, strip, blend, column_weights, shares, strip_row, tile_row })
    }

    /// For a tile of labels, refuses those that differ from those already in strip `index`.
    pub fn check_labels_agree(&mut self, index: usize, strip: &dyn Input) -> Result<()> {
        for y in self.strip.rows_in_strip(index, self.window.inside.rows()) {
            for channel in 0..self.strip.channels {
                self.read_rows(strip, channel, y);
                let stored: &[f32] = cast_slice(&self.strip_row[..self.row_bytes()]);
                let labels: &[f32] = cast_slice(self.tile_row);
                // A pixel that no tile covers yet is NaN.
                if stored.iter().zip(labels).any(|(old, new)| old != new && !old.is_nan()) {
                    let (name, dtype) = (self.tile.name, self.tile.dtype);
                    fail!(
                        InvalidArgument,
                        "{name} has {dtype} labels that differ where tiles overlap, and cannot be blended; \
                         add the logits and take their argmax, or add floats"
                    );
                }
            }
        }
        Ok(())
    }

    /// Blends in the rows of the tile that fall on strip `index`.
    pub fn blend_into(&mut self, index: usize, strip: &mut dyn InputOutput) {
        let (bytes, channels) = (self.row_bytes(), self.strip.channels);
        for y in self.strip.rows_in_strip(index, self.window.inside.rows()) {
            let row_weight = self.blend.weight(y - self.window.inside.y, self.window.size.height);
            let weights_offset = self.strip_offset(channels, y);
            strip.read(weights_offset, &mut self.strip_row[..bytes]);
            add_weights(vectors(self.strip_row), self.column_weights, row_weight, self.shares);
            strip.write(weights_offset, &self.strip_row[..bytes]);
            for channel in 0..channels {
                self.read_rows(strip, channel, y);
                update_means(vectors(self.strip_row), vectors(self.tile_row), self.shares);
                strip.write(self.strip_offset(channel, y), &self.strip_row[..bytes]);
            }
        }
    }

    /// Reads one channel of raster row `y` into `strip_row` and `tile_row`.
    fn read_rows(&mut self, strip: &dyn Input, channel: usize, y: usize) {
        let (bytes, Size { width, height }) = (self.row_bytes(), self.tile_size);
        strip.read(self.strip_offset(channel, y), &mut self.strip_row[..bytes]);
        self.floats.read((channel * height + y - self.window.inside.y) * width * FLOAT, &mut self.tile_row[..bytes]);
    }

    fn row_bytes(&self) -> usize {
        self.window.inside.width * FLOAT
    }

    /// The byte offset of the window's part of raster row `y`, in one plane of its strip.
    fn strip_offset(&self, plane: usize, y: usize) -> usize {
        (self.strip.offset(plane, y) + self.window.inside.x) * FLOAT
    }
}

fn vectors(bytes: &mut [u8]) -> &mut [F32x4] {
    cast_slice_mut(bytes)
}

/// Adds a row's weights to `totals`. `shares` gets the old and the added weight as fractions of the new total.
#[inline(always)]
fn add_weights(totals: &mut [F32x4], column_weights: &[F32x4], row_weight: f32, shares: &mut [[F32x4; 2]]) {
    for ((total, &column_weight), shares) in totals.iter_mut().zip(column_weights).zip(shares) {
        let (old, weight) = (*total, column_weight * F32x4::splat(row_weight));
        *total = old + weight;
        *shares = [old / *total, weight / *total];
    }
}

/// Moves each mean towards its new value. A mean that had no weight yet is NaN, and counts as 0.
#[inline(always)]
fn update_means(means: &mut [F32x4], values: &[F32x4], shares: &[[F32x4; 2]]) {
    for ((mean, &value), &[old_share, new_share]) in means.iter_mut().zip(values).zip(shares) {
        let old: F32x4 = cast(cast::<_, I32x4>(old_share).if_above(0, cast(*mean), I32x4::splat(0)));
        // The formula is symmetric, so two tiles give the same bits in either order. The two shares are rounded and may
        // not add up to 1, so the mean is clamped, which keeps it exact where the tiles agree.
        *mean = (old * old_share + value * new_share).between(old, value);
    }
}
