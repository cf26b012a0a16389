//! The floating-point precision in which a library computes its filter bank.

/// The precision that a library rounds to after each operation. It matters because a narrow filter may cover a single
/// bin close to one of its corners, where the weight is sensitive to that corner's last bit.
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

    /// `torch.linspace`, which computes the first half up from `first` and the second half down from `last`.
    pub fn linspace(self, first: f64, last: f64, count: usize) -> Vec<f64> {
        let (first, last) = (self.round(first), self.round(last));
        let step = self.round(self.round(last - first) / (count - 1) as f64);
        let point = |i| if i < count / 2 { first + step * i as f64 } else { last - step * (count - 1 - i) as f64 };
        (0..count).map(|index| self.round(point(index))).collect()
    }
}
