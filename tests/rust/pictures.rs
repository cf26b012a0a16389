//! Picture files against Pillow, and plans that run in bands.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use serde_json::Value as Json;
use tensorprep::ndarray::Array3;
use tensorprep::stream::{Picture, Plan, Request, Scratch};
use tensorprep::*;

use crate::json::{count, spec};
use crate::seeded::{cases, digest, noise};

const FILES: &[u8] = include_bytes!("../fixtures/pictures.bin");

fn file_of(case: &Json) -> &'static [u8] {
    &FILES[count(&case["start"])..][..count(&case["length"])]
}

fn digest_of_planes<T: bytemuck::Pod>(picture: &Array3<T>) -> String {
    let planes: Vec<T> = picture.view().permuted_axes([2, 0, 1]).iter().copied().collect();
    digest(bytemuck::cast_slice(&planes))
}

#[test]
fn files_give_pillows_pixels() {
    let cases = cases(include_str!("../fixtures/pictures.json"));
    for case in cases.iter().filter(|case| case["name"].is_string()) {
        let (name, file) = (&case["name"], file_of(case));
        let rgb = decode_image(file).unwrap();
        assert_eq!(rgb.shape(), [count(&case["dims"][1]), count(&case["dims"][2]), 3], "{name}");
        assert_eq!(digest_of_planes(&rgb), case["rgb"], "{name}");

        let StoredImage { samples, palette } = decode_stored_image(file).unwrap();
        let stored = match &samples {
            StoredSamples::Uint8(samples) => digest_of_planes(samples),
            StoredSamples::Uint16(samples) => digest_of_planes(samples),
        };
        assert_eq!(stored, case["stored"], "{name}");
        assert_eq!(palette.map(|colors| digest(colors.as_flattened())).as_deref(), case["palette"].as_str(), "{name}");
    }
}

#[test]
fn a_cut_off_or_unknown_file_is_refused() {
    let error = decode_image(b"P5 2 2 255\n\0").unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::Decode, "`file` is a PNM file that is cut off after 12 bytes")
    );
    assert_eq!(decode_image(b"II*\0").unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(decode_image(b"P5 40000 2 255\n").unwrap_err().kind(), ErrorKind::TooLarge);
}

/// Each band is given only its own rows, in a buffer that panics on a read past them.
#[test]
fn bands_equal_one_run() {
    let specs = serde_json::json!([
        {},
        { "resize": { "shortestEdge": 256 }, "crop": { "width": 224, "height": 224 } },
        { "resize": { "width": 150, "height": 1900, "filter": "lanczos" }, "layout": "nhwc" },
        { "resize": { "width": 100, "height": 90, "like": "torch-f32" }, "pad": { "width": 120, "height": 130 } },
        { "resize": { "width": 70, "height": 70, "filter": "nearest" }, "crop": { "width": 99, "height": 99 } },
        { "resize": { "longestEdge": 900, "like": "opencv" } },
        { "resize": { "longestEdge": 900, "like": "opencv" }, "color": "gray" },
        { "resize": { "longestEdge": 60 }, "pad": { "width": 200, "height": 200, "mirror": "reflect" } },
    ]);
    let (size, scratch) = (Size::new(1800, 1300), &mut Scratch::default());
    let pixels = noise(1, 4 * size.width * size.height);
    for (spec, (turns, flip)) in specs.as_array().unwrap().iter().map(spec).flat_map(|spec| {
        [(0, false), (0, true), (2, false), (1, false), (3, true)].map(|orientation| (spec.clone(), orientation))
    }) {
        let picture = Picture::new(size, PixelFormat::RGBA).unwrap().oriented(Orientation::new(turns, flip));
        let plan = Plan::new(&spec, OutputType::Float32, &Request::whole(picture)).unwrap();
        let rows_of = |rows: std::ops::Range<usize>| {
            let Rect { x, width, .. } = plan.storage().rect;
            let rows = rows.map(|y| &pixels[4 * (y * size.width + x)..][..4 * width]);
            crate::bad_input::BoundsChecked(rows.collect::<Vec<_>>().concat())
        };
        let [mut whole, mut in_bands] = [0_u8, 0xff].map(|fill| vec![fill; plan.output_bytes(1)]);
        let Rect { y, height, .. } = plan.storage().rect;
        plan.run(&rows_of(y..y + height), &mut whole, 0, scratch).unwrap();

        let bands = plan.bands();
        assert!(bands.len() > 1 && bands.is_sorted_by(|a, b| a.start <= b.start && a.end <= b.end), "{spec:?}");
        for (band, rows) in bands.into_iter().enumerate() {
            plan.run_band(band, &rows_of(rows), &mut in_bands, 0, scratch).unwrap();
        }
        assert!(whole == in_bands, "{spec:?}, turned {turns} times");
    }
}
