//! Applying a linear map to each group of a block.

use bytemuck::Pod;

use super::{Block, Reader, Tiling, Workspace};
use crate::buffer::Output;
use crate::kernel::linear::{self, Linear};
use crate::kernel::store::Affine;
use crate::tensor::DType;

/// Three terms for each group of a block, broadcast to the runs of a tile.
pub struct Terms<'a, T> {
    tiling: &'a Tiling,
    columns: &'a mut [T],
}

impl<'a, T: Pod> Terms<'a, T> {
    /// Takes its buffer from `space`.
    #[inline(never)]
    pub fn new(space: &mut Workspace<'a>) -> Self {
        Self { tiling: space.tiling, columns: space.take(3 * space.tiling.owners().len().next_multiple_of(16)) }
    }

    #[inline(never)]
    fn set(&mut self, groups: &[[T; 3]]) {
        let len = self.columns.len() / 3;
        let (a, rest) = self.columns.split_at_mut(len);
        let (b, c) = rest.split_at_mut(len);
        for (((a, b), c), &owner) in a.iter_mut().zip(b).zip(c).zip(self.tiling.owners()) {
            // The last block may have fewer groups than a whole tile, and then its tiles are shorter too.
            if let Some(terms) = groups.get(usize::from(owner)) {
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

    /// Maps a tile as a [`Reader`] lends it, but for `nodata`.
    #[inline(never)]
    pub fn apply(&self, values: &mut [f64], nodata: Option<f64>) {
        linear::map_f64(values, self.tiling.run(), self.columns(), nodata);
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
    tiling: &'a Tiling,
    maps: &'a mut [Linear],
    narrowed: &'a mut [[f32; 3]],
    singles: Terms<'a, f32>,
    doubles: Terms<'a, f64>,
}

impl<'a> Rescaler<'a> {
    /// Takes its buffers from `space`.
    #[inline(never)]
    pub fn new(space: &mut Workspace<'a>) -> Self {
        let (maps, narrowed) = (space.per_group(), space.per_group());
        Self { tiling: space.tiling, maps, narrowed, singles: Terms::new(space), doubles: Terms::new(space) }
    }

    /// The map of each group of `block`, to be filled in before [`Self::rescale`].
    pub fn maps(&mut self, block: &Block) -> &mut [Linear] {
        &mut self.maps[..block.groups.len()]
    }

    /// Maps each group of a block. Nodata passes through.
    #[inline(never)]
    pub fn rescale(&mut self, block: &Block, precision: Precision, reader: &mut Reader, output: &mut dyn Output) {
        let (maps, nodata) = (&self.maps[..block.groups.len()], reader.nodata());
        let may_narrow = precision == Precision::Fast && reader.dtype() == DType::Float32 && nodata.is_none();
        let narrow = |(slot, map): (&mut [f32; 3], &Linear)| map.narrow().map(|terms| *slot = terms).is_some();
        if may_narrow && self.narrowed.iter_mut().zip(maps).all(narrow) {
            return self.in_singles(block, linear::map_f32, reader, output);
        }
        self.doubles.load(maps);
        for tile in self.tiling.tiles(block) {
            self.doubles.apply(reader.doubles(tile), nodata);
            reader.write_doubles(tile, output);
        }
    }

    /// Maps a block of a uint8 tensor exactly as the fused pass would, by the `affine` of each group.
    pub fn rescale_levels(
        &mut self,
        block: &Block,
        affine: &dyn Fn(usize) -> Affine,
        reader: &mut Reader,
        output: &mut dyn Output,
    ) {
        for (slot, group) in self.narrowed.iter_mut().zip(block.groups.clone()) {
            let Affine { divisor, mean, std } = affine(group);
            *slot = [divisor, mean, std];
        }
        self.in_singles(block, linear::map_affine, reader, output);
    }

    #[inline(never)]
    fn in_singles(
        &mut self,
        block: &Block,
        map: fn(&mut [f32], usize, [&[f32]; 3]),
        reader: &mut Reader,
        output: &mut dyn Output,
    ) {
        self.singles.set(self.narrowed);
        for tile in self.tiling.tiles(block) {
            map(reader.singles(tile), self.tiling.run(), self.singles.columns());
            reader.write_singles(tile, output);
        }
    }

    /// Maps a whole tensor by the `map` of each group.
    #[inline(never)]
    pub fn rescale_all(
        &mut self,
        map: &dyn Fn(usize) -> Linear,
        precision: Precision,
        reader: &mut Reader,
        output: &mut dyn Output,
    ) {
        for block in self.tiling.blocks() {
            self.maps.iter_mut().zip(block.groups.clone()).for_each(|(slot, group)| *slot = map(group));
            self.rescale(&block, precision, reader, output);
        }
    }
}
