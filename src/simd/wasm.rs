//! The `simd128` instructions in use.

use core::arch::wasm32::{self, i8x16_shuffle, i16x8_shuffle, i32x4_shuffle};
pub use core::arch::wasm32::{
    f32x4_add, f32x4_convert_i32x4, f32x4_div, f32x4_mul, f32x4_splat, f32x4_sub, f32x4_trunc, f64x2_add, f64x2_mul,
    f64x2_splat, f64x2_sub, i16x8_add, i16x8_extadd_pairwise_u8x16, i16x8_extend_high_u8x16, i16x8_extend_low_u8x16,
    i16x8_mul, i16x8_shr, i16x8_splat, i16x8_sub, i32x4_add, i32x4_dot_i16x8, i32x4_extend_high_u16x8,
    i32x4_extend_low_u16x8, i32x4_gt, i32x4_max, i32x4_mul, i32x4_shl, i32x4_shr, i32x4_splat, i32x4_sub, u8x16_avgr,
    u8x16_splat, u8x16_sub, u8x16_swizzle, u16x8_shr, v128, v128_and, v128_any_true, v128_bitselect, v128_or, v128_xor,
};
pub use core::arch::wasm32::{
    f32x4_demote_f64x2_zero, f32x4_gt, f32x4_neg, f32x4_pmax, f32x4_pmin, f64x2_abs, f64x2_convert_low_i32x4,
    f64x2_div, f64x2_eq, f64x2_floor, f64x2_le, f64x2_neg, f64x2_pmax, f64x2_pmin, f64x2_promote_low_f32x4, f64x2_sqrt,
    i16x8_gt, i16x8_max, i32x4_min,
};

/// Instructions that are kept opaque to LLVM. It would rewrite a chain of them into clamps and irregular shuffles,
/// which engines compile to several instructions each. A build that sets `--cfg wasm_opt_follows` keeps them out of
/// line, and has `wasm-opt` inline them afterwards. `scripts/build/narrow.mjs` finds `u8x16_narrow_i16x8` by its name.
macro_rules! opaque {
    ($($name:ident = $instruction:expr;)*) => {
        $(#[cfg_attr(wasm_opt_follows, inline(never))]
        #[cfg_attr(not(wasm_opt_follows), inline(always))]
        #[allow(improper_ctypes_definitions, reason = "the C ABI is what passes a vector by value")]
        pub extern "C" fn $name(a: v128, b: v128) -> v128 {
            $instruction(a, b)
        })*
    };
}

opaque! {
    i16x8_narrow_i32x4 = wasm32::i16x8_narrow_i32x4;
    u8x16_narrow_i16x8 = wasm32::u8x16_narrow_i16x8;
    zip8_low = i8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>;
    zip8_high = i8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>;
    zip16_low = i16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>;
    zip16_high = i16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>;
    zip32_low = i32x4_shuffle::<0, 4, 1, 5>;
    zip32_high = i32x4_shuffle::<2, 6, 3, 7>;
    even32 = i32x4_shuffle::<0, 2, 4, 6>;
    odd32 = i32x4_shuffle::<1, 3, 5, 7>;
    high64 = i32x4_shuffle::<2, 3, 6, 7>;
}

#[inline(always)]
pub fn reverse8(a: v128) -> v128 {
    i8x16_shuffle::<15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0>(a, a)
}
