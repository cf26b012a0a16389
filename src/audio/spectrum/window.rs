//! Window functions.

use std::f64::consts::TAU;

#[derive(Clone, Copy)]
pub enum Window {
    Hann,
    Hamming,
    /// With its constant term, usually 0.42.
    Blackman(f64),
    Bartlett,
    Povey,
    Rectangular,
}

impl Window {
    /// A `periodic` window is the symmetric one of one more sample, without its last.
    pub fn weights(self, len: usize, periodic: bool) -> Vec<f64> {
        let period = if periodic { len } else { len - 1 };
        (0..len).map(|index| if len == 1 { 1.0 } else { self.at(index as f64 / period as f64) }).collect()
    }

    /// The window's value at a position from 0 to 1.
    fn at(self, position: f64) -> f64 {
        let cosine = f64::cos(TAU * position);
        match self {
            Self::Hann => 0.5 - 0.5 * cosine,
            Self::Hamming => 0.54 - 0.46 * cosine,
            Self::Blackman(constant) => constant - 0.5 * cosine + (0.5 - constant) * f64::cos(2.0 * TAU * position),
            Self::Bartlett => 1.0 - (2.0 * position - 1.0).abs(),
            Self::Povey => libm::pow(0.5 - 0.5 * cosine, 0.85),
            Self::Rectangular => 1.0,
        }
    }
}
