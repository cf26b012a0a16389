//! The power spectrum of real frames, by RustFFT.

use std::f64::consts::TAU;
use std::sync::Arc;

use bytemuck::cast_slice_mut;
use num_complex::Complex;
use rustfft::algorithm::butterflies::{
    Butterfly1, Butterfly2, Butterfly3, Butterfly4, Butterfly5, Butterfly8, Butterfly16,
};
use rustfft::algorithm::{BluesteinsAlgorithm, MixedRadixSmall, Radix4};
use rustfft::{Fft, FftDirection};

use crate::error::Result;
use crate::memory::check_room;
use crate::simd::F64x2;

/// The squared magnitudes of a real FFT.
///
/// An even number of samples is read as half as many complex ones, whose spectrum is then taken apart.
pub struct PowerSpectrum {
    len: usize,
    fft: Arc<dyn Fft<F64x2>>,
    /// For an even length, the first quarter of its roots of unity.
    roots: Vec<Complex<F64x2>>,
}

impl PowerSpectrum {
    pub fn new(len: usize) -> Result<Self> {
        let (points, roots) = if len.is_multiple_of(2) { (len / 2, len / 4 + 1) } else { (len, 0) };
        // RustFFT allocates without asking. Bluestein's algorithm takes the most, for a transform up to 4 times as long.
        let tables = if is_smooth(points) { 4 } else { 20 };
        check_room((tables * points * size_of::<Complex<F64x2>>()) as u64)?;
        let root = |bin: usize| {
            let angle = -TAU * bin as f64 / len as f64;
            Complex::new(F64x2::splat(libm::cos(angle)), F64x2::splat(libm::sin(angle)))
        };
        Ok(Self { len, fft: plan(points), roots: (0..roots).map(root).collect() })
    }

    /// Samples in a frame.
    pub fn len(&self) -> usize {
        self.len
    }

    /// How many vectors `run` works in.
    pub fn work_len(&self) -> usize {
        2 * (2 * self.fft.len() + self.fft.get_outofplace_scratch_len())
    }

    /// Takes the frame in the first `len` vectors of `work`, and gives its `len / 2 + 1` bins in their place.
    pub fn run<'a>(&self, work: &'a mut [F64x2]) -> &'a mut [F64x2] {
        let points = self.fft.len();
        let (frame, rest) = work.split_at_mut(2 * points);
        let (spectrum, scratch) = cast_slice_mut(rest).split_at_mut(points);
        if points == self.len {
            for index in (0..points).rev() {
                (frame[2 * index], frame[2 * index + 1]) = (frame[index], F64x2::splat(0.0));
            }
        }
        self.fft.process_outofplace_with_scratch(cast_slice_mut(frame), spectrum, scratch);

        let powers = &mut frame[..self.len / 2 + 1];
        if points == self.len {
            powers.iter_mut().zip(spectrum).for_each(|(power, bin)| *power = bin.norm_sqr());
        } else {
            self.take_apart(spectrum, powers);
        }
        powers
    }

    /// The even samples were the real parts and the odd ones the imaginary parts. A bin and its mirror image give the
    /// spectra of both, which one butterfly joins.
    fn take_apart(&self, spectrum: &[Complex<F64x2>], powers: &mut [F64x2]) {
        let (points, quarter) = (spectrum.len(), F64x2::splat(0.25));
        for (bin, root) in self.roots.iter().enumerate() {
            let (own, mirror) = (spectrum[bin], spectrum[if bin == 0 { 0 } else { points - bin }]);
            let even = Complex::new(own.re + mirror.re, own.im - mirror.im);
            let odd = Complex::new(own.im + mirror.im, mirror.re - own.re) * *root;
            powers[bin] = (even + odd).norm_sqr() * quarter;
            powers[points - bin] = (even - odd).norm_sqr() * quarter;
        }
    }
}

/// Puts a transform together from a few of RustFFT's parts. Its own planners link all of them: 55 kB or more gzipped,
/// where these take 17.
fn plan(len: usize) -> Arc<dyn Fft<F64x2>> {
    const FORWARD: FftDirection = FftDirection::Forward;
    match len {
        1 => Arc::new(Butterfly1::new(FORWARD)),
        2 => Arc::new(Butterfly2::new(FORWARD)),
        3 => Arc::new(Butterfly3::new(FORWARD)),
        4 => Arc::new(Butterfly4::new(FORWARD)),
        5 => Arc::new(Butterfly5::new(FORWARD)),
        8 => Arc::new(Butterfly8::new(FORWARD)),
        16 => Arc::new(Butterfly16::new(FORWARD)),
        _ if !is_smooth(len) => Arc::new(BluesteinsAlgorithm::new(len, plan((2 * len).next_power_of_two()))),
        _ if len.is_multiple_of(16) => {
            // All the factors of 4 that leave at least 8 points.
            let layers = (len.trailing_zeros() / 2).min((len / 8).ilog2() / 2);
            Arc::new(Radix4::new_with_base(layers, plan(len >> (2 * layers))))
        }
        _ => {
            let factor = [8, 4, 5, 3].into_iter().find(|&factor| len.is_multiple_of(factor)).unwrap_or(2);
            Arc::new(MixedRadixSmall::new(plan(factor), plan(len / factor)))
        }
    }
}

/// Whether a length has no other prime factors than 2, 3 and 5.
fn is_smooth(len: usize) -> bool {
    [2, 3, 5].into_iter().find(|&prime| len.is_multiple_of(prime)).map_or(len == 1, |prime| is_smooth(len / prime))
}
