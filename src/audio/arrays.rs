//! Sounds and results as `ndarray` arrays.

use ndarray::{ArrayD, ArrayRef, Dimension};

use super::extent::Piece;
use super::input::Sound;
use crate::base::array::{Element, array_filled_by, in_row_major_order};
use crate::base::buffer::Output;
use crate::base::checks::check_length;
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::tensor::{Dims, TensorRef};

/// What [`AudioPreprocessor::run`](super::AudioPreprocessor::run) gives. That has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    /// Its axes are as [`AudioSpec::layout`](super::AudioSpec::layout) says.
    pub tensor: ArrayD<f32>,
    /// How many of its steps hold sound rather than padding: the number of ones in an attention mask.
    pub valid_length: usize,
}

impl Features {
    pub(super) fn of(piece: &Piece, write: impl FnOnce(&mut dyn Output) -> Result<()>) -> Result<Self> {
        Ok(Self { tensor: array_filled_by(piece.dims(), write)?, valid_length: piece.valid_length() })
    }
}

/// Calls `work` with an array's rows as channels. The array is copied only if it is not C-contiguous.
pub fn with_sound<T: Element, D: Dimension, R>(
    samples: &ArrayRef<T, D>,
    work: impl FnOnce(Sound) -> Result<R>,
) -> Result<R> {
    let (count, len) = match *samples.shape() {
        [len] => (1, [len]),
        [count, len] => (count, [len]),
        _ => fail!(
            InvalidArgument,
            "`samples` must be [samples] or [channels, samples], but is {}",
            Dims(samples.shape())
        ),
    };
    check_length("samples", count, 1, limits::SOUND_CHANNELS)?;
    let Some(elements) = samples.as_slice() else {
        return with_sound(&in_row_major_order(samples)?, work);
    };
    let name = |channel| if samples.ndim() == 1 { "samples".into() } else { format!("samples[{channel}]") };
    let rows: Vec<_> = (0..count).map(|channel| (name(channel), &elements[channel * len[0]..][..len[0]])).collect();
    let channels = rows.iter().map(|(name, row)| TensorRef::new(name, T::DTYPE, &len, row));
    work(Sound::new("samples", &channels.collect::<Result<Vec<_>>>()?)?)
}
