//! Scenarios for frames and clips.

use tensorprep::ndarray::{Array3, Array4, IxDyn, arr0};
use tensorprep::stream::*;
use tensorprep::*;

use super::draw::{BoundsChecked, Draw, MAX_BYTES};

const FORMATS: &str =
    "rgba rgb bgra bgr rgbx bgrx gray nv12 i420 i420a i422 i422a i444 i444a i420p10 i420ap10 i422p12 i444ap12";

/// The longest side to draw. Only a plan can afford the real limit, since it need not be run.
fn longest(draw: &mut Draw, most: usize) -> usize {
    if draw.one_in(64) { most } else { draw.pick(&[40, 40, 40, 200]) }
}

fn size(draw: &mut Draw, most: usize) -> Size {
    let (max_width, max_height) = (longest(draw, most), longest(draw, most));
    Size::new(draw.count(1, max_width), draw.count(1, max_height))
}

fn normalize(draw: &mut Draw, channels: usize) -> Normalize {
    let [mean, std] = [(); 2].map(|()| draw.per_channel(channels, |draw| draw.number(1.0)));
    Normalize { scale: draw.number(1.0), mean, std }
}

pub fn spec(draw: &mut Draw, most: usize) -> Spec {
    let (color, bounds, multiple_of): (Color, _, _) = (draw.variant(), size(draw, most), draw.count(1, 9));
    let sizing = [
        Sizing::Stretch(bounds),
        Sizing::Width(bounds.width),
        Sizing::Height(bounds.height),
        Sizing::shortest_edge(bounds.width),
        Sizing::ShortestEdge { length: bounds.width, max_longest_edge: Some(bounds.height), multiple_of },
        Sizing::LongestEdge(bounds.width),
        Sizing::TruncatedLongestEdge(bounds.width),
        Sizing::Fit { bounds, upscale: draw.flag() },
        Sizing::UpscaleToFit(bounds),
        Sizing::Cover(bounds),
        Sizing::UpscaleToCover(bounds),
        Sizing::DownscaleToCover(bounds),
        Sizing::Original,
        Sizing::Shrink(bounds),
        Sizing::NearestShortestEdge {
            length: bounds.width,
            max_longest_edge: Some(bounds.height),
            halves: draw.variant(),
        },
        Sizing::Area { min: draw.count(0, 900), max: draw.count(1, 4000), multiple_of, frames: draw.count(1, 3) },
        Sizing::Near { target: bounds, keep_aspect_ratio: draw.flag(), multiple_of },
    ];
    let (sizing, like, filter) = (draw.pick(&sizing), draw.variant(), draw.variant());
    let antialias = (matches!(like, Library::TorchU8 | Library::TorchF32 | Library::Tensorflow) || draw.one_in(32))
        .then(|| draw.flag());
    let snap = draw.maybe(|draw| draw.pick(&[Snap::Up, Snap::Down, Snap::Nearest])(multiple_of));
    let mut resize = Resize { like, filter, antialias, snap, min_edge: draw.count(1, 3), ..Resize::new(sizing) };
    if draw.one_in(8) {
        (resize.like, resize.filter, resize.antialias) = (Library::TorchF32, Filter::Bilinear, Some(false));
        resize.blur = draw.maybe(Draw::variant);
        resize.align_corners = resize.blur.is_none();
    }
    resize.align_corners |= resize.like == Library::Tensorflow1 && draw.flag();
    resize.round = matches!(resize.like, Library::TorchF32 | Library::Tensorflow) && draw.flag();
    resize.area_to_shrink = matches!(resize.like, Library::OpenCv | Library::OpenCvF32) && draw.one_in(4);
    let to = [
        PadTo::AtLeast(bounds),
        PadTo::Size(size(draw, most)),
        PadTo::MultipleOf(multiple_of),
        PadTo::PastMultipleOf(multiple_of),
        PadTo::Square,
        PadTo::Batch { multiple_of },
    ];
    let level = |draw: &mut Draw| draw.per_channel(color.channels(), |draw| draw.number(256.0) - 1.0);
    Spec {
        background: draw.maybe(|draw| [draw.integer(0, 255) as u8, 0, 255]),
        color,
        gray: draw.one_in(4).then(|| Gray { like: draw.variant(), after_resize: draw.flag() }),
        crop_first: draw.one_in(8).then(|| size(draw, most)),
        resize: (!draw.one_in(8)).then_some(resize),
        crop: draw.maybe(|draw| Crop {
            size: size(draw, most),
            value: level(draw),
            odd_pixel: draw.maybe(Draw::variant),
        }),
        pad: draw.maybe(|draw| Pad {
            to: draw.pick(&to),
            align: draw.variant(),
            value: level(draw),
            units: draw.variant(),
            mirror: draw.one_in(4).then(|| draw.variant()),
        }),
        normalize: draw.maybe(|draw| normalize(draw, color.channels())),
        dtype: OutputType::default(),
        layout: draw.variant(),
        rounding: draw.variant(),
    }
}

