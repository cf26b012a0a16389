//! Linear maps whose terms vary along a slice, and the conversions between float widths around them.

use bytemuck::{Pod, Zeroable, cast};

use crate::simd::{F32x4, F64x2, I16x8, I32x4, U8x16, Zip};

/// `(x - center) * gain + offset`. Subtracting first keeps the precision of data that lies far from 0.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Linear {
    /// Subtracted first.
    pub center: f64,
    /// The slope.
    pub gain: f64,
    /// Added last.
    pub offset: f64,
}

impl Linear {
    /// Leaves values as they are. Adding a positive 0 would change a negative one.
    pub const IDENTITY: Self = Self { center: 0.0, gain: 1.0, offset: -0.0 };

    /// `(x - center) / spread`, and 0 where there is no spread to divide by.
    #[inline(always)]
    pub fn standard(center: f64, spread: f64) -> Self {
        Self { center, gain: if spread < f64::MIN_POSITIVE { 0.0 } else { 1.0 / spread }, offset: 0.0 }
    }

    /// The terms in float32, unless they could overflow there. What `center` loses in rounding moves to the offset.
    #[inline(always)]
    pub fn narrow(self) -> Option<[f32; 3]> {
        let (center, gain) = (self.center as f32, self.gain.abs());
        let offset = self.offset - (self.center - f64::from(center)) * self.gain;
        let fits = self.center.abs() < 1e18 && offset.abs() < 1e18 && gain < 1e18 && (gain > 1e-18 || gain == 0.0);
        fits.then_some([center, self.gain as f32, offset as f32])
    }
}

/// Maps `values` in place, by vectors `V` of `N` lanes. Each `run` of values takes the next item of the `terms`.
///
/// With a `run` of 1, `values` and `terms` must be whole vectors.
#[inline(always)]
fn map<T: Pod, V: Pod, const N: usize>(values: &mut [T], run: usize, terms: [&[T]; 3], f: impl Fn(V, [V; 3]) -> V)
where
    [T; N]: Pod,
{
    let [a, b, c] = terms;
    if run == 1 {
        let terms = a.as_chunks::<N>().0.iter().zip(b.as_chunks::<N>().0).zip(c.as_chunks::<N>().0);
        for (x, ((&a, &b), &c)) in values.as_chunks_mut::<N>().0.iter_mut().zip(terms) {
            *x = cast(f(cast(*x), [cast(a), cast(b), cast(c)]));
        }
        return;
    }
    for (values, ((&a, &b), &c)) in values.chunks_mut(run).zip(a.iter().zip(b).zip(c)) {
        let terms = [cast([a; N]), cast([b; N]), cast([c; N])];
        let apply = |x: [T; N]| -> [T; N] { cast(f(cast(x), terms)) };
        let (quads, _) = values.as_chunks_mut::<N>().0.as_chunks_mut::<4>();
        for x in &mut *quads {
            *x = [apply(x[0]), apply(x[1]), apply(x[2]), apply(x[3])];
        }
        let done = quads.len() * 4 * N;
        for x in &mut values[done..] {
            *x = apply([*x; N])[0];
        }
    }
}

/// Applies the terms of [`Linear::narrow`]. Each `run` of values takes the next item of the `terms`.
pub fn map_f32(values: &mut [f32], run: usize, terms: [&[f32]; 3]) {
    map::<_, F32x4, 4>(values, run, terms, |x, [center, gain, offset]| (x - center) * gain + offset);
}

/// The same for the terms of an [`Affine`](super::store::Affine).
pub fn map_affine(values: &mut [f32], run: usize, terms: [&[f32]; 3]) {
    map::<_, F32x4, 4>(values, run, terms, |x, [divisor, mean, std]| (x / divisor - mean) / std);
}

/// The same for the terms of a [`Linear`]. `nodata` stays as it is, and so does NaN.
pub fn map_f64(values: &mut [f64], run: usize, terms: [&[f64]; 3], nodata: Option<f64>) {
    let nodata = F64x2::splat(nodata.unwrap_or(f64::NAN));
    map::<_, F64x2, 2>(values, run, terms, |x, [center, gain, offset]| {
        x.if_equal(nodata, x, (x - center) * gain + offset)
    });
}

/// Replaces each pair of `values` by `f` of it and its like in `others`.
#[inline(always)]
pub fn combine(values: &mut [f64], others: &[f64], f: impl Fn(F64x2, F64x2) -> F64x2) {
    for (x, &y) in values.as_chunks_mut().0.iter_mut().zip(others.as_chunks().0) {
        *x = f(F64x2::new(*x), F64x2::new(y)).lanes();
    }
}

/// Converts whole groups of four.
pub fn widen(from: &[f32], into: &mut [f64]) {
    for (into, x) in into.as_chunks_mut::<4>().0.iter_mut().zip(from.as_chunks::<4>().0) {
        *into = cast([F64x2::widen([x[0], x[1]]), F64x2::widen([x[2], x[3]])]);
    }
}

/// Rounds whole groups of four.
pub fn narrow(from: &[f64], into: &mut [f32]) {
    for (into, x) in into.as_chunks_mut::<4>().0.iter_mut().zip(from.as_chunks::<4>().0) {
        *into = cast([F64x2::new([x[0], x[1]]).narrow(), F64x2::new([x[2], x[3]]).narrow()]);
    }
}

/// Converts whole groups of sixteen.
pub fn widen_levels(from: &[u8], into: &mut [f32]) {
    let convert = |levels: I16x8| {
        let [low, high]: [I32x4; 2] = cast(levels.zip(I16x8::splat(0)));
        [low.to_f32(), high.to_f32()]
    };
    for (into, &levels) in into.as_chunks_mut::<16>().0.iter_mut().zip(from.as_chunks().0) {
        let [low, high] = U8x16::new(levels).widen();
        *into = cast([convert(low), convert(high)]);
    }
}
