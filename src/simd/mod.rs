//! Safe 128-bit SIMD vectors. In wasm with `simd128` each operation is one instruction. The hot ones are SSE2 on x86-64,
//! and NEON on AArch64. All others are loops over the lanes, which the compiler may auto-vectorise.
//!
//! Memory is read and written by casting slices with `bytemuck`, so even this module needs no `unsafe`.

#[cfg_attr(all(target_arch = "wasm32", target_feature = "simd128"), path = "wasm.rs")]
#[cfg_attr(target_arch = "x86_64", path = "sse2.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")), path = "portable.rs")]
pub(crate) mod arch;
mod logarithm;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[allow(dead_code, reason = "sse2.rs and neon.rs replace some of its instructions")]
pub(crate) mod portable;
pub mod slices;

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Shl, Shr, Sub};

use bytemuck::{Pod, Zeroable, cast};

macro_rules! vector {
    ($name:ident, $lane:ty, $lanes:literal, $splat:ident; $($op:ident $method:ident $instruction:ident),*) => {
        #[doc = concat!($lanes, " lanes of `", stringify!($lane), "`. Integer arithmetic wraps.")]
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(arch::v128);

        #[allow(dead_code, reason = "every vector has all of these, needed or not")]
        impl $name {
            /// Broadcasts one value to every lane.
            #[inline(always)]
            pub fn splat(value: $lane) -> Self {
                Self(arch::$splat(value))
            }

            /// An unaligned load.
            #[inline(always)]
            pub fn new(lanes: [$lane; $lanes]) -> Self {
                cast(lanes)
            }

            /// The lanes as an array.
            #[inline(always)]
            pub fn lanes(self) -> [$lane; $lanes] {
                cast(self)
            }
        }

        $(impl $op for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(arch::$instruction(self.0, other.0))
            }
        })*
    };
}

vector!(U8x16, u8, 16, u8x16_splat;
    Sub sub u8x16_sub, BitAnd bitand v128_and, BitOr bitor v128_or, BitXor bitxor v128_xor);
vector!(I16x8, i16, 8, i16x8_splat; Add add i16x8_add, Sub sub i16x8_sub, Mul mul i16x8_mul, BitAnd bitand v128_and);
vector!(I32x4, i32, 4, i32x4_splat;
    Add add i32x4_add, Sub sub i32x4_sub, Mul mul i32x4_mul, BitAnd bitand v128_and, BitOr bitor v128_or);
vector!(F32x4, f32, 4, f32x4_splat; Add add f32x4_add, Sub sub f32x4_sub, Mul mul f32x4_mul, Div div f32x4_div);
vector!(F64x2, f64, 2, f64x2_splat; Add add f64x2_add, Sub sub f64x2_sub, Mul mul f64x2_mul, Div div f64x2_div);

macro_rules! shift {
    ($($name:ident $op:ident $method:ident $instruction:ident),*) => {
        $(impl $op<u32> for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, bits: u32) -> Self {
                Self(arch::$instruction(self.0, bits))
            }
        })*
    };
}

shift!(I16x8 Shr shr i16x8_shr, I32x4 Shr shr i32x4_shr, I32x4 Shl shl i32x4_shl);

/// Vectors whose lanes can be interleaved.
pub trait Zip: Copy {
    /// `a0 a1 a2 a3` and `b0 b1 b2 b3` give `a0 b0 a1 b1` and `a2 b2 a3 b3`.
    fn zip(self, other: Self) -> [Self; 2];
}

macro_rules! zip {
    ($($name:ident $low:ident $high:ident),*) => {
        $(impl Zip for $name {
            #[inline(always)]
            fn zip(self, other: Self) -> [Self; 2] {
                [Self(arch::$low(self.0, other.0)), Self(arch::$high(self.0, other.0))]
            }
        })*
    };
}

zip!(U8x16 zip8_low zip8_high, I16x8 zip16_low zip16_high, I32x4 zip32_low zip32_high);

