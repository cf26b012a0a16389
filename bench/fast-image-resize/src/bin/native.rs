//! Races the crate against fast_image_resize, which picks the CPU's widest vectors, and prints each row as JSON.
//! Its arguments are a preset, a width and a height, and the picture's RGBA comes on standard input.

use std::error::Error;
use std::hint::black_box;
use std::io::{Read, stdin};
use std::time::Instant;

use peer::Peer;
use tensorprep::{Frame, Mapping, PixelFormat, Pixels, Preprocessor, Size, Spec};

const ROUNDS: usize = 201;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, preset, width, height] = &*std::env::args().collect::<Vec<_>>() else {
        return Err("usage: native imagenet|clip WIDTH HEIGHT < pixels".into());
    };
    let (size, is_clip) = (Size { width: width.parse()?, height: height.parse()? }, preset == "clip");
    let mut rgba = vec![0; 4 * size.width * size.height];
    stdin().read_exact(&mut rgba)?;

    let mut prep = Preprocessor::new(if is_clip { Spec::clip() } else { Spec::imagenet() })?;
    let pixels = Pixels::new(&rgba, size, PixelFormat::RGBA)?;
    let Frame { mut tensor, mapping } = prep.run(&pixels)?;
    let (width, height, side) = (size.width as u32, size.height as u32, mapping.size.width as u32);
    let mut peer = Peer::new(width, height, side, &shown(&mapping), is_clip, &tables(prep.spec())?);
    peer.pixels().copy_from_slice(&rgba);

    let mut times = [Vec::new(), Vec::new()];
    for round in 0..ROUNDS {
        for turn in [round % 2, 1 - round % 2] {
            let start = Instant::now();
            if turn == 0 {
                prep.run_into(&pixels, &mut tensor)?;
            } else {
                black_box(peer.run());
            }
            times[turn].push(start.elapsed());
        }
    }
    let largest = tensor.iter().zip(peer.tensor()).fold(0.0, |largest, (a, b)| (a - b).abs().max(largest));
    assert!(largest < 0.02, "the peer is {largest} from our tensor, which is over a level");
    for (name, mut times) in ["tensorprep", "fast_image_resize"].into_iter().zip(times) {
        times.sort();
        println!(r#"{{ "name": "{name}", "ms": {} }}"#, 1e3 * times[ROUNDS / 2].as_secs_f64());
    }
    Ok(())
}

/// The source rectangle that shows in the tensor.
fn shown(&Mapping { scale_x, scale_y, offset_x, offset_y, size, .. }: &Mapping) -> [f64; 4] {
    [-offset_x / scale_x, -offset_y / scale_y, size.width as f64 / scale_x, size.height as f64 / scale_y]
}

/// Each channel's value for each level, as the tensor of a grey ramp.
fn tables(spec: &Spec) -> Result<Vec<f32>, Box<dyn Error>> {
    let ramp: Vec<u8> = (0..=255).flat_map(|level| [level; 4]).collect();
    let mut normalize = Preprocessor::new(Spec { resize: None, crop: None, ..spec.clone() })?;
    let frame = normalize.run(Pixels::new(&ramp, Size { width: 256, height: 1 }, PixelFormat::RGBA)?)?;
    Ok(frame.tensor.into_iter().collect())
}
