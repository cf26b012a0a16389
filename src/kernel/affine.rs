//! Elementwise affine transforms with broadcast coefficients, and the type conversions around them.

use bytemuck::{Pod, Zeroable, cast};

use crate::base::tensor::next_after_nodata;
use crate::simd::{F32x4, F64x2, I16x8, I32x4, U8x16, Zip};

/// `(x - center) * gain + offset`. Subtracting first avoids cancellation for data with a large mean.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Affine {
    pub center: f64,
    pub gain: f64,
    pub offset: f64,
}

impl Affine {
    /// Its offset is -0, because adding +0 would turn a value of -0 into +0.
    pub const IDENTITY: Self = Self { center: 0.0, gain: 1.0, offset: -0.0 };

    /// `(x - center) / spread`, or 0 if the spread is zero or subnormal.
    #[inline(always)]
    pub fn standard(center: f64, spread: f64) -> Self {
        Self { center, gain: if spread.abs() < f64::MIN_POSITIVE { 0.0 } else { 1.0 / spread }, offset: 0.0 }
    }
}

/// Rounds affine coefficients to float32, and returns whether they are safe from overflow and underflow. A center's
/// rounding error is folded into its offset. The arrays have an even length.
pub fn narrow_coefficients([centers, gains, offsets]: [&[f64]; 3], into: [&mut [f32]; 3]) -> bool {
    let [zero, one, largest, smallest] = [0.0, 1.0, 1e18_f64.next_down(), 1e-18].map(F64x2::splat);
    let [a, b, c] = into;
    let into = a.as_chunks_mut().0.iter_mut().zip(b.as_chunks_mut().0).zip(c.as_chunks_mut().0);
    let coefficients = centers.as_chunks().0.iter().zip(gains.as_chunks().0).zip(offsets.as_chunks().0);
    let mut out_of_range = zero;
    for (((a, b), c), ((&center, &gain), &offset)) in into.zip(coefficients) {
        let (center, gain) = (F64x2::new(center), F64x2::new(gain));
        let offset = F64x2::new(offset) - (center - F64x2::widen(center.narrow())) * gain;
        (*a, *b, *c) = (center.narrow(), gain.narrow(), offset.narrow());
        // Stays 0 only if each coefficient is at most `largest`, and the gain is either 0 or above `smallest`.
        let unless_large = |coefficient: F64x2, otherwise: F64x2| coefficient.abs().if_at_most(largest, otherwise, one);
        let tiny_gain = gain.abs().if_at_most(smallest, gain.abs(), zero);
        out_of_range = out_of_range + unless_large(center, unless_large(gain, unless_large(offset, tiny_gain)));
    }
    out_of_range.lanes() == [0.0; 2]
}

/// An in-place kernel: it takes the values, the run length, and three arrays with a coefficient for each run.
pub type Kernel<'a, T> = &'a dyn Fn(&mut [T], usize, [&[T]; 3]);

