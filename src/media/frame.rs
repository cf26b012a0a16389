//! A whole frame through swscale's conversion, a row at a time.

use bytemuck::{Zeroable, cast_slice};
use ndarray::{Array3, s};

use super::chroma::{Blend, ChromaSiting, blends};
use super::formulas::{Formula, Precise, Stepped};
use super::rows::{ACROSS_BITS, BlendedRow, Block, ChromaRows, DOWN_BITS, Planes};
use crate::array::{in_row_major_order, written_array};
use crate::buffer::{Input, Output, check_holds};
use crate::error::{Result, fail};
use crate::geometry::Size;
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
    let Size { width, height } = frame.picture.size;
    let write = |output: &mut dyn Output| yuv_to_rgba_into(&frame.picture, siting, &&*frame.data, output);
    in_row_major_order(&written_array([height, width, 4], write)?.slice(s![.., .., ..3]))
}

/// [`yuv_to_rgb`] in pieces, with a fourth byte of 255. Unless the picture says where its planes are, they are tightly packed.
pub fn yuv_to_rgba_into(
    picture: &Picture,
    siting: ChromaSiting,
    input: &dyn Input,
    output: &mut dyn Output,
) -> Result<()> {
    let Picture { size, format, matrix, full_range, .. } = *picture;
    let Arrangement::Yuv { shift_x, shift_y, interleaved, bits } = format.arrangement else {
        fail!(InvalidArgument, "`frame` must be YUV, but is {format}");
    };
    let storage = picture.storage.unwrap_or_else(|| Storage::tight(format, size.rect()));
    check_holds("input", input, storage.bytes)?;
    check_holds("output", output, 4 * size.width * size.height)?;
    check_room((COLUMN_BYTES * size.width) as u64)?;

    let planes = Planes { input, storage, interleaved, bits };
    let chroma = Size::new(size.width.div_ceil(1 << shift_x), size.height.div_ceil(1 << shift_y));
    let frame = Frame { planes, width: size.width };
    if bits == 8 && shift_x == 1 && size.height % 2 == 0 {
        let rows = ChromaRows::new(chroma, (0..chroma.width).map(|x| Blend::of_one(x, ACROSS_BITS)));
        let down = (0..size.height).map(|y| Blend::of_one(y >> shift_y, DOWN_BITS));
        frame.convert(rows, down, &Converter::new(matrix, full_range), output);
        return Ok(());
    }
    let on_left = shift_x == 1 && siting != ChromaSiting::Center;
    let across = |outputs| ChromaRows::new(chroma, blends(chroma.width, outputs, on_left, ACROSS_BITS));
    let down = blends(chroma.height, size.height, shift_y == 1 && siting == ChromaSiting::TopLeft, DOWN_BITS);
    if shift_x == 1 && size.width % 2 == 0 {
        frame.convert(across(chroma.width), down, &Stepped::new(matrix, full_range), output);
    } else {
        frame.convert(across(size.width), down, &Precise::new(matrix, full_range), output);
    }
    Ok(())
}

struct Frame<'a> {
    planes: Planes<'a>,
    width: usize,
}

impl Frame<'_> {
    /// `down` has the chroma of each row.
    fn convert(
        &self,
        mut chroma: ChromaRows,
        down: impl Iterator<Item = Blend>,
        formula: &impl Formula,
        output: &mut dyn Output,
    ) {
        let blocks = self.width.div_ceil(BLOCK);
        let (mut luma, mut rgba) = (vec![Block::zeroed(); blocks], vec![[U8x16::zeroed(); 4]; blocks]);
        for (y, blend) in down.enumerate() {
            self.planes.read(0, y, self.width, &mut luma);
            convert_row(formula, &luma, &chroma.blend(&self.planes, blend), &mut rgba);
            output.write(4 * y * self.width, &cast_slice(&rgba)[..4 * self.width]);
        }
    }
}

/// Out of line, so that engines keep what it needs in registers.
#[inline(never)]
fn convert_row(formula: &impl Formula, luma: &[Block], chroma: &BlendedRow, rgba: &mut [[U8x16; 4]]) {
    for (index, (pixels, luma)) in rgba.iter_mut().zip(luma).enumerate() {
        let [red, green, blue] = formula.levels(*luma, chroma, index);
        *pixels = riffle::<_, 4, 2>([red, green, blue, U8x16::splat(255)]);
    }
}
