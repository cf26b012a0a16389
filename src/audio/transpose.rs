//! Turning rows of bands into rows of steps.

/// `rows` are `width` long, and `columns` gets their columns.
pub fn transpose<T: Copy>(rows: &[T], width: usize, columns: &mut [T]) {
    for (index, column) in columns.chunks_mut(rows.len() / width).enumerate() {
        column.iter_mut().zip(rows.chunks_exact(width)).for_each(|(value, row)| *value = row[index]);
    }
}