/// Replaces each value `x` by `f(x, coefficients)`, working on vectors `V` of `N` lanes.
///
/// The values come in runs of length `run`, and element `i` of each coefficient array is broadcast over run `i`.
#[inline(always)]
fn map<T: Pod, V: Pod, const N: usize>(
    values: &mut [T],
    run: usize,
    coefficients: [&[T]; 3],
    f: impl Fn(V, [V; 3]) -> V,
) where
    [T; N]: Pod,
{
    let ([a, b, c], mut done) = (coefficients, 0);
    if run == 1 {
        let quads = values.as_chunks_mut::<N>().0.as_chunks_mut::<4>().0;
        let coefficients = in_quads::<T, N>(a).iter().zip(in_quads::<T, N>(b)).zip(in_quads::<T, N>(c));
        for (x, ((a, b), c)) in quads.iter_mut().zip(coefficients) {
            let apply = |i: usize| -> [T; N] { cast(f(cast(x[i]), [cast(a[i]), cast(b[i]), cast(c[i])])) };
            *x = [apply(0), apply(1), apply(2), apply(3)];
        }
        done = quads.len() * 4 * N;
    }
    let coefficients = a[done..].iter().zip(&b[done..]).zip(&c[done..]);
    for (values, ((&a, &b), &c)) in values[done..].chunks_mut(run).zip(coefficients) {
        let coefficients = [cast([a; N]), cast([b; N]), cast([c; N])];
        let apply = |x: [T; N]| -> [T; N] { cast(f(cast(x), coefficients)) };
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

#[inline(always)]
fn in_quads<T, const N: usize>(values: &[T]) -> &[[[T; N]; 4]] {
    values.as_chunks().0.as_chunks().0
}

/// `(x - center) * gain + offset` in float32, with the coefficients that [`narrow_coefficients`] gives.
pub fn affine_f32(values: &mut [f32], run: usize, coefficients: [&[f32]; 3]) {
    map::<_, F32x4, 4>(values, run, coefficients, |x, [center, gain, offset]| (x - center) * gain + offset);
}

/// `(x / divisor - mean) / std` in float32.
pub fn normalize_f32(values: &mut [f32], run: usize, coefficients: [&[f32]; 3]) {
    map::<_, F32x4, 4>(values, run, coefficients, |x, [divisor, mean, std]| (x / divisor - mean) / std);
}

/// Nodata handling and clipping for [`affine_f64`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpecialValues {
    /// The input value, or NaN, that stands for missing data. It is not transformed.
    pub nodata: Option<f64>,
    /// The output for `nodata`. By default it passes through.
    pub fill: Option<f64>,
    /// The range that all other outputs are clamped to.
    pub bounds: Option<[f64; 2]>,
    /// The output's nodata value. A real output that would round to it in float32 moves to the adjacent float.
    pub reserved: Option<f64>,
}

impl SpecialValues {
    pub const NONE: Self = Self { nodata: None, fill: None, bounds: None, reserved: None };
}

/// `(x - center) * gain + offset` in f64, with nodata handling and clipping.
pub fn affine_f64(values: &mut [f64], run: usize, coefficients: [&[f64]; 3], special: SpecialValues) {
    let affine = |x: F64x2, [center, gain, offset]: [F64x2; 3]| (x - center) * gain + offset;
    if special == SpecialValues::NONE {
        return map::<_, F64x2, 2>(values, run, coefficients, affine);
    }
    let (nodata, fill) = (special.nodata.unwrap_or(f64::NAN), special.fill);
    let for_nan = F64x2::splat(fill.filter(|_| nodata.is_nan()).unwrap_or(f64::NAN));
    let [nodata, for_nodata] = [nodata, fill.unwrap_or(nodata)].map(F64x2::splat);
    let [low, high] = special.bounds.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
    let clamped = |x, coefficients| affine(x, coefficients).max(F64x2::splat(low)).min(F64x2::splat(high));
    let unless_missing = |x: F64x2, y| x.if_equal(nodata, for_nodata, x.if_equal(x, y, for_nan));
    let reachable = |reserved: &f32| reserved.is_finite() && (low as f32..=high as f32).contains(reserved);
    let Some(reserved) = special.reserved.map(|reserved| reserved as f32).filter(reachable) else {
        return map::<_, F64x2, 2>(values, run, coefficients, |x, coefficients| {
            unless_missing(x, clamped(x, coefficients))
        });
    };
    let adjacent = next_after_nodata(reserved, special.bounds.map_or(0.0, |[low, high]| low.midpoint(high) as f32));
    let [reserved, adjacent] = [reserved, adjacent].map(|value| F64x2::splat(value.into()));
    // Whatever rounds to the reserved value is at most this far from it.
    let step = (adjacent - reserved).abs();
    map::<_, F64x2, 2>(values, run, coefficients, |x, coefficients| {
        let y = clamped(x, coefficients);
        unless_missing(x, (y - reserved).abs().if_at_most(step, adjacent, y))
    });
}

/// Sets `values[i]` to `f(values[i], others[i])`, two elements at a time.
#[inline(always)]
pub fn combine(values: &mut [f64], others: &[f64], f: impl Fn(F64x2, F64x2) -> F64x2) {
    for (x, &y) in values.as_chunks_mut().0.iter_mut().zip(others.as_chunks().0) {
        *x = f(F64x2::new(*x), F64x2::new(y)).lanes();
    }
}

/// Converts float32 to f64, four at a time. Any left over are not converted.
pub fn widen(from: &[f32], into: &mut [f64]) {
    for (into, x) in into.as_chunks_mut::<4>().0.iter_mut().zip(from.as_chunks::<4>().0) {
        *into = cast([F64x2::widen([x[0], x[1]]), F64x2::widen([x[2], x[3]])]);
    }
}

/// Rounds f64 to float32, four at a time. Any left over are not converted.
pub fn narrow(from: &[f64], into: &mut [f32]) {
    for (into, x) in into.as_chunks_mut::<4>().0.iter_mut().zip(from.as_chunks::<4>().0) {
        *into = cast([F64x2::new([x[0], x[1]]).narrow(), F64x2::new([x[2], x[3]]).narrow()]);
    }
}

/// Converts uint16 to f64, eight at a time. Any left over are not converted.
pub fn widen_u16(from: &[u16], into: &mut [f64]) {
    // 2^52 has an ulp of 1, so an integer in its low mantissa bits is added to it.
    let base = F64x2::splat((1_u64 << 52) as f64);
    let convert = |integers: I32x4| {
        let [low, high] = integers.zip(I32x4::splat(cast::<_, [i32; 4]>(base)[1]));
        [cast::<_, F64x2>(low) - base, cast::<_, F64x2>(high) - base]
    };
    for (into, &integers) in into.as_chunks_mut::<8>().0.iter_mut().zip(from.as_chunks::<8>().0) {
        let [low, high]: [I32x4; 2] = cast(cast::<_, I16x8>(integers).zip(I16x8::splat(0)));
        *into = cast([convert(low), convert(high)]);
    }
}

/// Converts bytes to float32, sixteen at a time. Any left over are not converted.
pub fn widen_u8(from: &[u8], into: &mut [f32]) {
    let convert = |levels: I16x8| {
        let [low, high]: [I32x4; 2] = cast(levels.zip(I16x8::splat(0)));
        [low.to_f32(), high.to_f32()]
    };
    for (into, &levels) in into.as_chunks_mut::<16>().0.iter_mut().zip(from.as_chunks().0) {
        let [low, high] = U8x16::new(levels).widen();
        *into = cast([convert(low), convert(high)]);
    }
}
