//! A frame, or a rectangle of it, through swscale's conversion, a row at a time.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice};
use ndarray::{Array3, s};

use super::chroma::{ChromaSiting, TapPair, bilinear_taps};
use super::formulas::{Formula, FullChroma, TableLookup};
use super::rows::{Block, ChromaRows, HORIZONTAL_BITS, InterpolatedRow, Planes, VERTICAL_BITS};
use crate::base::array::{array_filled_by, in_row_major_order};
use crate::base::buffer::{Input, Output, check_byte_len};
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::memory::check_room;
use crate::kernel::BLOCK;
use crate::kernel::yuv::Converter;
use crate::pixels::{Arrangement, Picture, Pixels, Storage};
use crate::simd::{U8x16, perfect_shuffle};

/// An upper bound on the working memory for each column of the frame.
const COLUMN_BYTES: usize = 64;

/// A YUV frame as `[H, W, 3]`, with the bytes of PyAV's `to_ndarray(format="rgb24")` on x86-64. Its orientation is not
/// applied.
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
    in_row_major_order(&array_filled_by([all.height, all.width, 4], write)?.slice(s![.., .., ..3]))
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
    check_byte_len("input", input, storage.bytes)?;
    check_byte_len("output", output, 4 * rect.width * rect.height)?;
    check_room((COLUMN_BYTES * size.width) as u64)?;

    let planes = Planes { input, storage, interleaved, bits };
    let chroma = Size::new(size.width.div_ceil(1 << shift_x), size.height.div_ceil(1 << shift_y));
    // Start on an even column, since a pair of pixels may share a chroma sample.
    let columns = rect.x / 2 * 2..rect.x + rect.width;
    let pairs = columns.start / 2..columns.end.div_ceil(2);
    let frame = Frame { planes, rect, columns: columns.clone() };
    if bits == 8 && shift_x == 1 && size.height % 2 == 0 {
        let rows = ChromaRows::new(chroma, pairs.map(|x| TapPair::single(x, HORIZONTAL_BITS)));
        let vertical = (0..size.height).map(|y| TapPair::single(y >> shift_y, VERTICAL_BITS));
        frame.convert(rows, vertical, &Converter::new(matrix, full_range), output);
        return Ok(());
    }
    let is_cosited_x = shift_x == 1 && siting != ChromaSiting::Center;
    let horizontal = |outputs, needed: Range<usize>| {
        ChromaRows::new(
            chroma,
            bilinear_taps(chroma.width, outputs, is_cosited_x, HORIZONTAL_BITS).take(needed.end).skip(needed.start),
        )
    };
    let vertical =
        bilinear_taps(chroma.height, size.height, shift_y == 1 && siting == ChromaSiting::TopLeft, VERTICAL_BITS);
    if shift_x == 1 && size.width % 2 == 0 {
        frame.convert(horizontal(chroma.width, pairs), vertical, &TableLookup::new(matrix, full_range), output);
    } else {
        frame.convert(horizontal(size.width, columns), vertical, &FullChroma::new(matrix, full_range), output);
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
    /// `vertical` has the chroma taps for each row of the whole frame.
    fn convert(
        &self,
        mut chroma: ChromaRows,
        vertical: impl Iterator<Item = TapPair>,
        formula: &impl Formula,
        output: &mut dyn Output,
    ) {
        let Rect { x, y: top, width, height } = self.rect;
        let blocks = self.columns.len().div_ceil(BLOCK);
        let (mut luma, mut rgba) = (vec![Block::zeroed(); blocks], vec![[U8x16::zeroed(); 4]; blocks]);
        for (y, pair) in vertical.enumerate().skip(top).take(height) {
            self.planes.read(0, y, self.columns.clone(), &mut luma);
            convert_row(formula, &luma, &chroma.interpolate(&self.planes, pair), &mut rgba);
            output.write(4 * (y - top) * width, &cast_slice(&rgba)[4 * (x - self.columns.start)..][..4 * width]);
        }
    }
}

/// Wasm engines compile this loop better when it is not inlined.
#[inline(never)]
fn convert_row(formula: &impl Formula, luma: &[Block], chroma: &InterpolatedRow, rgba: &mut [[U8x16; 4]]) {
    for (index, (pixels, luma)) in rgba.iter_mut().zip(luma).enumerate() {
        let [red, green, blue] = formula.to_rgb(*luma, chroma, index);
        *pixels = perfect_shuffle::<_, 4, 2>([red, green, blue, U8x16::splat(255)]);
    }
}
