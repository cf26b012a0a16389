//! Greedy suppression. A box's *rank* is its place in the order of scores.

use super::index::BoxIndex;
use super::overlap::{Corners, Matcher, Metric};
use crate::base::error::Result;
use crate::base::memory::{reserve, zeroed};
use crate::outputs::indices::{gathered, indices_where};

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

/// The best `limit` of the indices in `order`, which is by descending score, that torchvision's suppression keeps.
pub fn suppress_by_iou(
    order: &[u32],
    corners: impl Fn(usize) -> Corners,
    label: impl Fn(usize) -> u32,
    threshold: f64,
    limit: usize,
) -> Result<Vec<u32>> {
    let matcher = Matcher { metric: Metric::Iou, threshold, is_inclusive: false };
    let kept = suppress(&gathered(order, corners)?, &gathered(order, label)?, matcher, limit, &mut |_, _| ())?;
    gathered(&kept, |rank| order[rank])
}

/// All ranks, sorted by label and then by rank.
fn ranks_by_label(labels: &[u32]) -> Result<Vec<u32>> {
    let (mut pairs, mut ranks) = (zeroed::<u64>(labels.len())?, zeroed(labels.len())?);
    pairs.iter_mut().zip(labels).zip(0..).for_each(|((pair, &label), rank)| *pair = u64::from(label) << 32 | rank);
    pairs.sort_unstable();
    ranks.iter_mut().zip(pairs).for_each(|(rank, pair)| *rank = pair as u32);
    Ok(ranks)
}
