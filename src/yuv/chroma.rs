//! Chroma siting, and the bilinear weights with which swscale upsamples chroma.

use crate::base::names::named_enum;

named_enum! {
    /// Where a chroma sample lies among the pixels that it serves. `ffprobe` shows it as `chroma_location`.
    #[derive(Default)]
    pub enum ChromaSiting {
        /// In the middle, which FFmpeg also takes where a file does not say.
        #[default]
        Center = "center",
        /// In the left column, between the rows. It is the default of H.264 and H.265.
        Left = "left",
        /// On the top left pixel.
        TopLeft = "top-left",
    }
}

/// The two taps of a linear interpolation. An index outside the plane is clamped to its edge.
#[derive(Clone, Copy, Default)]
pub struct TapPair {
    /// The index of the second tap. The first is at `second - 1`, which may be -1.
    pub second: usize,
    pub weights: [i16; 2],
}

impl TapPair {
    /// A single tap with a weight of 1, in fixed point with `bits` fraction bits.
    pub fn single(sample: usize, bits: u32) -> Self {
        Self { second: sample + 1, weights: [1 << bits, 0] }
    }
}

/// The fraction bits of a fixed-point position.
const FRACTION_BITS: u32 = 17;
const ONE: i64 = 1 << FRACTION_BITS;
/// swscale drops a first tap whose weight is no more than 0.002.
const NEGLIGIBLE: i64 = ONE / 500;

/// The taps that resample `inputs` samples to `outputs`, with weights of `bits` fraction bits. `cosited` chroma lies on
/// the first of its two luma samples, rather than midway between them.
pub fn bilinear_taps(inputs: usize, outputs: usize, cosited: bool, bits: u32) -> impl Iterator<Item = TapPair> {
    let count = outputs as i64;
    // swscale's step has 16 fraction bits, so read with 17 it is half a step.
    let half_step = (((inputs as i64) << 16) + count / 2) / count;
    let start = half_step - if cosited { ONE / 4 } else { ONE / 2 };
    (0..count).map(move |output| {
        let position = start + 2 * half_step * output;
        let first_fraction = ONE - (position & (ONE - 1));
        let first_weight = if first_fraction <= NEGLIGIBLE { 0 } else { ((first_fraction << bits) + ONE / 2) / ONE };
        let second = (((position >> FRACTION_BITS) + 1) as usize).min(inputs);
        TapPair { second, weights: [first_weight as i16, (1 << bits) - first_weight as i16] }
    })
}
