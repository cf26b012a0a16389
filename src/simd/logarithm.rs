//! Logarithms of four floats at once. They are within two units in the last place.

use std::f32::consts::{FRAC_1_SQRT_2, LOG10_E};

use bytemuck::cast;

use super::{F32x4, I32x4};

impl F32x4 {
    /// The natural logarithm of positive normal numbers. Infinity and NaN give NaN.
    #[inline(always)]
    pub fn ln(self) -> Self {
        self.logarithm(std::f64::consts::LN_2, 1.0)
    }

    /// The same to base 10.
    #[inline(always)]
    pub fn log10(self) -> Self {
        self.logarithm(std::f64::consts::LOG10_2, LOG10_E)
    }

    /// The base is given by its logarithms of 2 and of e.
    #[inline(always)]
    fn logarithm(self, of_two: f64, of_e: f32) -> Self {
        // Split it into a power of two and a mantissa from √½ to √2.
        let bits: I32x4 = cast(self);
        let exponent = (bits - cast(Self::splat(FRAC_1_SQRT_2))) >> 23;
        let mantissa: Self = cast(bits - (exponent << 23));
        // ln(m) is 2 artanh(s), and s is so small that five terms of that series are enough.
        let s = (mantissa - Self::splat(1.0)) / (mantissa + Self::splat(1.0));
        let (square, term) = (s * s, |power: f32| Self::splat(2.0 * of_e / power));
        let series =
            s * (term(1.0) + square * (term(3.0) + square * (term(5.0) + square * (term(7.0) + square * term(9.0)))));
        // The high part has so few bits that its product with any exponent is exact.
        let high = f32::from_bits((of_two as f32).to_bits() & !0xfff);
        let (exponent, low) = (exponent.to_f32(), (of_two - f64::from(high)) as f32);
        let nan_unless_finite = self * Self::splat(0.0);
        exponent * Self::splat(high) + (exponent * Self::splat(low) + nan_unless_finite + series)
    }
}