/// `ROUNDS` rounds of a perfect shuffle over the lanes of `N` vectors: each round interleaves the first half of the
/// vectors with the second half.
///
/// This transposes the lanes, read as a matrix of `2^ROUNDS` rows. So 4 rounds deinterleave 16 RGBA pixels into four
/// planes, and 2 rounds interleave them again. Every CPU has a single instruction for a zip, while wasm engines spend
/// several on an arbitrary shuffle.
#[inline(always)]
pub fn perfect_shuffle<V: Zip, const N: usize, const ROUNDS: usize>(mut vectors: [V; N]) -> [V; N] {
    // Unrolled by hand: in a loop, the compiler would spill the vectors to memory.
    const { assert!(ROUNDS <= 5) };
    vectors = shuffle_round(vectors, ROUNDS >= 1);
    vectors = shuffle_round(vectors, ROUNDS >= 2);
    vectors = shuffle_round(vectors, ROUNDS >= 3);
    vectors = shuffle_round(vectors, ROUNDS >= 4);
    shuffle_round(vectors, ROUNDS >= 5)
}

/// One round of [`perfect_shuffle`], or a no-op if it is not `enabled`.
#[inline(always)]
fn shuffle_round<V: Zip, const N: usize>(input: [V; N], enabled: bool) -> [V; N] {
    let mut output = input;
    if enabled {
        const { assert!(N == 4 || N == 6) };
        [output[0], output[1]] = input[0].zip(input[N / 2]);
        [output[2], output[3]] = input[1].zip(input[N / 2 + 1]);
        [output[N - 2], output[N - 1]] = input[N / 2 - 1].zip(input[N - 1]);
    }
    output
}

/// A loop of four, unrolled by hand. The compiler would not unroll it, and would spill its vectors to memory.
#[inline(always)]
pub fn unroll4(mut step: impl FnMut(usize)) {
    step(0);
    step(1);
    step(2);
    step(3);
}

impl U8x16 {
    /// Zero-extends the low and the high eight lanes to 16 bits.
    #[inline(always)]
    pub fn widen(self) -> [I16x8; 2] {
        [I16x8(arch::i16x8_extend_low_u8x16(self.0)), I16x8(arch::i16x8_extend_high_u8x16(self.0))]
    }

    /// Zero-extends the low four lanes to 32 bits.
    #[inline(always)]
    pub fn widen_low_four(self) -> I32x4 {
        I32x4(arch::i32x4_extend_low_u16x8(self.widen()[0].0))
    }

    /// Each lane as a float.
    #[inline(always)]
    pub fn to_f32(self) -> [F32x4; 4] {
        let [low, high] = self.widen();
        cast([low.to_f32(), high.to_f32()])
    }

    /// The rounding average, `(a + b + 1) >> 1`.
    #[inline(always)]
    pub fn average(self, other: Self) -> Self {
        Self(arch::u8x16_avgr(self.0, other.0))
    }

    /// Deinterleaves eight four-byte pixels into the even ones and the odd ones.
    #[inline(always)]
    pub fn unzip_pixels(self, next: Self) -> [Self; 2] {
        [Self(arch::even32(self.0, next.0)), Self(arch::odd32(self.0, next.0))]
    }

    /// The lanes in the opposite order.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        Self(arch::reverse8(self.0))
    }

    /// A byte shuffle by run-time `indices`, like `pshufb`. An index above 15 gives 0.
    #[inline(always)]
    pub fn swizzle(self, indices: Self) -> Self {
        Self(arch::u8x16_swizzle(self.0, indices.0))
    }

    /// Adds each pair of adjacent lanes, widening to 16 bits.
    #[inline(always)]
    pub fn add_pairwise(self) -> I16x8 {
        I16x8(arch::i16x8_extadd_pairwise_u8x16(self.0))
    }

    /// Packs to bytes, saturating at 0 and 255.
    #[inline(always)]
    pub fn narrow([low, high]: [I16x8; 2]) -> Self {
        Self(arch::u8x16_narrow_i16x8(low.0, high.0))
    }

    /// Packs to bytes, saturating at 0 and 255.
    #[inline(always)]
    pub fn narrow_i32([a, b, c, d]: [I32x4; 4]) -> Self {
        Self::narrow([I16x8::narrow([a, b]), I16x8::narrow([c, d])])
    }
}

