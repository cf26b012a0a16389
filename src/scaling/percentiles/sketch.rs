//! A quantile sketch after Greenwald and Khanna: a sorted subset of the values, with bounds on their ranks.
//!
//! A sketch starts exact, with a [`SketchEntry`] for each distinct value. Once it is too long it is compressed: entries
//! are dropped while few values lie between those that stay. That bounds the rank error for any order of values and
//! merges.

use bytemuck::{Pod, Zeroable};

use crate::base::error::{Result, fail};
use crate::base::memory::reserve;
use crate::kernel::moments::Summary;

/// The most entries in an exact sketch: one for each 16-bit value.
pub const MAX_EXACT_ENTRIES: usize = 1 << 16;
/// The budget of entries for exact sketches, divided among a scaler's groups. Sketches of integers are exempt.
const EXACT_BUDGET: usize = 1 << 20;

/// One entry of the quantile sketch of a percentile or a robust scaler. Entries are sorted by value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SketchEntry {
    /// A value that was seen.
    pub value: f64,
    /// Its weight: the values that equal it, and those of dropped entries before it.
    pub count: f64,
    /// The rank uncertainty: the most values that can lie between the previous entry and this one. 0 if it is exact.
    pub gap: f64,
}

impl SketchEntry {
    pub(super) fn exact(value: f64, count: f64) -> Self {
        Self { value, count, gap: 0.0 }
    }
}

/// The number of values that a sketch summarises.
pub fn total(entries: &[SketchEntry]) -> f64 {
    entries.iter().map(|entry| entry.count).sum()
}

/// The error bound: the most values that may lie between two entries, in a sketch of `total` values.
///
/// A merge adds up the gaps of its sketches. If the bound only added up too, no entry could then be dropped, and
/// sketches would grow without limit. So the relative bound starts at 0.03%, and rises to 0.1% at 2^53 values.
pub(super) fn max_gap(total: f64) -> f64 {
    let doublings = f64::from((total as u64 | 1).ilog2()).min(53.0);
    total * (0.0003 + 0.0007 * doublings / 53.0)
}

/// Merges two sketches, and compresses the result if needed. `groups` is how many sketches share the budget.
pub fn merge(first: &[SketchEntry], second: &[SketchEntry], groups: usize) -> Result<Vec<SketchEntry>> {
    let mut entries = merge_sorted(first, second)?;
    let is_over_budget =
        entries.len() > EXACT_BUDGET / groups && entries.iter().any(|entry| entry.value.fract() != 0.0);
    if entries.len() > MAX_EXACT_ENTRIES || is_over_budget || entries.iter().any(|entry| entry.gap > 0.0) {
        compress(&mut entries);
    }
    Ok(entries)
}

/// Merges without compressing.
pub(super) fn merge_sorted(mut first: &[SketchEntry], mut second: &[SketchEntry]) -> Result<Vec<SketchEntry>> {
    let mut entries = Vec::new();
    reserve(&mut entries, first.len() + second.len())?;
    while let (Some(a), Some(b)) = (first.first(), second.first()) {
        let takes_a = a.value <= b.value;
        let takes_b = !takes_a || a.value == b.value;
        let count = if takes_a { a.count } else { 0.0 } + if takes_b { b.count } else { 0.0 };
        entries.push(SketchEntry { value: if takes_a { a.value } else { b.value }, count, gap: a.gap + b.gap });
        (first, second) = (&first[usize::from(takes_a)..], &second[usize::from(takes_b)..]);
    }
    entries.extend_from_slice(first);
    entries.extend_from_slice(second);
    Ok(entries)
}

/// Drops each entry whose weight fits into the gap of the next. The minimum and the maximum stay.
fn compress(entries: &mut Vec<SketchEntry>) {
    let (allowed_gap, mut last) = (max_gap(total(entries)), 0);
    for index in 1..entries.len() {
        let (SketchEntry { value, count, gap }, before) = (entries[index], entries[last].count);
        let dropped = if last > 0 && gap + before <= allowed_gap { before } else { 0.0 };
        last += usize::from(dropped == 0.0);
        entries[last] = SketchEntry { value, count: count + dropped, gap: gap + dropped };
    }
    entries.truncate(last + 1);
}

/// `numpy.percentile` with its default linear interpolation, for a non-empty sketch of `total` values.
pub fn percentile(entries: &[SketchEntry], total: f64, percent: f64) -> f64 {
    let rank = (total - 1.0) * (percent / 100.0);
    let (low, high, fraction) = (value_at(entries, rank.floor()), value_at(entries, rank.ceil()), rank - rank.floor());
    // NumPy measures from the nearer of the two, which decides the last bit.
    if fraction < 0.5 { low + (high - low) * fraction } else { high - (high - low) * (1.0 - fraction) }
}

/// The value at a zero-based `rank`. Values within a gap are assumed to be uniform.
fn value_at(entries: &[SketchEntry], mut rank: f64) -> f64 {
    let mut before = entries[0].value;
    for &SketchEntry { value, count, gap } in entries {
        if rank < count {
            return if rank < gap { before + (value - before) * (rank + 1.0) / (gap + 1.0) } else { value };
        }
        rank -= count;
        before = value;
    }
    before
}

/// Splits the sketch of `count` values off the front of concatenated sketches.
pub fn next_sketch<'a>(rest: &mut &'a [SketchEntry], count: f64) -> &'a [SketchEntry] {
    let (mut len, mut seen) = (0, 0.0);
    while seen < count && len < rest.len() {
        seen += rest[len].count;
        len += 1;
    }
    rest.split_off(..len).unwrap_or_default()
}

/// Requires saved `entries` to be exactly one valid sketch for each summary. Errors call them `name.key`.
pub fn check_sketches(name: &str, key: &str, mut entries: &[SketchEntry], summaries: &[Summary]) -> Result<()> {
    let is_valid = |entry: &SketchEntry| entry.value.is_finite() && entry.count >= 1.0 && entry.gap >= 0.0;
    for (index, summary) in summaries.iter().enumerate() {
        let sketch = next_sketch(&mut entries, summary.count);
        let has_extra = index + 1 == summaries.len() && !entries.is_empty();
        let is_sorted = sketch.is_sorted_by(|a, b| a.value < b.value);
        if has_extra || !is_sorted || total(sketch) != summary.count || !sketch.iter().all(is_valid) {
            fail!(InvalidArgument, "{name}.{key} must be rising values whose counts add up to {name}.count[{index}]");
        }
    }
    Ok(())
}
