//! Implements RustFFT's `FftNum` for vectors, so that its scalar algorithms transform several frames at once, one in
//! each lane.
//!
//! Those algorithms only add, subtract, multiply and negate. The other operations are here because the trait requires
//! them.
//!
//! This is faster than RustFFT's `wasm_simd` planner, and than the crate `realfft`.

use std::fmt;
use std::ops::Rem;

use rustfft::num_traits::{FromPrimitive, Num, One, Signed, Zero};

use crate::simd::{F32x4, F64x2};

macro_rules! fft_num {
    ($vector:ty, $lane:ty) => {
        impl FromPrimitive for $vector {
            fn from_f64(value: f64) -> Option<Self> {
                Some(Self::splat(value as $lane))
            }

            fn from_i64(value: i64) -> Option<Self> {
                Self::from_f64(value as f64)
            }

            fn from_u64(value: u64) -> Option<Self> {
                Self::from_f64(value as f64)
            }
        }

        impl Zero for $vector {
            fn zero() -> Self {
                Self::splat(0.0)
            }

            fn is_zero(&self) -> bool {
                *self == Self::zero()
            }
        }

        impl One for $vector {
            fn one() -> Self {
                Self::splat(1.0)
            }
        }

        impl Num for $vector {
            type FromStrRadixErr = <$lane as Num>::FromStrRadixErr;

            fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
                <$lane>::from_str_radix(text, radix).map(Self::splat)
            }
        }

        impl Signed for $vector {
            fn abs(&self) -> Self {
                self.max(-*self)
            }

            fn abs_sub(&self, other: &Self) -> Self {
                (*self - *other).max(Self::zero())
            }

            fn signum(&self) -> Self {
                Self::new(self.lanes().map(<$lane>::signum))
            }

            fn is_positive(&self) -> bool {
                self.lanes().iter().all(Signed::is_positive)
            }

            fn is_negative(&self) -> bool {
                self.lanes().iter().all(Signed::is_negative)
            }
        }

        impl Rem for $vector {
            type Output = Self;

            fn rem(self, other: Self) -> Self {
                Self::new(std::array::from_fn(|lane| self.lanes()[lane] % other.lanes()[lane]))
            }
        }

        impl PartialEq for $vector {
            fn eq(&self, other: &Self) -> bool {
                self.lanes() == other.lanes()
            }
        }

        impl fmt::Debug for $vector {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.lanes().fmt(f)
            }
        }
    };
}

fft_num!(F64x2, f64);
fft_num!(F32x4, f32);
