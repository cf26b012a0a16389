//! A whole picture file as an upright tensor.

use ndarray::Array3;

use super::decoder::ImageDecoder;
use super::header::{DecodeMode, Samples};
use crate::base::buffer::{Output, check_byte_len};
use crate::base::error::{Result, fail};
use crate::base::geometry::{Orientation, Rect, flipped};
use crate::base::limits;
use crate::base::tensor::DType;

/// About how many pixels one step writes. A turned picture is written in runs of a step's height, so steps are tall.
const STEP_PIXELS: usize = 1 << 20;

/// The upright RGB pixels of a JPEG, PNG, WebP, GIF, BMP or PNM file, as `[H, W, 3]`.
///
/// They are those of Pillow's `ImageOps.exif_transpose(image).convert("RGB")`, except that 16-bit grey is scaled where
/// Pillow clips it.
///
/// ```
/// let picture = tensorprep::decode_image(b"P3 2 1 255  255 0 0  0 0 255")?;
/// assert_eq!(picture, ndarray::array![[[255, 0, 0], [0, 0, 255]]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn decode_image(file: &[u8]) -> Result<Array3<u8>> {
    ImageDecoder::open("file", file, DecodeMode::Rgb)?.into_array()
}

/// The upright samples of a picture file, in its own channels and depth: for depth maps and label masks.
///
/// ```
/// use tensorprep::{StoredSamples, decode_stored_image};
///
/// let depth = decode_stored_image(b"P2 2 1 65535  2397 0")?;
/// assert_eq!(depth.samples, StoredSamples::Uint16(ndarray::array![[[2397], [0]]]));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn decode_stored_image(file: &[u8]) -> Result<StoredImage> {
    let decoder = ImageDecoder::open("file", file, DecodeMode::Stored)?;
    let palette = decoder.palette();
    let samples = match decoder.dtype() {
        DType::Uint16 => StoredSamples::Uint16(decoder.into_array()?),
        _ => StoredSamples::Uint8(decoder.into_array()?),
    };
    Ok(StoredImage { samples, palette })
}

/// What [`decode_stored_image`] gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredImage {
    /// The samples, or the indices into the palette.
    pub samples: StoredSamples,
    /// The RGB colour of each index, if the file has a palette.
    pub palette: Option<Vec<[u8; 3]>>,
}

/// Samples as `[H, W, C]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StoredSamples {
    /// Of up to 8 bits.
    Uint8(Array3<u8>),
    /// Of 16 bits.
    Uint16(Array3<u16>),
}

