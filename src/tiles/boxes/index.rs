//! A spatial index of boxes, so that those of a large scene are not all compared with each other.
//!
//! It is a bounding volume hierarchy. Each node splits its boxes at the median, along the axis on which their centres
//! spread furthest for their size. So long thin boxes, such as lines of text, are split between the lines and not
//! along them.

use bytemuck::Zeroable;

use super::overlap::{Corners, intersects, union};
use crate::base::error::Result;
use crate::base::memory::zeroed;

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
    /// The bounds of each node, as a binary heap: the root is 1, and the children of `n` are `2n` and `2n + 1`.
    bounds: Vec<Corners>,
}

impl BoxIndex {
    /// Indexes at least one box.
    pub fn new(ids: &[u32], corners: &impl Fn(u32) -> Corners) -> Result<Self> {
        let leaves = ids.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut index = Self { entries: zeroed(ids.len())?, bounds: zeroed(2 * leaves)? };
        index.entries.iter_mut().zip(ids).for_each(|(entry, &id)| *entry = Entry { corners: corners(id), id });
        build(1, &mut index.entries, &mut index.bounds);
        Ok(index)
    }

    /// Visits every box that shares area with `query`.
    pub fn for_each_overlapping(&self, query: Corners, visit: &mut dyn FnMut(u32)) {
        self.search(1, &self.entries, query, visit);
    }

    fn search(&self, node: usize, entries: &[Entry], query: Corners, visit: &mut dyn FnMut(u32)) {
        if !intersects(self.bounds[node], query) {
            return;
        }
        if entries.len() <= LEAF_SIZE {
            return entries.iter().filter(|entry| intersects(entry.corners, query)).for_each(|entry| visit(entry.id));
        }
        let (first, second) = entries.split_at(entries.len() / 2);
        self.search(2 * node, first, query, visit);
        self.search(2 * node + 1, second, query, visit);
    }
}

/// Orders the `entries` of a node, and fills in its bounds and those below it.
fn build(node: usize, entries: &mut [Entry], bounds: &mut [Corners]) {
    if entries.len() <= LEAF_SIZE {
        bounds[node] = entries.iter().fold(entries[0].corners, |bounds, entry| union(bounds, entry.corners));
        return;
    }
    let centre = |entry: &Entry, axis: usize| entry.corners[axis] + entry.corners[axis + 2];
    // How far the centres spread, and the sum of the sides.
    let [(x_spread, widths), (y_spread, heights)] = [0, 1].map(|axis| {
        let (mut min, mut max, mut sides) = (f32::INFINITY, f32::NEG_INFINITY, 0.0);
        for entry in &*entries {
            (min, max) = (min.min(centre(entry, axis)), max.max(centre(entry, axis)));
            sides += f64::from(entry.corners[axis + 2] - entry.corners[axis]);
        }
        (f64::from(max - min), sides)
    });
    let axis = usize::from(y_spread * widths > x_spread * heights);
    let half = entries.len() / 2;
    entries.select_nth_unstable_by(half, |a, b| centre(a, axis).total_cmp(&centre(b, axis)));
    let (first, second) = entries.split_at_mut(half);
    build(2 * node, first, bounds);
    build(2 * node + 1, second, bounds);
    bounds[node] = union(bounds[2 * node], bounds[2 * node + 1]);
}
