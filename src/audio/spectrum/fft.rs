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

use crate::base::error::Result;
use crate::base::memory::check_room;
use crate::simd::F64x2;

/// The squared magnitudes of a real FFT.
///
/// For an even length it uses the usual trick for real input: pack the samples as a complex signal of half the length,
/// transform that, and unpack the result.
pub struct PowerSpectrum {
    len: usize,
    fft: Arc<dyn Fft<F64x2>>,
    /// For an even length, the twiddle factors for unpacking: the first quarter of the `len`th roots of unity.
    twiddles: Vec<Complex<F64x2>>,
}

impl PowerSpectrum {
    pub fn new(len: usize) -> Result<Self> {
        let (points, twiddles) = if len.is_multiple_of(2) { (len / 2, len / 4 + 1) } else { (len, 0) };
        // RustFFT's allocations abort on failure, so check first. Bluestein's algorithm takes the most memory, for an
        // inner transform up to 4 times as long.
        let tables = if is_smooth(points) { 4 } else { 20 };
        check_room((tables * points * size_of::<Complex<F64x2>>()) as u64)?;
        let twiddle = |bin: usize| {
            let angle = -TAU * bin as f64 / len as f64;
            Complex::new(F64x2::splat(libm::cos(angle)), F64x2::splat(libm::sin(angle)))
        };
        Ok(Self { len, fft: plan(points), twiddles: (0..twiddles).map(twiddle).collect() })
    }

    /// Samples in a frame.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The length of the scratch buffer that `run` needs.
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
            self.unpack_real(spectrum, powers);
        }
        powers
    }

    /// The even samples were packed as the real parts, and the odd ones as the imaginary parts. Bins `k` and `N - k`
    /// separate into the spectra of both, which one radix-2 butterfly combines.
    fn unpack_real(&self, spectrum: &[Complex<F64x2>], powers: &mut [F64x2]) {
        let (points, quarter) = (spectrum.len(), F64x2::splat(0.25));
        for (bin, twiddle) in self.twiddles.iter().enumerate() {
            let (own, mirror) = (spectrum[bin], spectrum[if bin == 0 { 0 } else { points - bin }]);
            let even = Complex::new(own.re + mirror.re, own.im - mirror.im);
            let odd = Complex::new(own.im + mirror.im, mirror.re - own.re) * *twiddle;
            powers[bin] = (even + odd).norm_sqr() * quarter;
            powers[points - bin] = (even - odd).norm_sqr() * quarter;
        }
    }
}

/// Composes an FFT from RustFFT's scalar algorithms, which then run on [`F64x2`]: radix-4 and mixed radix for 5-smooth
/// lengths, and Bluestein's algorithm for the rest.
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
            // As many radix-4 layers as leave a base transform of at least 8 points.
            let layers = (len.trailing_zeros() / 2).min((len / 8).ilog2() / 2);
            Arc::new(Radix4::new_with_base(layers, plan(len >> (2 * layers))))
        }
        _ => {
            let factor = [8, 4, 5, 3].into_iter().find(|&factor| len.is_multiple_of(factor)).unwrap_or(2);
            Arc::new(MixedRadixSmall::new(plan(factor), plan(len / factor)))
        }
    }
}

/// Whether a length is 5-smooth: it has no other prime factors than 2, 3 and 5.
fn is_smooth(len: usize) -> bool {
    [2, 3, 5].into_iter().find(|&prime| len.is_multiple_of(prime)).map_or(len == 1, |prime| is_smooth(len / prime))
}
