//! Scenarios for patches, and for the model-specific steps.

use tensorprep::stream::*;
use tensorprep::*;

use super::draw::{Draw, MAX_BYTES};
use super::pictures::spec;

pub fn patches(draw: &mut Draw) -> Result<()> {
    let patches = Patches { size: draw.size(3), merge: draw.count(1, 2), frames: draw.count(1, 3) };
    let pad = Pad { mirror: draw.maybe(Draw::variant), ..Pad::new(PadTo::MultipleOf(12)) };
    let (spec, size) = (Spec { crop: None, pad: Some(pad), ..spec(draw, 20) }, Size::new(draw.integer(8, 20), 9));
    let bytes = draw.bytes(3 * size.width * size.height);
    let pixels = Pixels::new(&bytes, size, PixelFormat::RGB)?;
    let plan = Plan::new(&spec, OutputType::Float16, &Request::whole(Picture::new(size, PixelFormat::RGB)?))?;
    if plan.output_bytes(3) > MAX_BYTES {
        return Ok(());
    }
    let (input, mut output) = (draw.buffer(plan.storage().bytes), draw.buffer(plan.output_bytes(3) + 2));
    let frames = draw.count(0, 1)..draw.count(1, 3);
    _ = plan.run_patches(&input, &mut output, draw.count(0, 1), (patches, frames), &mut Scratch::default());
    Preprocessor::new(spec)?.run_patches(&vec![pixels; draw.length(3)], patches).map(drop)
}

pub fn steps(draw: &mut Draw) -> Result<()> {
    let shape = (draw.integer(0, 30), draw.integer(0, 30), draw.pick(&[3, 3, 3, 4]));
    let picture = draw.array(shape).mapv(|value| (value * 25.0) as u8);
    _ = (byte_gray(&picture), float_gray(&picture, draw.number(1.0)));
    let bounds = ink_bounds(&picture, draw.variant())?;
    let (height, width, _) = picture.dim();
    assert!(bounds.width > 0 && bounds.x + bounds.width <= width && bounds.y + bounds.height <= height);
    let crop = PoseCrop { size: draw.size(20), normalize_factor: draw.number(400.0) };
    pose_crop(&picture, [(); 4].map(|()| draw.number(40.0) - 4.0), crop).map(drop)
}
