//! The Fourier transform of real frames, and its inverse, by RustFFT.

use std::f64::consts::TAU;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice_mut};
use num_complex::Complex;
use rustfft::algorithm::butterflies::{
    Butterfly1, Butterfly2, Butterfly3, Butterfly4, Butterfly5, Butterfly8, Butterfly16,
};
use rustfft::algorithm::{BluesteinsAlgorithm, MixedRadixSmall, Radix4};
use rustfft::{Fft, FftDirection, FftNum};

use crate::base::error::Result;
use crate::base::memory::check_room;

/// Each lane of the vector `V` is a frame of its own.
///
/// For an even length it uses the usual trick for real input: pack the samples as a complex signal of half the length,
/// transform that, and unpack the result.
pub struct RealFft<V> {
    len: usize,
    fft: Arc<dyn Fft<V>>,
    /// For an even length, the twiddle factors for unpacking: the first quarter of the `len`th roots of unity.
    twiddles: Vec<Complex<V>>,
}

impl<V: FftNum + Pod> RealFft<V> {
    pub fn new(len: usize) -> Result<Self> {
        let (points, twiddles) = if len.is_multiple_of(2) { (len / 2, len / 4 + 1) } else { (len, 0) };
        // RustFFT's allocations abort on failure, so check first. Bluestein's algorithm takes the most memory, for an
        // inner transform up to 4 times as long.
        let tables = if is_smooth(points) { 4 } else { 20 };
        check_room((tables * points * size_of::<Complex<V>>()) as u64)?;
        let twiddle = |bin: usize| {
            let angle = -TAU * bin as f64 / len as f64;
            Complex::new(splat(angle.cos()), splat(angle.sin()))
        };
        Ok(Self { len, fft: plan(points), twiddles: (0..twiddles).map(twiddle).collect() })
    }

    /// Samples in a frame.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The bins from 0 Hz to the Nyquist frequency.
    pub fn bins(&self) -> usize {
        self.len / 2 + 1
    }

    /// The length of the scratch buffer that a transform needs.
    pub fn work_len(&self) -> usize {
        2 * (2 * self.fft.len() + self.fft.get_outofplace_scratch_len())
    }

    /// Transforms the frame in the first `len` vectors of `work`, and sets each of the `bins` to `map` of its value.
    #[inline(always)]
    pub fn forward<T>(&self, work: &mut [V], bins: &mut [T], map: impl Fn(Complex<V>) -> T) {
        if self.twiddles.is_empty() {
            for index in (0..self.len).rev() {
                (work[2 * index], work[2 * index + 1]) = (work[index], V::zero());
            }
            return bins.iter_mut().zip(self.transform(work)).for_each(|(bin, value)| *bin = map(*value));
        }
        // The even samples are the real parts, and the odd ones the imaginary parts. Bins `k` and `N - k` separate into
        // the spectra of both, which one radix-2 butterfly combines.
        let (spectrum, half) = (self.transform(work), splat::<V>(0.5));
        let points = spectrum.len();
        for (bin, twiddle) in self.twiddles.iter().enumerate() {
            let (own, mirror) = (spectrum[bin], spectrum[if bin == 0 { 0 } else { points - bin }]);
            let even = Complex::new(own.re + mirror.re, own.im - mirror.im);
            let odd = Complex::new(own.im + mirror.im, mirror.re - own.re) * *twiddle;
            bins[bin] = map(Complex::new((even.re + odd.re) * half, (even.im + odd.im) * half));
            bins[points - bin] = map(Complex::new((even.re - odd.re) * half, (odd.im - even.im) * half));
        }
    }

    /// The frame whose spectrum is `bin_at`, times `len`. As in NumPy and torch, the imaginary parts at 0 Hz and at the
    /// Nyquist frequency are ignored.
    #[inline(always)]
    pub fn inverse<'a>(&self, work: &'a mut [V], bin_at: impl Fn(usize) -> Complex<V>) -> &'a mut [V] {
        // A forward transform of the bins in reverse order is the inverse transform.
        let points = self.fft.len();
        let reversed: &mut [Complex<V>] = &mut cast_slice_mut(work)[..points];
        if self.twiddles.is_empty() {
            reversed[0] = bin_at(0);
            for bin in 1..self.bins() {
                (reversed[bin], reversed[points - bin]) = (bin_at(bin).conj(), bin_at(bin));
            }
            let frame: &mut [V] = cast_slice_mut(self.transform(work));
            (0..points).for_each(|index| frame[index] = frame[2 * index]);
            return &mut frame[..points];
        }
        let (first, last) = (bin_at(0).re, bin_at(points).re);
        reversed[0] = Complex::new(first + last, first - last);
        for (bin, twiddle) in self.twiddles.iter().enumerate().skip(1) {
            let (own, mirror) = (bin_at(bin), bin_at(points - bin).conj());
            let (even, odd) = (own + mirror, (own - mirror) * twiddle.conj());
            reversed[points - bin] = Complex::new(even.re - odd.im, even.im + odd.re);
            reversed[bin] = Complex::new(even.re + odd.im, odd.re - even.im);
        }
        cast_slice_mut(self.transform(work))
    }

    /// The complex transform of the points at the start of `work`.
    fn transform<'a>(&self, work: &'a mut [V]) -> &'a mut [Complex<V>] {
        let (input, rest) = cast_slice_mut(work).split_at_mut(self.fft.len());
        let (output, scratch) = rest.split_at_mut(self.fft.len());
        self.fft.process_outofplace_with_scratch(input, output, scratch);
        output
    }
}

fn splat<V: FftNum>(value: f64) -> V {
    V::from_f64(value).expect("a vector takes any number")
}

/// Composes an FFT from RustFFT's scalar algorithms, which then run on vectors: radix-4 and mixed radix for 5-smooth
/// lengths, and Bluestein's algorithm for the rest.
fn plan<V: FftNum>(len: usize) -> Arc<dyn Fft<V>> {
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
