//! swscale's three ways from one pixel's Y, U and V to RGB. Luma comes with 15 bits, and chroma with 27.

use crate::kernel::yuv::{chroma_factors, coefficients};
use crate::pixels::Matrix;

pub const LUMA_BITS: u32 = 15;
pub const CHROMA_BITS: u32 = 27;

fn clamped(level: i32) -> u8 {
    level.clamp(0, 255) as u8
}

/// The formula of `kernel/yuv.rs`, for samples of 8 bits that nothing has filtered.
pub fn direct(matrix: Matrix, full_range: bool) -> impl Fn(i32, i32, i32) -> [u8; 3] {
    let [black, luma, vr, ub, ug, vg] = coefficients(matrix, full_range);
    move |y, u, v| {
        let y = (((y >> (LUMA_BITS - 8)) - black) * luma) >> 13;
        let (u, v) = ((u >> (CHROMA_BITS - 8)) - 128, (v >> (CHROMA_BITS - 8)) - 128);
        [clamped(y + ((v * vr) >> 13)), clamped(y + ((u * ug) >> 13) + ((v * vg) >> 13)), clamped(y + ((u * ub) >> 13))]
    }
}

/// For chroma that every pixel has of its own. The same factors are applied to 17 bits, and the sum is rounded once.
pub fn precise(matrix: Matrix, full_range: bool) -> impl Fn(i32, i32, i32) -> [u8; 3] {
    let [black, luma, vr, ub, ug, vg] = coefficients(matrix, full_range);
    move |y, u, v| {
        let y = ((y << (17 - LUMA_BITS)) - (black << 9)) * luma + (1 << 21);
        let (u, v) = ((u >> (CHROMA_BITS - 17)) - (128 << 9), (v >> (CHROMA_BITS - 17)) - (128 << 9));
        // Far outside the gamut, blue overflows in swscale too, and comes out as 0.
        let level = |chroma: i32| clamped(y.wrapping_add(chroma) >> 22);
        [level(v * vr), level(u * ug + v * vg), level(u * ub)]
    }
}

/// For chroma that two pixels share. All is rounded to bytes, and chroma moves luma along a ramp in whole steps.
pub fn stepped(matrix: Matrix, full_range: bool) -> impl Fn(i32, i32, i32) -> [u8; 3] {
    // With 16 bits of fraction. In limited range, swscale's ramp starts 1.4 levels below true black.
    let slope = if full_range { 1 << 16 } else { (255 << 16) / 219 };
    let start = if full_range { 0 } else { 326 * slope - (400 << 16) };
    let in_steps = |factor: i32| (((i64::from(factor) << 16) + 0x8000) / i64::from(slope)) as i32;
    let [vr, ub, ug, vg] = chroma_factors(matrix, full_range).map(in_steps);
    move |y, u, v| {
        let rounded = |sample: i32, bits: u32| (sample + (1 << (bits - 9))) >> (bits - 8);
        let (y, u, v) = (rounded(y, LUMA_BITS), rounded(u, CHROMA_BITS).min(255), rounded(v, CHROMA_BITS).min(255));
        let steps = |chroma: i32, factor: i32| ((chroma * factor) >> 16) - (factor >> 9);
        let level = |steps: i32| clamped((start + (y + steps) * slope + 0x8000) >> 16);
        [level(steps(v, vr)), level(steps(u, ug) + steps(v, vg)), level(steps(u, ub))]
    }
}
