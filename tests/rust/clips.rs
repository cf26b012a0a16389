//! One seed gives the same bytes here as in Node and the browsers, which check the same file.

use serde_json::json;
use tensorprep::buffer::Scratch;
use tensorprep::clip::{Job, Options, Workbench, draw};
use tensorprep::geometry::Size;
use tensorprep::rng::Rng;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json::{field, to_json};
use crate::seeded::{cases, digest, noise};

#[test]
fn a_seed_gives_the_saved_bytes() {
    let saved = &cases(include_str!("../fixtures/saved/clip-seed.json"))[0];
    let options = Options::read(&field("options", &saved["options"])).unwrap();
    let size = Size::read_picture(&field("clip", &saved["clip"])).unwrap();
    let (seed, count) = (saved["options"]["seed"].as_u64().unwrap(), saved["clip"]["frames"].as_u64().unwrap());
    let bytes = 3 * size.area() as usize;
    let source = json!({ "width": size.width, "height": size.height, "channels": 3, "byteLength": bytes });
    for (stream, expected) in saved["digests"].as_array().unwrap().iter().enumerate() {
        let params = to_json(draw(&options, size, &mut Rng::stream(seed as u32, stream as u32)).into());
        let mut job = Job::new(options.clone(), &field("params", &params), size, count as usize).unwrap();
        let mut output = vec![0.0_f32; job.dims().iter().product()];
        for index in 0..count as usize {
            job.prepare(index, &field("frame", &source)).unwrap();
            let input = noise(index as u32, bytes);
            job.run(index, &input.as_slice(), &mut output, &mut Scratch::default(), &mut Workbench::default()).unwrap();
        }
        assert_eq!(digest(bytemuck::cast_slice(&output)), *expected, "{params}");
    }
}
