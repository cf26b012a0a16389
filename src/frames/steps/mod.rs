//! Model-specific steps that a [`Spec`](crate::Spec) cannot express. They take a picture that is already upright RGB.

mod gray;
mod margins;
mod pose;
mod rgb;

pub use gray::{Luma, byte_gray, byte_gray_into, float_gray, float_gray_into};
pub use margins::{ink_bounds, ink_bounds_of};
pub use pose::{PoseCrop, pose_crop, pose_crop_into};
pub use rgb::Rgb;
