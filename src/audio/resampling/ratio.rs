//! The ratio of two sample rates, and exact arithmetic on positions.

/// `from` input samples last as long as `to` outputs. It is in lowest terms.
#[derive(Clone, Copy)]
pub struct Ratio {
    pub from: u64,
    pub to: u64,
}

impl Ratio {
    pub fn new(from: u64, to: u64) -> Self {
        let divisor = greatest_common_divisor(from, to);
        Self { from: from / divisor, to: to / divisor }
    }

    /// Input samples for each output.
    pub fn step(self) -> f64 {
        self.from as f64 / self.to as f64
    }

    /// Where an output lies among the inputs: an index, and a remainder in units of `1 / to`.
    pub fn position(self, output: u64) -> (u64, u64) {
        let within_period = output % self.to * self.from;
        (output / self.to * self.from + within_period / self.to, within_period % self.to)
    }

    /// How many outputs lie before the position `inputs`.
    pub fn outputs_within(self, inputs: u64) -> u64 {
        inputs / self.from * self.to + (inputs % self.from * self.to).div_ceil(self.from)
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