impl I16x8 {
    /// Loads eight bytes, and zero-extends them.
    #[inline(always)]
    pub fn from_bytes(bytes: &[u8; 8]) -> Self {
        cast::<_, U8x16>([cast::<_, u64>(*bytes), 0]).widen()[0]
    }

    /// A widening multiply that then adds each pair of adjacent products, like `pmaddwd`.
    #[inline(always)]
    pub fn dot(self, other: Self) -> I32x4 {
        I32x4(arch::i32x4_dot_i16x8(self.0, other.0))
    }

    /// Each lane, read as unsigned, as a float.
    #[inline(always)]
    pub fn to_f32(self) -> [F32x4; 2] {
        [I32x4(arch::i32x4_extend_low_u16x8(self.0)).to_f32(), I32x4(arch::i32x4_extend_high_u16x8(self.0)).to_f32()]
    }

    /// The lane-wise maximum.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(arch::i16x8_max(self.0, other.0))
    }

    /// Whether any lane is above that of `bound`.
    #[inline(always)]
    pub fn any_above(self, bound: Self) -> bool {
        arch::v128_any_true(arch::i16x8_gt(self.0, bound.0))
    }

    /// A logical right shift. `>>` is the arithmetic one.
    #[inline(always)]
    pub fn shr_unsigned(self, bits: u32) -> Self {
        Self(arch::u16x8_shr(self.0, bits))
    }

    /// Packs to `i16` with saturation.
    #[inline(always)]
    pub fn narrow([low, high]: [I32x4; 2]) -> Self {
        Self(arch::i16x8_narrow_i32x4(low.0, high.0))
    }
}

impl I32x4 {
    /// Converts each lane to the nearest float.
    #[inline(always)]
    pub fn to_f32(self) -> F32x4 {
        F32x4(arch::f32x4_convert_i32x4(self.0))
    }

    /// Converts the low and the high two lanes to `f64`.
    #[inline(always)]
    pub fn to_f64(self) -> [F64x2; 2] {
        [
            F64x2(arch::f64x2_convert_low_i32x4(self.0)),
            F64x2(arch::f64x2_convert_low_i32x4(arch::high64(self.0, self.0))),
        ]
    }

    /// Four floats rounded down, for magnitudes below 2^31.
    #[inline(always)]
    pub fn floor([low, high]: [F64x2; 2]) -> Self {
        // The magic-number conversion: near 1.5 * 2^52 the last bit of the mantissa is worth 1, so the low 32 bits of
        // the sum are the integer.
        let magic = F64x2::splat((3_u64 << 51) as f64);
        Self(arch::even32((low.floor() + magic).0, (high.floor() + magic).0))
    }

    /// The lane-wise minimum.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(arch::i32x4_min(self.0, other.0))
    }

    /// The lane-wise maximum.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(arch::i32x4_max(self.0, other.0))
    }

    /// Whether any lane is above that of `bound`.
    #[inline(always)]
    pub fn any_above(self, bound: Self) -> bool {
        arch::v128_any_true(arch::i32x4_gt(self.0, bound.0))
    }

    /// Lane-wise select: `if self > bound { then } else { otherwise }`.
    #[inline(always)]
    pub fn if_above(self, bound: i32, then: Self, otherwise: Self) -> Self {
        Self(arch::v128_bitselect(then.0, otherwise.0, arch::i32x4_gt(self.0, Self::splat(bound).0)))
    }
}

impl Neg for F64x2 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(arch::f64x2_neg(self.0))
    }
}

impl Neg for F32x4 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(arch::f32x4_neg(self.0))
    }
}

impl F64x2 {
    /// Converts two `f32` to `f64`.
    #[inline(always)]
    pub fn widen(values: [f32; 2]) -> Self {
        Self(arch::f64x2_promote_low_f32x4(cast([cast::<_, u64>(values), 0])))
    }

    /// Rounds both lanes to `f32`.
    #[inline(always)]
    pub fn narrow(self) -> [f32; 2] {
        cast(cast::<_, [u64; 2]>(arch::f32x4_demote_f64x2_zero(self.0))[0])
    }

