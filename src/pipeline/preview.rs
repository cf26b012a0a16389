//! A tensor back to RGBA, to show what a model sees.

use super::spec::{Color, Layout, Spec};
use crate::buffer::Output;
use crate::data::Field;
use crate::error::{Result, fail};
use crate::geometry::Size;
use crate::limits;
use crate::tensor::{Dims, Tensor};

/// One picture of a tensor, with the spec that made it.
pub struct Preview<'a> {
    tensor: &'a Tensor<'a>,
    spec: Spec,
    channels: usize,
    start: usize,
    /// The picture's size.
    pub size: Size,
}

impl<'a> Preview<'a> {
    /// Checks that `tensor` holds pictures in the spec's layout. `options` may choose one by `index`.
    pub fn new(tensor: &'a Tensor<'a>, spec: Spec, options: &Field) -> Result<Self> {
        options.only("index")?;
        let (count, picture) = match tensor.dims.as_slice() {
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
        if tensor.count() == 0 || (channels != 1 && channels != spec.channels()) {
            let (name, dims) = (tensor.name, Dims(&tensor.dims));
            fail!(InvalidArgument, "{name}.dims must be pictures in the spec's layout and colour, but are {dims}");
        }
        if size.area() > limits::PIXELS || !Size::square(limits::SIDE).holds(size) {
            fail!(TooLarge, "{} is {size}, past the limits for a picture", tensor.name);
        }
        let index = options.optional("index", |index| index.integer(0, count as i64 - 1))?.unwrap_or(0) as usize;
        Ok(Self { tensor, spec, channels, start: index * (tensor.count() / count), size })
    }

    /// Undoes the normalisation and writes opaque RGBA.
    pub fn write(&self, rgba: &mut dyn Output) {
        const PIECE: usize = 4096;
        let (area, channels) = (self.size.area() as usize, self.channels);
        let (mut values, mut pixels) = (vec![0.0; 3 * PIECE], vec![[255_u8; 4]; PIECE]);
        for first in (0..area).step_by(PIECE) {
            let len = PIECE.min(area - first);
            let (channel_step, pixel_step) = if self.spec.layout == Layout::Nchw {
                for (channel, values) in values.chunks_mut(len).take(channels).enumerate() {
                    self.tensor.read(self.start + channel * area + first, values);
                }
                (len, 1)
            } else {
                self.tensor.read(self.start + first * channels, &mut values[..len * channels]);
                (1, channels)
            };
            for color in 0..3 {
                let channel = if self.spec.color == Color::Bgr { 2 - color } else { color } % channels;
                let affine = self.spec.normalize.affine(channel);
                for (i, pixel) in pixels[..len].iter_mut().enumerate() {
                    let level = affine.undo(values[channel * channel_step + i * pixel_step] as f32);
                    pixel[color] = level.round_ties_even() as u8;
                }
            }
            rgba.write(first * 4, pixels[..len].as_flattened());
        }
    }
}
