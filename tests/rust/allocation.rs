//! A frame allocates nothing once its plan has run.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use serde_json::json;
use tensorprep::buffer::Scratch;
use tensorprep::pipeline::Target;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::frames::{plan, run};
use crate::seeded::noise;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: both methods pass their arguments on to the system's allocator.
#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_frame_allocates_nothing() {
    for like in ["pillow", "torch-u8", "torch-f32", "opencv"] {
        for turns in [0, 1] {
            let spec = json!({ "resize": { "shortestEdge": 40, "like": like }, "pad": { "multipleOf": 32 } });
            let plan = plan(&spec, &json!({ "width": 90, "height": 70, "format": "nv12", "turns": turns }), &json!({}))
                .unwrap();
            let (input, mut scratch) = (noise(1, plan.storage().bytes), Scratch::default());
            let mut output = run(&plan, &input, &mut scratch);
            let before = ALLOCATIONS.get();
            plan.run(&input.as_slice(), &mut output, Target::default(), &mut scratch).unwrap();
            assert_eq!(ALLOCATIONS.get(), before);
        }
    }
}
