//! The mean of a map inside each of many rotated rectangles.
//!
//! One sweep reads each row that any of them crosses. Rectangles may overlap many times over, as those of nested shapes
//! do, so a row's spans are summed in logarithmic time, from a segment tree. Prefix sums would let one huge value spoil
//! every span to its right.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::rectangle::Rectangle;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::memory::{reserve, zeroed};
use crate::base::tensor::TensorRef;
use crate::kernel::BLOCK;
use crate::kernel::sort::sort_indices;
use crate::outputs::indices::indices_where;
use crate::outputs::plane::read_blocks;
use crate::simd::F32x4;

/// The means over the pixels that lie in each rectangle or on its edge, of which there must be one. NaN counts as 0.
pub fn means_inside(map: &TensorRef, size: Size, rectangles: &[Rectangle]) -> Result<Vec<f64>> {
    let mut rows = zeroed::<[usize; 2]>(rectangles.len())?;
    let mut waiting = indices_where(rectangles, |_| true)?;
    for (rows, rectangle) in rows.iter_mut().zip(rectangles) {
        let Range { start, end } = rectangle.rows(size.height);
        *rows = [start, end];
    }
    sort_indices(&mut waiting, &|index| -(rows[index as usize][0] as f32), &mut zeroed(rectangles.len())?);

    let (mut sums, mut counts) = (zeroed::<f64>(rectangles.len())?, zeroed::<u32>(rectangles.len())?);
    let (mut tree, mut active) = (SegmentTree::new(size.width)?, Vec::new());
    reserve(&mut active, rectangles.len())?;
    for y in 0..size.height {
        while let Some(index) = waiting.pop_if(|&mut index| rows[index as usize][0] == y) {
            active.push(index as usize);
        }
        active.retain(|&index| rows[index][1] > y);
        if !active.is_empty() {
            tree.read(map, y * size.width, size.width);
        }
        for &index in &active {
            let columns = rectangles[index].columns(y, size.width);
            counts[index] += columns.len() as u32;
            sums[index] += tree.sum(columns);
        }
    }
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum /= f64::from(count));
    Ok(sums)
}

/// A row in the second half, and before it the sums as a binary heap: node `n` is the sum of `2n` and `2n + 1`. No span
/// reaches the first four nodes, which are not kept.
struct SegmentTree(Vec<F32x4>);

impl SegmentTree {
    fn new(width: usize) -> Result<Self> {
        zeroed(2 * width.next_multiple_of(BLOCK) / 4).map(Self)
    }

    fn read(&mut self, map: &TensorRef, start: usize, width: usize) {
        let (half, zero) = (self.0.len() / 2, F32x4::zeroed());
        let leaves = &mut self.0[half..];
        read_blocks(map, start, width, cast_slice_mut(leaves));
        // Both ignore NaN.
        leaves.iter_mut().for_each(|values| *values = zero.max(*values) + zero.min(*values));
        for parents in (1..half).rev() {
            let [left, right] = self.0[2 * parents].unzip(self.0[2 * parents + 1]);
            self.0[parents] = left + right;
        }
    }

    fn sum(&self, columns: Range<usize>) -> f64 {
        let nodes: &[f32] = cast_slice(&self.0);
        let (mut start, mut end, mut sum) = (nodes.len() / 2 + columns.start, nodes.len() / 2 + columns.end, 0.0);
        // An end that its parent does not share is added by itself, and the rest moves up a level.
        while start < end && start >= 8 {
            if start % 2 == 1 {
                sum += f64::from(nodes[start]);
            }
            if end % 2 == 1 {
                sum += f64::from(nodes[end - 1]);
            }
            (start, end) = (start.div_ceil(2), end / 2);
        }
        (start..end).fold(sum, |sum, node| sum + f64::from(nodes[node]))
    }
}
