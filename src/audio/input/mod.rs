//! The caller's channels, mixed down to tracks with random access. A *track* is what becomes one index on the result's
//! first axis: the mix, or with [`Channels::Keep`] one channel.
//!
//! FFmpeg resamples each channel and then mixes. We mix first, which differs only by rounding.

mod load;
mod mix;
mod recording;
mod ring;
pub mod sixteen_bits;
mod sound;
mod split;

pub use load::{Channels, Load};
pub use mix::Mix;
pub use recording::{Recording, Track};
pub use ring::Ring;
pub use sound::{Sound, first_not_finite};
pub use split::split_around;
