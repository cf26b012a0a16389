//! Splitting a buffer of samples at the ends of a range of positions.

use std::ops::Range;

/// Splits samples, of which the first is at `start`, into those before `range`, those in it and those after it.
pub fn split_around(samples: &mut [f32], start: i64, range: Range<u64>) -> [&mut [f32]; 3] {
    let len = samples.len() as i64;
    let [from, to] = [range.start, range.end].map(|position| (position as i64 - start).clamp(0, len) as usize);
    let (rest, after) = samples.split_at_mut(to);
    let (before, inside) = rest.split_at_mut(from);
    [before, inside, after]
}
