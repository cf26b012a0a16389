//! Generates arguments from random or fuzzed bytes. They are mostly valid, so that calls get past their checks, and now
//! and then extreme.

use tensorprep::ndarray::{Array, Axis, Dimension, IntoDimension};
use tensorprep::stream::{Buffer, DType, Input, Output};
use tensorprep::{Named, PerChannel, Rect, Size};

#[rustfmt::skip]
const EXTREME_NUMBERS: [f64; 16] = [
    0.0, -0.0, -1.0, 0.5, 5e-324, 1.2e-38, 3e38, -3e38, 1e154, f64::MAX, f64::MIN, 32768.0, 4294967296.0, f64::NAN,
    f64::INFINITY, f64::NEG_INFINITY,
];

/// Around the limits, and around the ends of the integer types.
const EXTREME_COUNTS: [usize; 9] = [
    0,
    0,
    32_769,
    (1 << 30) + 1,
    i32::MAX as usize,
    u32::MAX as usize,
    isize::MAX as usize,
    usize::MAX - 1,
    usize::MAX,
];

/// Work on more bytes than this is planned but not run.
pub const MAX_BYTES: usize = 1 << 18;

/// A source of random choices that consumes bytes, like `arbitrary::Unstructured`. Once they run out, every choice is
/// its first option.
pub struct Draw<'a>(&'a [u8]);

impl<'a> Draw<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// From `min` to `max`, which are at most 65,535 apart.
    pub fn integer(&mut self, min: usize, max: usize) -> usize {
        let Some((bytes, rest)) = self.0.split_first_chunk() else { return min };
        self.0 = rest;
        min + usize::from(u16::from_le_bytes(*bytes)) % (max - min + 1)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.integer(1, count) == count
    }

    pub fn flag(&mut self) -> bool {
        self.one_in(2)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.integer(0, choices.len() - 1)]
    }

    pub fn variant<T: Named>(&mut self) -> T {
        self.pick(T::ALL)
    }

    /// A value, half the time.
    pub fn maybe<T>(&mut self, value: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flag().then(|| value(self))
    }

    /// A number up to `max`, or now and then an extreme one.
    pub fn number(&mut self, max: f64) -> f64 {
        if self.one_in(24) { self.pick(&EXTREME_NUMBERS) } else { self.integer(1, 256) as f64 / 256.0 * max }
    }

    /// `usual`, or now and then an extreme count.
    pub fn or_extreme(&mut self, usual: usize) -> usize {
        if self.one_in(48) { self.pick(&EXTREME_COUNTS) } else { usual }
    }

    /// From `min` to `max`, or now and then an extreme count.
    pub fn count(&mut self, min: usize, max: usize) -> usize {
        let usual = self.integer(min, max);
        self.or_extreme(usual)
    }

    /// `usual`, or now and then another small length.
    pub fn length(&mut self, usual: usize) -> usize {
        if self.one_in(24) { self.integer(0, 5) } else { usual }
    }

    pub fn axis(&mut self) -> isize {
        if self.one_in(16) { self.pick(&[isize::MIN, -7, 6, isize::MAX]) } else { self.integer(0, 7) as isize - 4 }
    }

    /// A size of up to `max` a side.
    pub fn size(&mut self, max: usize) -> Size {
        Size::new(self.count(1, max), self.count(1, max))
    }

    /// A rectangle inside `bounds`.
    pub fn rect(&mut self, bounds: Size) -> Rect {
        let [width, height] = [bounds.width, bounds.height].map(|side| side.clamp(1, 32_768));
        let (x, y) = (self.integer(0, width - 1), self.integer(0, height - 1));
        Rect::new(self.or_extreme(x), self.or_extreme(y), self.count(1, width - x), self.count(1, height - y))
    }

    pub fn list<T>(&mut self, len: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..len).map(|_| item(self)).collect()
    }

    pub fn per_channel(&mut self, channels: usize, mut number: impl FnMut(&mut Self) -> f64) -> PerChannel {
        let usual = self.pick(&[1, channels]);
        PerChannel((0..self.length(usual)).map(|_| number(self)).collect())
    }

    /// Bytes that repeat with an odd period, so that rows differ.
    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        let pattern = self.list(7, |draw| draw.integer(0, 255) as u8);
        pattern.into_iter().cycle().take(len).collect()
    }

    /// An array of about this shape, in any memory order.
    pub fn array<D: Dimension>(&mut self, shape: impl IntoDimension<Dim = D>) -> Array<f64, D> {
        let (mut shape, pattern) = (shape.into_dimension(), self.list(3, |draw| draw.number(9.0)));
        shape.slice_mut().iter_mut().for_each(|len| *len = self.length(*len));
        let mut values = pattern.into_iter().cycle();
        let mut array = Array::from_shape_simple_fn(shape, || values.next().unwrap());
        if array.ndim() > 0 && self.one_in(4) {
            array.invert_axis(Axis(self.integer(0, array.ndim() - 1)));
        }
        array
    }

    /// A buffer of `len` bytes, or now and then a shorter one.
    pub fn buffer(&mut self, len: usize) -> BoundsChecked {
        let len = if self.one_in(24) { len / 2 } else { len };
        BoundsChecked(self.bytes(len.min(4 * MAX_BYTES)))
    }

    /// The parts of a tensor of about these dims, and of any element type.
    pub fn tensor(&mut self, dims: &[usize]) -> (DType, Vec<usize>, BoundsChecked) {
        let (dtype, count): (DType, usize) = (self.variant(), dims.iter().product());
        (dtype, dims.iter().map(|&len| self.or_extreme(len)).collect(), self.buffer(count * dtype.size()))
    }
}

/// A buffer that panics on any out-of-bounds read or write.
#[derive(PartialEq)]
pub struct BoundsChecked(pub Vec<u8>);

impl Buffer for BoundsChecked {
    fn byte_len(&self) -> usize {
        self.0.len()
    }
}

impl Input for BoundsChecked {
    fn read(&self, offset: usize, into: &mut [u8]) {
        into.copy_from_slice(&self.0[offset..][..into.len()]);
    }
}

impl Output for BoundsChecked {
    fn write(&mut self, offset: usize, from: &[u8]) {
        self.0[offset..][..from.len()].copy_from_slice(from);
    }
}
