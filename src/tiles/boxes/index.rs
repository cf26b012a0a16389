//! Finding the boxes near a place, so that those of a large scene are not all compared with each other.
//!
//! The boxes are sorted into upright strips, and those of a strip from top to bottom into groups. A search passes over
//! each strip and each group whose bounds it does not overlap.

use super::overlap::{Corners, joined, share_area};
use crate::error::Result;
use crate::kernel::sort::sort_indices;
use crate::memory::zeroed;

/// The boxes in a group.
const GROUP: usize = 16;

pub struct BoxIndex {
    /// The boxes, group after group.
    ids: Vec<u32>,
    group_bounds: Vec<Corners>,
    strip_bounds: Vec<Corners>,
    groups_in_strip: usize,
}

impl BoxIndex {
    /// Indexes at least one box. `spare` must be as long as `ids`.
    pub fn new(ids: &[u32], corners: &dyn Fn(u32) -> Corners, spare: &mut [u64]) -> Result<Self> {
        let groups = ids.len().div_ceil(GROUP);
        let groups_in_strip = (groups as f64).sqrt() as usize;
        let mut sorted = zeroed(ids.len())?;
        sorted.copy_from_slice(ids);
        sort_indices(&mut sorted, &|id| corners(id)[0], spare);
        for strip in sorted.chunks_mut(groups_in_strip * GROUP) {
            sort_indices(strip, &|id| corners(id)[1], spare);
        }
        let bounds_of = |count: usize| -> Result<Vec<Corners>> {
            let mut bounds = zeroed(ids.len().div_ceil(count))?;
            for (bounds, ids) in bounds.iter_mut().zip(sorted.chunks(count)) {
                *bounds = ids.iter().fold(corners(ids[0]), |bounds, &id| joined(bounds, corners(id)));
            }
            Ok(bounds)
        };
        let (group_bounds, strip_bounds) = (bounds_of(GROUP)?, bounds_of(groups_in_strip * GROUP)?);
        Ok(Self { ids: sorted, group_bounds, strip_bounds, groups_in_strip })
    }

    /// Visits every box that shares area with `place`, and some more that lie near it.
    pub fn for_each_near(&self, place: Corners, visit: &mut dyn FnMut(u32)) {
        for (strip, _) in self.strip_bounds.iter().enumerate().filter(|&(_, &bounds)| share_area(bounds, place)) {
            let first = strip * self.groups_in_strip;
            for group in first..self.group_bounds.len().min(first + self.groups_in_strip) {
                if share_area(self.group_bounds[group], place) {
                    self.ids[group * GROUP..].iter().take(GROUP).for_each(|&id| visit(id));
                }
            }
        }
    }
}
