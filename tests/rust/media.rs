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
