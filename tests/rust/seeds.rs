//! The feature `getrandom`.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

#[test]
fn every_bit_of_a_random_seed_varies() {
    // A fair bit is the same in 64 draws once in 2^63.
    let seeds: Vec<_> = (0..64).map(|_| tensorprep::random_seed().unwrap()).collect();
    assert_eq!(seeds.iter().fold(0, |varied, seed| varied | (seed ^ seeds[0])), u32::MAX);
}
