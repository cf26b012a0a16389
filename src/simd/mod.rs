//! Safe 128-bit vectors. In wasm with `simd128` each operation is one instruction. Elsewhere it is a loop over the
//! lanes, which the compiler vectorises as it can, or on x86-64 an instruction of SSE2.
//!
//! Memory is read and written by casting slices with `bytemuck`, so even this module needs no `unsafe`.

#[cfg_attr(all(target_arch = "wasm32", target_feature = "simd128"), path = "wasm.rs")]
#[cfg_attr(target_arch = "x86_64", path = "sse2.rs")]
#[cfg_attr(not(any(target_arch = "x86_64", target_feature = "simd128")), path = "portable.rs")]
pub(crate) mod arch;
#[cfg(target_arch = "x86_64")]
#[allow(dead_code, reason = "sse2.rs replaces some of its instructions")]
pub(crate) mod portable;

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
            /// The same value in every lane.
            #[inline(always)]
            pub fn splat(value: $lane) -> Self {
                Self(arch::$splat(value))
            }

            /// Loads the lanes, wherever they lie.
            #[inline(always)]
            pub fn new(lanes: [$lane; $lanes]) -> Self {
                cast(lanes)
            }

            /// The lanes.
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

/// Riffles the lanes of `N` vectors like a deck of cards, `ROUNDS` times: each round zips the first half of the vectors
/// with the second half.
///
/// Read as a matrix of `2^ROUNDS` rows, the lanes come out transposed: 16 RGBA pixels become four planes in 4 rounds.
/// Zips are the shuffles that every CPU has; engines spend several instructions on any other pattern.
#[inline(always)]
pub fn riffle<V: Zip, const N: usize, const ROUNDS: usize>(mut deck: [V; N]) -> [V; N] {
    // Written out, because a loop that the compiler leaves rolled would keep the deck in memory.
    const { assert!(ROUNDS <= 5) };
    deck = round(deck, ROUNDS >= 1);
    deck = round(deck, ROUNDS >= 2);
    deck = round(deck, ROUNDS >= 3);
    deck = round(deck, ROUNDS >= 4);
    round(deck, ROUNDS >= 5)
}

#[inline(always)]
fn round<V: Zip, const N: usize>(cut: [V; N], played: bool) -> [V; N] {
    let mut deck = cut;
    if played {
        const { assert!(N == 4 || N == 6) };
        [deck[0], deck[1]] = cut[0].zip(cut[N / 2]);
        [deck[2], deck[3]] = cut[1].zip(cut[N / 2 + 1]);
        [deck[N - 2], deck[N - 1]] = cut[N / 2 - 1].zip(cut[N - 1]);
    }
    deck
}

impl U8x16 {
    /// The first and the last eight lanes.
    #[inline(always)]
    pub fn widen(self) -> [I16x8; 2] {
        [I16x8(arch::i16x8_extend_low_u8x16(self.0)), I16x8(arch::i16x8_extend_high_u8x16(self.0))]
    }

    /// The first four lanes.
    #[inline(always)]
    pub fn first_four(self) -> I32x4 {
        I32x4(arch::i32x4_extend_low_u16x8(self.widen()[0].0))
    }

    /// Each lane as a float.
    #[inline(always)]
    pub fn to_f32(self) -> [F32x4; 4] {
        let [low, high] = self.widen();
        cast([low.to_f32(), high.to_f32()])
    }

    /// The mean of each lane with the other's, rounded up at a half.
    #[inline(always)]
    pub fn mean(self, other: Self) -> Self {
        Self(arch::u8x16_avgr(self.0, other.0))
    }

    /// Of eight four-byte pixels, the even ones and the odd ones.
    #[inline(always)]
    pub fn unzip_pixels(self, next: Self) -> [Self; 2] {
        [Self(arch::even32(self.0, next.0)), Self(arch::odd32(self.0, next.0))]
    }

    /// The lanes in the opposite order.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        Self(arch::reverse8(self.0))
    }

    /// The lanes that `indices` name, or 0 for an index past the last.
    #[inline(always)]
    pub fn pick(self, indices: Self) -> Self {
        Self(arch::u8x16_swizzle(self.0, indices.0))
    }

    /// The sum of each pair of neighbours.
    #[inline(always)]
    pub fn add_pairs(self) -> I16x8 {
        I16x8(arch::i16x8_extadd_pairwise_u8x16(self.0))
    }

    /// Clamps each lane to 0..255.
    #[inline(always)]
    pub fn narrow([low, high]: [I16x8; 2]) -> Self {
        Self(arch::u8x16_narrow_i16x8(low.0, high.0))
    }

    /// Clamps each lane to 0..255.
    #[inline(always)]
    pub fn narrow_i32([a, b, c, d]: [I32x4; 4]) -> Self {
        Self::narrow([I16x8::narrow([a, b]), I16x8::narrow([c, d])])
    }
}

