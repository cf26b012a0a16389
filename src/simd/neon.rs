//! The AArch64 backend: `portable.rs`, with NEON intrinsics in place of the loops that the compiler auto-vectorises
//! badly. `fearless_simd` makes them safe to call.
//!
//! To test it on Debian for x86-64, install `gcc-aarch64-linux-gnu`, `qemu-user` and Rust's target, and run:
//!
//! ```sh
//! CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
//! CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu' \
//! cargo test --all-features --package tensorprep --target aarch64-unknown-linux-gnu --lib --test rust
//! ```

use core::arch::aarch64::*;
use std::hint::black_box;

use bytemuck::cast;
use fearless_simd::{Level, kernel};

pub use super::portable::*;

/// Defines instructions by NEON expressions, given their operands as NEON's types.
macro_rules! instructions {
    ($($name:ident($($operand:ident: $type:ty),*) = $result:expr;)*) => {
        $(#[inline(always)]
        pub fn $name($($operand: v128),*) -> v128 {
            kernel!(
                #[inline(always)]
                fn instruction(_neon: Neon, $($operand: $type),*) -> v128 {
                    cast($result)
                }
            );
            instruction(Level::baseline().as_neon().expect("the target has NEON"), $(cast($operand)),*)
        })*
    };
}

instructions! {
    zip8_low(a: uint8x16_t, b: uint8x16_t) = vzip1q_u8(a, b);
    zip8_high(a: uint8x16_t, b: uint8x16_t) = vzip2q_u8(a, b);
    zip16_low(a: uint16x8_t, b: uint16x8_t) = vzip1q_u16(a, b);
    zip16_high(a: uint16x8_t, b: uint16x8_t) = vzip2q_u16(a, b);
    zip32_low(a: uint32x4_t, b: uint32x4_t) = vzip1q_u32(a, b);
    zip32_high(a: uint32x4_t, b: uint32x4_t) = vzip2q_u32(a, b);
    u8x16_avgr(a: uint8x16_t, b: uint8x16_t) = vrhaddq_u8(a, b);
    u8x16_swizzle(a: uint8x16_t, b: uint8x16_t) = vqtbl1q_u8(a, b);
    u8x16_narrow_i16x8(a: int16x8_t, b: int16x8_t) = vqmovun_high_s16(vqmovun_s16(a), b);
    i16x8_add(a: int16x8_t, b: int16x8_t) = vaddq_s16(a, b);
    i16x8_sub(a: int16x8_t, b: int16x8_t) = vsubq_s16(a, b);
    i16x8_mul(a: int16x8_t, b: int16x8_t) = vmulq_s16(a, b);
    i16x8_max(a: int16x8_t, b: int16x8_t) = vmaxq_s16(a, b);
    i16x8_gt(a: int16x8_t, b: int16x8_t) = vcgtq_s16(a, b);
    i16x8_extend_low_u8x16(a: uint8x16_t) = vmovl_u8(vget_low_u8(a));
    i16x8_extend_high_u8x16(a: uint8x16_t) = vmovl_high_u8(a);
    i16x8_narrow_i32x4(a: int32x4_t, b: int32x4_t) = vqmovn_high_s32(vqmovn_s32(a), b);
    i32x4_add(a: int32x4_t, b: int32x4_t) = vaddq_s32(a, b);
    // NEON has no such instruction, so this multiplies the even lanes, and adds the products of the odd ones.
    i32x4_dot_i16x8(a: int16x8_t, b: int16x8_t) = {
        let (a, b) = (vuzp_s16(vget_low_s16(a), vget_high_s16(a)), vuzp_s16(vget_low_s16(b), vget_high_s16(b)));
        vmlal_s16(vmull_s16(a.0, b.0), a.1, b.1)
    };
    // Without `black_box`, Rust 1.95 may compile these to `fminnm` and `fmaxnm`, which let a signalling NaN through.
    f32x4_pmin(a: float32x4_t, b: float32x4_t) = vbslq_f32(black_box(vcltq_f32(b, a)), b, a);
    f32x4_pmax(a: float32x4_t, b: float32x4_t) = vbslq_f32(black_box(vcltq_f32(a, b)), b, a);
    f64x2_pmin(a: float64x2_t, b: float64x2_t) = vbslq_f64(black_box(vcltq_f64(b, a)), b, a);
    f64x2_pmax(a: float64x2_t, b: float64x2_t) = vbslq_f64(black_box(vcltq_f64(a, b)), b, a);
}
