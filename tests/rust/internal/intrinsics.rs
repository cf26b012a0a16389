//! Natively the other tests only exercise SSE2 or NEON. This checks that the portable instructions which they replace
//! give the same results.

use bytemuck::cast;

use super::seeded::word;
use crate::simd::{arch, portable};

/// Random lanes of 16 bits, half of them at the ends of a range.
fn operand(seed: u32) -> arch::v128 {
    let lane = |lane: usize| {
        let bits = word(seed, lane as u32);
        [bits as i16, bits as i16, bits as i16, (bits & 255) as i16, 0, -1, i16::MIN, i16::MAX][(bits >> 29) as usize]
    };
    cast(std::array::from_fn::<_, 8, _>(lane))
}

#[test]
fn portable_instructions_equal_the_intrinsics() {
    for seed in 0..5000 {
        let (a, b) = (operand(2 * seed), operand(2 * seed + 1));
        macro_rules! agree {
            ($operands:tt: $($name:ident)*) => {
                $(assert_eq!(cast::<_, u128>(arch::$name $operands), cast(portable::$name $operands), stringify!($name));)*
            };
        }
        agree!((a, b): zip8_low zip8_high zip16_low zip16_high zip32_low zip32_high u8x16_avgr u8x16_narrow_i16x8);
        agree!((a, b): i16x8_add i16x8_sub i16x8_mul i16x8_narrow_i32x4 i32x4_add i32x4_dot_i16x8);
        agree!((a, b): i16x8_max i16x8_gt u8x16_swizzle f32x4_pmin f32x4_pmax f64x2_pmin f64x2_pmax);
        agree!((a): i16x8_extend_low_u8x16 i16x8_extend_high_u8x16);
    }
}

#[test]
fn any_single_bit_is_true() {
    for bits in (0..128).map(|bit| 1_u128 << bit).chain([0]) {
        assert_eq!([arch::v128_any_true(cast(bits)), portable::v128_any_true(cast(bits))], [bits != 0; 2]);
    }
}
