//! A spatial index of boxes, so that they are not all compared with each other.
//!
//! It is a k-d tree over the four coordinates of a box, so a search skips the boxes that overlap the query but are far
//! larger or smaller, as well as those that lie apart. Each node splits its boxes at the median of the coordinate that
//! spreads furthest for their size. So long thin boxes, such as lines of text, are split between the lines and not
//! along them.

use bytemuck::Zeroable;

use super::overlap::{CornerRange, Corners, Matcher};
use crate::base::error::Result;
use crate::base::memory::zeroed;
use crate::simd::F32x4;

/// The most boxes in a leaf.
const LEAF_SIZE: usize = 16;

#[derive(Clone, Copy, Zeroable)]
struct Entry {
    corners: Corners,
    id: u32,
}

pub struct BoxIndex {
    /// The boxes, leaf after leaf.
    entries: Vec<Entry>,
    /// The range of each node, as a binary heap: the root is 1, and the children of `n` are `2n` and `2n + 1`.
    ranges: Vec<CornerRange>,
}

impl BoxIndex {
    /// Indexes at least one box.
    pub fn new(ids: &[u32], boxes: &[Corners]) -> Result<Self> {
        let leaves = ids.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut index = Self { entries: zeroed(ids.len())?, ranges: zeroed(2 * leaves)? };
        index.entries.iter_mut().zip(ids).for_each(|(entry, &id)| *entry = Entry { corners: boxes[id as usize], id });
        build(1, &mut index.entries, &mut index.ranges);
        Ok(index)
    }

    /// Visits every box that matches `query`, and some that are near it.
    pub fn for_each_near(&self, query: Corners, matcher: Matcher, visit: &mut impl FnMut(u32, Corners)) {
        self.search(1, &self.entries, query, matcher, visit);
    }

    fn search(
        &self,
        node: usize,
        entries: &[Entry],
        query: Corners,
        matcher: Matcher,
        visit: &mut impl FnMut(u32, Corners),
    ) {
        if !matcher.may_match(query, self.ranges[node]) {
            return;
        }
        if entries.len() <= LEAF_SIZE {
            return entries.iter().for_each(|entry| visit(entry.id, entry.corners));
        }
        let (first, second) = entries.split_at(entries.len() / 2);
        self.search(2 * node, first, query, matcher, visit);
        self.search(2 * node + 1, second, query, matcher, visit);
    }
}

/// Orders the `entries` of a node, and fills in its range and those below it.
fn build(node: usize, entries: &mut [Entry], ranges: &mut [CornerRange]) {
    let first = F32x4::new(entries[0].corners);
    let (mut min, mut max, mut sides) = (first, first, [0.0; 2]);
    for &Entry { corners, .. } in &*entries {
        (min, max) = (min.min(F32x4::new(corners)), max.max(F32x4::new(corners)));
        sides = [0, 1].map(|axis| sides[axis] + f64::from(corners[axis + 2] - corners[axis]));
    }
    ranges[node] = CornerRange { min, max };
    if entries.len() <= LEAF_SIZE {
        return;
    }
    // To divide by the sides on a coordinate's own axis is to multiply by those on the other, which may be 0.
    let spreads = (max - min).lanes();
    let spread = |coordinate: usize| f64::from(spreads[coordinate]) * sides[1 - coordinate % 2];
    let split = (1..4).fold(0, |widest, next| if spread(next) > spread(widest) { next } else { widest });
    let half = entries.len() / 2;
    entries.select_nth_unstable_by(half, |a, b| a.corners[split].total_cmp(&b.corners[split]));
    let (first, second) = entries.split_at_mut(half);
    build(2 * node, first, ranges);
    build(2 * node + 1, second, ranges);
}
