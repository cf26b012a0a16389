//! The scalar fallback: the instructions of `wasm.rs` as loops over the lanes.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
#[allow(non_camel_case_types, reason = "the twin of core::arch::wasm32::v128")]
pub struct v128([u8; 16]);

/// Defines instructions by what they put in lane `i`, given their operands as arrays.
macro_rules! instructions {
    ($($name:ident($($vector:ident: $lanes:ty),* $(; $scalar:ident: $type:ty)?) -> $out:ty = |$i:pat_param| $lane:expr;)*) => {
        $(#[inline]
        pub fn $name($($vector: v128,)* $($scalar: $type)?) -> v128 {
            $(let $vector: $lanes = cast($vector);)*
            cast::<$out, _>(from_fn(|$i| $lane))
        })*
    };
}

instructions! {
    v128_and(a: [u32; 4], b: [u32; 4]) -> [u32; 4] = |i| a[i] & b[i];
    v128_or(a: [u32; 4], b: [u32; 4]) -> [u32; 4] = |i| a[i] | b[i];
    v128_xor(a: [u32; 4], b: [u32; 4]) -> [u32; 4] = |i| a[i] ^ b[i];
    v128_bitselect(a: [u32; 4], b: [u32; 4], mask: [u32; 4]) -> [u32; 4] = |i| a[i] & mask[i] | b[i] & !mask[i];

    zip8_low(a: [u8; 16], b: [u8; 16]) -> [u8; 16] = |i| [a, b][i % 2][i / 2];
    zip8_high(a: [u8; 16], b: [u8; 16]) -> [u8; 16] = |i| [a, b][i % 2][8 + i / 2];
    zip16_low(a: [u16; 8], b: [u16; 8]) -> [u16; 8] = |i| [a, b][i % 2][i / 2];
    zip16_high(a: [u16; 8], b: [u16; 8]) -> [u16; 8] = |i| [a, b][i % 2][4 + i / 2];
    zip32_low(a: [u32; 4], b: [u32; 4]) -> [u32; 4] = |i| [a, b][i % 2][i / 2];
    zip32_high(a: [u32; 4], b: [u32; 4]) -> [u32; 4] = |i| [a, b][i % 2][2 + i / 2];
    even32(a: [u32; 4], b: [u32; 4]) -> [u32; 4] = |i| [a, b][i / 2][i % 2 * 2];
    odd32(a: [u32; 4], b: [u32; 4]) -> [u32; 4] = |i| [a, b][i / 2][i % 2 * 2 + 1];
    high64(a: [u64; 2], b: [u64; 2]) -> [u64; 2] = |i| [a, b][i][1];

    u8x16_sub(a: [u8; 16], b: [u8; 16]) -> [u8; 16] = |i| a[i].wrapping_sub(b[i]);
    u8x16_avgr(a: [u8; 16], b: [u8; 16]) -> [u8; 16] = |i| (u16::from(a[i]) + u16::from(b[i])).div_ceil(2) as u8;
    u8x16_splat(; value: u8) -> [u8; 16] = |_| value;
    reverse8(a: [u8; 16]) -> [u8; 16] = |i| a[15 - i];
    u8x16_swizzle(a: [u8; 16], b: [u8; 16]) -> [u8; 16] = |i| a.get(usize::from(b[i])).copied().unwrap_or(0);
    u8x16_narrow_i16x8(a: [i16; 8], b: [i16; 8]) -> [u8; 16] = |i| [a, b][i / 8][i % 8].clamp(0, 255) as u8;

    i16x8_splat(; value: i16) -> [i16; 8] = |_| value;
    i16x8_add(a: [i16; 8], b: [i16; 8]) -> [i16; 8] = |i| a[i].wrapping_add(b[i]);
    i16x8_sub(a: [i16; 8], b: [i16; 8]) -> [i16; 8] = |i| a[i].wrapping_sub(b[i]);
    i16x8_mul(a: [i16; 8], b: [i16; 8]) -> [i16; 8] = |i| a[i].wrapping_mul(b[i]);
    i16x8_max(a: [i16; 8], b: [i16; 8]) -> [i16; 8] = |i| a[i].max(b[i]);
    i16x8_gt(a: [i16; 8], b: [i16; 8]) -> [i16; 8] = |i| -i16::from(a[i] > b[i]);
    i16x8_shr(a: [i16; 8]; bits: u32) -> [i16; 8] = |i| a[i] >> bits;
    u16x8_shr(a: [u16; 8]; bits: u32) -> [u16; 8] = |i| a[i] >> bits;
    i16x8_extadd_pairwise_u8x16(a: [[u8; 2]; 8]) -> [i16; 8] = |i| i16::from(a[i][0]) + i16::from(a[i][1]);
    i16x8_extend_low_u8x16(a: [u8; 16]) -> [i16; 8] = |i| a[i].into();
    i16x8_extend_high_u8x16(a: [u8; 16]) -> [i16; 8] = |i| a[i + 8].into();
    i16x8_narrow_i32x4(a: [i32; 4], b: [i32; 4]) -> [i16; 8] = |i| [a, b][i / 4][i % 4].clamp(-32768, 32767) as i16;

    i32x4_splat(; value: i32) -> [i32; 4] = |_| value;
    i32x4_add(a: [i32; 4], b: [i32; 4]) -> [i32; 4] = |i| a[i].wrapping_add(b[i]);
    i32x4_sub(a: [i32; 4], b: [i32; 4]) -> [i32; 4] = |i| a[i].wrapping_sub(b[i]);
    i32x4_mul(a: [i32; 4], b: [i32; 4]) -> [i32; 4] = |i| a[i].wrapping_mul(b[i]);
    i32x4_extend_low_u16x8(a: [u16; 8]) -> [i32; 4] = |i| a[i].into();
    i32x4_extend_high_u16x8(a: [u16; 8]) -> [i32; 4] = |i| a[i + 4].into();
    i32x4_shl(a: [i32; 4]; bits: u32) -> [i32; 4] = |i| a[i] << bits;
    i32x4_shr(a: [i32; 4]; bits: u32) -> [i32; 4] = |i| a[i] >> bits;
    i32x4_min(a: [i32; 4], b: [i32; 4]) -> [i32; 4] = |i| a[i].min(b[i]);
    i32x4_max(a: [i32; 4], b: [i32; 4]) -> [i32; 4] = |i| a[i].max(b[i]);
    i32x4_gt(a: [i32; 4], b: [i32; 4]) -> [i32; 4] = |i| -i32::from(a[i] > b[i]);
    i32x4_dot_i16x8(a: [[i16; 2]; 4], b: [[i16; 2]; 4]) -> [i32; 4] =
        |i| (i32::from(a[i][0]) * i32::from(b[i][0])).wrapping_add(i32::from(a[i][1]) * i32::from(b[i][1]));

    f32x4_splat(; value: f32) -> [f32; 4] = |_| value;
    f32x4_add(a: [f32; 4], b: [f32; 4]) -> [f32; 4] = |i| a[i] + b[i];
    f32x4_sub(a: [f32; 4], b: [f32; 4]) -> [f32; 4] = |i| a[i] - b[i];
    f32x4_mul(a: [f32; 4], b: [f32; 4]) -> [f32; 4] = |i| a[i] * b[i];
    f32x4_div(a: [f32; 4], b: [f32; 4]) -> [f32; 4] = |i| a[i] / b[i];
    f32x4_gt(a: [f32; 4], b: [f32; 4]) -> [i32; 4] = |i| -i32::from(a[i] > b[i]);
    f32x4_pmin(a: [f32; 4], b: [f32; 4]) -> [f32; 4] = |i| if b[i] < a[i] { b[i] } else { a[i] };
    f32x4_pmax(a: [f32; 4], b: [f32; 4]) -> [f32; 4] = |i| if a[i] < b[i] { b[i] } else { a[i] };
    f32x4_trunc(a: [f32; 4]) -> [f32; 4] = |i| a[i].trunc();
    f32x4_convert_i32x4(a: [i32; 4]) -> [f32; 4] = |i| a[i] as f32;

    f64x2_splat(; value: f64) -> [f64; 2] = |_| value;
    f64x2_add(a: [f64; 2], b: [f64; 2]) -> [f64; 2] = |i| a[i] + b[i];
    f64x2_sub(a: [f64; 2], b: [f64; 2]) -> [f64; 2] = |i| a[i] - b[i];
    f64x2_mul(a: [f64; 2], b: [f64; 2]) -> [f64; 2] = |i| a[i] * b[i];
    f64x2_div(a: [f64; 2], b: [f64; 2]) -> [f64; 2] = |i| a[i] / b[i];
    f32x4_neg(a: [f32; 4]) -> [f32; 4] = |i| -a[i];
    f64x2_neg(a: [f64; 2]) -> [f64; 2] = |i| -a[i];
    f64x2_sqrt(a: [f64; 2]) -> [f64; 2] = |i| a[i].sqrt();
    f64x2_eq(a: [f64; 2], b: [f64; 2]) -> [i64; 2] = |i| -i64::from(a[i] == b[i]);
    f64x2_le(a: [f64; 2], b: [f64; 2]) -> [i64; 2] = |i| -i64::from(a[i] <= b[i]);
    f64x2_floor(a: [f64; 2]) -> [f64; 2] = |i| a[i].floor();
    f64x2_convert_low_i32x4(a: [i32; 4]) -> [f64; 2] = |i| a[i].into();
    f64x2_abs(a: [f64; 2]) -> [f64; 2] = |i| a[i].abs();
    f64x2_pmin(a: [f64; 2], b: [f64; 2]) -> [f64; 2] = |i| if b[i] < a[i] { b[i] } else { a[i] };
    f64x2_pmax(a: [f64; 2], b: [f64; 2]) -> [f64; 2] = |i| if a[i] < b[i] { b[i] } else { a[i] };
    f64x2_promote_low_f32x4(a: [f32; 4]) -> [f64; 2] = |i| a[i].into();
    f32x4_demote_f64x2_zero(a: [f64; 2]) -> [f32; 4] = |i| if i < 2 { a[i] as f32 } else { 0.0 };
}

#[inline]
pub fn v128_any_true(a: v128) -> bool {
    a.0 != [0; 16]
}
