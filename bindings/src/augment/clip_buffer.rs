//! `ClipBuffer`, whose frames stay in JavaScript's memory.

use js_sys::Array;
use tensorprep::stream::{ClipRing, DType, PlaneCopy, RingState};
use tensorprep::{ClipLayout, limits};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Bytes, Field, Record, Result, Unknown};

/// JavaScript's name for each of [`LAYOUTS`]. It has the batch axis too.
const LAYOUT_NAMES: [&str; 2] = ["ncthw", "ntchw"];
const LAYOUTS: [ClipLayout; 2] = [ClipLayout::Cthw, ClipLayout::Tchw];

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** The checked options of a `ClipBuffer`. `layout` is an index into the list of layouts. */
export interface ClipRing { frames: number; layout: number }
/** See `RingState` in the crate. */
export interface RingState { start: number; len: number; frameDims: number[] }
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "ClipRing")]
    pub type JsRing;
    #[wasm_bindgen(method, getter)]
    fn frames(this: &JsRing) -> usize;
    #[wasm_bindgen(method, getter)]
    fn layout(this: &JsRing) -> usize;

    #[wasm_bindgen(typescript_type = "RingState")]
    pub type JsRingState;
    #[wasm_bindgen(method, getter)]
    fn start(this: &JsRingState) -> usize;
    #[wasm_bindgen(method, getter)]
    fn len(this: &JsRingState) -> usize;
    #[wasm_bindgen(method, getter, js_name = frameDims)]
    fn frame_dims(this: &JsRingState) -> Dims;

    #[wasm_bindgen(typescript_type = "number[]")]
    pub type Dims;
    #[wasm_bindgen(method)]
    fn at(this: &Dims, index: isize) -> usize;
}

// Through `js_sys`, each plane would cost three calls out of wasm.
#[wasm_bindgen(inline_js = "
export function copy_plane(slots, slot, from, length, clip, to) {
  clip.set(slots[slot].subarray(from, from + length), to);
}")]
extern "C" {
    fn copy_plane(slots: &Array, slot: usize, from: usize, len: usize, clip: &Bytes, to: usize);
}

impl JsRing {
    fn read(&self) -> Result<ClipRing> {
        Ok(ClipRing::new(self.frames(), LAYOUTS[self.layout()])?)
    }
}

impl Dims {
    /// The last three: `[C, H, W]`.
    fn read(&self) -> [usize; 3] {
        [-3, -2, -1].map(|index| self.at(index))
    }
}

/// An empty buffer has no state.
fn read_state(state: Option<JsRingState>) -> RingState {
    let read = |js: JsRingState| RingState { start: js.start(), len: js.len(), frame_dims: js.frame_dims().read() };
    state.map(read).unwrap_or_default()
}

/// Checks the options of a clip buffer, and the layout of its spec.
#[wasm_bindgen(js_name = clipRingNew, unchecked_return_type = "ClipRing")]
pub fn clip_ring_new(spec_layout: &Unknown, frames: &Unknown, layout: &Unknown) -> Result<JsValue> {
    ClipRing::check_spec_layout(Field::new("spec.layout", spec_layout)?.choice_or_default()?, "options.layout")?;
    let frames = Field::new("options.frames", frames)?.count(1, limits::BATCH)?;
    let layout = Field::new("options.layout", layout)?.optional(|name| name.position_in(&LAYOUT_NAMES))?;
    Ok(Record::new().with("frames", &frames).with("layout", &layout.unwrap_or(0)).into())
}

#[wasm_bindgen(js_name = clipRingIsFull)]
pub fn clip_ring_is_full(ring: &JsRing, state: Option<JsRingState>) -> Result<bool> {
    Ok(ring.read()?.is_full(read_state(state)))
}

/// The slot for a new frame, and the state once it is written there.
#[wasm_bindgen(js_name = clipRingPush, unchecked_return_type = "{ slot: number; state: RingState }")]
pub fn clip_ring_push(ring: &JsRing, state: Option<JsRingState>, dims: &Dims, dtype: &Unknown) -> Result<JsValue> {
    let dtype = Field::new("type", dtype)?.choice()?;
    let (slot, RingState { start, len, frame_dims }) =
        ring.read()?.push(read_state(state), "source", dims.read(), dtype)?;
    let state = Record::new().with("start", &start).with("len", &len).with("frameDims", &&frame_dims[..]);
    Ok(Record::new().with("slot", &slot).with("state", &state).into())
}

/// Makes the clip from the bytes of the `slots`. The planes never enter wasm memory.
#[wasm_bindgen(js_name = clipRingTensor)]
pub fn clip_ring_tensor(
    ring: &JsRing,
    state: Option<JsRingState>,
    #[wasm_bindgen(unchecked_param_type = "Uint8Array[]")] slots: &Array,
    dtype: &Unknown,
    allocate: &Allocate,
) -> Result<()> {
    let size = Field::new("type", dtype)?.choice::<DType>()?.size();
    let (dims, copies) = ring.read()?.clip(read_state(state))?;
    let clip = allocate.result_of(&dims)?;
    for PlaneCopy { slot, from, to, len } in copies {
        copy_plane(slots, slot, from * size, len * size, &clip, to * size);
    }
    Ok(())
}
