//! Point operations as lookup tables. Consecutive ones are composed into one table, which is applied to the pixels
//! once.

use std::array::from_fn;

use super::frame::{NeededPixels, PlanarFrame};

type Histogram = [u32; 256];

/// For each channel, the composition of the pending operations, which have not been applied to the frame yet.
pub struct LookupTables {
    tables: [[u8; 256]; 3],
    /// The histograms of the frame before the pending operations, computed on first use.
    histograms: Option<[Histogram; 3]>,
}

const IDENTITY: [[u8; 256]; 3] = {
    let (mut table, mut level) = ([0; 256], 0);
    while level < 256 {
        table[level] = level as u8;
        level += 1;
    }
    [table; 3]
};

impl LookupTables {
    pub fn new() -> Self {
        Self { tables: IDENTITY, histograms: None }
    }

    /// Adds an operation that is the same for all channels.
    pub fn compose(&mut self, map: &dyn Fn(u8) -> u8) {
        self.tables.as_flattened_mut().iter_mut().for_each(|level| *level = map(*level));
    }

    /// Adds an operation whose table `make` derives from a channel's histogram, as the pending operations would leave
    /// it. If `make` returns none, the channel is unchanged.
    pub fn compose_from_histogram(&mut self, frame: &PlanarFrame<'_>, make: fn(&Histogram) -> Option<[u8; 256]>) {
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

    /// Applies the pending operations, and resets the tables to the identity.
    pub fn flush(&mut self, frame: &mut PlanarFrame<'_>, needed: &NeededPixels) {
        let Self { tables, .. } = std::mem::replace(self, Self::new());
        let (size, area) = (frame.size, frame.area());
        for (plane, table) in frame.bytes.chunks_mut(area).zip(&tables).filter(|(_, table)| **table != IDENTITY[0]) {
            for run in needed.runs(size) {
                plane[run].iter_mut().for_each(|level| *level = table[usize::from(*level)]);
            }
        }
    }
}

fn histogram(plane: &[u8]) -> Histogram {
    // Four partial histograms: adjacent pixels are often equal, and incrementing one counter twice in a row stalls on
    // store forwarding.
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
