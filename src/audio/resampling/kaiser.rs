//! The Kaiser window, and the low-pass filter that it makes of a sinc.

use std::f64::consts::PI;

#[derive(Clone, Copy)]
pub struct Kaiser {
    beta: f64,
    peak: f64,
}

impl Kaiser {
    pub fn new(beta: f64) -> Self {
        Self { beta, peak: bessel_i0(beta) }
    }

    /// The window's value at a position from -1 to 1.
    pub fn at(self, position: f64) -> f64 {
        bessel_i0(self.beta * (1.0 - position * position).max(0.0).sqrt()) / self.peak
    }
}

/// A Kaiser-windowed sinc, with a gain of about 1. Its unit of time is the input's sample.
#[derive(Clone, Copy)]
pub struct LowPass {
    /// A fraction of the input's Nyquist frequency.
    pub cutoff: f64,
    pub half_width: f64,
    pub window: Kaiser,
}

impl LowPass {
    pub fn at(self, time: f64) -> f64 {
        if time.abs() > self.half_width {
            return 0.0;
        }
        let sinc = if time == 0.0 { self.cutoff } else { f64::sin(PI * self.cutoff * time) / (PI * time) };
        sinc * self.window.at(time / self.half_width)
    }
}

/// The modified Bessel function of the first kind and order 0, by its power series.
fn bessel_i0(x: f64) -> f64 {
    let (mut sum, mut term, mut index) = (1.0, 1.0, 0.0);
    while term > sum * 1e-12 {
        index += 1.0;
        term *= x * x / (4.0 * index * index);
        sum += term;
    }
    sum
}