impl ImageDecoder<'_> {
    /// The channels, height and width of the upright picture, in the mode that it was opened with.
    pub fn dims(&self) -> [usize; 3] {
        let size = self.orientation().turn(self.size());
        [if self.mode == DecodeMode::Rgb { 3 } else { self.header.channels }, size.height, size.width]
    }

    /// The type of its samples.
    pub fn dtype(&self) -> DType {
        if self.mode == DecodeMode::Stored && self.header.sample_bytes == 2 { DType::Uint16 } else { DType::Uint8 }
    }

    /// The RGB colour of each index, if its samples are indices.
    pub fn palette(&self) -> Option<Vec<[u8; 3]>> {
        let header = &self.header;
        (self.mode == DecodeMode::Stored && header.samples == Samples::Indexed && !header.has_gray_palette)
            .then(|| header.palette.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect())
    }

    /// A step of writing the upright picture to `output`, as `[C, H, W]`.
    pub fn read_planes(&mut self, output: &mut dyn Output) -> Result<bool> {
        self.read_upright(self.dims()[0], output)
    }

    fn into_array<T: bytemuck::Pod>(mut self) -> Result<Array3<T>> {
        let [channels, height, width] = self.dims();
        self.tensor_bytes()?;
        let mut samples = bytemuck::zeroed_vec(height * width * channels);
        while !self.read_upright(1, &mut samples)? {}
        Ok(Array3::from_shape_vec((height, width, channels), samples).expect("the length is that of the dims"))
    }

    fn tensor_bytes(&self) -> Result<usize> {
        let bytes = self.dims().iter().map(|&len| len as u64).product::<u64>() * self.dtype().size() as u64;
        if bytes > limits::BYTES as u64 {
            fail!(TooLarge, "the picture would have {bytes} bytes, past the limit of {}", limits::BYTES);
        }
        Ok(bytes as usize)
    }

    /// A step of writing the picture as `planes` planes, which share its channels equally.
    fn read_upright(&mut self, planes: usize, output: &mut dyn Output) -> Result<bool> {
        check_byte_len("output", output, self.tensor_bytes()?)?;
        let (size, top) = (self.size(), self.next_row());
        let bottom = size.height.min(top + STEP_PIXELS / size.width);
        let pixel_bytes = if self.mode == DecodeMode::Rgb { 4 } else { self.header.pixel_bytes() };
        let mut pixels = Vec::with_capacity((bottom - top) * size.width * pixel_bytes);
        while self.next_row() < bottom {
            for y in self.advance(bottom)? {
                pixels.extend_from_slice(match self.mode {
                    DecodeMode::Rgb => self.rgba(y, 0..size.width),
                    DecodeMode::Stored => self.stored(y),
                });
            }
        }

        let (orientation, upright) = (self.orientation(), self.orientation().turn(size));
        let rect = orientation.to_upright(Rect { y: top, height: bottom - top, ..size.rect() }, upright);
        let band = Band { pixels: &pixels, pixel_bytes, width: size.width, orientation, rect };
        let element_bytes = self.dims()[0] / planes * self.dtype().size();
        let mut row = vec![0; rect.width * element_bytes];
        for plane in 0..planes {
            for y in 0..rect.height {
                band.gather(y, plane * element_bytes, element_bytes, &mut row);
                output.write(((plane * upright.height + rect.y + y) * upright.width + rect.x) * element_bytes, &row);
            }
        }
        Ok(bottom == size.height)
    }
}

/// Some stored rows, which make up `rect` of the upright picture.
struct Band<'a> {
    pixels: &'a [u8],
    pixel_bytes: usize,
    /// The stored width.
    width: usize,
    orientation: Orientation,
    rect: Rect,
}

impl Band<'_> {
    /// Fills `row` from row `y` of the rectangle, with the `len` bytes at `offset` in each pixel.
    fn gather(&self, y: usize, offset: usize, len: usize, row: &mut [u8]) {
        let Orientation { transpose, reverse_x, reverse_y } = self.orientation;
        let (column_stride, row_stride) = (self.pixel_bytes, self.pixel_bytes * self.width);
        let (x_stride, y_stride) = if transpose { (row_stride, column_stride) } else { (column_stride, row_stride) };
        let y = flipped(y, self.rect.height, reverse_y);
        let pixels = &self.pixels[y * y_stride + offset..];
        match len {
            1 => gather::<1>(pixels, x_stride, reverse_x, row),
            2 => gather::<2>(pixels, x_stride, reverse_x, row),
            3 => gather::<3>(pixels, x_stride, reverse_x, row),
            4 => gather::<4>(pixels, x_stride, reverse_x, row),
            6 => gather::<6>(pixels, x_stride, reverse_x, row),
            _ => gather::<8>(pixels, x_stride, reverse_x, row),
        }
    }
}

/// A strided copy of elements of `N` bytes.
fn gather<const N: usize>(from: &[u8], stride: usize, reverse: bool, into: &mut [u8]) {
    let elements = into.as_chunks_mut::<N>().0;
    for (element, pixel) in elements.iter_mut().zip(from.chunks(stride)) {
        element.copy_from_slice(&pixel[..N]);
    }
    if reverse {
        elements.reverse();
    }
}
