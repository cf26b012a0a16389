//! The JSON of an [`AudioSpec`].

use super::field::{Field, FromJson};
use super::json::{Json, ToJson};
use super::keys::{Direction, Group, Keys, read_object, write_object};
use super::value::Kind;
use crate::audio::{
    AudioSpec, BandNormalize, Decibels, Deltas, FbankOptions, Fill, Log, MelLibrary, MelOptions, Mfcc, PadSteps,
    Reference, SincOptions, Standardize, StepMask, StftNorm, StftOptions,
};
use crate::base::error::{Result, fail};
use crate::base::limits;
use crate::base::names::named_enum;
use crate::base::normalize::PerChannel;

/// Rules that involve several stages need the filter banks, and so are checked when it is planned.
impl FromJson for AudioSpec {
    fn from_json(field: &Field) -> Result<Self> {
        read_object(field, Self::at(0), spec_keys)
    }
}

impl ToJson for AudioSpec {
    fn to_json(&self) -> Json {
        write_object(self, spec_keys)
    }
}

fn spec_keys(spec: &mut AudioSpec, keys: &mut Keys<impl Direction>) {
    keys.required("sampleRate", &mut spec.sample_rate, |rate| rate.count(1, limits::SAMPLE_RATE));
    let sample_rate = spec.sample_rate;
    keys.optional("load", &mut spec.load, Field::choice);
    keys.object("resample", &mut spec.resample, SincOptions::default(), resample_keys);
    keys.key("channels", &mut spec.channels, Field::choice);
    keys.optional("length", &mut spec.length, read_length);
    let read_fill = |fill: &Field| read_object(fill, Fill::default(), fill_keys);
    keys.custom("fill", &mut spec.fill, read_fill, |fill| Some(write_object(fill, fill_keys)));
    keys.key("gain", &mut spec.gain, Field::number);
    keys.key("preemphasis", &mut spec.preemphasis, Field::number);
    keys.object("stft", &mut spec.stft, StftOptions::torchaudio(), stft_keys);
    keys.object("mel", &mut spec.mel, MelOptions::torchaudio(), mel_keys);
    keys.object("fbank", &mut spec.fbank, FbankOptions::default(), |fbank, keys| fbank_keys(fbank, keys, sample_rate));
    // The spectrogram's library chooses the defaults of the stages that follow.
    let (decibels, mfcc) = match spec.spectrogram() {
        Some(StftOptions { like: MelLibrary::Librosa, power, .. }) => {
            (Decibels::librosa(power.unwrap_or(2.0)), Mfcc::librosa())
        }
        _ => (Decibels::default(), if spec.fbank.is_some() { Mfcc::kaldi() } else { Mfcc::torchaudio() }),
    };
    keys.object("decibels", &mut spec.decibels, decibels, decibel_keys);
    keys.object("log", &mut spec.log, Log::default(), log_keys);
    keys.object("mfcc", &mut spec.mfcc, mfcc, mfcc_keys);
    keys.object("deltas", &mut spec.deltas, Deltas::of_order(1), delta_keys);
    keys.object("standardize", &mut spec.standardize, Standardize::default(), standardize_keys);
    keys.object("pad", &mut spec.pad, PadSteps::default(), pad_keys);
    keys.object("normalize", &mut spec.normalize, BandNormalize { mean: 0.0.into(), std: 1.0.into() }, normalize_keys);
    keys.object("mask", &mut spec.mask, StepMask::default(), mask_keys);
    keys.key("stack", &mut spec.stack, |stack| stack.count(1, limits::MELS));
    keys.optional("layout", &mut spec.layout, Field::choice);
}

fn resample_keys(resample: &mut SincOptions, keys: &mut Keys<impl Direction>) {
    keys.key("resamplingMethod", &mut resample.resampling_method, Field::choice);
    keys.key("lowpassFilterWidth", &mut resample.lowpass_filter_width, |width| width.count(1, limits::ZERO_CROSSINGS));
    keys.key("rolloff", &mut resample.rolloff, Field::number);
    keys.key("beta", &mut resample.beta, Field::number);
}

