//! Scenarios for augmenting an image with its labels.

use tensorprep::ndarray::{Array3, IxDyn};
use tensorprep::stream::*;
use tensorprep::*;

use super::draw::{Draw, MAX_BYTES};

fn range(draw: &mut Draw, max: f64) -> [f64; 2] {
    let low = draw.number(max / 2.0);
    [low, low + draw.number(max / 2.0)]
}

/// Whatever is drawn must fit the image.
pub fn sample_draws(draw: &mut Draw) -> Result<()> {
    let [brightness, contrast, saturation, hue] = [2.0, 2.0, 2.0, 0.5].map(|max| draw.maybe(|draw| range(draw, max)));
    let options = SampleOptions {
        crop: draw.maybe(|draw| SampleCrop {
            size: draw.size(20),
            scale: draw.maybe(|draw| range(draw, 1.5)),
            ratio: range(draw, 4.0),
        }),
        flip: draw.maybe(Draw::variant),
        rotate90: draw.flag(),
        color_jitter: ColorJitter { brightness, contrast, saturation, hue },
    };
    let (mut transform, image) = (SampleTransform::new(options, draw.integer(0, 65_535) as u32)?, draw.size(40));
    for params in [transform.sample(image)?, transform.sample_item(image, u32::MAX, 7)?] {
        SampleJob::new(params, image).unwrap();
    }
    Ok(())
}

pub fn sample_jobs(draw: &mut Draw) -> Result<()> {
    let (image, steps) = (draw.size(30), draw.integer(0, 3));
    let params = SampleParams {
        crop: draw.maybe(|draw| draw.rect(image)),
        size: draw.maybe(|draw| draw.size(30)),
        horizontal_flip: draw.flag(),
        vertical_flip: draw.flag(),
        quarter_turns: draw.count(0, 3) as u8,
        color_steps: draw.list(steps, |draw| ColorStep { op: draw.variant(), factor: draw.number(0.5) }),
    };
    let (job, Size { width, height }) = (SampleJob::new(params, image)?, image);
    let channels = draw.pick(&[1, 3, 3, 4]);
    let floats: Array3<f32> = draw.array((channels, height, width)).mapv(|value| value as f32);
    _ = (job.image(&floats), job.image(&floats.mapv(|value| value as u8)), job.mask(&floats));
    let dims = draw.pick(&[&[][..], &[8], &[2, 4], &[0, 5], &[2, 3, 2]]);
    _ = (job.boxes(&draw.array(IxDyn(dims))), job.points(&draw.array(IxDyn(dims))));

    let (part, (dtype, dims, data)) = (draw.variant(), draw.tensor(&[channels, height, width]));
    let tensor = TensorRef::new("part", dtype, &dims, &data)?;
    let (dims, dtype) = job.result_of(part, &tensor)?;
    let mut output = draw.buffer((dims.iter().product::<usize>() * dtype.size()).min(MAX_BYTES));
    job.write(part, &tensor, &mut output, &mut Scratch::default())
}
