//! Element-wise operations on slices of float32 of any length. The last vector is padded, so an element's result does not
//! depend on its position.

use super::F32x4;

/// Replaces the `values` by what `operation` makes of them.
#[inline(always)]
pub fn map_in_place(values: &mut [f32], mut operation: impl FnMut(F32x4) -> F32x4) {
    let (vectors, rest) = values.as_chunks_mut();
    vectors.iter_mut().for_each(|vector| *vector = operation(F32x4::new(*vector)).lanes());
    if !rest.is_empty() {
        let result = operation(padded(rest)).lanes();
        rest.iter_mut().zip(result).for_each(|(value, result)| *value = result);
    }
}

/// The same with a second operand of the same length.
#[inline(always)]
pub fn zip_in_place(values: &mut [f32], others: &[f32], operation: impl Fn(F32x4, F32x4) -> F32x4) {
    let ((vectors, rest), (other_vectors, other_rest)) = (values.as_chunks_mut(), others.as_chunks());
    for (vector, &other) in vectors.iter_mut().zip(other_vectors) {
        *vector = operation(F32x4::new(*vector), F32x4::new(other)).lanes();
    }
    map_in_place(rest, |vector| operation(vector, padded(other_rest)));
}

/// One to three values, and then copies of the last.
#[inline(always)]
fn padded(values: &[f32]) -> F32x4 {
    F32x4::new(std::array::from_fn(|lane| values[lane.min(values.len() - 1)]))
}
