//! Putting two rows of float32 into the lanes of float64 vectors, and taking them out again.

use crate::simd::{F32x4, F64x2};

/// Sets each of the `pairs` to a value of both `rows`, times its weight.
pub fn interleave([first, second]: [&[f32]; 2], weights: &[f64], pairs: &mut [F64x2]) {
    let (groups, rest) = pairs.as_chunks_mut::<4>();
    let inputs = first.as_chunks().0.iter().zip(second.as_chunks().0).zip(weights.as_chunks::<4>().0);
    for (group, ((&first, &second), w)) in groups.iter_mut().zip(inputs) {
        let [a, b, c, d] = F64x2::interleave(F32x4::new(first), F32x4::new(second));
        *group = [a * F64x2::splat(w[0]), b * F64x2::splat(w[1]), c * F64x2::splat(w[2]), d * F64x2::splat(w[3])];
    }
    for (pair, index) in rest.iter_mut().zip(4 * groups.len()..) {
        *pair = F64x2::widen([first[index], second[index]]) * F64x2::splat(weights[index]);
    }
}

/// Sets both `rows` to their lane of the `pairs`.
pub fn deinterleave(pairs: &[F64x2], [first, second]: [&mut [f32]; 2]) {
    let (groups, rest) = pairs.as_chunks::<4>();
    for (&group, (first, second)) in groups.iter().zip(first.as_chunks_mut().0.iter_mut().zip(second.as_chunks_mut().0))
    {
        [*first, *second] = F64x2::deinterleave(group).map(F32x4::lanes);
    }
    for (pair, index) in rest.iter().zip(4 * groups.len()..) {
        [first[index], second[index]] = pair.narrow();
    }
}
