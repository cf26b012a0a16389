//! Sampling random parameters with torchvision's distributions. The order of the draws must not change, or stored seeds
//! would give other results.

use super::options::{Flip, SampleCrop, SampleOptions};
use super::params::{ColorStep, SampleParams};
use crate::augment::crop_box::{random_position, resized_crop};
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::rng::Rng;

/// Selects one of a seed's independent random draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleKey {
    /// A draw by its position in a sequence.
    Draw(u32),
    /// The draw for one sample of a dataset, in whatever order the samples are read.
    Item {
        /// The epoch.
        epoch: u32,
        /// The sample's index.
        index: u32,
    },
}

/// The parameters for an image of this size.
pub fn draw_sample(options: &SampleOptions, image: Size, seed: u32, key: SampleKey) -> Result<SampleParams> {
    options.check()?;
    image.check_picture(&"size")?;
    let rng = &mut match key {
        SampleKey::Draw(number) => Rng::stream(seed, number),
        SampleKey::Item { epoch, index } => Rng::keyed(&[seed, index, epoch]),
    };
    let mut params = SampleParams::default();
    if options.rotate90 {
        params.quarter_turns = rng.up_to(3) as u8;
    }
    if let Some(crop) = options.crop {
        draw_crop(crop, options.rotate90, image, &mut params, rng)?;
    }
    params.horizontal_flip = rng.bernoulli(0.5) && matches!(options.flip, Some(Flip::Horizontal | Flip::Both));
    params.vertical_flip = rng.bernoulli(0.5) && matches!(options.flip, Some(Flip::Vertical | Flip::Both));
    for (op, range) in options.color_jitter.ranges() {
        // Inserting each step at a random index is a uniform shuffle.
        let index = rng.up_to(params.color_steps.len());
        params.color_steps.insert(index, ColorStep { op, factor: rng.between(range) });
    }
    Ok(params)
}

/// If the crop will be rotated by 90 or 270 degrees, its width and height are swapped, so that every result has the
/// requested size.
fn draw_crop(crop: SampleCrop, may_rotate: bool, image: Size, params: &mut SampleParams, rng: &mut Rng) -> Result<()> {
    let SampleCrop { size, scale, ratio: [narrowest, widest] } = crop;
    if let Some(scale) = scale {
        let orientation = params.orientation();
        let ratio = if orientation.transpose { [1.0 / widest, 1.0 / narrowest] } else { crop.ratio };
        params.crop = Some(resized_crop(image, scale, ratio, rng));
        params.size = Some(orientation.turn(size));
        return Ok(());
    }
    let fits = |params: &SampleParams| image.contains(params.orientation().turn(size));
    if may_rotate && !fits(params) {
        // The crop may fit in the other orientation, which leaves two of the four rotations.
        params.quarter_turns ^= 1;
    }
    if !fits(params) {
        fail!(InvalidArgument, "`options.crop` is {size}, but the image is only {image}; pad it, or give a `scale`");
    }
    params.crop = Some(random_position(params.orientation().turn(size), image, rng));
    Ok(())
}
