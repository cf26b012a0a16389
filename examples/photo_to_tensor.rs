//! Takes a picture file to the tensor that an ImageNet classifier expects.
//!
//! ```sh
//! cargo run --release --features decode --example photo_to_tensor -- examples/classify/photos/cat.jpg
//! ```

use std::error::Error;

use tensorprep::ndarray::Axis;
use tensorprep::{Pixels, Preprocessor, Spec, decode_image};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: photo_to_tensor <photo>")?;

    // As `ImageOps.exif_transpose(Image.open(path)).convert("RGB")` in Python.
    let photo = decode_image(&std::fs::read(path)?)?;
    let frame = Preprocessor::new(Spec::imagenet())?.run(Pixels::try_from(photo.view())?)?;

    println!("{} became {:?}", frame.mapping.source, frame.tensor.shape());
    for (name, channel) in ["red", "green", "blue"].iter().zip(frame.tensor.axis_iter(Axis(1))) {
        println!("mean of {name}: {:.4}", channel.mean().unwrap_or_default());
    }
    Ok(())
}