pub fn picture(draw: &mut Draw) -> Result<Picture> {
    let (name, stored) = (draw.pick(&FORMATS.split(' ').collect::<Vec<_>>()), size(draw, limits::SIDE));
    let format = PixelFormat::named(name).unwrap();
    assert_eq!(format.to_string(), name);
    let mut picture = Picture::new(stored, format)?
        .with_yuv(draw.variant(), draw.flag())
        .oriented(Orientation::new(draw.integer(0, 255) as u8, draw.flag()));
    if draw.one_in(4) {
        picture = picture.shown_at(size(draw, limits::SIDE))?;
    }
    if draw.flag() {
        return Ok(picture);
    }
    // No plane has more than 4 bytes a pixel.
    let (stride, count) = (4 * stored.width + draw.integer(0, 19), draw.length(format.planes()));
    let planes = draw.list(count, |draw| Plane { offset: draw.count(0, 3), stride: draw.or_extreme(stride) });
    picture.stored_in(draw.or_extreme(stride.saturating_mul(stored.height).saturating_add(3)), Some(&planes))
}

pub fn yuv_frames(draw: &mut Draw) -> Result<()> {
    let (picture, siting) = (picture(draw)?, draw.variant());
    let size = picture.display_size();
    let (input, mut output) =
        (draw.buffer(9 * size.width.min(99) * size.height.min(99)), BoundsChecked(vec![0; 4 * 99 * 99]));
    let rect = draw.maybe(|draw| draw.rect(size)).unwrap_or(size.rect());
    stream::yuv_to_rgba_into(&picture, siting, rect, &input, &mut output)
}

pub fn plans(draw: &mut Draw) -> Result<()> {
    let (picture, spec, output) = (picture(draw)?, spec(draw, limits::SIDE), draw.variant());
    let roi = draw.maybe(|draw| draw.rect(picture.display_size())).unwrap_or(picture.display_size().rect());
    let request = Request { picture, roi, batch: draw.maybe(|draw| size(draw, limits::SIDE)), mirror: draw.flag() };
    if draw.one_in(8) {
        return GpuProgram::new(&spec, output, &request).map(drop);
    }
    let plan = Plan::new(&spec, output, &request)?;
    if plan.storage().bytes.max(plan.output_bytes(1)) > MAX_BYTES {
        return Ok(());
    }
    // Every byte is written, and none depends on what the scratch memory held.
    let (input, index, scratch) = (draw.buffer(plan.storage().bytes), draw.or_extreme(0), &mut Scratch::default());
    let mut outputs = [0_u8, 0xff].map(|fill| BoundsChecked(vec![fill; plan.output_bytes(1)]));
    for output in &mut outputs {
        plan.run(&input, output, index, scratch)?;
        plan.run(&vec![0xa5_u8; plan.storage().bytes], &mut vec![0_u8; plan.output_bytes(1)], 0, scratch)?;
    }
    assert!(outputs[0] == outputs[1]);
    plan.run_band(draw.or_extreme(0), &input, &mut outputs[0], index, scratch).ok();
    Ok(())
}

