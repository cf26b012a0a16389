//! Sorting by float keys. Each key is mapped to an unsigned integer with the same order, which compares faster.

use bytemuck::cast_slice_mut;

/// Sorts numbers, none of which is NaN.
pub fn sort_numbers(numbers: &mut [f64]) {
    const SIGN: u64 = 1 << 63;
    let bits: &mut [u64] = cast_slice_mut(numbers);
    // Flip all bits of a negative float, and only the sign bit of a positive one. Unsigned order is then numeric order.
    bits.iter_mut().for_each(|bits| *bits = if *bits < SIGN { *bits | SIGN } else { !*bits });
    bits.sort_unstable();
    bits.iter_mut().for_each(|bits| *bits = if *bits < SIGN { !*bits } else { *bits ^ SIGN });
}

/// A stable sort of `indices` by a `key` that is never NaN. `scratch` must be at least as long.
pub fn sort_indices(indices: &mut [u32], key: &dyn Fn(u32) -> f32, scratch: &mut [u64]) {
    const SIGN: u32 = 1 << 31;
    // The key goes in the high 32 bits, and the original position in the low ones, where it breaks ties.
    let pairs = &mut scratch[..indices.len()];
    for (position, (pair, &index)) in pairs.iter_mut().zip(&*indices).enumerate() {
        // Adding 0 turns -0 into 0.
        let bits = (key(index) + 0.0).to_bits();
        *pair = u64::from(if bits < SIGN { bits | SIGN } else { !bits }) << 32 | position as u64;
    }
    pairs.sort_unstable();
    pairs.iter_mut().for_each(|pair| *pair = indices[*pair as u32 as usize].into());
    indices.iter_mut().zip(pairs).for_each(|(index, sorted)| *index = *sorted as u32);
}
