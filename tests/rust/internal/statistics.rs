//! The order in which a tensor is visited, and how summaries merge.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::seeded::word;
use crate::kernel::moments::{Summary, SummaryKind};
use crate::scaling::statistics::{AxisSet, Traversal};

#[test]
fn a_traversal_visits_each_element_once_and_in_its_group() {
    const LENGTHS: [usize; 12] = [1, 1, 2, 2, 3, 5, 15, 16, 33, 1023, 1025, 8193];
    for seed in 0..600 {
        let mut dims = Vec::new();
        for axis in 0..=seed % 6 {
            let len = LENGTHS[word(seed, axis) as usize % LENGTHS.len()];
            dims.push(if len * dims.iter().product::<usize>() > 60_000 { 1 } else { len });
        }
        let reduced = (0..6).filter(|axis| word(seed, 9) >> axis & 1 == 1).fold(AxisSet::default(), AxisSet::with);
        let group_of = |mut index: usize| {
            let (mut group, mut stride) = (0, 1);
            for (axis, &len) in dims.iter().enumerate().rev() {
                if !reduced.has(axis) {
                    group += index % len * stride;
                    stride *= len;
                }
                index /= len;
            }
            group
        };
        let (traversal, mut visits) = (Traversal::new(&dims, reduced), vec![0; dims.iter().product()]);
        for block in traversal.blocks() {
            for chunk in traversal.chunks(&block).chain(traversal.coalesced_chunks(&block)) {
                assert!(chunk.len <= traversal.capacity());
                for place in 0..chunk.len {
                    let run = place % traversal.chunk_len() / traversal.run_len();
                    let group = block.groups.start + usize::from(traversal.run_groups()[run]);
                    assert!(block.groups.contains(&group));
                    assert_eq!(group, group_of(chunk.start + place), "{dims:?} {reduced:?}");
                    visits[chunk.start + place] += 1;
                }
            }
        }
        // Once in a chunk, and once in a coalesced one.
        assert!(visits.iter().all(|&count| count == 2), "{dims:?} {reduced:?}");
    }
    assert_eq!(Traversal::new(&[3, 0, 2], AxisSet::ALL).blocks().count(), 0);
}

#[test]
fn summaries_merge_by_count() {
    // The values 1 and 3 with the values 5 and 7, and with nothing.
    let mut summary = Summary::default();
    for (count, mean, variance) in [(2.0, 2.0, 1.0), (0.0, 0.0, 0.0), (2.0, 6.0, 1.0)] {
        summary.merge(Summary { count, stats: [mean, variance] }, SummaryKind::Moments);
    }
    assert_eq!(summary, Summary { count: 4.0, stats: [4.0, 5.0] });
}
