//! From a spec to a plan to a run, for the fused pass, the GPU's program and a clip.
#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::{Value as Json, json};
use tensorprep::buffer::Scratch;
use tensorprep::clip::{self, Job, Options};
use tensorprep::error::Result;
use tensorprep::geometry::Size;
use tensorprep::pipeline::{Plan, Request, Spec, Target, program};
use tensorprep::pixels::{Format, Picture};
use tensorprep::rng::Rng;
use tensorprep_fuzz::{Draw, field, to_json};

/// Larger work is planned but not run.
const MAX_BYTES: usize = 1 << 18;

fuzz_target!(|bytes: &[u8]| {
    let draw = &mut Draw::new(bytes);
    _ = if draw.one_in(3) { run_clip(draw) } else { run_frame(draw) };
});

/// A picture's description, and the size at which it is shown.
fn source(draw: &mut Draw) -> Result<(Json, Size)> {
    let (width, height) = (draw.side(), draw.side());
    let name = draw.name(
        "rgba rgb bgra bgr rgbx bgrx gray nv12 i420 i420a i422 i422a i444 i444a i420p10 i420ap10 i422p12 i444ap12",
    );
    let mut source = json!({
        "width": width, "height": height, "format": name, "turns": draw.integer(0, 3), "flip": draw.one_in(2),
        "matrix": draw.name("bt709 bt601 bt2020"), "fullRange": draw.one_in(2),
    });
    if draw.one_in(4) {
        source["display"] = draw.size();
    }
    // Without a length it stands for a `VideoFrame`, and the plan lays out the copy.
    if draw.one_in(2) {
        let (format, mut end, mut planes) = (Format::named(name).unwrap(), 0, Vec::new());
        for sampling in (0..format.planes()).map(|plane| format.sampling(plane)) {
            let row = sampling.row_bytes(width);
            let (offset, stride) = (end + draw.integer(0, 3), row + draw.integer(0, 19));
            end = offset + stride * (sampling.rows(height) - 1) + row;
            planes.push(json!({ "offset": offset, "stride": stride }));
        }
        (source["planes"], source["byteLength"]) = (planes.into(), end.into());
    }
    let display = Picture::read(&field("source", &source))?.display;
    Ok((source, display))
}

fn resize(draw: &mut Draw) -> Json {
    let mut resize = match draw.integer(0, 7) {
        0 => draw.size(),
        1 => json!({ "shortestEdge": draw.side() }),
        2 => json!({ "shortestEdge": draw.side(), "maxLongestEdge": draw.side() }),
        3 => json!({ "shortestEdge": draw.side(), "maxLongestEdge": draw.side(), "multipleOf": draw.side() }),
        4 => json!({ "longestEdge": draw.side() }),
        5 => json!({ "fit": draw.size(), "upscale": draw.one_in(2) }),
        6 => json!({ "cover": draw.size() }),
        _ => json!({ "near": draw.size(), "keepAspectRatio": draw.one_in(2), "multipleOf": draw.side() }),
    };
    let like = draw.name("pillow pillow-12 torch-u8 torch-f32 opencv");
    resize["like"] = like.into();
    resize["filter"] = draw.name("bilinear bicubic lanczos nearest nearest-exact area box hamming").into();
    if like.starts_with("torch") {
        resize["antialias"] = draw.one_in(2).into();
    }
    resize
}

fn pad(draw: &mut Draw) -> Json {
    let mut pad = match draw.integer(0, 2) {
        0 => json!({ "multipleOf": draw.side() }),
        1 => json!({ "to": "batch", "multipleOf": draw.side() }),
        _ => draw.size(),
    };
    pad["align"] = draw.name("center top-left").into();
    pad["units"] = draw.name("pixel tensor").into();
    pad["value"] = draw.number(256.0).into();
    pad
}

