//! Takes a JPEG or a PNG to the tensor that an ImageNet classifier expects.
//!
//! ```sh
//! cargo run --release --example photo_to_tensor -- examples/classify/photos/cat.jpg
//! ```

use std::error::Error;

use image::{DynamicImage, ImageDecoder, ImageReader};
use tensorprep::ndarray::{ArrayView3, Axis};
use tensorprep::{Pixels, Preprocessor, Spec};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: photo_to_tensor <photo>")?;

    // As `ImageOps.exif_transpose(Image.open(path)).convert("RGB")` in Python.
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut photo = DynamicImage::from_decoder(decoder)?;
    photo.apply_orientation(orientation);
    let photo = photo.into_rgb8();
    let image = ArrayView3::from_shape((photo.height() as usize, photo.width() as usize, 3), &photo)?;

    let frame = Preprocessor::new(Spec::imagenet())?.run(Pixels::try_from(image)?)?;

    println!("{} became {:?}", frame.mapping.source, frame.tensor.shape());
    for (name, channel) in ["red", "green", "blue"].iter().zip(frame.tensor.axis_iter(Axis(1))) {
        println!("mean of {name}: {:.4}", channel.mean().unwrap_or_default());
    }
    Ok(())
}
