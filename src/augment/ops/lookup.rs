//! Operations that map each level on its own. A run of them becomes one table, and touches the pixels once.

use std::array::from_fn;

use super::frame::{NeededPixels, PlanarFrame};

type Histogram = [u32; 256];

/// The levels of each channel after the operations so far, which have not been applied yet.
pub struct Lookup {
    tables: [[u8; 256]; 3],
    /// The histograms of the frame before any of those operations, once one has needed them.
    histograms: Option<[Histogram; 3]>,
}

const UNCHANGED: [[u8; 256]; 3] = {
    let (mut table, mut level) = ([0; 256], 0);
    while level < 256 {
        table[level] = level as u8;
        level += 1;
    }
    [table; 3]
};

impl Lookup {
    pub fn new() -> Self {
        Self { tables: UNCHANGED, histograms: None }
    }

    /// Adds an operation that is the same for all channels.
    pub fn then(&mut self, map: &dyn Fn(u8) -> u8) {
        self.tables.as_flattened_mut().iter_mut().for_each(|level| *level = map(*level));
    }

    /// Adds an operation whose table `make` works out from a channel's histogram. With no table, the channel is unchanged.
    pub fn then_by_histogram(&mut self, frame: &PlanarFrame<'_>, make: fn(&Histogram) -> Option<[u8; 256]>) {
        let plane = |channel: usize| &frame.bytes[channel * frame.area()..][..frame.area()];
        let stored = self.histograms.get_or_insert_with(|| from_fn(|channel| histogram(plane(channel))));
        for (table, stored) in self.tables.iter_mut().zip(stored) {
            let mut counts = [0; 256];
            table.iter().zip(stored).for_each(|(&level, count)| counts[usize::from(level)] += *count);
            if let Some(map) = make(&counts) {
                table.iter_mut().for_each(|level| *level = map[usize::from(*level)]);
            }
        }
    }

    /// Applies the operations so far, and starts afresh.
    pub fn flush(&mut self, frame: &mut PlanarFrame<'_>, needed: &NeededPixels) {
        let Self { tables, .. } = std::mem::replace(self, Self::new());
        let (size, area) = (frame.size, frame.area());
        for (plane, table) in frame.bytes.chunks_mut(area).zip(&tables).filter(|(_, table)| **table != UNCHANGED[0]) {
            for run in needed.runs(size) {
                plane[run].iter_mut().for_each(|level| *level = table[usize::from(*level)]);
            }
        }
    }
}

fn histogram(plane: &[u8]) -> Histogram {
    // Four sets of counters: neighbours are often equal, and adding to one counter twice in a row stalls the CPU.
    let mut counts = [[0; 256]; 4];
    let (groups, rest) = plane.as_chunks::<4>();
    for group in groups {
        counts.iter_mut().zip(group).for_each(|(counts, &level)| counts[usize::from(level)] += 1);
    }
    rest.iter().for_each(|&level| counts[0][usize::from(level)] += 1);
    from_fn(|level| counts.iter().map(|counts| counts[level]).sum())
}

/// `ImageOps.autocontrast`. The float arithmetic matters: it can send the highest level to 254.
pub fn auto_contrast(counts: &Histogram) -> Option<[u8; 256]> {
    let low = counts.iter().position(|&count| count > 0)? as f64;
    let high = counts.iter().rposition(|&count| count > 0)? as f64;
    let scale = 255.0 / (high - low);
    (high > low).then(|| from_fn(|level| (level as f64 * scale - low * scale) as u8))
}

/// `ImageOps.equalize`.
pub fn equalize(counts: &Histogram) -> Option<[u8; 256]> {
    let step = (counts.iter().sum::<u32>() - counts.iter().rfind(|&&count| count > 0)?) / 255;
    let mut below = step / 2;
    (step > 0).then(|| {
        counts.map(|count| {
            let level = (below / step).min(255);
            below += count;
            level as u8
        })
    })
}
