//! Seeded draws that are the same on every platform.

use rand_mt::Mt;

/// MT19937 with the standard seeding, which is also torch's CPU generator.
pub struct Rng(Box<Mt>);

impl Rng {
    /// The stream of `torch.Generator().manual_seed(seed)`.
    #[inline(never)]
    pub fn new(seed: u32) -> Self {
        Self(Box::new(Mt::new(seed)))
    }

    /// One of many independent streams of a seed.
    #[inline(never)]
    pub fn stream(seed: u32, index: u32) -> Self {
        Self(Box::new(Mt::new_with_key([seed, index])))
    }

    /// The next 32 bits.
    #[inline(never)]
    pub fn word(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// A real number from 0 up to 1, with 53 random bits.
    pub fn real(&mut self) -> f64 {
        let (high, low) = (self.word() >> 5, self.word() >> 6);
        (f64::from(high) * f64::from(1 << 26) + f64::from(low)) / (1_u64 << 53) as f64
    }

    /// A real number from `low` up to `high`.
    pub fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        low + (high - low) * self.real()
    }

    /// A whole number from 0 to `most`, both included.
    pub fn up_to(&mut self, most: usize) -> usize {
        ((self.real() * (most as f64 + 1.0)) as usize).min(most)
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.real() < probability
    }

    /// Two independent draws from the standard normal distribution, by Marsaglia's polar method.
    pub fn normals(&mut self) -> [f64; 2] {
        loop {
            let [x, y] = [self.word(), self.word()].map(|word| (f64::from(word) + 0.5) / f64::from(1_u32 << 31) - 1.0);
            let square = x * x + y * y;
            if square < 1.0 {
                // `libm` rather than the platform's logarithm, whose last bit varies.
                return [x, y].map(|value| value * (-2.0 * libm::log(square) / square).sqrt());
            }
        }
    }
}