fn spec(draw: &mut Draw) -> Json {
    let mut spec = json!({
        "color": draw.name("rgb bgr gray"), "layout": draw.name("nchw nhwc"),
        "dtype": draw.name("float32 float16 uint8"), "rounding": draw.name("torchvision transformers timm"),
    });
    if !draw.one_in(8) {
        spec["resize"] = resize(draw);
    }
    draw.maybe(&mut spec, "alpha", |draw| json!({ "over": draw.list(3, |draw| draw.integer(0, 255).into()) }));
    draw.maybe(&mut spec, "crop", |draw| {
        json!({ "width": draw.side(), "height": draw.side(), "value": 7, "oddPixel": draw.name("before after") })
    });
    draw.maybe(&mut spec, "pad", pad);
    if spec["dtype"] != "uint8" {
        spec["normalize"] = json!({ "scale": draw.number(1.0), "mean": draw.number(1.0), "std": draw.number(1.0) });
    }
    spec
}

fn run_frame(draw: &mut Draw) -> Result<()> {
    let ((source, size), spec, mut framing) = (source(draw)?, spec(draw), json!({}));
    draw.maybe(&mut framing, "roi", |draw| draw.rect(size.width, size.height));
    draw.maybe(&mut framing, "batch", Draw::size);
    let spec = Spec::read(&draw.argument("spec", spec))?;
    let request = Request::read(&draw.argument("source", source), &draw.argument("framing", framing))?;
    if draw.one_in(8) {
        return program(&spec, &request).map(drop);
    }
    let plan = Plan::new(&spec, &request)?;
    plan.describe();
    if plan.storage().bytes.max(plan.output_bytes(0)) > MAX_BYTES {
        return Ok(());
    }
    // Every byte is written, and none depends on what the scratch memory held.
    let (input, mut scratch) = (draw.pixels(plan.storage().bytes), Scratch::default());
    let mut outputs = [0_u8, 0xff].map(|fill| vec![fill; plan.output_bytes(0)]);
    for output in &mut outputs {
        plan.run(&input.as_slice(), output, Target::default(), &mut scratch)?;
        scratch.split([1 << 16])?[0].fill(0xa5);
    }
    assert!(outputs[0] == outputs[1]);
    Ok(())
}

fn range(draw: &mut Draw) -> Json {
    let (a, b) = (draw.number(2.0), draw.number(2.0));
    json!([a.min(b), a.max(b)])
}

fn run_clip(draw: &mut Draw) -> Result<()> {
    let ((source, size), side, count) = (source(draw)?, draw.integer(1, 40), draw.integer(1, 8));
    let mut options = json!({
        "cropSize": side, "cropScale": range(draw), "cropRatio": range(draw), "motionShift": draw.one_in(2),
        "eraseProbability": draw.number(1.0), "layout": draw.name("cthw tchw"),
        "randAugment": { "ops": draw.integer(0, 4), "magnitude": draw.number(10.0), "magnitudeStd": draw.number(9.0) },
    });
    draw.maybe(&mut options, "padFrameCount", |draw| draw.integer(1, 9).into());
    let options = Options::read(&draw.argument("options", options))?;
    let params = if draw.one_in(2) {
        to_json(clip::draw(&options, size, &mut Rng::stream(draw.integer(0, 65_535) as u32, 0)).into())
    } else {
        draw.clip_params(size.width, size.height, side)
    };
    let mut job = Job::new(options, &draw.argument("params", params), size, count)?;
    let (len, source) = (job.dims().iter().product::<usize>(), draw.argument("source", source));
    let mut output = vec![0.0_f32; len.min(MAX_BYTES)];
    let (scratch, workbench) = (&mut Scratch::default(), &mut Scratch::default());
    for index in 0..count {
        let Some(bytes) = job.prepare(index, &source)?.map(|plan| plan.storage().bytes) else { continue };
        if len.max(bytes).max(3 * size.area() as usize) <= MAX_BYTES {
            job.run(index, &draw.pixels(bytes).as_slice(), &mut output, scratch, workbench)?;
        }
    }
    Ok(())
}
