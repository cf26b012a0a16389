//! Cutting a long sound into chunks that each fit the spec. As in Python, it is cut after it has been resampled.

use super::extent::{Extent, Piece};
use super::input::Sound;
use super::plan::AudioPlan;
use crate::base::checks::Rule;
use crate::base::error::{Number, Result, fail};

impl AudioPlan {
    /// Plans one chunk of a sound, or none if the chunks before `index` cover it. Each shares `overlap` seconds with the
    /// one before.
    pub fn chunk(&self, sound: Sound, overlap: f64, index: usize) -> Result<Option<Piece>> {
        Rule::NOT_NEGATIVE.check(&"overlap", overlap)?;
        let Some((advance, span)) = self.chunk_len() else {
            return (index == 0).then(|| self.whole(sound, false)).transpose();
        };
        let stride = advance.saturating_sub((overlap * self.sample_rate as f64).round() as u64);
        if stride == 0 {
            let (seconds, overlap) = (Number(advance as f64 / self.sample_rate as f64), Number(overlap));
            fail!(InvalidArgument, "`overlap` must be less than a chunk, {seconds} s, but is {overlap}");
        }
        let (total, start) = (self.exact_len(sound.len() as u64), stride.saturating_mul(index as u64));
        if index > 0 && (start >= total || self.loss(total - (start - stride)).is_none()) {
            return Ok(None);
        }
        // A remainder that could not be processed alone starts earlier.
        let origin = start.min(total.saturating_sub(self.shortest_sound().min(span)));
        let len = span.min(self.resampled_len(sound.len() as u64) - origin);
        let extent = Extent { origin, ..self.final_extent(len)? };
        self.piece(self.mix.tracks(sound.channels())?, 0, extent).map(Some)
    }

    /// The samples from one chunk to the next without overlap, and the samples in one. Under `pad.length` the second is
    /// larger by what frames overlap, so that no frame between two chunks is lost.
    fn chunk_len(&self) -> Option<(u64, u64)> {
        let by_steps = self.finish.pad.length.map(|steps| {
            let advance = steps as u64 * self.hop() as u64;
            (advance, advance.max(self.samples_for(steps as u64)).min(self.length.unwrap_or(u64::MAX)))
        });
        by_steps.into_iter().chain(self.length.map(|length| (length, length))).min()
    }
}
