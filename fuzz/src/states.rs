//! The readers of saved state. What they accept must be usable, and must read back once it is saved again.
#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::{Value as Json, json};
use tensorprep::batch_norm::BatchNorm;
use tensorprep::buffer::Scratch;
use tensorprep::clip::{Job, Options};
use tensorprep::error::Result;
use tensorprep::geometry::Size;
use tensorprep::pipeline::Spec;
use tensorprep::scaler::{Fit, Scaler, State};
use tensorprep::tensor::{DType, Tensor};
use tensorprep_fuzz::{Draw, field, to_json};

fuzz_target!(|bytes: &[u8]| {
    let draw = &mut Draw::new(bytes);
    _ = [scaler, batch_norm, clip_params][draw.integer(0, 2)](draw);
});

fn nested(draw: &mut Draw, dims: &[usize], max: f64) -> Json {
    match dims {
        [] => draw.number(max).into(),
        [len, inner @ ..] => draw.list(*len, |draw| nested(draw, inner, max)),
    }
}

/// An entry of a state dict, in either of its forms.
fn entry(draw: &mut Draw, dims: &[usize], max: f64) -> Json {
    if draw.one_in(2) {
        json!({ "dims": dims, "data": nested(draw, &[dims.iter().product()], max) })
    } else {
        nested(draw, dims, max)
    }
}

fn values(draw: &mut Draw, dims: &[usize]) -> Vec<f64> {
    let pattern = [(); 5].map(|()| draw.number(9.0));
    pattern.into_iter().cycle().take(dims.iter().product()).collect()
}

fn fed_by() -> Result<Spec> {
    Spec::read(&field("fedBy", &json!({ "normalize": {} })))
}

fn scaler(draw: &mut Draw) -> Result<()> {
    let rank = draw.integer(1, 5);
    let kept: Vec<_> = (0..rank).map(|axis| if axis > 0 && draw.one_in(3) { draw.integer(1, 3) } else { 1 }).collect();
    let shift = if draw.one_in(2) { rank as i64 } else { 0 };
    let axes: Vec<_> = (0..rank).filter(|&axis| kept[axis] == 1).map(|axis| axis as i64 - shift).collect();
    let mut options = json!({ "statistic": "dataset", "normtype": draw.name("standard mean minmax"), "axes": axes });
    options["eps"] = draw.number(1e-3).into();
    draw.maybe(&mut options, "nodata", |draw| draw.number(9.0).into());

    let (is_dict, flat) = (draw.one_in(2), [kept.iter().product()]);
    let [low, high] = [1.0, 256.0].map(|max| entry(draw, if is_dict { &kept } else { &flat }, max));
    let mut state = json!({ "mean": low, "min": low, "mean_squared": high, "variance": high, "max": high });
    let (scaler, fit) = if is_dict {
        let scaler = Scaler::read(&draw.argument("options", options))?;
        let fit = scaler.load_state_dict(&draw.argument("state", state), "")?;
        (scaler, fit)
    } else {
        state["dims"] = json!(kept);
        state["count"] = if draw.one_in(4) { Json::Null } else { entry(draw, &flat, 256.0) };
        let json = json!({ "version": 1, "class": "Scaler", "options": options, "state": state });
        Scaler::from_json(&draw.argument("json", json))?
    };
    let Some(fit) = fit else { return Ok(()) };

    let dims: Vec<_> = kept.iter().map(|&len| if len == 1 { draw.integer(0, 5) } else { len }).collect();
    let (data, scratch) = (values(draw, &dims), &mut Scratch::default());
    let tensor = Tensor { name: "x", dtype: DType::Float64, dims, data: &data.as_slice() };
    let state = State { dims: fit.dims.clone(), counted: fit.counted, summaries: &fit.summaries.as_slice() };
    let state = Some(&state);
    _ = scaler.transform(state, &tensor, draw.one_in(2), &mut vec![0.0_f32; data.len()], scratch);
    _ = scaler.to_normalize(state, &fed_by()?);
    _ = scaler.state_dict(state);
    let later = [scaler.extend(state, &tensor, scratch), scaler.merge(state, &scaler, state)];
    for Fit { dims, counted, summaries } in later.into_iter().flatten().flatten().chain([fit.clone()]) {
        let saved = to_json(scaler.to_json(Some(&State { dims, counted, summaries: &summaries.as_slice() }))?);
        Scaler::from_json(&field("json", &saved)).unwrap();
    }
    Ok(())
}

fn batch_norm(draw: &mut Draw) -> Result<()> {
    let channels = draw.integer(1, 5);
    let state = |draw: &mut Draw| -> Json {
        let keys = [draw.name("weight scale"), "bias", "running_mean", "running_var"];
        keys.into_iter().map(|key| (key, entry(draw, &[channels], 4.0))).collect()
    };
    let options = json!({ "eps": draw.number(1e-3), "momentum": draw.number(1.0) });
    let json =
        json!({ "version": 1, "class": "BatchNorm2d", "channels": channels, "options": options, "state": state(draw) });
    let mut layer = BatchNorm::from_json(&draw.argument("json", json))?;
    let dims = vec![draw.integer(0, 3), channels, draw.integer(0, 5), draw.integer(0, 9)];
    let (data, scratch) = (values(draw, &dims), &mut Scratch::default());
    let x = Tensor { name: "x", dtype: DType::Float64, dims, data: &data.as_slice() };
    let output = &mut vec![0.0_f32; data.len()];
    for _ in 0..3 {
        let state = state(draw);
        match draw.integer(0, 4) {
            0 => layer.forward(&x, draw.one_in(2), output, scratch)?,
            1 => drop(layer.backward(&x, &x, draw.one_in(2), output, scratch)?),
            2 => drop(layer.to_normalize(&fed_by()?)?),
            3 => layer.load_state_dict(&draw.argument("state", state), "")?,
            _ => layer.step(&draw.argument("grads", state), &field("rate", &draw.number(1.0).into()))?,
        }
        assert_eq!(BatchNorm::from_json(&field("json", &to_json(layer.to_json()?))).unwrap(), layer);
    }
    Ok(())
}

/// Plans for one frame of a long clip. `pictures` runs the small ones.
fn clip_params(draw: &mut Draw) -> Result<()> {
    let (width, height, count) = (draw.side(), draw.integer(1, 40), draw.integer(1, 256));
    let (options, params) =
        (Options::read(&field("options", &json!({ "cropSize": 4 })))?, draw.clip_params(width, height, 4));
    let mut job = Job::new(options, &draw.argument("params", params), Size { width, height }, count)?;
    let source = draw.argument("source", json!({ "width": width, "height": height }));
    job.prepare(draw.integer(0, count - 1), &source).map(drop)
}
