//! Deinterleaving pixels into planes, alpha compositing, and conversion to greyscale.

use bytemuck::{cast, cast_slice};

use crate::simd::{F32x4, I16x8, I32x4, U8x16, Zip, perfect_shuffle};

/// Deinterleaves four-byte pixels into three planes, and drops the fourth byte.
pub fn deinterleave4(pixels: &[u8], [a, b, c]: [&mut [U8x16]; 3]) {
    for (((pixels, a), b), c) in pixels.as_chunks::<64>().0.iter().zip(a).zip(b).zip(c) {
        [*a, *b, *c, _] = perfect_shuffle::<U8x16, 4, 4>(cast(*pixels));
    }
}

/// [`deinterleave4`] fused with a 2x2 box downscale. Downscaling first leaves a quarter of the pixels to deinterleave.
pub fn halve_and_deinterleave4(upper: &[u8], lower: &[u8], [a, b, c]: [&mut [U8x16]; 3]) {
    let blocks = upper.as_chunks::<128>().0.iter().zip(lower.as_chunks::<128>().0);
    for ((((upper, lower), a), b), c) in blocks.zip(a).zip(b).zip(c) {
        let (upper, lower) = (upper.as_chunks().0, lower.as_chunks().0);
        let means = [
            average_2x2(&upper[0], &lower[0]),
            average_2x2(&upper[1], &lower[1]),
            average_2x2(&upper[2], &lower[2]),
            average_2x2(&upper[3], &lower[3]),
        ];
        [*a, *b, *c, _] = perfect_shuffle::<U8x16, 4, 4>(means);
    }
}

/// `(a + b + c + d + 2) / 4` for each channel of four 2x2 blocks, with no lane wider than a byte.
#[inline(always)]
fn average_2x2(upper: &[u8; 32], lower: &[u8; 32]) -> U8x16 {
    let [[u0, u1], [l0, l1]]: [[U8x16; 2]; 2] = [cast(*upper), cast(*lower)];
    let ([a, b], [c, d]) = (u0.unzip_pixels(u1), l0.unzip_pixels(l1));
    let (top, bottom) = (a.average(b), c.average(d));
    // `average` rounds up. Where both an inner and the outer one rounded, the result is 1 too high, so subtract that.
    top.average(bottom) - (((a ^ b) | (c ^ d)) & (top ^ bottom) & U8x16::splat(1))
}

/// Takes the fourth byte of each pixel.
pub fn extract_alpha(pixels: &[u8], alpha: &mut [U8x16]) {
    for (pixels, alpha) in pixels.as_chunks::<64>().0.iter().zip(alpha) {
        [_, _, _, *alpha] = perfect_shuffle::<U8x16, 4, 4>(cast(*pixels));
    }
}

/// Deinterleaves three-byte pixels into planes, two blocks at a time.
pub fn deinterleave3(pixels: &[u8], planes: [&mut [U8x16]; 3]) {
    let [a, b, c] = planes.map(|plane| plane.as_chunks_mut::<2>().0);
    for (((pixels, a), b), c) in pixels.as_chunks::<96>().0.iter().zip(a).zip(b).zip(c) {
        [*a, *b, *c] = cast(perfect_shuffle::<U8x16, 6, 5>(cast(*pixels)));
    }
}

/// Composites one plane over a background level: `(c * a + background * (255 - a) + 127) / 255`, as Pillow does.
pub fn composite(plane: &mut [U8x16], alpha: &[U8x16], background: u8) {
    let (background, opaque) = (I16x8::splat(background.into()), I16x8::splat(255));
    let blend = |color: I16x8, alpha: I16x8| {
        // The sum needs all 16 bits. With t = x + 128, (t + t / 256) / 256 is x / 255 rounded.
        let t = color * alpha + background * (opaque - alpha) + I16x8::splat(128);
        (t + t.shr_unsigned(8)).shr_unsigned(8)
    };
    for (color, alpha) in plane.iter_mut().zip(alpha) {
        let (c, a) = (color.widen(), alpha.widen());
        *color = U8x16::narrow([blend(c[0], a[0]), blend(c[1], a[1])]);
    }
}

/// Pillow's `L`: `(19595 R + 38470 G + 7471 B + 32768) >> 16`.
#[inline(always)]
pub fn luma(red: U8x16, green: U8x16, blue: U8x16) -> U8x16 {
    // Green's weight does not fit an i16, so half of it goes with red and half with blue.
    let weights = |own: i16| cast::<_, I16x8>([[own, 19235]; 4]);
    let with_green = |plane: U8x16| cast::<_, [I16x8; 4]>(plane.zip(green).map(U8x16::widen));
    let (red, blue) = (with_green(red), with_green(blue));
    let sum = |i: usize| (red[i].dot(weights(19595)) + blue[i].dot(weights(7471)) + I32x4::splat(32768)) >> 16;
    U8x16::narrow_i32([sum(0), sum(1), sum(2), sum(3)])
}

/// A library's RGB to greyscale conversion, as a weighted sum in float32.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GrayWeights {
    /// The weights of red, green and blue, and then the rounding bias that is added to the sum.
    pub terms: [f32; 4],
    /// Whether the sum is truncated to an integer.
    pub truncates: bool,
}

impl GrayWeights {
    pub const PILLOW: Self = Self::fixed_point(19595, 38470, 7471);
    pub const OPENCV: Self = Self::fixed_point(19596, 38470, 7470);
    pub const TORCH: Self = Self { terms: [0.2989, 0.587, 0.114, 0.0], truncates: true };

    /// From fixed-point weights with 16 fraction bits. With 8-bit inputs, every sum is exact in the 24-bit mantissa of
    /// a float32.
    const fn fixed_point(red: u16, green: u16, blue: u16) -> Self {
        Self { terms: [red as f32 / 65536.0, green as f32 / 65536.0, blue as f32 / 65536.0, 0.5], truncates: true }
    }

    /// Replaces `red` with grey.
    #[inline(never)]
    pub fn apply(&self, red: &mut [F32x4], green: &[F32x4], blue: &[F32x4]) {
        let [of_red, of_green, of_blue, added] = self.terms.map(F32x4::splat);
        for ((red, &green), &blue) in red.iter_mut().zip(green).zip(blue) {
            let sum = *red * of_red + green * of_green + blue * of_blue + added;
            *red = if self.truncates { sum.trunc() } else { sum };
        }
    }

    /// [`Self::apply`] for 8-bit planes.
    pub fn apply_u8(&self, red: &mut [U8x16], green: &[U8x16], blue: &[U8x16]) {
        let is_pillow = *self == Self::PILLOW;
        for ((red, &green), &blue) in red.iter_mut().zip(green).zip(blue) {
            *red = if is_pillow {
                luma(*red, green, blue)
            } else {
                let mut gray = red.to_f32();
                self.apply(&mut gray, &green.to_f32(), &blue.to_f32());
                U8x16::narrow_i32(gray.map(F32x4::round))
            };
        }
    }
}

/// Rounds little-endian samples of 10 or 12 bits to 8, in place. The result takes the first half of `samples`.
pub fn to_eight_bits(samples: &mut [U8x16], bits: u8) {
    let dropped = u32::from(bits - 8);
    let half = I16x8::splat(1 << (dropped - 1));
    for block in 0..samples.len() / 2 {
        let wide: &[I16x8] = cast_slice(&samples[2 * block..][..2]);
        samples[block] = U8x16::narrow([wide[0], wide[1]].map(|v| (v + half).shr_unsigned(dropped)));
    }
}
