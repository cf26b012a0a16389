//! Patches and mirrored padding, against their definitions. `tests/node/processors.test.mjs` compares with Python.

use tensorprep::ndarray::{Array3, Axis, stack};
use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::seeded::noise;

fn picture(seed: u32, width: usize, height: usize) -> Array3<u8> {
    Array3::from_shape_vec((height, width, 3), noise(seed, 3 * width * height)).unwrap()
}

#[test]
fn patches_are_a_permutation_of_the_frames() {
    // The second is wide enough to be written without a band.
    for (width, height, merge, frames) in [(5, 3, 2, 2), (260, 2, 1, 3), (1, 1, 3, 1)] {
        let images = [0, 1, 2, 3, 4].map(|seed| picture(seed, 3 * merge * width, 2 * merge * height));
        let clip = images.each_ref().map(|image| Pixels::try_from(image.view()).unwrap());
        let groups = images.len().div_ceil(frames);
        let filled: Vec<_> = (0..groups * frames).map(|index| images[index.min(4)].view()).collect();
        let axes = stack(Axis(0), &filled).unwrap();
        let axes = axes.to_shape(vec![groups, frames, 2, merge, height, 3, merge, width, 3]).unwrap();
        for (layout, order) in
            [(Layout::Nchw, [0, 2, 5, 3, 6, 8, 1, 4, 7]), (Layout::Nhwc, [0, 2, 5, 3, 6, 1, 4, 7, 8])]
        {
            let mut prep = Preprocessor::new(Spec { layout, ..Spec::default() }).unwrap();
            let patches = prep.run_patches(&clip, Patches { size: Size::new(width, height), merge, frames }).unwrap();
            assert_eq!(patches.dim(), (groups * 6 * merge * merge, 3 * frames * width * height));
            assert!(
                patches.iter().copied().eq(axes.view().permuted_axes(&order[..]).iter().map(|&level| f32::from(level)))
            );
        }
    }
}

#[test]
fn mirrored_padding_is_numpys() {
    let row = Pixels::new(&[1, 2, 3], Size::new(3, 1), PixelFormat::GRAY).unwrap();
    for (mirror, expected) in
        [(Mirror::Reflect, [1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3]), (Mirror::Symmetric, [3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1])]
    {
        let pad = Pad { mirror: Some(mirror), ..Pad::new(PadTo::Size(Size::new(11, 3))) };
        let spec = Spec { color: Color::Gray, pad: Some(pad), ..Spec::default() };
        let frame = Preprocessor::<u8>::with_element(spec).unwrap().run(&row).unwrap();
        assert_eq!(frame.tensor.as_slice().unwrap(), expected.repeat(3));
        assert_eq!(frame.mapping.content, Rect::new(4, 1, 3, 1));
    }
}
