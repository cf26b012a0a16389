//! The last frames of a live stream.

use std::borrow::Borrow;
use std::collections::VecDeque;

use ndarray::{Array5, Axis};

use super::options::ClipLayout;
use crate::array::new_array;
use crate::checks::check_count;
use crate::error::{Result, fail};
use crate::frames::{Frame, Layout, OutputElement, Preprocessor};
use crate::limits;
use crate::pixels::Pixels;
use crate::tensor::element_count;

/// The last frames of a live stream, each preprocessed once.
///
/// ```
/// use tensorprep::ndarray::Array3;
/// use tensorprep::{ClipBuffer, ClipLayout, Pixels, Preprocessor, Spec};
///
/// let mut buffer = ClipBuffer::new(Preprocessor::new(Spec::vjepa2())?, 4, ClipLayout::Cthw)?;
/// buffer.push(Pixels::try_from(Array3::<u8>::zeros((360, 640, 3)).view())?)?;
/// assert!(!buffer.is_full());
/// assert_eq!(buffer.tensor()?.shape(), [1, 3, 4, 256, 256]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Debug)]
pub struct ClipBuffer<T = f32> {
    preprocessor: Preprocessor<T>,
    length: usize,
    layout: ClipLayout,
    /// Oldest first.
    frames: VecDeque<Frame<T>>,
}

impl<T: OutputElement> ClipBuffer<T> {
    /// Makes a buffer that keeps this many `frames`. The preprocessor must give planes, since `layout` orders the clip.
    pub fn new(preprocessor: Preprocessor<T>, frames: usize, layout: ClipLayout) -> Result<Self> {
        check_count(&"frames", frames, 1, limits::BATCH)?;
        if preprocessor.spec().layout != Layout::Nchw {
            fail!(InvalidArgument, "`spec.layout` must be 'nchw', since `layout` orders the clip");
        }
        Ok(Self { preprocessor, length: frames, layout, frames: VecDeque::new() })
    }

    /// Whether as many frames have been pushed as it keeps.
    pub fn is_full(&self) -> bool {
        self.frames.len() == self.length
    }

    /// Adds a frame, and drops the oldest if it was full.
    pub fn push<'a>(&mut self, pixels: impl Borrow<Pixels<'a>>) -> Result<()> {
        let frame = self.preprocessor.run(pixels)?;
        let (size, kept) = (frame.mapping.size, self.frames.front().unwrap_or(&frame).mapping.size);
        if size != kept {
            fail!(InvalidArgument, "`pixels` becomes {size}, but the frames so far are {kept}; call `clear` first");
        }
        element_count(&self.preprocessor.spec().dims(self.length, size), T::DTYPE)?;
        if self.is_full() {
            self.frames.pop_front();
        }
        self.frames.push_back(frame);
        Ok(())
    }

    /// The clip as a batch of one, oldest frame first. Until it is full, the frames so far repeat cyclically.
    pub fn tensor(&self) -> Result<Array5<T>> {
        let Some(first) = self.frames.front() else { fail!(InvalidArgument, "the ClipBuffer is empty; `push` first") };
        let (_, channels, height, width) = first.tensor.dim();
        let (time, mut clip) = match self.layout {
            ClipLayout::Cthw => (Axis(2), new_array((1, channels, self.length, height, width))?),
            ClipLayout::Tchw => (Axis(1), new_array((1, self.length, channels, height, width))?),
        };
        for (mut slot, frame) in clip.axis_iter_mut(time).zip(self.frames.iter().cycle()) {
            slot.assign(&frame.tensor);
        }
        Ok(clip)
    }

    /// Forgets all frames.
    pub fn clear(&mut self) {
        self.frames.clear();
    }
}
