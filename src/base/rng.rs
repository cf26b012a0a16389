//! Seeded random numbers that are the same on every platform.

use rand_mt::Mt;

use crate::base::checks::check_count;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::memory::zeroed;

/// `torch.randperm(n)` with a CPU generator of that seed.
///
/// ```
/// assert_eq!(tensorprep::randperm(5, 0)?, [4, 0, 1, 3, 2]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn randperm(n: usize, seed: u32) -> Result<Vec<usize>> {
    check_count(&"n", n, 0, limits::NUMBERS)?;
    let (mut order, mut rng) = (zeroed(n)?, Rng::new(seed));
    for (index, slot) in order.iter_mut().enumerate() {
        *slot = index;
    }
    for index in 0..n {
        // Fisher-Yates, with torch's slight modulo bias.
        order.swap(index, index + rng.next_u32() as usize % (n - index));
    }
    Ok(order)
}

/// A seed from the operating system's random source, or in wasm from `crypto.getRandomValues`.
///
/// ```
/// let order = tensorprep::randperm(5, tensorprep::random_seed()?)?;
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[cfg(feature = "getrandom")]
pub fn random_seed() -> Result<u32> {
    use crate::base::error::{Error, ErrorKind};

    getrandom::u32()
        .map_err(|cause| Error::new(ErrorKind::Unsupported, format_args!("no seed could be drawn: {cause}")))
}

/// MT19937 with the standard seeding, which is also torch's CPU generator.
pub struct Rng(Box<Mt>);

impl Rng {
    /// The stream of `torch.Generator().manual_seed(seed)`.
    pub fn new(seed: u32) -> Self {
        Self(Box::new(Mt::new(seed)))
    }

    /// One of many independent streams of a seed.
    pub fn stream(seed: u32, index: u32) -> Self {
        Self::keyed(&[seed, index])
    }

    /// An independent stream for each key.
    pub fn keyed(key: &[u32]) -> Self {
        Self(Box::new(Mt::new_with_key(key.iter().copied())))
    }

    pub fn next_u32(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// Uniform in `[0, 1)`, with 53 random bits.
    pub fn uniform(&mut self) -> f64 {
        let (high, low) = (self.next_u32() >> 5, self.next_u32() >> 6);
        (f64::from(high) * f64::from(1 << 26) + f64::from(low)) / (1_u64 << 53) as f64
    }

    /// Uniform from `low` to `high`.
    pub fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        low + (high - low) * self.uniform()
    }

    /// A uniform integer in `0..=most`.
    pub fn up_to(&mut self, most: usize) -> usize {
        ((self.uniform() * (most as f64 + 1.0)) as usize).min(most)
    }

    /// A Bernoulli trial.
    pub fn bernoulli(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    /// Two independent draws from the standard normal distribution, by Marsaglia's polar method.
    pub fn normals(&mut self) -> [f64; 2] {
        loop {
            let [x, y] =
                [self.next_u32(), self.next_u32()].map(|word| (f64::from(word) + 0.5) / f64::from(1_u32 << 31) - 1.0);
            let square = x * x + y * y;
            if square < 1.0 {
                // `libm` rather than the platform's logarithm, whose last bit varies.
                return [x, y].map(|value| value * (-2.0 * libm::log(square) / square).sqrt());
            }
        }
    }
}
