//! A tensor back to RGBA, to show what a model sees.

use ndarray::{Array3, ArrayRef, Dimension};

use super::spec::{Layout, OutputType, Spec};
use crate::base::array::{Element, array_filled_by, with_tensor};
use crate::base::buffer::{Output, check_byte_len};
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::tensor::{Dims, TensorRef};

/// What the model sees: picture `index` of a tensor as `[H, W, 4]`, with the spec's layout, colour and normalisation
/// undone. The tensor may lack its batch axis, and a grey one its channel axis too.
///
/// ```
/// use tensorprep::ndarray::array;
/// use tensorprep::{Normalize, Pixels, Preprocessor, Spec, to_rgba};
///
/// let spec = Spec { normalize: Some(Normalize::imagenet()), ..Spec::default() };
/// let frame = Preprocessor::new(spec.clone())?.run(Pixels::try_from(array![[[10, 20, 30]]].view())?)?;
/// assert_eq!(to_rgba(&frame.tensor, &spec, 0)?, array![[[10, 20, 30, 255]]]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn to_rgba<T: Element, D: Dimension>(tensor: &ArrayRef<T, D>, spec: &Spec, index: usize) -> Result<Array3<u8>> {
    with_tensor("tensor", tensor, |tensor| {
        let preview = Preview::new(tensor, spec, index)?;
        array_filled_by(preview.dims(), |output| preview.write(output))
    })
}

/// The result of [`to_rgba`], checked and ready to be written.
pub struct Preview<'a> {
    tensor: TensorRef<'a>,
    spec: &'a Spec,
    channels: usize,
    /// The picture's first element.
    start: usize,
    size: Size,
}

impl<'a> Preview<'a> {
    /// Checks that `tensor` holds pictures in the spec's layout, and that `index` is one of them.
    pub fn new(tensor: &TensorRef<'a>, spec: &'a Spec, index: usize) -> Result<Self> {
        spec.check_as("spec", OutputType::Float32)?;
        let (count, picture) = match tensor.dims {
            [count, picture @ ..] if picture.len() == 3 => (*count, picture),
            picture => (1, picture),
        };
        let (channels, size) = match (picture, spec.layout) {
            (&[channels, height, width], Layout::Nchw) | (&[height, width, channels], Layout::Nhwc) => {
                (channels, Size { width, height })
            }
            (&[height, width], _) => (1, Size { width, height }),
            _ => (0, Size::square(0)),
        };
        if tensor.count() == 0 || (channels != 1 && channels != spec.color.channels()) {
            let (name, dims) = (tensor.name, Dims(tensor.dims));
            fail!(InvalidArgument, "{name}.dims must be pictures in the spec's layout and colour, but are {dims}");
        }
        if size.area() > limits::PIXELS || !Size::square(limits::SIDE).contains(size) {
            fail!(TooLarge, "{} is {size}, past the limits for a picture", tensor.name);
        }
        if index >= count {
            fail!(InvalidArgument, "`index` must be a whole number from 0 to {}, but is {index}", count - 1);
        }
        Ok(Self { tensor: *tensor, spec, channels, start: index * (tensor.count() / count), size })
    }

    /// `[H, W, 4]`.
    pub fn dims(&self) -> [usize; 3] {
        [self.size.height, self.size.width, 4]
    }

    /// Undoes the normalisation and writes opaque RGBA.
    pub fn write(&self, output: &mut dyn Output) -> Result<()> {
        const CHUNK: usize = 4096;
        let (area, channels) = (self.size.area() as usize, self.channels);
        check_byte_len("output", output, 4 * area)?;
        let (mut values, mut pixels) = (vec![0.0; 3 * CHUNK], vec![[255_u8; 4]; CHUNK]);
        for first in (0..area).step_by(CHUNK) {
            let len = CHUNK.min(area - first);
            let (channel_stride, pixel_stride) = if self.spec.layout == Layout::Nchw {
                for (channel, values) in values.chunks_mut(len).take(channels).enumerate() {
                    self.tensor.read(self.start + channel * area + first, values);
                }
                (len, 1)
            } else {
                self.tensor.read(self.start + first * channels, &mut values[..len * channels]);
                (1, channels)
            };
            for color in 0..3 {
                let channel = self.spec.color.reorder(color) % channels;
                let normalize = self.spec.normalize_of(channel);
                for (i, pixel) in pixels[..len].iter_mut().enumerate() {
                    let level = normalize.undo(values[channel * channel_stride + i * pixel_stride] as f32);
                    pixel[color] = level.round_ties_even() as u8;
                }
            }
            output.write(first * 4, pixels[..len].as_flattened());
        }
        Ok(())
    }
}