fn image(draw: &mut Draw) -> Array3<u8> {
    // Not thin, since resizing by the shorter side would then make it huge.
    let shape = (draw.integer(8, 40), draw.integer(8, 40), draw.pick(&[1, 3, 4]));
    draw.array(shape).mapv(|value| (value * 25.0) as u8)
}

pub fn preprocessors(draw: &mut Draw) -> Result<()> {
    assert!(Pixels::try_from(arr0(0).broadcast((20_000, 20_000, 3)).unwrap()).is_err());
    let (len, format) = (draw.integer(0, 12), draw.pick(&[PixelFormat::RGB, PixelFormat::NV12]));
    _ = Pixels::new(&draw.bytes(len), draw.size(2), format);
    _ = Pixels::with_planes(&draw.bytes(len), draw.size(2), format, &[Plane { offset: draw.count(0, 2), stride: 6 }]);

    let (spec, count) = (spec(draw, 60), draw.length(2));
    _ = Preprocessor::<u8>::with_element(spec.clone());
    let (mut prep, images) = (Preprocessor::<f16>::with_element(spec.clone())?, draw.list(count, image));
    let pictures = images.iter().map(|image| Pixels::try_from(image.view())).collect::<Result<Vec<_>>>()?;
    _ = prep.run_batch(&pictures).map(|batch| pixel_mask(&batch.mappings).unwrap());
    let mut buffer = ClipBuffer::new(Preprocessor::new(spec.clone())?, draw.count(1, 3), draw.variant());
    for pixels in &pictures {
        _ = buffer.as_mut().map(|buffer| (buffer.tensor(), buffer.push(pixels)));
        let mut tensor = prep.run_roi(pixels, draw.rect(pixels.size()))?.tensor;
        _ = prep.run_into(pixels, &mut tensor);
        to_rgba(&tensor, &spec, draw.or_extreme(0))?;
    }
    Ok(())
}

/// A perspective may have its horizon inside the picture.
pub fn transform(draw: &mut Draw) -> Transform {
    let [a, b, c, d, e, f, g, h] =
        [2.0, 2.0, 40.0, 2.0, 2.0, 40.0, 0.125, 0.125].map(|max| draw.number(2.0 * max) - max);
    if draw.flag() {
        Transform::Affine([a, b, c, d, e, f])
    } else {
        Transform::Perspective([a, b, c, d, e, f, g, h, 1.0])
    }
}

pub fn mapping(draw: &mut Draw) -> Mapping {
    let [scale_x, scale_y, offset_x, offset_y] = [(); 4].map(|()| draw.number(4.0));
    let (source, size) = (draw.size(40), draw.size(40));
    let (content, transform) = (draw.rect(size), draw.maybe(transform));
    match draw.one_in(4) {
        true => Mapping { content, ..Mapping::of_resize(source, size) },
        false => Mapping {
            scale_x,
            scale_y,
            offset_x,
            offset_y: offset_y - 2.0,
            source,
            size,
            content,
            transform,
            map_shift: [draw.number(1.0), 0.0],
        },
    }
}

pub fn mappings(draw: &mut Draw) -> Result<()> {
    let mapping = mapping(draw);
    let options = ToSourceOptions { format: draw.variant(), clip: draw.flag(), units: draw.variant() };
    _ = records_from_source(&mapping, &mut [1.0; 12], draw.count(1, 6), &options);
    _ = records_to_source(&mapping, &mut [1.0; 12], draw.count(1, 6), &options);

    let (rank, spec) = (draw.integer(0, 7), spec(draw, 60));
    let dims = draw.list(rank, |draw| draw.pick(&[1, 3]));
    _ = to_rgba(&draw.array(IxDyn(&dims)), &spec, draw.count(0, 2));
    let (dtype, dims, data) = draw.tensor(&dims);
    if let Ok(preview) = TensorRef::new("t", dtype, &dims, &data).and_then(|tensor| Preview::new(&tensor, &spec, 0)) {
        _ = preview.write(&mut draw.buffer(preview.dims().iter().product()));
    }

    to_source(&mapping, &draw.array((3, 5)), &options)?;
    let mappings = vec![mapping; draw.length(2)];
    let mask = PixelMask::new(&mappings)?;
    mask.write(&mut draw.buffer(8 * mask.dims().iter().product::<usize>()))
}

