//! A sorted list of some of a set's values, with what is known of their ranks, after Greenwald and Khanna.
//!
//! A sketch starts exact, with a [`Mark`] for each distinct value. Once it is too long, marks are dropped, but only
//! while few values lie between those that stay. That bounds the error whatever the order of the values and the merges.

use bytemuck::{Pod, Zeroable};

use crate::error::{Result, fail};
use crate::kernel::moments::Summary;
use crate::memory::reserve;

/// The most marks in an exact sketch: one for each value of 16 bits.
pub const EXACT_MARKS: usize = 1 << 16;
/// The most marks that all of a scaler's sketches keep to stay exact, unless their values are whole.
const SHARED_MARKS: usize = 1 << 20;

/// One of the values that a percentile or a robust scaler has seen. A group's marks are in rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Mark {
    /// The value.
    pub value: f64,
    /// How many values it stands for: those that equal it, and those of dropped marks before it.
    pub count: f64,
    /// The most values that can lie between the mark before and this one. In an exact sketch it is 0.
    pub gap: f64,
}

impl Mark {
    /// For `count` values that are all the same.
    pub(super) fn exact(value: f64, count: f64) -> Self {
        Self { value, count, gap: 0.0 }
    }
}

/// How many values a sketch stands for.
pub fn total(marks: &[Mark]) -> f64 {
    marks.iter().map(|mark| mark.count).sum()
}

/// The most values that may lie between two marks, in a sketch of `total` values.
///
/// A merge adds the gaps of its sketches up. If the allowance only added up too, no mark could then be dropped, and
/// sketches would grow without bound. So the allowed share starts at 0.03%, and creeps up to 0.1% at 2^53 values.
pub(super) fn widest_gap(total: f64) -> f64 {
    let doublings = f64::from((total as u64 | 1).ilog2()).min(53.0);
    total * (0.0003 + 0.0007 * doublings / 53.0)
}

/// The sketch of the values of both, for one of a scaler's `groups`.
pub fn merge(first: &[Mark], second: &[Mark], groups: usize) -> Result<Vec<Mark>> {
    let mut marks = interleave(first, second)?;
    let is_past_share = marks.len() > SHARED_MARKS / groups && marks.iter().any(|mark| mark.value.fract() != 0.0);
    if marks.len() > EXACT_MARKS || is_past_share || marks.iter().any(|mark| mark.gap > 0.0) {
        thin(&mut marks);
    }
    Ok(marks)
}

/// The same with every mark kept.
pub(super) fn interleave(mut first: &[Mark], mut second: &[Mark]) -> Result<Vec<Mark>> {
    let mut marks = Vec::new();
    reserve(&mut marks, first.len() + second.len())?;
    while let (Some(a), Some(b)) = (first.first(), second.first()) {
        let takes_a = a.value <= b.value;
        let takes_b = !takes_a || a.value == b.value;
        let count = if takes_a { a.count } else { 0.0 } + if takes_b { b.count } else { 0.0 };
        marks.push(Mark { value: if takes_a { a.value } else { b.value }, count, gap: a.gap + b.gap });
        (first, second) = (&first[usize::from(takes_a)..], &second[usize::from(takes_b)..]);
    }
    marks.extend_from_slice(first);
    marks.extend_from_slice(second);
    Ok(marks)
}

/// Drops each mark whose values fit into the gap before the next. The least and the greatest stay.
fn thin(marks: &mut Vec<Mark>) {
    let (widest, mut last) = (widest_gap(total(marks)), 0);
    for index in 1..marks.len() {
        let (Mark { value, count, gap }, before) = (marks[index], marks[last].count);
        let dropped = if last > 0 && gap + before <= widest { before } else { 0.0 };
        last += usize::from(dropped == 0.0);
        marks[last] = Mark { value, count: count + dropped, gap: gap + dropped };
    }
    marks.truncate(last + 1);
}

/// `numpy.percentile` with its default method, of a sketch that is not empty and stands for `total` values.
pub fn percentile(marks: &[Mark], total: f64, percent: f64) -> f64 {
    let rank = (total - 1.0) * (percent / 100.0);
    let (low, high, fraction) = (value_at(marks, rank.floor()), value_at(marks, rank.ceil()), rank - rank.floor());
    // NumPy measures from the nearer of the two, which decides the last bit.
    if fraction < 0.5 { low + (high - low) * fraction } else { high - (high - low) * (1.0 - fraction) }
}

/// The value that has `rank` others before it. Those in a gap are taken to be spread evenly.
fn value_at(marks: &[Mark], mut rank: f64) -> f64 {
    let mut before = marks[0].value;
    for &Mark { value, count, gap } in marks {
        if rank < count {
            return if rank < gap { before + (value - before) * (rank + 1.0) / (gap + 1.0) } else { value };
        }
        rank -= count;
        before = value;
    }
    before
}

/// Takes the sketch of `count` values from the front of several that follow each other.
pub fn next_sketch<'a>(rest: &mut &'a [Mark], count: f64) -> &'a [Mark] {
    let (mut len, mut seen) = (0, 0.0);
    while seen < count && len < rest.len() {
        seen += rest[len].count;
        len += 1;
    }
    rest.split_off(..len).unwrap_or_default()
}

/// Requires saved `marks`, which errors call `name`, to be a sketch for each of the `summaries` and no more.
pub fn check_sketches(name: &str, mut marks: &[Mark], summaries: &[Summary]) -> Result<()> {
    let is_sound = |mark: &Mark| mark.value.is_finite() && mark.count >= 1.0 && mark.gap >= 0.0;
    for (index, summary) in summaries.iter().enumerate() {
        let sketch = next_sketch(&mut marks, summary.count);
        let has_extra = index + 1 == summaries.len() && !marks.is_empty();
        let is_rising = sketch.is_sorted_by(|a, b| a.value < b.value);
        if has_extra || !is_rising || total(sketch) != summary.count || !sketch.iter().all(is_sound) {
            fail!(InvalidArgument, "{name}.marks must be rising values whose counts add up to {name}.count[{index}]");
        }
    }
    Ok(())
}
