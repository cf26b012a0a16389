//! Sorting by floats. They are sorted as whole numbers, which is faster, and puts one sort into the wasm for all uses.

use bytemuck::cast_slice_mut;

/// Sorts numbers, none of which is NaN.
pub fn sort_numbers(numbers: &mut [f64]) {
    const SIGN: u64 = 1 << 63;
    let bits: &mut [u64] = cast_slice_mut(numbers);
    // Negative floats run backwards, and must come first.
    bits.iter_mut().for_each(|bits| *bits = if *bits < SIGN { *bits | SIGN } else { !*bits });
    bits.sort_unstable();
    bits.iter_mut().for_each(|bits| *bits = if *bits < SIGN { !*bits } else { *bits ^ SIGN });
}

/// Sorts `indices` by a `key` that is never NaN. Those with equal keys keep their order. `spare` must be as long.
pub fn sort_indices(indices: &mut [u32], key: &dyn Fn(u32) -> f32, spare: &mut [u64]) {
    const SIGN: u32 = 1 << 31;
    let pairs = &mut spare[..indices.len()];
    for (position, (pair, &index)) in pairs.iter_mut().zip(&*indices).enumerate() {
        // Adding 0 turns -0 into 0.
        let bits = (key(index) + 0.0).to_bits();
        *pair = u64::from(if bits < SIGN { bits | SIGN } else { !bits }) << 32 | position as u64;
    }
    pairs.sort_unstable();
    pairs.iter_mut().for_each(|pair| *pair = indices[*pair as u32 as usize].into());
    indices.iter_mut().zip(pairs).for_each(|(index, sorted)| *index = *sorted as u32);
}
