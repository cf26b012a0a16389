//! The order in which a dataset is read.

use crate::rng::Rng;

/// Writes `torch.randperm(order.len())` with a CPU generator of that seed.
pub fn randperm(order: &mut [usize], seed: u32) {
    for (index, slot) in order.iter_mut().enumerate() {
        *slot = index;
    }
    let mut rng = Rng::new(seed);
    for index in 0..order.len() {
        // The remainder is slightly biased, but it is what torch takes.
        order.swap(index, index + rng.word() as usize % (order.len() - index));
    }
}
