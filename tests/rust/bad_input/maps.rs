//! Scenarios for maps and regions.

use tensorprep::ndarray::{ArrayD, IxDyn};
use tensorprep::stream::*;
use tensorprep::*;

use super::draw::{BoundsChecked, Draw, MAX_BYTES};
use super::pictures::{mapping, picture, spec, transform};

/// Requires that every byte is written, and that none depends on what the scratch memory held.
fn writes_all(len: usize, write: &dyn Fn(&mut BoundsChecked, &mut Scratch) -> Result<()>) -> Result<()> {
    let (mut outputs, scratch) = ([0_u8, 0xff].map(|fill| BoundsChecked(vec![fill; len])), &mut Scratch::default());
    outputs.iter_mut().try_for_each(|output| write(output, scratch))?;
    assert!(outputs[0] == outputs[1]);
    Ok(())
}

pub fn resamplers(draw: &mut Draw) -> Result<()> {
    let (mapping, filter, align_corners) = (mapping(draw), draw.variant(), draw.one_in(4));
    let options = MapOptions { filter, align_corners, fill: draw.maybe(|draw| draw.number(256.0)) };
    let like = draw.pick(&[Library::TorchF32, Library::TorchF32, Library::OpenCv]);
    let interpolation = InterpolateOptions { like, filter, antialias: draw.one_in(4), align_corners };
    let stores = [Store::Values(draw.variant()), Store::Argmax, Store::Above(draw.number(1.0))];
    let (store, source) = (draw.pick(&stores), mapping.source);
    let dims = match draw.flag() {
        true => [draw.length(2), source.height.min(40), source.width.min(40)],
        false => [draw.length(2), draw.integer(0, 70), draw.integer(1, 70)],
    };
    let array = draw.array(IxDyn(&dims[1..]));
    _ = (argmax_to_source(&mapping, &array, &options), threshold_to_source(&mapping, &array, 0.5, &options));
    let _: Result<ArrayD<i8>> = map_from_source(&mapping, &array, &options);

    let (dtype, dims, data) = draw.tensor(&dims);
    let tensor = TensorRef::new("t", dtype, &dims, &data)?;
    let resampler = match draw.integer(0, 2) {
        0 => Resampler::interpolate(&tensor, draw.size(70), &interpolation, store)?,
        1 => Resampler::to_source(&mapping, &tensor, &options, store)?,
        _ => Resampler::from_source(&mapping, &tensor, &options, store)?,
    };
    let len = resampler.dims().iter().product::<usize>() * store.dtype().size();
    writes_all(len, &|output, scratch| resampler.write(output, scratch))
}

pub fn overlays(draw: &mut Draw) -> Result<()> {
    let (mapping, filter, align_corners) = (mapping(draw), draw.variant(), draw.one_in(4));
    let options = MapOptions { filter, align_corners, fill: draw.maybe(|draw| draw.number(256.0)) };
    let (dtype, dims) = (draw.variant(), [draw.length(2), draw.length(70), draw.length(70)]);
    let stores = [Store::Values(DType::Float32), Store::Values(dtype), Store::Argmax, Store::Above(draw.number(1.0))];
    let (store, palette) = (draw.pick(&stores), vec![[7; 4]; draw.integer(0, 3)]);
    let paint = draw.pick(&[Paint::Color([1, 2, 3, 4]), Paint::Palette(&palette)]);
    // A warp's table has 16 bytes for each pixel.
    if mapping.source.width.saturating_mul(mapping.source.height) > MAX_BYTES / 16 {
        return Ok(());
    }
    let program = OverlayProgram::new(&mapping, dtype, &dims[draw.integer(0, 1)..], &options, store, paint)?;
    assert_eq!(program.size, mapping.source);
    Ok(())
}

fn region(draw: &mut Draw, source: Size) -> Region {
    let mut point = |from: f64| [source.width, source.height].map(|side| (from + draw.number(0.5)) * side as f64);
    let ([left, top], [right, bottom], corners) = (point(0.0), point(0.5), [0.0, 0.2, 0.5, -0.3].map(&mut point));
    let [x, y] = [(); 2].map(|()| (draw.number(120.0) - 50.0) as i32);
    let regions = [
        Region::Rect { x, y, size: draw.size(70) },
        Region::Box([left, top, right, bottom]),
        Region::Transform(transform(draw)),
        Region::Quad(corners),
    ];
    draw.pick(&regions)
}

/// Whether it may take long to cut out at its own size, however small the tensor is.
fn is_large(region: &Region) -> bool {
    let coordinates = match region {
        Region::Box(edges) => &edges[..],
        Region::Quad(corners) => corners.as_flattened(),
        _ => &[],
    };
    coordinates.iter().any(|coordinate| coordinate * coordinate > MAX_BYTES as f64)
}

pub fn regions(draw: &mut Draw) -> Result<()> {
    let count = draw.length(3);
    let points = draw.list(2 * count, |draw| [draw.number(9.0), draw.number(9.0)]);
    _ = Transform::similarity(&points[..count], &points[count..]);

    let (picture, mut spec, output) = (picture(draw)?, spec(draw, 60), draw.variant());
    if !draw.one_in(4) {
        let filter = draw.pick(&[Filter::Nearest, Filter::Bilinear, Filter::Bicubic]);
        let size = draw.size(70);
        let sizing = draw.pick(&[Sizing::Stretch(size), Sizing::Stretch(size), Sizing::Height(size.height)]);
        spec.resize = Some(Resize { filter, ..Resize::new(sizing) });
        spec.pad = (sizing != Sizing::Stretch(size)).then(|| Pad::new(PadTo::Batch { multiple_of: 1 }));
    }
    let (count, value) = (draw.length(2), draw.per_channel(3, |draw| draw.number(256.0) - 1.0));
    let regions = draw.list(count, |draw| region(draw, picture.display_size()));
    let border = if draw.flag() { Border::Edge } else { Border::Constant(value) };
    let plan = RegionsPlan::new(&spec, output, picture, &regions, &border)?;
    let is_stretch = matches!(spec.resize, Some(Resize { sizing: Sizing::Stretch(_), .. }));
    if plan.storage().bytes.max(plan.output_bytes()) > MAX_BYTES || !is_stretch && regions.iter().any(is_large) {
        return Ok(());
    }
    if draw.one_in(4) {
        return plan.gpu_program(draw.count(0, 2)).map(drop);
    }
    let input = draw.buffer(plan.storage().bytes);
    writes_all(plan.output_bytes(), &|output, scratch| plan.run(&input, output, scratch))
}