fn fill_keys(fill: &mut Fill, keys: &mut Keys<impl Direction>) {
    keys.key("mode", &mut fill.mode, Field::choice);
    keys.key("multiple", &mut fill.multiple, read_length);
}

fn stft_keys(stft: &mut StftOptions, keys: &mut Keys<impl Direction>) {
    // The library chooses the defaults of all the keys that follow.
    keys.custom("like", stft, read_stft_defaults, |stft| Some(stft.like.to_json()));
    keys.key("nFft", &mut stft.n_fft, |n_fft| n_fft.count(2, limits::FRAME_SAMPLES));
    keys.nullable("winLength", &mut stft.win_length, read_frame_length);
    keys.nullable("hopLength", &mut stft.hop_length, read_frame_length);
    keys.key("window", &mut stft.window, Field::choice);
    keys.key("periodic", &mut stft.periodic, Field::flag);
    keys.custom("normalized", &mut stft.normalized, read_stft_norm, |norm| norm.map(|norm| norm.to_json()));
    keys.nullable("power", &mut stft.power, Field::number);
    keys.key("center", &mut stft.center, Field::flag);
    keys.key("padMode", &mut stft.pad_mode, Field::choice);
    keys.optional("padding", &mut stft.padding, read_padding);
}

fn mel_keys(mel: &mut MelOptions, keys: &mut Keys<impl Direction>) {
    // The library chooses the defaults of all the keys that follow.
    keys.custom("like", mel, read_mel_defaults, |mel| Some(mel.like.to_json()));
    keys.key("nFft", &mut mel.n_fft, |n_fft| n_fft.count(2, limits::FRAME_SAMPLES));
    keys.nullable("winLength", &mut mel.win_length, read_frame_length);
    // A hop that is left out would be read as librosa's 512, so for that library it is always written.
    let implied_hop = (mel.like == MelLibrary::Librosa).then_some(mel.win_length.unwrap_or(mel.n_fft) / 2);
    let write_hop = |hop: &Option<usize>| hop.or(implied_hop).map(|hop| hop.to_json());
    keys.custom("hopLength", &mut mel.hop_length, |hop| read_frame_length(hop).map(Some), write_hop);
    keys.key("window", &mut mel.window, Field::choice);
    keys.key("periodic", &mut mel.periodic, Field::flag);
    keys.key("normalized", &mut mel.normalized, Field::flag);
    keys.key("power", &mut mel.power, Field::number);
    keys.key("center", &mut mel.center, Field::flag);
    keys.key("padMode", &mut mel.pad_mode, Field::choice);
    keys.optional("padding", &mut mel.padding, read_padding);
    keys.key("nMels", &mut mel.n_mels, |n_mels| n_mels.count(1, limits::MELS));
    keys.key("fMin", &mut mel.f_min, Field::number);
    keys.nullable("fMax", &mut mel.f_max, Field::number);
    keys.key("melScale", &mut mel.mel_scale, Field::choice);
    keys.nullable("norm", &mut mel.norm, Field::choice);
    keys.key("dropLast", &mut mel.drop_last, Field::flag);
}

