//! A frame allocates nothing once its plan has run.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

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
    let input = noise(1, 90 * 70 * 3 / 2);
    for &like in Library::ALL {
        for turns in [0, 1] {
            let resize = Some(Resize { like, ..Resize::new(Sizing::shortest_edge(40)) });
            let spec = Spec { resize, pad: Some(Pad::new(PadTo::MultipleOf(32))), ..Spec::default() };
            let pixels = Pixels::new(&input, Size::new(90, 70), PixelFormat::NV12).unwrap();
            let (pixels, mut prep) =
                (pixels.oriented(Orientation::new(turns, false)), Preprocessor::new(spec).unwrap());
            let mut tensor = prep.run(&pixels).unwrap().tensor;
            let before = ALLOCATIONS.get();
            prep.run_into(&pixels, &mut tensor).unwrap();
            assert_eq!(ALLOCATIONS.get(), before);
        }
    }
}
