//! Where chroma samples lie, and the weights with which swscale's bilinear filter reaches them.

use crate::names::named_enum;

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

/// A mix of two neighbouring samples. One that lies past an edge stands for the sample on it.
#[derive(Clone, Copy, Default)]
pub struct Blend {
    /// The index of the second sample, which is 0 if the first lies before the edge.
    pub second: usize,
    pub weights: [i16; 2],
}

impl Blend {
    /// One sample alone, with a weight of `bits` bits.
    pub fn of_one(sample: usize, bits: u32) -> Self {
        Self { second: sample + 1, weights: [1 << bits, 0] }
    }
}

/// Positions have this many bits of fraction.
const FRACTION_BITS: u32 = 17;
const ONE: i64 = 1 << FRACTION_BITS;
/// swscale drops a first tap whose weight is no more than 0.002.
const NEGLIGIBLE: i64 = ONE / 500;

/// The blends that make `outputs` samples from `inputs`, with weights of `bits` bits. Inputs that are `cosited` lie on the
/// first of their two pixels, and not between them.
pub fn blends(inputs: usize, outputs: usize, cosited: bool, bits: u32) -> impl Iterator<Item = Blend> {
    let count = outputs as i64;
    let half_step = (((inputs as i64) << 16) + count / 2) / count;
    let start = half_step - if cosited { ONE / 4 } else { ONE / 2 };
    (0..count).map(move |output| {
        let position = start + 2 * half_step * output;
        let first_share = ONE - (position & (ONE - 1));
        let first_weight = if first_share <= NEGLIGIBLE { 0 } else { ((first_share << bits) + ONE / 2) / ONE };
        let second = (((position >> FRACTION_BITS) + 1) as usize).min(inputs);
        Blend { second, weights: [first_weight as i16, (1 << bits) - first_weight as i16] }
    })
}
