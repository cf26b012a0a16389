//! [`ClipRing`] on arrays, with its frames on the heap.

use std::borrow::Borrow;

use ndarray::Array5;

use super::options::ClipLayout;
use super::ring::{ClipRing, PlaneCopy, RingState};
use crate::base::array::new_array;
use crate::base::error::Result;
use crate::frames::{OutputElement, Preprocessor};
use crate::pixels::Pixels;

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
    ring: ClipRing,
    state: RingState,
    slots: Vec<Vec<T>>,
}

impl<T: OutputElement> ClipBuffer<T> {
    /// Makes a buffer that keeps this many `frames`. The preprocessor must give planes, since `layout` orders the clip.
    pub fn new(preprocessor: Preprocessor<T>, frames: usize, layout: ClipLayout) -> Result<Self> {
        let ring = ClipRing::new(frames, layout)?;
        ClipRing::check_spec_layout(preprocessor.spec().layout, "layout")?;
        Ok(Self { preprocessor, ring, state: RingState::default(), slots: Vec::new() })
    }

    /// Whether as many frames have been pushed as it keeps.
    pub fn is_full(&self) -> bool {
        self.ring.is_full(self.state)
    }

    /// Adds a frame, and drops the oldest if it was full.
    pub fn push<'a>(&mut self, pixels: impl Borrow<Pixels<'a>>) -> Result<()> {
        let frame = self.preprocessor.run(pixels)?.tensor;
        let (_, channels, height, width) = frame.dim();
        let (slot, state) = self.ring.push(self.state, "pixels", [channels, height, width], T::DTYPE)?;
        self.slots.resize_with(self.slots.len().max(slot + 1), Vec::new);
        (self.slots[slot], self.state) = (frame.into_raw_vec_and_offset().0, state);
        Ok(())
    }

    /// The clip as a batch of one, oldest frame first. Until it is full, the frames so far repeat cyclically.
    /// An empty buffer is [not ready](crate::ErrorKind::NotReady).
    pub fn tensor(&self) -> Result<Array5<T>> {
        let (dims, copies) = self.ring.clip(self.state)?;
        let mut clip = new_array(dims)?;
        let elements = clip.as_slice_mut().expect("a new array is contiguous");
        for PlaneCopy { slot, from, to, len } in copies {
            elements[to..][..len].copy_from_slice(&self.slots[slot][from..][..len]);
        }
        Ok(clip)
    }

    /// Forgets all frames.
    pub fn clear(&mut self) {
        (self.state, self.slots) = Default::default();
    }
}
