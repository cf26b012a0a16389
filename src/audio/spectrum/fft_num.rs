//! Implements RustFFT's `FftNum` for [`F64x2`], so that its scalar algorithms transform two frames at once, one in each
//! lane.
//!
//! Those algorithms only add, subtract, multiply and negate. The other operations are here because the trait requires
//! them.

use std::fmt;
use std::ops::Rem;

use rustfft::num_traits::{FromPrimitive, Num, One, Signed, Zero};

use crate::simd::F64x2;

impl FromPrimitive for F64x2 {
    fn from_f64(value: f64) -> Option<Self> {
        Some(Self::splat(value))
    }

    fn from_i64(value: i64) -> Option<Self> {
        Self::from_f64(value as f64)
    }

    fn from_u64(value: u64) -> Option<Self> {
        Self::from_f64(value as f64)
    }
}

impl Zero for F64x2 {
    fn zero() -> Self {
        Self::splat(0.0)
    }

    fn is_zero(&self) -> bool {
        *self == Self::zero()
    }
}

impl One for F64x2 {
    fn one() -> Self {
        Self::splat(1.0)
    }
}

impl Num for F64x2 {
    type FromStrRadixErr = <f64 as Num>::FromStrRadixErr;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        f64::from_str_radix(text, radix).map(Self::splat)
    }
}

impl Signed for F64x2 {
    fn abs(&self) -> Self {
        self.max(-*self)
    }

    fn abs_sub(&self, other: &Self) -> Self {
        (*self - *other).max(Self::zero())
    }

    fn signum(&self) -> Self {
        Self::new(self.lanes().map(f64::signum))
    }

    fn is_positive(&self) -> bool {
        self.lanes().iter().all(Signed::is_positive)
    }

    fn is_negative(&self) -> bool {
        self.lanes().iter().all(Signed::is_negative)
    }
}

impl Rem for F64x2 {
    type Output = Self;

    fn rem(self, other: Self) -> Self {
        Self::new([0, 1].map(|lane| self.lanes()[lane] % other.lanes()[lane]))
    }
}

impl PartialEq for F64x2 {
    fn eq(&self, other: &Self) -> bool {
        self.lanes() == other.lanes()
    }
}

impl fmt::Debug for F64x2 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lanes().fmt(f)
    }
}
