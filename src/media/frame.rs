//! A frame, or a rectangle of it, through swscale's conversion, a row at a time.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice};
use ndarray::{Array3, s};

use super::chroma::{Blend, ChromaSiting, blends};
use super::formulas::{Formula, Precise, Stepped};
use super::rows::{ACROSS_BITS, BlendedRow, Block, ChromaRows, DOWN_BITS, Planes};
use crate::array::{in_row_major_order, written_array};
use crate::buffer::{Input, Output, check_holds};
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::kernel::BLOCK;
use crate::kernel::yuv::Converter;
use crate::memory::check_room;
use crate::pixels::{Arrangement, Picture, Pixels, Storage};
use crate::simd::{U8x16, riffle};

/// More than all the rows and tables take for each column.
const COLUMN_BYTES: usize = 64;

/// A YUV frame as `[H, W, 3]`, with the bytes of PyAV's `to_ndarray(format="rgb24")` on x86-64. It is not turned upright.
///
/// A [`Preprocessor`](crate::Preprocessor) gives the same from the planes themselves, and faster, for 8-bit 4:2:0 and 4:2:2
/// of an even height. For other frames PyAV interpolates chroma, so convert them with this first. Sides under 9 pixels
/// may differ, since swscale shortens its filter for them.
///
/// ```
/// use tensorprep::{ChromaSiting, Matrix, PixelFormat, Pixels, Size, yuv_to_rgb};
///
/// // An odd size, with 8x5 chroma samples. All are neutral.
/// let planes = [vec![100; 15 * 9], vec![128; 2 * 8 * 5]].concat();
/// let frame = Pixels::new(&planes, Size::new(15, 9), PixelFormat::I420)?.with_yuv(Matrix::Bt601, true);
/// let rgb = yuv_to_rgb(&frame, ChromaSiting::Left)?;
/// assert_eq!(rgb.dim(), (9, 15, 3));
/// assert!(rgb.iter().all(|&level| level == 100));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn yuv_to_rgb(frame: &Pixels, siting: ChromaSiting) -> Result<Array3<u8>> {
    let all = frame.picture.size.rect();
    let write = |output: &mut dyn Output| yuv_to_rgba_into(&frame.picture, siting, all, &&*frame.data, output);
    in_row_major_order(&written_array([all.height, all.width, 4], write)?.slice(s![.., .., ..3]))
}

/// The pixels of [`yuv_to_rgb`] that lie in `rect`, with a fourth byte of 255.
///
/// `input` is the whole frame. Unless the picture says where its planes are, they are tightly packed.
pub fn yuv_to_rgba_into(
    picture: &Picture,
    siting: ChromaSiting,
    rect: Rect,
    input: &dyn Input,
    output: &mut dyn Output,
) -> Result<()> {
    let Picture { size, format, matrix, full_range, .. } = *picture;
    let Arrangement::Yuv { shift_x, shift_y, interleaved, bits } = format.arrangement else {
        fail!(InvalidArgument, "`frame` must be YUV, but is {format}");
    };
    rect.check_inside(&"rect", size, "frame")?;
    let storage = picture.storage.unwrap_or_else(|| Storage::tight(format, size.rect()));
    check_holds("input", input, storage.bytes)?;
    check_holds("output", output, 4 * rect.width * rect.height)?;
    check_room((COLUMN_BYTES * size.width) as u64)?;

    let planes = Planes { input, storage, interleaved, bits };
    let chroma = Size::new(size.width.div_ceil(1 << shift_x), size.height.div_ceil(1 << shift_y));
    // The columns start on a pair of pixels, since those may share their chroma.
    let columns = rect.x / 2 * 2..rect.x + rect.width;
    let pairs = columns.start / 2..columns.end.div_ceil(2);
    let frame = Frame { planes, rect, columns: columns.clone() };
    if bits == 8 && shift_x == 1 && size.height % 2 == 0 {
        let rows = ChromaRows::new(chroma, pairs.map(|x| Blend::of_one(x, ACROSS_BITS)));
        let down = (0..size.height).map(|y| Blend::of_one(y >> shift_y, DOWN_BITS));
        frame.convert(rows, down, &Converter::new(matrix, full_range), output);
        return Ok(());
    }
    let on_left = shift_x == 1 && siting != ChromaSiting::Center;
    let across = |outputs, needed: Range<usize>| {
        ChromaRows::new(chroma, blends(chroma.width, outputs, on_left, ACROSS_BITS).take(needed.end).skip(needed.start))
    };
    let down = blends(chroma.height, size.height, shift_y == 1 && siting == ChromaSiting::TopLeft, DOWN_BITS);
    if shift_x == 1 && size.width % 2 == 0 {
        frame.convert(across(chroma.width, pairs), down, &Stepped::new(matrix, full_range), output);
    } else {
        frame.convert(across(size.width, columns), down, &Precise::new(matrix, full_range), output);
    }
    Ok(())
}

struct Frame<'a> {
    planes: Planes<'a>,
    /// The part that is written, and the columns that are converted for it.
    rect: Rect,
    columns: Range<usize>,
}

impl Frame<'_> {
    /// `down` has the chroma of each row of the whole frame.
    fn convert(
        &self,
        mut chroma: ChromaRows,
        down: impl Iterator<Item = Blend>,
        formula: &impl Formula,
        output: &mut dyn Output,
    ) {
        let Rect { x, y: top, width, height } = self.rect;
        let blocks = self.columns.len().div_ceil(BLOCK);
        let (mut luma, mut rgba) = (vec![Block::zeroed(); blocks], vec![[U8x16::zeroed(); 4]; blocks]);
        for (y, blend) in down.enumerate().skip(top).take(height) {
            self.planes.read(0, y, self.columns.clone(), &mut luma);
            convert_row(formula, &luma, &chroma.blend(&self.planes, blend), &mut rgba);
            output.write(4 * (y - top) * width, &cast_slice(&rgba)[4 * (x - self.columns.start)..][..4 * width]);
        }
    }
}

/// Engines compile this loop better when it has a function to itself.
#[inline(never)]
fn convert_row(formula: &impl Formula, luma: &[Block], chroma: &BlendedRow, rgba: &mut [[U8x16; 4]]) {
    for (index, (pixels, luma)) in rgba.iter_mut().zip(luma).enumerate() {
        let [red, green, blue] = formula.levels(*luma, chroma, index);
        *pixels = riffle::<_, 4, 2>([red, green, blue, U8x16::splat(255)]);
    }
}
