//! Applying each group's affine transform to a block.

use super::coefficients::Coefficients;
use super::reader::Reader;
use super::traversal::{Block, Traversal};
use super::workspace::Workspace;
use crate::base::buffer::Output;
use crate::base::normalize::ChannelNormalize;
use crate::base::tensor::DType;
use crate::kernel::affine::{self, Affine, Kernel, SpecialValues};

/// The arithmetic for a float32 tensor. Other dtypes get their affine transforms in f64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// In float32 where that is safe, which may be off in the last two bits.
    Fast,
    /// In f64, rounding once.
    Full,
}

/// Transforms one block at a time into a float32 tensor of the same shape, which may be the input itself.
pub struct Rescaler<'a> {
    traversal: &'a Traversal,
    /// The center, gain and offset of each group, which the caller fills in.
    pub wide: Coefficients<'a, f64>,
    /// The same, rounded to float32.
    narrowed: Coefficients<'a, f32>,
    /// Off until the caller sets them.
    pub special: SpecialValues,
}

impl<'a> Rescaler<'a> {
    pub fn new(space: &mut Workspace<'a>) -> Self {
        let (wide, narrowed) = (Coefficients::new(space), Coefficients::new(space));
        Self { traversal: space.traversal, wide, narrowed, special: SpecialValues::NONE }
    }

    /// Whether to compute in float32, for blocks whose coefficients allow it.
    pub fn prefers_f32(&self, precision: Precision, reader: &Reader) -> bool {
        precision == Precision::Fast && reader.dtype() == DType::Float32 && self.special == SpecialValues::NONE
    }

    /// Rounds [`Self::wide`] into [`Self::narrowed`], and returns whether float32 is safe for this block.
    pub fn narrow(&mut self, block: &Block) -> bool {
        let (len, pairs) = (block.groups.len(), block.groups.len().next_multiple_of(2));
        let wide = self.wide.per_group().map(|array| {
            // Pads an odd length with the last coefficient.
            array[pairs - 1] = array[len - 1];
            &array[..pairs]
        });
        affine::narrow_coefficients(wide, self.narrowed.per_group())
    }

    /// The bytes of [`Self::narrowed`], or else of [`Self::wide`].
    pub fn coefficient_bytes(&mut self, is_narrowed: bool) -> &mut [u8] {
        if is_narrowed { self.narrowed.bytes() } else { self.wide.bytes() }
    }

    /// Transforms a block by [`Self::narrowed`], or else by [`Self::wide`]. They must be filled in again afterwards.
    pub fn rescale(&mut self, block: &Block, is_narrowed: bool, reader: &mut Reader, output: &mut dyn Output) {
        if is_narrowed {
            return self.rescale_in_f32(block, &affine::affine_f32, reader, output);
        }
        self.wide.broadcast();
        for chunk in self.traversal.coalesced_chunks(block) {
            self.wide.apply(&mut reader.read_f64(chunk)[..chunk.len], self.special);
            reader.write_f64(chunk, output);
        }
    }

    /// Normalises a block of a uint8 tensor with the same float32 operations as a preprocessor.
    pub fn normalize_u8(
        &mut self,
        block: &Block,
        normalize: &dyn Fn(usize) -> ChannelNormalize,
        reader: &mut Reader,
        output: &mut dyn Output,
    ) {
        self.narrowed.fill(block, &|index| {
            let ChannelNormalize { divisor, mean, std } = normalize(block.groups.start + index);
            [divisor, mean, std]
        });
        self.rescale_in_f32(block, &affine::normalize_f32, reader, output);
    }

    fn rescale_in_f32(&mut self, block: &Block, kernel: Kernel<f32>, reader: &mut Reader, output: &mut dyn Output) {
        self.narrowed.broadcast();
        for chunk in self.traversal.coalesced_chunks(block) {
            self.narrowed.run_kernel(&mut reader.read_f32(chunk)[..chunk.len], kernel);
            reader.write_f32(chunk, output);
        }
    }

    /// Transforms a whole tensor by the `affine` of each group, with [`Precision::Fast`].
    pub fn rescale_all(&mut self, affine: &dyn Fn(usize) -> Affine, reader: &mut Reader, output: &mut dyn Output) {
        for block in self.traversal.blocks() {
            self.wide.fill(&block, &|index| bytemuck::cast(affine(block.groups.start + index)));
            let is_narrowed = self.prefers_f32(Precision::Fast, reader) && self.narrow(&block);
            self.rescale(&block, is_narrowed, reader, output);
        }
    }
}