    /// `a0 a1 a2 a3` and `b0 b1 b2 b3` give `a0 b0`, `a1 b1` and so on, as `f64`.
    #[inline(always)]
    pub fn interleave(a: F32x4, b: F32x4) -> [Self; 4] {
        let ([low_a, low_b], [high_a, high_b]) =
            (F32x4(arch::zip32_low(a.0, b.0)).widen(), F32x4(arch::zip32_high(a.0, b.0)).widen());
        [low_a, low_b, high_a, high_b]
    }

    /// The opposite of [`Self::interleave`].
    #[inline(always)]
    pub fn deinterleave([a, b, c, d]: [Self; 4]) -> [F32x4; 2] {
        let even = arch::zip32_low(arch::f32x4_demote_f64x2_zero(a.0), arch::f32x4_demote_f64x2_zero(c.0));
        let odd = arch::zip32_low(arch::f32x4_demote_f64x2_zero(b.0), arch::f32x4_demote_f64x2_zero(d.0));
        [F32x4(arch::zip32_low(even, odd)), F32x4(arch::zip32_high(even, odd))]
    }

    /// The square root of each lane.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(arch::f64x2_sqrt(self.0))
    }

    /// Rounds down.
    #[inline(always)]
    pub fn floor(self) -> Self {
        Self(arch::f64x2_floor(self.0))
    }

    /// The magnitude of each lane.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(arch::f64x2_abs(self.0))
    }

    /// Lane-wise select: `if self <= bound { then } else { otherwise }`. NaN gives `otherwise`.
    #[inline(always)]
    pub fn if_at_most(self, bound: Self, then: Self, otherwise: Self) -> Self {
        Self(arch::v128_bitselect(then.0, otherwise.0, arch::f64x2_le(self.0, bound.0)))
    }

    /// Lane-wise select: `if self == other { then } else { otherwise }`. NaN gives `otherwise`.
    #[inline(always)]
    pub fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(arch::v128_bitselect(then.0, otherwise.0, arch::f64x2_eq(self.0, other.0)))
    }

    /// The lane-wise minimum. A NaN in `other` is ignored.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(arch::f64x2_pmin(self.0, other.0))
    }

    /// The lane-wise maximum. A NaN in `other` is ignored.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(arch::f64x2_pmax(self.0, other.0))
    }
}

impl F32x4 {
    /// Deinterleaves eight values into the even ones and the odd ones.
    #[inline(always)]
    pub fn unzip(self, next: Self) -> [Self; 2] {
        [Self(arch::even32(self.0, next.0)), Self(arch::odd32(self.0, next.0))]
    }

    /// Converts the low and the high two lanes to `f64`.
    #[inline(always)]
    pub fn widen(self) -> [F64x2; 2] {
        [
            F64x2(arch::f64x2_promote_low_f32x4(self.0)),
            F64x2(arch::f64x2_promote_low_f32x4(arch::high64(self.0, self.0))),
        ]
    }

    /// The lane-wise minimum. A NaN in `other` is ignored.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(arch::f32x4_pmin(self.0, other.0))
    }

    /// The lane-wise maximum. A NaN in `other` is ignored.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(arch::f32x4_pmax(self.0, other.0))
    }

    /// Lane-wise select: `if self > bound { then } else { otherwise }`.
    #[inline(always)]
    pub fn if_above(self, bound: Self, then: I32x4, otherwise: I32x4) -> I32x4 {
        I32x4(arch::v128_bitselect(then.0, otherwise.0, arch::f32x4_gt(self.0, bound.0)))
    }

    /// Clamps each lane between `a` and `b`, which may come in either order. A NaN stays NaN.
    #[inline(always)]
    pub fn between(self, a: Self, b: Self) -> Self {
        self.max(a.min(b)).min(a.max(b))
    }

    /// Rounds towards zero.
    #[inline(always)]
    pub fn trunc(self) -> Self {
        Self(arch::f32x4_trunc(self.0))
    }

    /// The nearest integers, ties to even, for magnitudes below 2^22.
    #[inline(always)]
    pub fn round(self) -> I32x4 {
        // The magic-number conversion: near 1.5 * 2^23 the last bit of the mantissa is worth 1, so the addition rounds
        // to an integer, which is then the difference of the bit patterns.
        let magic = Self::splat((3 << 22) as f32);
        cast::<_, I32x4>(self + magic) - cast(magic)
    }
}
