//! Lists of indices: choosing them, ranking them, and gathering what they point to.

use bytemuck::Zeroable;

use crate::base::error::Result;
use crate::base::memory::{reserve, zeroed};
use crate::kernel::sort::sort_indices;

/// Sorts `indices` by descending score, of which none is NaN. Ties stay in their order, as in torchvision.
pub fn sort_by_score(indices: &mut [u32], scores: &[f32]) -> Result<()> {
    sort_indices(indices, &|index| -scores[index as usize], &mut zeroed(indices.len())?);
    Ok(())
}

/// The indices of the items that are chosen.
pub fn indices_where<T>(items: &[T], is_chosen: impl Fn(&T) -> bool) -> Result<Vec<u32>> {
    let mut indices = Vec::new();
    reserve(&mut indices, items.len())?;
    indices.extend((0..).zip(items).filter(|(_, item)| is_chosen(item)).map(|(index, _)| index));
    Ok(indices)
}

/// The item for each of the `indices`.
pub fn gathered<T: Zeroable>(indices: &[u32], item: impl Fn(usize) -> T) -> Result<Vec<T>> {
    let mut items = zeroed(indices.len())?;
    items.iter_mut().zip(indices).for_each(|(slot, &index)| *slot = item(index as usize));
    Ok(items)
}
