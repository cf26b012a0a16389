//! The ring buffer behind a clip buffer, without its frames.

use super::options::ClipLayout;
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;
use crate::base::tensor::{DType, element_count};
use crate::frames::Layout;

/// Which slots of a [`ClipRing`] hold frames. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RingState {
    /// The slot of the oldest frame.
    pub start: usize,
    /// How many frames there are.
    pub len: usize,
    /// The `[C, H, W]` of each.
    pub frame_dims: [usize; 3],
}

/// One plane of a frame, and its place in the clip. Offsets and lengths count elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlaneCopy {
    /// The frame's slot.
    pub slot: usize,
    /// The plane's offset in the frame.
    pub from: usize,
    /// Its offset in the clip.
    pub to: usize,
    /// Its length.
    pub len: usize,
}

/// A [`ClipBuffer`](crate::ClipBuffer) whose frames and [`RingState`] are the caller's to keep.
///
/// The frames lie in a ring buffer of numbered slots. It has one slot more than the clip has frames, so a push
/// overwrites no frame of the clip, and may fail halfway.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClipRing {
    frames: usize,
    layout: ClipLayout,
}

impl ClipRing {
    /// For a clip of this many `frames`.
    pub fn new(frames: usize, layout: ClipLayout) -> Result<Self> {
        check_count(&"frames", frames, 1, limits::BATCH)?;
        Ok(Self { frames, layout })
    }

    /// Requires a spec's layout to be planar. The error calls the clip's own layout `name`.
    pub fn check_spec_layout(layout: Layout, name: &str) -> Result<()> {
        if layout != Layout::Nchw {
            fail!(InvalidArgument, "`spec.layout` must be 'nchw', since `{name}` orders the clip, but is '{layout}'");
        }
        Ok(())
    }

    /// Whether the clip repeats no frame.
    pub fn is_full(&self, state: RingState) -> bool {
        state.len >= self.frames
    }

    /// The slot for a new frame of `[C, H, W]`, and the state once it is written there. Errors call its source `name`.
    pub fn push(
        &self,
        state: RingState,
        name: &str,
        frame_dims: [usize; 3],
        dtype: DType,
    ) -> Result<(usize, RingState)> {
        if state.len > 0 && frame_dims != state.frame_dims {
            let [size, kept] = [frame_dims, state.frame_dims].map(|[_, height, width]| Size { width, height });
            let remedy = "call `clear()`, or crop to one size";
            fail!(InvalidArgument, "`{name}` becomes {size}, but the frames so far are {kept}; {remedy}");
        }
        let [channels, height, width] = frame_dims;
        element_count(&[self.frames, channels, height, width], dtype)?;
        let (dropped, len) = if self.is_full(state) { (1, self.frames) } else { (0, state.len + 1) };
        Ok((self.slot(state, state.len), RingState { start: self.slot(state, dropped), len, frame_dims }))
    }

    /// The dims of the clip as a batch of one, and the copies that fill it, oldest frame first. Until the ring is full,
    /// its frames repeat cyclically.
    pub fn clip(self, state: RingState) -> Result<([usize; 5], impl Iterator<Item = PlaneCopy>)> {
        if state.len == 0 {
            fail!(NotReady, "the ClipBuffer is empty; it needs a finished `push` first");
        }
        let (frames, [channels, height, width]) = (self.frames, state.frame_dims);
        // The strides count planes.
        let (dims, frame_stride, channel_stride) = match self.layout {
            ClipLayout::Cthw => ([1, channels, frames, height, width], 1, frames),
            ClipLayout::Tchw => ([1, frames, channels, height, width], channels, 1),
        };
        element_count(&dims, DType::Uint8)?;
        let len = height * width;
        let copies = (0..frames).flat_map(move |time| {
            let slot = self.slot(state, time % state.len);
            (0..channels).map(move |channel| {
                let to = (time * frame_stride + channel * channel_stride) * len;
                PlaneCopy { slot, from: channel * len, to, len }
            })
        });
        Ok((dims, copies))
    }

    /// The slot that is `index` after that of the oldest frame.
    fn slot(&self, state: RingState, index: usize) -> usize {
        state.start.wrapping_add(index) % (self.frames + 1)
    }
}
