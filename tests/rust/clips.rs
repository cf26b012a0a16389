//! Clips. One seed gives the same bytes here as in Node and the browsers, which check the same file.

use bytemuck::cast_slice;
use tensorprep::ndarray::{Array2, array};
use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json::{count, field, size};
use crate::seeded::{cases, digest, noise};

#[test]
fn a_seed_gives_the_saved_bytes() {
    let saved = &cases(include_str!("../fixtures/saved/clip-seed.json"))[0];
    let (given, size) = (&saved["options"], size(&saved["clip"]));
    let options: VideoTransformOptions = field(given).read().unwrap();
    let bytes: Vec<_> =
        (0..count(&saved["clip"]["frames"])).map(|index| noise(index as u32, 3 * size.width * size.height)).collect();
    let clip: Vec<_> = bytes.iter().map(|frame| Pixels::new(frame, size, PixelFormat::RGB).unwrap()).collect();
    let other = Pixels::new(&[0], Size::square(1), PixelFormat::GRAY).unwrap();
    let mut transform = VideoTransform::new(options, count(&given["seed"]) as u32).unwrap();
    for expected in saved["digests"].as_array().unwrap() {
        // A call that fails uses up no draw.
        assert!(transform.run(&[clip[0].clone(), other.clone()]).is_err());
        let (tensor, params) = transform.run(&clip).unwrap();
        assert_eq!(digest(cast_slice(tensor.as_slice().unwrap())), *expected, "{params:?}");
    }
}

#[test]
fn a_buffer_keeps_the_last_frames_and_repeats_them_until_it_is_full() {
    for layout in [ClipLayout::Cthw, ClipLayout::Tchw] {
        let mut buffer =
            ClipBuffer::new(Preprocessor::<u8>::with_element(Spec::default()).unwrap(), 3, layout).unwrap();
        for (level, expected) in [(10, [10, 10, 10]), (20, [10, 20, 10]), (30, [10, 20, 30]), (40, [20, 30, 40])] {
            buffer.push(Pixels::try_from(array![[[level, level + 1, level + 2]]].view()).unwrap()).unwrap();
            assert!(buffer.push(Pixels::try_from(Array2::zeros((2, 2)).view()).unwrap()).is_err());
            let by_time = Array2::from_shape_fn((3, 3), |(time, channel)| expected[time] + channel as u8);
            let expected = if layout == ClipLayout::Tchw { by_time.view() } else { by_time.t() };
            assert_eq!(buffer.tensor().unwrap().into_shape_with_order((3, 3)).unwrap(), expected);
            assert_eq!(buffer.is_full(), level >= 30);
        }
        buffer.clear();
        assert_eq!(buffer.tensor().unwrap_err().kind(), ErrorKind::NotReady);
    }
}
