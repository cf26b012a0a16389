//! Greedy suppression, and the ranking that comes before it. A box's *rank* is its place in the order of scores.

use bytemuck::Zeroable;

use super::index::BoxIndex;
use super::overlap::{Corners, Matcher};
use crate::base::error::Result;
use crate::base::memory::{reserve, zeroed};
use crate::kernel::sort::sort_indices;

/// The ranks of the best `limit` of the boxes that no better box of their label matches, unless that is suppressed too.
///
/// `boxes` and `labels` are in the order of rank. `on_kept` is told the ranks that each kept box suppresses.
pub fn suppress(
    boxes: &[Corners],
    labels: &[u32],
    matcher: Matcher,
    limit: usize,
    on_kept: &mut dyn FnMut(u32, &mut [u32]),
) -> Result<Vec<u32>> {
    let (mut is_suppressed, mut matched) = (zeroed::<bool>(boxes.len())?, Vec::new());
    reserve(&mut matched, boxes.len())?;
    for ranks in ranks_by_label(labels)?.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]) {
        let (index, mut kept) = (BoxIndex::new(ranks, boxes)?, 0);
        for &rank in ranks {
            // The rest of a label that has reached the limit by itself cannot be among the best.
            if is_suppressed[rank as usize] || kept == limit {
                continue;
            }
            let best = boxes[rank as usize];
            matched.clear();
            index.for_each_near(best, matcher, &mut |other, corners| {
                if other > rank && !is_suppressed[other as usize] && matcher.matches(best, corners) {
                    is_suppressed[other as usize] = true;
                    matched.push(other);
                }
            });
            on_kept(rank, &mut matched);
            kept += 1;
        }
    }
    let mut kept = indices_where(&is_suppressed, |is_suppressed| !is_suppressed)?;
    kept.truncate(limit);
    Ok(kept)
}

/// All ranks, sorted by label and then by rank.
fn ranks_by_label(labels: &[u32]) -> Result<Vec<u32>> {
    let (mut pairs, mut ranks) = (zeroed::<u64>(labels.len())?, zeroed(labels.len())?);
    pairs.iter_mut().zip(labels).zip(0..).for_each(|((pair, &label), rank)| *pair = u64::from(label) << 32 | rank);
    pairs.sort_unstable();
    ranks.iter_mut().zip(pairs).for_each(|(rank, pair)| *rank = pair as u32);
    Ok(ranks)
}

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
