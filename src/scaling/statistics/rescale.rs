//! Applying a linear map to each group of a block.

use bytemuck::Pod;

use super::reader::Reader;
use super::traversal::{Block, Traversal};
use super::workspace::Workspace;
use crate::buffer::Output;
use crate::kernel::linear::{self, Exceptions, Linear};
use crate::normalize::ChannelNormalize;
use crate::tensor::DType;

/// Three terms for each group of a block, broadcast to the runs of a chunk.
pub struct Terms<'a, T> {
    traversal: &'a Traversal,
    columns: &'a mut [T],
}

impl<'a, T: Pod> Terms<'a, T> {
    /// Takes its buffer from `space`.
    pub fn new(space: &mut Workspace<'a>) -> Self {
        Self {
            traversal: space.traversal,
            columns: space.take(3 * space.traversal.run_groups().len().next_multiple_of(16)),
        }
    }

    fn set(&mut self, groups: &[[T; 3]]) {
        let len = self.columns.len() / 3;
        let (a, rest) = self.columns.split_at_mut(len);
        let (b, c) = rest.split_at_mut(len);
        for (((a, b), c), &group) in a.iter_mut().zip(b).zip(c).zip(self.traversal.run_groups()) {
            // The last block may have fewer groups than a whole chunk, and then its chunks are shorter too.
            if let Some(terms) = groups.get(usize::from(group)) {
                [*a, *b, *c] = *terms;
            }
        }
    }

    fn columns(&self) -> [&[T]; 3] {
        let len = self.columns.len() / 3;
        [&self.columns[..len], &self.columns[len..2 * len], &self.columns[2 * len..]]
    }
}

impl Terms<'_, f64> {
    /// Takes the map of each group of a block.
    pub fn load(&mut self, maps: &[Linear]) {
        self.set(bytemuck::cast_slice(maps));
    }

    /// Maps the chunk that a [`Reader`] has lent.
    pub fn apply(&self, values: &mut [f64], exceptions: Exceptions) {
        linear::map_f64(values, self.traversal.run_len(), self.columns(), exceptions);
    }
}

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
    maps: &'a mut [Linear],
    narrowed: &'a mut [[f32; 3]],
    in_f32: Terms<'a, f32>,
    in_f64: Terms<'a, f64>,
    /// There are none until the caller sets them.
    pub exceptions: Exceptions,
}

impl<'a> Rescaler<'a> {
    /// Takes its buffers from `space`.
    pub fn new(space: &mut Workspace<'a>) -> Self {
        let (maps, narrowed) = (space.per_group(), space.per_group());
        let (in_f32, in_f64) = (Terms::new(space), Terms::new(space));
        Self { traversal: space.traversal, maps, narrowed, in_f32, in_f64, exceptions: Exceptions::NONE }
    }

    /// The map of each group of `block`, to be filled in before [`Self::rescale`].
    pub fn maps(&mut self, block: &Block) -> &mut [Linear] {
        &mut self.maps[..block.groups.len()]
    }

    /// Maps each group of a block.
    pub fn rescale(&mut self, block: &Block, precision: Precision, reader: &mut Reader, output: &mut dyn Output) {
        let (maps, is_plain) = (&self.maps[..block.groups.len()], self.exceptions == Exceptions::NONE);
        let may_narrow = precision == Precision::Fast && reader.dtype() == DType::Float32 && is_plain;
        let narrow = |(slot, map): (&mut [f32; 3], &Linear)| map.narrow().map(|terms| *slot = terms).is_some();
        if may_narrow && self.narrowed.iter_mut().zip(maps).all(narrow) {
            return self.rescale_in_f32(block, linear::map_f32, reader, output);
        }
        self.in_f64.load(maps);
        for chunk in self.traversal.chunks(block) {
            self.in_f64.apply(reader.read_f64(chunk), self.exceptions);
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
        for (slot, group) in self.narrowed.iter_mut().zip(block.groups.clone()) {
            let ChannelNormalize { divisor, mean, std } = normalize(group);
            *slot = [divisor, mean, std];
        }
        self.rescale_in_f32(block, linear::normalize_f32, reader, output);
    }

    fn rescale_in_f32(
        &mut self,
        block: &Block,
        map: fn(&mut [f32], usize, [&[f32]; 3]),
        reader: &mut Reader,
        output: &mut dyn Output,
    ) {
        self.in_f32.set(self.narrowed);
        for chunk in self.traversal.chunks(block) {
            map(reader.read_f32(chunk), self.traversal.run_len(), self.in_f32.columns());
            reader.write_f32(chunk, output);
        }
    }

    /// Maps a whole tensor by the `map` of each group.
    pub fn rescale_all(
        &mut self,
        map: &dyn Fn(usize) -> Linear,
        precision: Precision,
        reader: &mut Reader,
        output: &mut dyn Output,
    ) {
        for block in self.traversal.blocks() {
            self.maps.iter_mut().zip(block.groups.clone()).for_each(|(slot, group)| *slot = map(group));
            self.rescale(&block, precision, reader, output);
        }
    }
}