fn fbank_keys(fbank: &mut FbankOptions, keys: &mut Keys<impl Direction>, sample_rate: usize) {
    keys.key("like", &mut fbank.like, Field::choice);
    keys.group(&mut fbank.n_mels, read_band_count, |count| vec![(BandCountKey::NMels, count.to_json())]);
    // -1 means unspecified, as in Kaldi.
    let read_channel = |channel: &Field| Ok(channel.integer(-1, limits::SOUND_CHANNELS as i64 - 1)?.try_into().ok());
    keys.custom("channel", &mut fbank.channel, read_channel, |channel| channel.map(|channel| channel.to_json()));
    keys.key("minDuration", &mut fbank.min_duration, Field::number);
    keys.read_without_writing("sampleFrequency", |frequency| {
        if frequency.number_or(sample_rate as f64)? != sample_rate as f64 {
            return Err(frequency.must_be(&format_args!("the same as spec.sampleRate, {sample_rate}")));
        }
        Ok(())
    });
    keys.read_without_writing("dither", |dither| {
        if dither.number_or(0.0)? != 0.0 {
            fail!(Unsupported, "{dither} adds random noise, which cannot be reproduced; it must be 0");
        }
        Ok(())
    });
    keys.key("frameLength", &mut fbank.frame_length, Field::number);
    keys.key("frameShift", &mut fbank.frame_shift, Field::number);
    keys.key("snipEdges", &mut fbank.snip_edges, Field::flag);
    keys.key("removeDcOffset", &mut fbank.remove_dc_offset, Field::flag);
    keys.key("preemphasisCoefficient", &mut fbank.preemphasis_coefficient, Field::number);
    keys.key("windowType", &mut fbank.window_type, Field::choice);
    keys.key("blackmanCoeff", &mut fbank.blackman_coeff, Field::number);
    keys.key("roundToPowerOfTwo", &mut fbank.round_to_power_of_two, Field::flag);
    keys.key("usePower", &mut fbank.use_power, Field::flag);
    keys.key("lowFreq", &mut fbank.low_freq, Field::number);
    keys.key("highFreq", &mut fbank.high_freq, Field::number);
    keys.key("vtlnWarp", &mut fbank.vtln_warp, Field::number);
    keys.key("vtlnLow", &mut fbank.vtln_low, Field::number);
    keys.key("vtlnHigh", &mut fbank.vtln_high, Field::number);
    keys.key("useLogFbank", &mut fbank.use_log_fbank, Field::flag);
    keys.key("useEnergy", &mut fbank.use_energy, Field::flag);
    keys.key("rawEnergy", &mut fbank.raw_energy, Field::flag);
    keys.key("energyFloor", &mut fbank.energy_floor, Field::number);
    keys.key("htkCompat", &mut fbank.htk_compat, Field::flag);
    keys.key("subtractMean", &mut fbank.subtract_mean, Field::flag);
}

fn decibel_keys(decibels: &mut Decibels, keys: &mut Keys<impl Direction>) {
    keys.key("ref", &mut decibels.reference, read_reference);
    keys.key("amin", &mut decibels.amin, Field::number);
    keys.optional("multiplier", &mut decibels.multiplier, Field::number);
    keys.optional("clamp", &mut decibels.clamp, Field::array);
    // A `clamp` is a floor of its own, and takes the place of librosa's default.
    keys.check(|_| {
        decibels.top_db.take_if(|_| decibels.clamp.is_some());
        Ok(())
    });
    keys.nullable("topDb", &mut decibels.top_db, Field::number);
}

fn log_keys(log: &mut Log, keys: &mut Keys<impl Direction>) {
    keys.key("min", &mut log.min, Field::number);
    keys.key("offset", &mut log.offset, Field::number);
}

fn mfcc_keys(mfcc: &mut Mfcc, keys: &mut Keys<impl Direction>) {
    keys.key("nMfcc", &mut mfcc.n_mfcc, |count| count.count(1, limits::MELS));
    keys.key("lifter", &mut mfcc.lifter, Field::number);
}

fn delta_keys(deltas: &mut Deltas, keys: &mut Keys<impl Direction>) {
    keys.required("order", &mut deltas.order, |order| Ok(order.integer(1, 2)? as usize));
    keys.optional("width", &mut deltas.width, |width| width.count(3, limits::DELTA_WIDTH));
    keys.key("only", &mut deltas.only, Field::flag);
}

