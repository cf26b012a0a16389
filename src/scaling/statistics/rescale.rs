//! Applying a linear map to each group of a block.

use super::reader::Reader;
use super::terms::Terms;
use super::traversal::{Block, Traversal};
use super::workspace::Workspace;
use crate::buffer::Output;
use crate::kernel::linear::{self, Exceptions, Kernel, Linear};
use crate::normalize::ChannelNormalize;
use crate::tensor::DType;

/// How closely a float32 tensor is mapped. Any other is always mapped in f64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// In float32 where that is safe, which may be off in the last two bits.
    Fast,
    /// In f64, rounding once.
    Full,
}

/// Maps one block at a time into a float32 tensor of the same shape, which may be the input itself.
pub struct Rescaler<'a> {
    traversal: &'a Traversal,
    /// The center, gain and offset of each group, which the caller fills in.
    pub maps: Terms<'a, f64>,
    /// The same in float32.
    narrowed: Terms<'a, f32>,
    /// There are none until the caller sets them.
    pub exceptions: Exceptions,
}

impl<'a> Rescaler<'a> {
    /// Takes its buffers from `space`.
    pub fn new(space: &mut Workspace<'a>) -> Self {
        let (maps, narrowed) = (Terms::new(space), Terms::new(space));
        Self { traversal: space.traversal, maps, narrowed, exceptions: Exceptions::NONE }
    }

    /// Whether the reader's tensor is mapped in float32, where its maps allow that.
    pub fn prefers_f32(&self, precision: Precision, reader: &Reader) -> bool {
        precision == Precision::Fast && reader.dtype() == DType::Float32 && self.exceptions == Exceptions::NONE
    }

    /// Fills in [`Self::narrowed`] from [`Self::maps`], and says whether those may be used.
    pub fn narrow(&mut self, block: &Block) -> bool {
        let (len, pairs) = (block.groups.len(), block.groups.len().next_multiple_of(2));
        let maps = self.maps.of_groups().map(|terms| {
            // An odd list repeats its last term.
            terms[pairs - 1] = terms[len - 1];
            &terms[..pairs]
        });
        linear::narrow_terms(maps, self.narrowed.of_groups())
    }

    /// The bytes of [`Self::narrowed`], or else of [`Self::maps`].
    pub fn terms(&mut self, is_narrowed: bool) -> &mut [u8] {
        if is_narrowed { self.narrowed.bytes() } else { self.maps.bytes() }
    }

    /// Maps each group of a block by [`Self::narrowed`], or else by [`Self::maps`], and uses those up.
    pub fn rescale(&mut self, block: &Block, is_narrowed: bool, reader: &mut Reader, output: &mut dyn Output) {
        if is_narrowed {
            return self.rescale_in_f32(block, &linear::map_f32, reader, output);
        }
        self.maps.broadcast();
        for chunk in self.traversal.long_chunks(block) {
            self.maps.apply(&mut reader.read_f64(chunk)[..chunk.len], self.exceptions);
            reader.write_f64(chunk, output);
        }
    }

    /// Maps a block of a uint8 tensor exactly as the fused pass would, by the `normalize` of each group.
    pub fn rescale_levels(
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
        self.rescale_in_f32(block, &linear::normalize_f32, reader, output);
    }

    fn rescale_in_f32(&mut self, block: &Block, kernel: Kernel<f32>, reader: &mut Reader, output: &mut dyn Output) {
        self.narrowed.broadcast();
        for chunk in self.traversal.long_chunks(block) {
            self.narrowed.map(&mut reader.read_f32(chunk)[..chunk.len], kernel);
            reader.write_f32(chunk, output);
        }
    }

    /// Maps a whole tensor by the `map` of each group, with [`Precision::Fast`].
    pub fn rescale_all(&mut self, map: &dyn Fn(usize) -> Linear, reader: &mut Reader, output: &mut dyn Output) {
        for block in self.traversal.blocks() {
            self.maps.fill(&block, &|index| bytemuck::cast(map(block.groups.start + index)));
            let is_narrowed = self.prefers_f32(Precision::Fast, reader) && self.narrow(&block);
            self.rescale(&block, is_narrowed, reader, output);
        }
    }
}
