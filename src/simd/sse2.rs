//! The x86-64 backend: `portable.rs`, with SSE2 intrinsics in place of the loops that the compiler auto-vectorises
//! badly.

use bytemuck::cast;

pub use super::portable::*;

/// Defines binary instructions by their SSE2 equivalents.
macro_rules! instructions {
    ($($name:ident = $instruction:ident;)*) => {
        $(#[inline(always)]
        pub fn $name(a: v128, b: v128) -> v128 {
            cast(safe_arch::$instruction(cast(a), cast(b)))
        })*
    };
}

instructions! {
    zip8_low = unpack_low_i8_m128i;
    zip8_high = unpack_high_i8_m128i;
    zip16_low = unpack_low_i16_m128i;
    zip16_high = unpack_high_i16_m128i;
    zip32_low = unpack_low_i32_m128i;
    zip32_high = unpack_high_i32_m128i;
    u8x16_avgr = average_u8_m128i;
    u8x16_narrow_i16x8 = pack_i16_to_u8_m128i;
    i16x8_add = add_i16_m128i;
    i16x8_sub = sub_i16_m128i;
    i16x8_max = max_i16_m128i;
    i16x8_gt = cmp_gt_mask_i16_m128i;
    i16x8_mul = mul_i16_keep_low_m128i;
    i16x8_narrow_i32x4 = pack_i32_to_i16_m128i;
    i32x4_add = add_i32_m128i;
    i32x4_dot_i16x8 = mul_i16_horizontal_add_m128i;
}

#[inline(always)]
pub fn i16x8_extend_low_u8x16(a: v128) -> v128 {
    zip8_low(a, u8x16_splat(0))
}

#[inline(always)]
pub fn i16x8_extend_high_u8x16(a: v128) -> v128 {
    zip8_high(a, u8x16_splat(0))
}

#[inline(always)]
pub fn v128_any_true(a: v128) -> bool {
    let is_zero = safe_arch::cmp_eq_mask_i8_m128i(cast(a), safe_arch::zeroed_m128i());
    safe_arch::move_mask_i8_m128i(is_zero) != 0xffff
}