impl I16x8 {
    /// Multiplies lane by lane, and adds each pair of neighbours.
    #[inline(always)]
    pub fn dot(self, other: Self) -> I32x4 {
        I32x4(arch::i32x4_dot_i16x8(self.0, other.0))
    }

    /// Each lane, read as unsigned, as a float.
    #[inline(always)]
    pub fn to_f32(self) -> [F32x4; 2] {
        [I32x4(arch::i32x4_extend_low_u16x8(self.0)).to_f32(), I32x4(arch::i32x4_extend_high_u16x8(self.0)).to_f32()]
    }

    /// Shifts right, bringing in zeros.
    #[inline(always)]
    pub fn shr_unsigned(self, bits: u32) -> Self {
        Self(arch::u16x8_shr(self.0, bits))
    }

    /// Clamps each lane to the range of `i16`.
    #[inline(always)]
    pub fn narrow([low, high]: [I32x4; 2]) -> Self {
        Self(arch::i16x8_narrow_i32x4(low.0, high.0))
    }
}

impl I32x4 {
    /// The nearest floats.
    #[inline(always)]
    pub fn to_f32(self) -> F32x4 {
        F32x4(arch::f32x4_convert_i32x4(self.0))
    }

    /// The first and the last two lanes, as floats.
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
        // At this magnitude a float has no fraction bits, so its lower word is the integer.
        let magic = F64x2::splat((3_u64 << 51) as f64);
        Self(arch::even32((low.floor() + magic).0, (high.floor() + magic).0))
    }

    /// The smaller of each pair.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(arch::i32x4_min(self.0, other.0))
    }

    /// The larger of each pair.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(arch::i32x4_max(self.0, other.0))
    }

    /// Whether any lane is above that of `bound`.
    #[inline(always)]
    pub fn any_above(self, bound: Self) -> bool {
        arch::v128_any_true(arch::i32x4_gt(self.0, bound.0))
    }

    /// `then` in the lanes that are above `bound`, and `otherwise` in the rest.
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

impl F64x2 {
    /// The same two values.
    #[inline(always)]
    pub fn widen(values: [f32; 2]) -> Self {
        Self(arch::f64x2_promote_low_f32x4(cast([cast::<_, u64>(values), 0])))
    }

    /// The nearest float32 values.
    #[inline(always)]
    pub fn narrow(self) -> [f32; 2] {
        cast(cast::<_, [u64; 2]>(arch::f32x4_demote_f64x2_zero(self.0))[0])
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

    /// `then` in the lanes that are at most those of `bound`, and `otherwise` in the rest and for NaN.
    #[inline(always)]
    pub fn if_at_most(self, bound: Self, then: Self, otherwise: Self) -> Self {
        Self(arch::v128_bitselect(then.0, otherwise.0, arch::f64x2_le(self.0, bound.0)))
    }

    /// `then` in the lanes that equal those of `other`, and `otherwise` in the rest. NaN equals nothing.
    #[inline(always)]
    pub fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(arch::v128_bitselect(then.0, otherwise.0, arch::f64x2_eq(self.0, other.0)))
    }

    /// The smaller of each pair. A NaN in `other` is passed over.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(arch::f64x2_pmin(self.0, other.0))
    }

    /// The larger of each pair. A NaN in `other` is passed over.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(arch::f64x2_pmax(self.0, other.0))
    }
}

impl F32x4 {
    /// The smaller of each pair. A NaN in `other` is passed over.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(arch::f32x4_pmin(self.0, other.0))
    }

    /// The larger of each pair. A NaN in `other` is passed over.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(arch::f32x4_pmax(self.0, other.0))
    }

    /// `then` in the lanes that are above those of `bound`, and `otherwise` in the rest.
    #[inline(always)]
    pub fn if_above(self, bound: Self, then: I32x4, otherwise: I32x4) -> I32x4 {
        I32x4(arch::v128_bitselect(then.0, otherwise.0, arch::f32x4_gt(self.0, bound.0)))
    }

    /// Each lane, kept between those of `a` and `b`, whichever of them is the larger. A NaN stays NaN.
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
        // At this magnitude a float has no fraction bits, so the addition itself rounds.
        let magic = Self::splat((3 << 22) as f32);
        cast::<_, I32x4>(self + magic) - cast(magic)
    }
}
