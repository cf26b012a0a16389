//! Scenarios for normalising by constants, for scalers and for batch norm. Any state that they accept must survive
//! being saved and loaded.

use tensorprep::ndarray::{IxDyn, arr0};
use tensorprep::stream::{self, *};
use tensorprep::*;

use super::draw::{BoundsChecked, Draw};
use super::pictures::spec;

fn dims(draw: &mut Draw) -> Vec<usize> {
    let rank = if draw.one_in(16) { draw.integer(0, 7) } else { draw.integer(1, 4) };
    draw.list(rank, |draw| draw.pick(&[1, 2, 3, 3, 17][..if rank > 4 { 4 } else { 5 }]))
}

fn float32_output(draw: &mut Draw, dims: &[usize]) -> BoundsChecked {
    draw.buffer(4 * dims.iter().product::<usize>())
}

pub fn constants(draw: &mut Draw) -> Result<()> {
    let (dims, [mean, std]) = (dims(draw), [(); 2].map(|()| draw.per_channel(3, |draw| draw.number(1.0))));
    let options =
        NormalizeOptions { scale: draw.maybe(|draw| draw.number(1.0)), mean, std, axis: draw.maybe(Draw::axis) };
    assert!(tensorprep::normalize(&arr0(0_u8).broadcast((1 << 15, 1 << 14, 3)).unwrap(), &options).is_err());
    let array = draw.array(IxDyn(&dims));
    _ = (tensorprep::normalize(&array, &options), tensorprep::denormalize(&array, &options));
    _ = (zeroed::<f64>(draw.or_extreme(1).max(1 << 28)), check_room(u64::MAX));

    let (dtype, given, data) = draw.tensor(&dims);
    let (tensor, mut output) = (TensorRef::new("tensor", dtype, &given, &data)?, float32_output(draw, &dims));
    _ = channel_count(&tensor, options.axis);
    let apply = draw.pick(&[stream::normalize, stream::denormalize]);
    apply(&tensor, &options, &mut output, &mut Scratch::default())
}

/// Options, and the dims of statistics that suit them.
fn scaler_options(draw: &mut Draw, dims: &[usize]) -> (ScalerOptions, Vec<usize>) {
    let kept: Vec<_> =
        dims.iter().enumerate().map(|(axis, &len)| if axis > 0 && draw.flag() { len } else { 1 }).collect();
    let from_end = draw.pick(&[0, dims.len() as isize]);
    let mut axes: Vec<_> =
        (0..dims.len()).filter(|&axis| kept[axis] == 1).map(|axis| axis as isize - from_end).collect();
    if draw.one_in(16) {
        axes.push(draw.axis());
    }
    let (normtype, nodata) = (draw.variant(), draw.maybe(|draw| draw.number(9.0)));
    // An option that does not apply to the `normtype` is refused, so draw those rarely.
    let has_range = matches!(normtype, NormType::MinMax | NormType::Percentile) || draw.one_in(16);
    let has_percentiles = matches!(normtype, NormType::Robust | NormType::Percentile) || draw.one_in(16);
    let options = ScalerOptions {
        statistic: (!draw.one_in(16)).then(|| if draw.one_in(4) { Statistic::Instance } else { Statistic::Dataset }),
        normtype: (!draw.one_in(16)).then_some(normtype),
        axes: (!draw.one_in(8)).then_some(axes),
        along: draw.one_in(16).then(|| draw.axis()),
        eps: draw.number(1e-3),
        constant: draw.maybe(Draw::variant),
        range: draw.maybe(|draw| [-draw.number(9.0), draw.number(9.0)]).filter(|_| has_range),
        clip: draw.maybe(Draw::flag).filter(|_| has_range),
        percentiles: draw.maybe(|draw| [draw.number(50.0), 100.0 - draw.number(50.0)]).filter(|_| has_percentiles),
        nodata,
        fill: nodata.and(draw.maybe(|draw| draw.number(9.0))),
    };
    (options, kept)
}

fn fit(draw: &mut Draw, kept: &[usize]) -> Fit {
    let [count, low, high] = [256.0, 1.0, 256.0].map(|max| draw.number(max));
    let summaries = vec![Summary { count, stats: [low, high] }; draw.length(kept.iter().product())];
    let (first, gap) = (SketchEntry { value: low, count: 1.0, gap: 0.0 }, draw.number(9.0));
    let sketch = [first, SketchEntry { value: high, count: count - 1.0, gap }];
    let sketches = draw.maybe(|draw| sketch.repeat(draw.length(summaries.len()))).unwrap_or_default();
    Fit { dims: kept.iter().map(|&len| draw.or_extreme(len)).collect(), counted: !draw.one_in(4), summaries, sketches }
}

pub fn given_statistics(draw: &mut Draw) -> Result<()> {
    let (dims, [nodata, fill]) = (dims(draw), [(); 2].map(|()| draw.maybe(|draw| draw.number(9.0))));
    let [center, scale] = [(); 2].map(|()| vec![draw.number(9.0); draw.length(3)]);
    let mut scaler = Scaler::from_statistics(&center, &scale, StatisticsOptions { axis: draw.axis(), nodata, fill })?;
    let tensor = draw.array(IxDyn(&dims));
    assert!(scaler.partial_fit(&tensor).is_err());
    _ = (scaler.inverse(&tensor), scaler.state_dict(), scaler.to_normalize(&spec(draw, 9)));
    scaler.transform(&tensor).map(drop)
}

