//! Finding the boxes near a place, so that those of a large scene are not all compared with each other.
//!
//! It is a bounding volume hierarchy. Each node splits its boxes in half, across the axis on which their centres spread
//! furthest for their size. So long thin boxes, such as lines of text, are split between the lines and not along them.

use super::overlap::{Corners, joined, share_area};
use crate::error::Result;
use crate::memory::zeroed;

/// The most boxes in a leaf.
const LEAF: usize = 16;

pub struct BoxIndex {
    /// The boxes, leaf after leaf.
    ids: Vec<u32>,
    /// The bounds of each node, as a binary heap: the root is 1, and the children of `n` are `2n` and `2n + 1`.
    bounds: Vec<Corners>,
}

impl BoxIndex {
    /// Indexes at least one box.
    pub fn new(ids: &[u32], corners: &impl Fn(u32) -> Corners) -> Result<Self> {
        let leaves = ids.len().div_ceil(LEAF).next_power_of_two();
        let mut index = Self { ids: zeroed(ids.len())?, bounds: zeroed(2 * leaves)? };
        index.ids.copy_from_slice(ids);
        build(1, &mut index.ids, &mut index.bounds, corners);
        Ok(index)
    }

    /// Visits every box that shares area with `place`, and some more that lie near it.
    pub fn for_each_near(&self, place: Corners, visit: &mut dyn FnMut(u32)) {
        self.search(1, &self.ids, place, visit);
    }

    fn search(&self, node: usize, ids: &[u32], place: Corners, visit: &mut dyn FnMut(u32)) {
        if !share_area(self.bounds[node], place) {
            return;
        }
        if ids.len() <= LEAF {
            return ids.iter().copied().for_each(visit);
        }
        let (first, second) = ids.split_at(ids.len() / 2);
        self.search(2 * node, first, place, visit);
        self.search(2 * node + 1, second, place, visit);
    }
}

/// Orders the `ids` of a node, and fills in its bounds and those below it.
fn build(node: usize, ids: &mut [u32], bounds: &mut [Corners], corners: &impl Fn(u32) -> Corners) {
    bounds[node] = ids.iter().fold(corners(ids[0]), |bounds, &id| joined(bounds, corners(id)));
    if ids.len() <= LEAF {
        return;
    }
    let centre = |id: u32, axis: usize| corners(id)[axis] + corners(id)[axis + 2];
    // How far the centres spread, and the sum of the sides.
    let [across, down] = [0, 1].map(|axis| {
        let (mut least, mut greatest, mut sides) = (f32::INFINITY, f32::NEG_INFINITY, 0.0);
        for &id in &*ids {
            (least, greatest) = (least.min(centre(id, axis)), greatest.max(centre(id, axis)));
            sides += f64::from(corners(id)[axis + 2] - corners(id)[axis]);
        }
        (f64::from(greatest - least), sides)
    });
    let axis = usize::from(down.0 * across.1 > across.0 * down.1);
    let half = ids.len() / 2;
    ids.select_nth_unstable_by(half, |&a, &b| centre(a, axis).total_cmp(&centre(b, axis)));
    let (first, second) = ids.split_at_mut(half);
    build(2 * node, first, bounds, corners);
    build(2 * node + 1, second, bounds, corners);
}
