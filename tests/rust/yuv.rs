//! Whole frames against PyAV's conversion, through the crate's own API.

use tensorprep::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json;
use crate::seeded::{cases, digest, noise, word};

#[test]
fn frames_equal_pyav_byte_for_byte() {
    let all = cases(include_str!("../fixtures/media.json"));
    let frames: Vec<_> = all.iter().filter(|case| case["siting"].is_string()).collect();
    assert!(frames.len() > 100);
    for case in frames {
        let [seed, count, bits, width, height] =
            ["seed", "count", "bits", "width", "height"].map(|key| json::count(&case[key]));
        let [format, matrix, siting] = ["format", "matrix", "siting"].map(|key| case[key].as_str().unwrap());
        let bytes: Vec<u8> = (0..count as u32)
            .flat_map(|index| {
                (word(seed as u32, index) >> (32 - bits)).to_le_bytes().into_iter().take(bits.div_ceil(8))
            })
            .collect();
        let frame = Pixels::new(&bytes, Size::new(width, height), PixelFormat::named(format).unwrap()).unwrap();
        let frame = frame.with_yuv(Matrix::named(matrix).unwrap(), case["fullRange"] == true);
        let rgb = yuv_to_rgb(&frame, ChromaSiting::named(siting).unwrap()).unwrap();
        assert_eq!(digest(rgb.as_slice().unwrap()), case["digest"], "{case}");
    }
}

#[test]
fn nv12_gives_what_its_planes_give_apart() {
    let (size, luma, u, v) = (Size::new(21, 13), noise(1, 21 * 13), noise(2, 11 * 7), noise(3, 11 * 7));
    let interleaved: Vec<u8> = u.iter().zip(&v).flat_map(|(&u, &v)| [u, v]).collect();
    let convert = |bytes: Vec<u8>, format| yuv_to_rgb(&Pixels::new(&bytes, size, format).unwrap(), ChromaSiting::Left);
    let together = convert([&luma[..], &interleaved].concat(), PixelFormat::NV12).unwrap();
    assert_eq!(together, convert([luma, u, v].concat(), PixelFormat::I420).unwrap());
}

#[test]
fn a_rectangle_has_the_pixels_that_the_whole_frame_has_there() {
    // Bytes for each of swscale's three formulas, for 16-bit samples and for interleaved ones.
    let frames = [("i420", 70, 22, 2310), ("i420p10", 70, 22, 4620), ("nv12", 70, 21, 2240), ("i444p12", 69, 21, 8694)];
    for (format, width, height, length) in frames {
        let (bytes, size, format) = (noise(7, length), Size::new(width, height), PixelFormat::named(format).unwrap());
        let whole = yuv_to_rgb(&Pixels::new(&bytes, size, format).unwrap(), ChromaSiting::Left).unwrap();
        let picture = stream::Picture::new(size, format).unwrap();
        for (x, right) in (0..width).flat_map(|x| (x + 1..=width).map(move |right| (x, right))) {
            let (y, width) = (x % height, right - x);
            let height = 1 + right % (height - y);
            let (rect, mut part) = (Rect::new(x, y, width, height), vec![0u8; 4 * width * height]);
            stream::yuv_to_rgba_into(&picture, ChromaSiting::Left, rect, &bytes, &mut part).unwrap();
            let pixel = |x, y| [whole[[y, x, 0]], whole[[y, x, 1]], whole[[y, x, 2]], 255];
            let expected = (y..y + height).flat_map(|y| (x..x + width).flat_map(move |x| pixel(x, y)));
            assert_eq!(part, expected.collect::<Vec<_>>(), "{format}, {rect}");
        }
    }
}