fn standardize_keys(standardize: &mut Standardize, keys: &mut Keys<impl Direction>) {
    keys.key("center", &mut standardize.center, Field::flag);
    keys.key("scale", &mut standardize.scale, Field::flag);
    keys.key("unbiased", &mut standardize.unbiased, Field::flag);
    keys.key("eps", &mut standardize.eps, Field::number);
    keys.key("stdEps", &mut standardize.std_eps, Field::number);
}

fn pad_keys(pad: &mut PadSteps, keys: &mut Keys<impl Direction>) {
    keys.optional("length", &mut pad.length, read_length);
    keys.key("multiple", &mut pad.multiple, read_length);
    keys.key("value", &mut pad.value, Field::number);
}

fn normalize_keys(normalize: &mut BandNormalize, keys: &mut Keys<impl Direction>) {
    keys.key("mean", &mut normalize.mean, read_per_band);
    keys.key("std", &mut normalize.std, read_per_band);
}

fn mask_keys(mask: &mut StepMask, keys: &mut Keys<impl Direction>) {
    keys.key("samples", &mut mask.samples, read_frame_length);
    keys.optional("value", &mut mask.value, Field::number);
}

fn read_length(length: &Field) -> Result<usize> {
    length.count(1, limits::SAMPLES)
}

fn read_frame_length(length: &Field) -> Result<usize> {
    length.count(1, limits::FRAME_SAMPLES)
}

fn read_padding(padding: &Field) -> Result<[usize; 2]> {
    padding.check_len(2)?;
    let side = |index| padding.item(index)?.count(0, limits::FRAME_SAMPLES);
    Ok([side(0)?, side(1)?])
}

/// As in torchaudio, `true` means `'window'`.
fn read_stft_norm(normalized: &Field) -> Result<Option<StftNorm>> {
    let norm =
        normalized.flag().map(|flag| flag.then_some(StftNorm::Window)).or_else(|_| normalized.choice().map(Some));
    norm.map_err(|_| normalized.must_be(&"true, false, 'window' or 'frame_length'"))
}

fn read_stft_defaults(like: &Field) -> Result<StftOptions> {
    Ok(match like.choice()? {
        MelLibrary::Torchaudio => StftOptions::torchaudio(),
        MelLibrary::Librosa => StftOptions::librosa(),
    })
}

fn read_mel_defaults(like: &Field) -> Result<MelOptions> {
    Ok(match like.choice()? {
        MelLibrary::Torchaudio => MelOptions::torchaudio(),
        MelLibrary::Librosa => MelOptions::librosa(),
    })
}

fn read_per_band(field: &Field) -> Result<PerChannel> {
    match field.kind() {
        Kind::List(_) => field.items(limits::SOUND_BANDS, |item| item.number()).map(PerChannel),
        _ => field.number().map(PerChannel::from),
    }
}

named_enum! {
    /// The two names of a filter bank's number of bands.
    pub enum BandCountKey {
        NMels = "nMels",
        NumMelBins = "numMelBins",
    }
}

fn read_band_count(keys: &Group<BandCountKey>) -> Result<usize> {
    use BandCountKey::*;
    if keys[NMels].is_given() && keys[NumMelBins].is_given() {
        let fbank = keys.object;
        fail!(
            InvalidArgument,
            "{fbank} cannot have '{NMels}' together with '{NumMelBins}', which is Kaldi's name for it"
        );
    }
    keys[if keys[NMels].is_given() { NMels } else { NumMelBins }].count_or(
        FbankOptions::default().n_mels,
        4,
        limits::MELS,
    )
}

fn read_reference(reference: &Field) -> Result<Reference> {
    match reference.kind() {
        Kind::Number(value) => Ok(Reference::Value(value)),
        _ if reference.text().as_deref() == Some("max") => Ok(Reference::Max),
        _ => Err(reference.must_be(&"a number or 'max'")),
    }
}

impl ToJson for Reference {
    fn to_json(&self) -> Json {
        match *self {
            Self::Value(value) => Json::Number(value),
            Self::Max => Json::Text("max"),
        }
    }
}