fn clip_options(draw: &mut Draw) -> VideoTransformOptions {
    let [crop_scale, crop_ratio] = [(); 2].map(|()| [draw.number(1.0), 1.0 + draw.number(1.0)]);
    VideoTransformOptions {
        crop_size: draw.count(1, 40),
        crop_scale,
        crop_ratio,
        random_flip: draw.flag(),
        motion_shift: draw.flag(),
        erase_probability: draw.number(1.0),
        rand_augment: draw.maybe(|draw| RandAugment {
            ops: draw.count(0, 4),
            magnitude: draw.number(10.0),
            magnitude_std: draw.number(9.0),
        }),
        normalize: normalize(draw, 3),
        pad_frame_count: draw.maybe(|draw| draw.count(1, 9)),
        layout: draw.variant(),
    }
}

fn clip_params(draw: &mut Draw, frame: Size, crop_size: usize) -> ClipParams {
    use Operation::*;
    let step = |draw: &mut Draw| {
        let op = draw.variant();
        let arg = match op {
            AutoContrast | Equalize | Invert => draw.one_in(32).then_some(1.0),
            Posterize => Some(draw.number(8.0).floor()),
            Solarize | SolarizeAdd => (!draw.one_in(32)).then(|| draw.number(256.0)),
            Rotate => Some(draw.number(768.0) - 384.0),
            TranslateX | TranslateY => Some(draw.number(128.0) - 64.0),
            _ => Some(draw.number(8.0) - 4.0),
        };
        ClipStep { op, arg }
    };
    let (steps, boxes) = (draw.integer(0, 4), draw.integer(0, 2));
    ClipParams {
        ops: draw.list(steps, step),
        crop: draw.rect(frame),
        crop_end: draw.maybe(|draw| draw.rect(frame)),
        flip: draw.flag(),
        erase: draw.list(boxes, |draw| draw.rect(Size::square(crop_size))),
        noise_seed: draw.integer(0, 255) as u32,
    }
}

pub fn clip_jobs(draw: &mut Draw) -> Result<()> {
    let (picture, options, frames) = (picture(draw)?, clip_options(draw), draw.count(1, 200));
    let size = Size::new(draw.or_extreme(picture.display_size().width), picture.display_size().height);
    let params = match draw.flag() {
        true => draw_clip(&options, size, draw.integer(0, 65_535) as u32, 0)?,
        false => clip_params(draw, size, options.crop_size),
    };
    let mut job = ClipJob::new(&options, params, size, frames)?;
    let (mut output, [scratch, whole_frames]) =
        (draw.buffer(job.output_bytes()), &mut [(); 2].map(|()| Scratch::default()));
    assert!(job.run(&draw.buffer(1), &mut output, scratch, whole_frames).is_err());
    for _ in 0..3 {
        let last = draw.pick(&[3, frames]);
        let Some(storage) = job.prepare(draw.count(0, last), &"frame", picture)? else { continue };
        if storage.bytes.max(3 * size.width * size.height) <= MAX_BYTES {
            job.run(&draw.buffer(storage.bytes), &mut output, scratch, whole_frames)?;
        }
    }
    Ok(())
}

pub fn video_transforms(draw: &mut Draw) -> Result<()> {
    let (options, shape) = (clip_options(draw), (2, draw.integer(1, 30), draw.integer(1, 30), 3));
    let (crop_size, video): (_, Array4<u8>) = (options.crop_size, draw.array(shape).mapv(|value| (value * 25.0) as u8));
    let mut transform = VideoTransform::new(options, draw.integer(0, 65_535) as u32)?;
    _ = transform.sample(size(draw, limits::SIDE));
    assert!(transform.run(&[]).is_err());
    let clip = Pixels::frames_of(video.view())?;
    transform.run(&clip)?;
    transform.apply(&clip, &clip_params(draw, clip[0].size(), crop_size)).map(drop)
}
