//! Reads an `AudioSpec`.

use tensorprep::{AudioSpec, BandNormalize, Decibels, Log, PadSteps, PerChannel, Reference, Standardize, limits};

use super::spectrum::{read_fbank, read_mel};
use crate::js::{Field, Kind, Result};

pub fn read_spec(spec: &Field) -> Result<AudioSpec> {
    let members = spec.options(&[
        "sampleRate",
        "length",
        "gain",
        "mel",
        "fbank",
        "decibels",
        "log",
        "standardize",
        "pad",
        "normalize",
        "stack",
        "layout",
    ])?;
    let [sample_rate, length, gain, mel, fbank, decibels, log, standardize, pad, normalize, stack, layout] = &*members;
    let sample_rate = sample_rate.count(1, limits::SAMPLE_RATE)?;
    Ok(AudioSpec {
        sample_rate,
        length: length.optional(read_length)?,
        gain: gain.number_or(1.0)?,
        mel: mel.optional(read_mel)?,
        fbank: fbank.optional(|fbank| read_fbank(fbank, sample_rate))?,
        decibels: decibels.optional(read_decibels)?,
        log: log.optional(read_log)?,
        standardize: standardize.optional(read_standardize)?,
        pad: pad.optional(read_pad)?,
        normalize: normalize.optional(read_normalize)?,
        stack: stack.count_or(1, 1, limits::MELS)?,
        layout: layout.optional(Field::choice)?,
    })
}

fn read_length(length: &Field) -> Result<usize> {
    length.count(1, limits::SAMPLES)
}

fn read_decibels(decibels: &Field) -> Result<Decibels> {
    let [reference, amin, multiplier, top_db, clamp] =
        &*decibels.options(&["ref", "amin", "multiplier", "topDb", "clamp"])?;
    let defaults = Decibels::default();
    Ok(Decibels {
        reference: match reference.kind() {
            Kind::Absent => defaults.reference,
            Kind::Number(value) => Reference::Value(value),
            _ if reference.text().is_some_and(|text| text == "max") => Reference::Max,
            _ => return Err(reference.must_be(&"a number or 'max'")),
        },
        amin: amin.number_or(defaults.amin)?,
        multiplier: multiplier.optional(Field::number)?,
        top_db: top_db.nullable(Field::number)?,
        clamp: clamp.optional(Field::array)?,
    })
}

fn read_log(log: &Field) -> Result<Log> {
    let [min, offset] = &*log.options(&["min", "offset"])?;
    Ok(Log { min: min.number_or(0.0)?, offset: offset.number_or(0.0)? })
}

fn read_standardize(standardize: &Field) -> Result<Standardize> {
    let [center, scale, unbiased, eps] = &*standardize.options(&["center", "scale", "unbiased", "eps"])?;
    let defaults = Standardize::default();
    Ok(Standardize {
        center: center.flag_or(defaults.center)?,
        scale: scale.flag_or(defaults.scale)?,
        unbiased: unbiased.flag_or(defaults.unbiased)?,
        eps: eps.number_or(defaults.eps)?,
    })
}

fn read_pad(pad: &Field) -> Result<PadSteps> {
    let [length, multiple, value] = &*pad.options(&["length", "multiple", "value"])?;
    let multiple = multiple.count_or(1, 1, limits::SAMPLES)?;
    Ok(PadSteps { length: length.optional(read_length)?, multiple, value: value.number_or(0.0)? })
}

fn read_normalize(normalize: &Field) -> Result<BandNormalize> {
    let [mean, std] = &*normalize.options(&["mean", "std"])?;
    let per_band = |field: &Field, default| match field.kind() {
        // Kaldi's energy is one more band.
        Kind::List(_) => field.items(limits::MELS + 1, |item| item.number()).map(PerChannel),
        _ => field.number_or(default).map(PerChannel::from),
    };
    Ok(BandNormalize { mean: per_band(mean, 0.0)?, std: per_band(std, 1.0)? })
}