pub fn scalers(draw: &mut Draw) -> Result<()> {
    let dims = dims(draw);
    let (options, kept) = scaler_options(draw, &dims);
    let mut scaler = match draw.flag() {
        true => Scaler::new(options.clone())?,
        false => Scaler::with_fit(options.clone(), &fit(draw, &kept))?,
    };
    for _ in 0..4 {
        let (batch, low, high) = (draw.array(IxDyn(&dims)), draw.array(IxDyn(&kept)), draw.array(IxDyn(&kept)) * 99.0);
        let before = scaler.clone();
        let outcome = match draw.integer(0, 6) {
            0 => scaler.fit([batch.view(), batch.view()]),
            1 => scaler.partial_fit(&batch),
            2 => scaler.merge(&before),
            3 => Scaler::new(scaler_options(draw, &dims).0).and_then(|other| scaler.merge(&other)),
            4 => scaler.load_state_dict(&ScalerStateDict::Moments { mean: low, mean_squared: high }),
            5 => scaler.load_state_dict(&ScalerStateDict::Robust { center: low, scale: high }),
            _ => scaler.load_state_dict(&ScalerStateDict::Extremes { min: low, max: high }),
        };
        assert!(outcome.is_ok() || scaler.statistics() == before.statistics());
        _ = (
            scaler.transform(&batch),
            scaler.inverse(&batch),
            scaler.state_dict(),
            scaler.to_normalize(&spec(draw, 9)),
        );
        if let Some(fit) = scaler.statistics() {
            assert_eq!(Scaler::with_fit(options.clone(), fit).unwrap().statistics(), Some(fit));
        }
    }
    Ok(())
}

fn entry(draw: &mut Draw, dims: &[usize], max: f64) -> Result<StateEntry> {
    if draw.one_in(8) {
        let (dtype, dims, data) = draw.tensor(dims);
        return StateEntry::from_tensor(&TensorRef::new("entry", dtype, &dims, &data)?);
    }
    let given: Vec<_> = dims.iter().map(|&len| draw.or_extreme(len)).collect();
    StateEntry::new("entry", &given, vec![draw.number(max); draw.length(dims.iter().product())])
}

/// A stateless scaler does not validate the statistics that it borrows, so they may hold anything.
pub fn stateless_scalers(draw: &mut Draw) -> Result<()> {
    let dims = dims(draw);
    let (options, kept) = scaler_options(draw, &dims);
    let (scaler, owned) = (StatelessScaler::new(options)?, fit(draw, &kept));
    let (other_dims, other_bytes) = (self::dims(draw), draw.buffer(24 * 27));
    let (fit, other) = (
        FitRef::new(&owned.dims, owned.counted, &owned.summaries, &owned.sketches).ok(),
        FitRef::new(&other_dims, true, &other_bytes, &other_bytes).ok(),
    );
    let (dtype, given, data) = draw.tensor(&dims);
    let (tensor, scratch) = (TensorRef::new("tensor", dtype, &given, &data)?, &mut Scratch::default());
    for fit in [fit, other] {
        _ = scaler.check_capacity(&tensor, draw.maybe(|draw| draw.count(0, 9)));
        _ = scaler.extend(fit, &tensor, draw.maybe(|draw| draw.number(9.0)), &mut Vec::new(), scratch);
        _ = (scaler.merge(fit, &scaler, other, &mut Vec::new()), scaler.state_dict(fit));
        _ = scaler.transform(fit, &tensor, &mut float32_output(draw, &dims), scratch);
        _ = scaler.inverse(fit, &tensor, &mut float32_output(draw, &dims), scratch);
        _ = scaler.to_normalize(fit, &Spec::default());
    }
    scaler.load_state_dict(&entry(draw, &kept, 1.0)?, entry(draw, &kept, 256.0)?).map(drop)
}

pub fn batch_norms(draw: &mut Draw) -> Result<()> {
    let options = BatchNormOptions { eps: draw.number(1e-3), momentum: draw.maybe(|draw| draw.number(1.0)) };
    let channels = draw.integer(1, 5);
    let shape = if draw.one_in(8) { dims(draw) } else { vec![draw.integer(0, 3), channels, 3, draw.integer(1, 9)] };
    let mode = |draw: &mut Draw| draw.pick(&[Mode::Eval, Mode::Train]);

    let [weight, bias, running_mean, running_var] = [(); 4].map(|()| draw.number(4.0));
    let parts = vec![Channel { weight, bias, running_mean, running_var }; draw.length(channels)];
    let (mut layer, (dtype, given, data)) =
        (Layer::from_parts(options, parts, draw.pick(&[0, u64::MAX]))?, draw.tensor(&shape));
    if let Ok(x) = TensorRef::new("x", dtype, &given, &data) {
        _ = layer.forward(&x, mode(draw), &mut float32_output(draw, &shape), &mut Scratch::default());
        _ = layer.backward(&x, &x, mode(draw), &mut float32_output(draw, &shape), &mut Scratch::default());
    }

    let mut layer = BatchNorm2d::new(draw.or_extreme(channels), options)?;
    for _ in 0..3 {
        let (x, [weight, bias, running_mean, running_var]) =
            (draw.array(IxDyn(&shape)), [(); 4].map(|()| draw.array(channels)));
        match draw.integer(0, 4) {
            0 => drop(layer.forward(&x, mode(draw))?),
            1 => drop(layer.backward(&x, &draw.array(IxDyn(&shape)), mode(draw))?),
            2 => drop(layer.to_normalize(&spec(draw, 9))?),
            3 => layer.step(&weight, &bias, draw.number(1.0))?,
            _ => layer.load_state_dict(&BatchNormStateDict {
                weight,
                bias,
                running_mean,
                running_var,
                num_batches_tracked: 7,
            })?,
        }
        let mut again = BatchNorm2d::new(layer.state_dict().bias.len(), options).unwrap();
        again.load_state_dict(&layer.state_dict()).unwrap();
        assert_eq!(again, layer);
    }
    Ok(())
}
