//! Drawing parameters with torchvision's distributions. The order of draws is fixed: seeds must keep their meaning.

use super::options::{Flip, SampleCrop, SampleOptions};
use super::params::{ColorStep, SampleParams};
use crate::augment::crop_box::{place, resized_crop};
use crate::error::{Result, fail};
use crate::geometry::Size;
use crate::rng::Rng;

/// Which draw of a seed. No draw depends on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleKey {
    /// The next in a row of draws, by its number.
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
    params.horizontal_flip = rng.chance(0.5) && matches!(options.flip, Some(Flip::Horizontal | Flip::Both));
    params.vertical_flip = rng.chance(0.5) && matches!(options.flip, Some(Flip::Vertical | Flip::Both));
    for (op, range) in options.color_jitter.ranges() {
        // Each goes in at a random place, which makes all orders equally likely.
        let place = rng.up_to(params.color_steps.len());
        params.color_steps.insert(place, ColorStep { op, factor: rng.between(range) });
    }
    Ok(params)
}

/// A crop that will be turned on its side is cut on its side, so that every result has the size that was asked for.
fn draw_crop(crop: SampleCrop, may_turn: bool, image: Size, params: &mut SampleParams, rng: &mut Rng) -> Result<()> {
    let SampleCrop { size, scale, ratio: [narrowest, widest] } = crop;
    if let Some(scale) = scale {
        let orientation = params.orientation();
        let ratio = if orientation.transpose { [1.0 / widest, 1.0 / narrowest] } else { crop.ratio };
        params.crop = Some(resized_crop(image, scale, ratio, rng));
        params.size = Some(orientation.turn(size));
        return Ok(());
    }
    let fits = |params: &SampleParams| image.holds(params.orientation().turn(size));
    if may_turn && !fits(params) {
        // It may fit only one way up, which leaves two of the four turns.
        params.quarter_turns ^= 1;
    }
    if !fits(params) {
        fail!(InvalidArgument, "`options.crop` is {size}, but the image is only {image}; pad it, or give a `scale`");
    }
    params.crop = Some(place(params.orientation().turn(size), image, rng));
    Ok(())
}
