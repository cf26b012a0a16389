//! Weight tables and the positions of warps, as the words that shaders read.

use bytemuck::{cast_slice, cast_slice_mut};

use super::layout::{self, POSITION_WORDS, Position, UNSEEN, WINDOW_WORDS, Window};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::base::memory::{reserve, zeroed};
use crate::kernel::BLOCK;
use crate::kernel::warp::{Patch, Positions, Warp};
use crate::kernel::weights::{Filter, Table};

/// Adds a table's windows, and then its weights.
pub fn push_table(tables: &mut Vec<i32>, table: &Table) {
    let weights = tables.len() + WINDOW_WORDS as usize * table.windows.len();
    for window in &table.windows {
        let (first_weight, taps) = ((weights + window.weights.start) as i32, window.weights.len() as i32);
        tables.extend_from_slice(cast_slice(&[Window { start: window.start, weights: first_weight, taps }]));
    }
    tables.extend_from_slice(&table.weights);
}

/// The shaders' constant for the filter of a warp.
pub fn warp_filter(warp: &Warp) -> i32 {
    match warp.filter {
        Filter::Nearest => layout::NEAREST,
        Filter::Bilinear => layout::BILINEAR,
        _ => layout::BICUBIC,
    }
}

/// The input position of each of a warp's outputs in `area`, row by row.
pub struct PositionTable<'a> {
    positions: &'a mut [Position],
    warp: &'a Warp,
    area: Rect,
    /// One row, as the kernel gives it.
    blocks: Vec<Positions>,
}

impl<'a> PositionTable<'a> {
    /// Adds the table to `words`, with every output [`UNSEEN`].
    pub fn push(words: &'a mut Vec<i32>, warp: &'a Warp, area: Rect) -> Result<Self> {
        let (start, count) = (words.len(), POSITION_WORDS as usize * area.width * area.height);
        reserve(words, count)?;
        words.resize(start + count, (UNSEEN as f32).to_bits() as i32);
        let blocks = zeroed(area.width.div_ceil(BLOCK))?;
        Ok(Self { positions: cast_slice_mut(&mut words[start..]), warp, area, blocks })
    }

    /// Writes the positions of a tile, or only of its outputs that are not 0 in the mask `covered`.
    pub fn locate(&mut self, tile: Rect, patch: &Patch, covered: Option<&[u8]>) {
        let Self { positions, warp, area, blocks } = self;
        let stride = patch.columns.len() as i32;
        for y in tile.rows() {
            warp.locate((tile.x, y), patch, stride as usize, &mut blocks[..tile.width.div_ceil(BLOCK)]);
            let row = &mut positions[(y - area.y) * area.width + tile.x - area.x..][..tile.width];
            for (column, position) in row.iter_mut().enumerate() {
                if covered.is_none_or(|covered| covered[(y - tile.y) * tile.width + column] != 0) {
                    let (index, [across, down]) = blocks[column / BLOCK].get(column % BLOCK);
                    let (x, y) = (patch.columns.start + index % stride, patch.rows.start + index / stride);
                    *position = Position { x, y, across, down };
                }
            }
        }
    }
}
