//! A whole frame through swscale's conversion, a row at a time.

use ndarray::Array3;

use super::chroma::{Blend, ChromaSiting, blends};
use super::formulas::{self, CHROMA_BITS, LUMA_BITS};
use crate::array::written_array;
use crate::buffer::{Input, Output, check_holds};
use crate::error::{Result, fail};
use crate::geometry::Size;
use crate::memory::check_room;
use crate::pixels::{Arrangement, Picture, Pixels, Storage};

/// The bits in the weights of the filter along a row, and of the one down a column.
const ACROSS_BITS: u32 = 14;
const DOWN_BITS: u32 = CHROMA_BITS - LUMA_BITS;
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
    written_array([height, width, 3], |output| yuv_to_rgb_into(&frame.picture, siting, &&*frame.data, output))
}

/// [`yuv_to_rgb`] in pieces. Unless the picture says where its planes are, they are tightly packed.
pub fn yuv_to_rgb_into(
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
    check_holds("output", output, 3 * size.width * size.height)?;
    check_room((COLUMN_BYTES * size.width) as u64)?;

    let planes = Planes { input, storage, interleaved, bits, bytes: Vec::new() };
    let chroma = Size::new(size.width.div_ceil(1 << shift_x), size.height.div_ceil(1 << shift_y));
    if bits == 8 && shift_x == 1 && size.height % 2 == 0 {
        let nearest = |sample: usize| Blend { samples: [sample; 2], weight: 0 };
        let across = (0..size.width).map(|x| nearest(x / 2)).collect();
        let down = (0..size.height).map(|y| nearest(y >> shift_y));
        planes.convert(chroma.width, across, down, formulas::direct(matrix, full_range), output);
        return Ok(());
    }
    let on_left = shift_x == 1 && siting != ChromaSiting::Center;
    let down = blends(chroma.height, size.height, shift_y == 1 && siting == ChromaSiting::TopLeft, DOWN_BITS);
    if shift_x == 1 && size.width % 2 == 0 {
        let across = blends(chroma.width, chroma.width, on_left, ACROSS_BITS).flat_map(|blend| [blend; 2]).collect();
        planes.convert(chroma.width, across, down, formulas::stepped(matrix, full_range), output);
    } else {
        let across = blends(chroma.width, size.width, on_left, ACROSS_BITS).collect();
        planes.convert(chroma.width, across, down, formulas::precise(matrix, full_range), output);
    }
    Ok(())
}

struct Planes<'a> {
    input: &'a dyn Input,
    storage: Storage,
    interleaved: bool,
    bits: u8,
    /// The row that was read last.
    bytes: Vec<u8>,
}

/// One row of chroma, with U and V for every pixel.
#[derive(Clone)]
struct ChromaRow {
    y: Option<usize>,
    components: [Vec<i32>; 2],
}

impl Planes<'_> {
    /// `across` has the chroma of each column, and `down` that of each row.
    fn convert(
        mut self,
        chroma_width: usize,
        across: Vec<Blend>,
        down: impl Iterator<Item = Blend>,
        formula: impl Fn(i32, i32, i32) -> [u8; 3],
        output: &mut dyn Output,
    ) {
        let width = across.len();
        let (mut samples, mut rgb) = (vec![0; width], vec![[0; 3]; width]);
        // A blend's two rows are neighbours, so even rows and odd ones each need one place.
        let mut rows = vec![ChromaRow { y: None, components: [vec![0; width], vec![0; width]] }; 2];
        for (y, blend) in down.enumerate() {
            for chroma_y in blend.samples {
                let row = &mut rows[chroma_y % 2];
                if row.y.replace(chroma_y) == Some(chroma_y) {
                    continue;
                }
                for (component, filtered) in (1..).zip(&mut row.components) {
                    self.read(component, chroma_y, &mut samples[..chroma_width]);
                    for (value, blend) in filtered.iter_mut().zip(&across) {
                        *value = blend.mix(blend.samples.map(|x| samples[x]), ACROSS_BITS) >> ACROSS_BITS;
                    }
                }
            }
            self.read(0, y, &mut samples);
            let [[upper_u, upper_v], [lower_u, lower_v]] = blend.samples.map(|y| &rows[y % 2].components);
            for (x, pixel) in rgb.iter_mut().enumerate() {
                let u = blend.mix([upper_u[x], lower_u[x]], DOWN_BITS);
                let v = blend.mix([upper_v[x], lower_v[x]], DOWN_BITS);
                *pixel = formula(samples[x], u, v);
            }
            output.write(3 * y * width, rgb.as_flattened());
        }
    }

    /// Reads row `y` of Y, U or V, and widens its samples to 15 bits.
    fn read(&mut self, component: usize, y: usize, samples: &mut [i32]) {
        let shares_plane = self.interleaved && component > 0;
        let (plane, first) = if shares_plane { (1, component - 1) } else { (component, 0) };
        let step = if shares_plane || self.bits > 8 { 2 } else { 1 };
        let place = self.storage.planes[plane];
        self.bytes.resize(samples.len() * step, 0);
        self.input.read(place.offset + y * place.stride, &mut self.bytes);
        let (largest, shift) = ((1 << self.bits) - 1, LUMA_BITS - u32::from(self.bits));
        for (sample, bytes) in samples.iter_mut().zip(self.bytes.chunks_exact(step)) {
            let value = if self.bits > 8 { u16::from_le_bytes([bytes[0], bytes[1]]) } else { bytes[first].into() };
            *sample = i32::from(value).min(largest) << shift;
        }
    }
}
