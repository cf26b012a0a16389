//! The floats in which a library places its filters.

/// What a library rounds to after each operation. A narrow filter may hold one bin, close to a corner, and then that
/// corner's last bit shows in the band.
#[derive(Clone, Copy)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Single => f64::from(value as f32),
            Self::Double => value,
        }
    }

    /// As torch's, which counts each half from its own end.
    pub fn linspace(self, first: f64, last: f64, count: usize) -> Vec<f64> {
        let (first, last) = (self.round(first), self.round(last));
        let step = self.round(self.round(last - first) / (count - 1) as f64);
        let point = |i| if i < count / 2 { first + step * i as f64 } else { last - step * (count - 1 - i) as f64 };
        (0..count).map(|index| self.round(point(index))).collect()
    }
}
