//! Reads the options of `mel` and of `fbank`.

use tensorprep::{FbankOptions, MelLibrary, MelOptions, limits};

use crate::js::{Field, Result, refuse};

pub fn read_mel(mel: &Field) -> Result<MelOptions> {
    #[rustfmt::skip]
    let [
        like, n_fft, win_length, hop_length, window, periodic, normalized, power, center, pad_mode,
        n_mels, f_min, f_max, mel_scale, norm, drop_last,
    ] = &*mel.options(&[
        "like", "nFft", "winLength", "hopLength", "window", "periodic", "normalized", "power", "center", "padMode",
        "nMels", "fMin", "fMax", "melScale", "norm", "dropLast",
    ])?;
    let defaults = match like.choice_or(MelLibrary::Torchaudio)? {
        MelLibrary::Torchaudio => MelOptions::torchaudio(),
        MelLibrary::Librosa => MelOptions::librosa(),
    };
    let samples = |field: &Field| field.count(1, limits::FRAME_SAMPLES);
    Ok(MelOptions {
        like: defaults.like,
        n_fft: n_fft.count_or(defaults.n_fft, 2, limits::FRAME_SAMPLES)?,
        win_length: win_length.nullable(samples)?,
        hop_length: hop_length.optional(samples)?.or(defaults.hop_length),
        window: window.choice_or(defaults.window)?,
        periodic: periodic.flag_or(defaults.periodic)?,
        normalized: normalized.flag_or(defaults.normalized)?,
        power: power.number_or(defaults.power)?,
        center: center.flag_or(defaults.center)?,
        pad_mode: pad_mode.choice_or(defaults.pad_mode)?,
        n_mels: n_mels.count_or(defaults.n_mels, 1, limits::MELS)?,
        f_min: f_min.number_or(defaults.f_min)?,
        f_max: f_max.nullable(Field::number)?,
        mel_scale: mel_scale.choice_or(defaults.mel_scale)?,
        norm: if norm.is_given() { norm.nullable(Field::choice)? } else { defaults.norm },
        drop_last: drop_last.flag_or(defaults.drop_last)?,
    })
}

pub fn read_fbank(fbank: &Field, sample_rate: usize) -> Result<FbankOptions> {
    #[rustfmt::skip]
    let [
        like, n_mels, num_mel_bins, channel, min_duration, sample_frequency, dither,
        frame_length, frame_shift, snip_edges, remove_dc_offset, preemphasis_coefficient,
        window_type, blackman_coeff, round_to_power_of_two, use_power,
        low_freq, high_freq, vtln_warp, vtln_low, vtln_high,
        use_log_fbank, use_energy, raw_energy, energy_floor, htk_compat, subtract_mean,
    ] = &*fbank.options(&[
        "like", "nMels", "numMelBins", "channel", "minDuration", "sampleFrequency", "dither",
        "frameLength", "frameShift", "snipEdges", "removeDcOffset", "preemphasisCoefficient",
        "windowType", "blackmanCoeff", "roundToPowerOfTwo", "usePower",
        "lowFreq", "highFreq", "vtlnWarp", "vtlnLow", "vtlnHigh",
        "useLogFbank", "useEnergy", "rawEnergy", "energyFloor", "htkCompat", "subtractMean",
    ])?;
    if dither.number_or(0.0)? != 0.0 {
        refuse!(Unsupported, "{dither} adds random noise, which cannot be reproduced; it must be 0");
    }
    if sample_frequency.number_or(sample_rate as f64)? != sample_rate as f64 {
        return Err(sample_frequency.must_be(&format_args!("the same as spec.sampleRate, {sample_rate}")));
    }
    if n_mels.is_given() && num_mel_bins.is_given() {
        refuse!(
            InvalidArgument,
            "{fbank} cannot have 'nMels' together with 'numMelBins', which is Kaldi's name for it"
        );
    }
    let channel = channel.optional(|channel| channel.integer(-1, limits::SOUND_CHANNELS as i64 - 1))?;
    let defaults = FbankOptions::default();
    Ok(FbankOptions {
        like: like.choice_or(defaults.like)?,
        n_mels: if n_mels.is_given() { n_mels } else { num_mel_bins }.count_or(defaults.n_mels, 4, limits::MELS)?,
        channel: channel.and_then(|channel| channel.try_into().ok()),
        min_duration: min_duration.number_or(defaults.min_duration)?,
        frame_length: frame_length.number_or(defaults.frame_length)?,
        frame_shift: frame_shift.number_or(defaults.frame_shift)?,
        snip_edges: snip_edges.flag_or(defaults.snip_edges)?,
        remove_dc_offset: remove_dc_offset.flag_or(defaults.remove_dc_offset)?,
        preemphasis_coefficient: preemphasis_coefficient.number_or(defaults.preemphasis_coefficient)?,
        window_type: window_type.choice_or(defaults.window_type)?,
        blackman_coeff: blackman_coeff.number_or(defaults.blackman_coeff)?,
        round_to_power_of_two: round_to_power_of_two.flag_or(defaults.round_to_power_of_two)?,
        use_power: use_power.flag_or(defaults.use_power)?,
        low_freq: low_freq.number_or(defaults.low_freq)?,
        high_freq: high_freq.number_or(defaults.high_freq)?,
        vtln_warp: vtln_warp.number_or(defaults.vtln_warp)?,
        vtln_low: vtln_low.number_or(defaults.vtln_low)?,
        vtln_high: vtln_high.number_or(defaults.vtln_high)?,
        use_log_fbank: use_log_fbank.flag_or(defaults.use_log_fbank)?,
        use_energy: use_energy.flag_or(defaults.use_energy)?,
        raw_energy: raw_energy.flag_or(defaults.raw_energy)?,
        energy_floor: energy_floor.number_or(defaults.energy_floor)?,
        htk_compat: htk_compat.flag_or(defaults.htk_compat)?,
        subtract_mean: subtract_mean.flag_or(defaults.subtract_mean)?,
    })
}
