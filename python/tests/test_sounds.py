"""torchaudio's spectrograms, MFCCs, deltas and filters, and the options of sound."""

import copy
import json

import librosa
import numpy as np
import pytest
import torch
import torchaudio.transforms as S
from pipelines import SOUNDS
from sounds import FEATURES, KAISER_BEST, chain, mels

import tensorprep

# A bound that is widened warns, and only one test expects that.
pytestmark = pytest.mark.filterwarnings("error:the pipeline has nearly empty bands")

EVERY = {**SOUNDS, **FEATURES}
DIFFERS = r"^unsupported: file\.probes\[\d\] .* failed: the (value at|mean of a run|dims are)"

# The bounds of docs/export.md for the pipelines that take a logarithm. The others' are shares of their peak.
LOGARITHMS = {
    **dict.fromkeys(["decibels", "in parts", "resampled", "upsampled", "Kaiser mels in dB"], 0.005),
    **dict.fromkeys(["spectrogram in dB", "emphasised spectrogram in dB", "resampled spectrogram in dB"], 0.005),
    **dict.fromkeys(["DESED", "magnitudes in dB"], 0.01),
    **dict.fromkeys(["MFCC", "MFCC of speech", "MFCC as librosa"], 0.005),
    **dict.fromkeys(["MFCC of log mels", "MFCC of magnitudes"], 0.001),
    "deltas of dB": 0.005 * 3 / 5,
    "deltas of MFCC": 0.001 * 3 / 9,
    "second deltas": 0.005 * (3 / 5) ** 2,
    "all of it": 0.005 * 3 / 7,
}


def has(transform, *kinds):
    return any(isinstance(module, kinds) for module in transform.modules())


def exported(name, **options):
    rate = None if has(EVERY[name], S.Resample, S.MelScale) else 16000
    return tensorprep.export(EVERY[name], sample_rate=rate, **options)


def python_result(transform, sound):
    result = transform(torch.from_numpy(sound))
    return (torch.view_as_real(result) if result.is_complex() else result).numpy()


def further_sounds():
    """Mono noise, and a stereo sound whose channels differ in level: a sweep over noise, and noise that swells."""
    random, time = np.random.default_rng(0), np.linspace(0, 1, 20483)
    sweep = 0.4 * np.sin(9000 * time**2) + random.normal(0, 0.15, time.size)
    swell = (0.05 + 0.2 * time) * random.uniform(-1, 1, time.size)
    return random.uniform(-1, 1, (1, 30011)).astype(np.float32), np.stack([sweep, swell]).astype(np.float32)


def bound_of(name, peak):
    return LOGARITHMS.get(name) or (1e-4 if has(EVERY[name], S.MelScale) else 2e-5) * peak


@pytest.mark.parametrize("channels", ["mono", "keep"])
@pytest.mark.parametrize("name", EVERY)
def test_a_pipeline_verifies_and_agrees_in_every_element(name, channels, device):
    file = exported(name, channels=channels)
    assert len(json.dumps(file)) < 6000
    assert {probe["dims"][0] for probe in file["probes"]} == {2 if channels == "keep" else 1}
    assert device.verify(file) <= file["tolerance"]["largest"]
    assert file["tolerance"]["mean"] == pytest.approx(file["tolerance"]["largest"] / 5, rel=0.01)
    if name in LOGARITHMS:
        assert file["tolerance"]["largest"] == pytest.approx(LOGARITHMS[name], rel=0.01)

    for sound in further_sounds():
        ours = device.run("sound", file, sound, sampleRate=file["probes"][0]["sampleRate"])
        expected = python_result(EVERY[name], sound if channels == "keep" else sound.mean(0, keepdims=True))
        if name.endswith("spectrogram in dB"):
            # Among so many bins some are nearly empty. Those are held to the bound of the power that they stand for.
            powers = [10 ** (each.astype(float) / 10) for each in (ours, expected)]
            np.testing.assert_allclose(*powers, rtol=0, atol=2e-5 * powers[1].max(), strict=True)
            loud = expected > expected.max() - 50
            ours, expected = ours[loud], expected[loud]
        np.testing.assert_allclose(ours, expected, rtol=0, atol=bound_of(name, np.abs(expected).max()), strict=True)


@pytest.mark.parametrize("name", [name for name in FEATURES if name not in LOGARITHMS])
def test_a_linear_pipeline_has_the_bound_of_the_manual(name):
    peak = np.abs(python_result(EVERY[name], further_sounds()[0])).max()
    # A probe's peak is that of other noise.
    assert exported(name)["tolerance"]["largest"] <= 3 * bound_of(name, peak)


@pytest.mark.parametrize(
    "name, stage, settings",
    [
        ("Kaiser", "resample", None),
        ("Kaiser", "resample", {"beta": 14.7}),
        ("Kaiser best", "resample", {"rolloff": 0.9475}),
        ("Kaiser mels in dB", "resample", {"lowpassFilterWidth": 63}),
        ("wide Hann", "resample", {"resamplingMethod": "sinc_interp_kaiser"}),
        ("pre-emphasis", "preemphasis", 0.9701),
        ("emphasised mels", "preemphasis", None),
        ("all of it", "preemphasis", None),
        ("all of it", "resample", None),
        ("spectrogram", "stft", {"window": "hamming"}),
        ("spectrogram", "stft", {"periodic": False}),
        ("spectrogram", "stft", {"padMode": "constant"}),
        ("spectrogram in dB", "stft", {"periodic": False}),
        ("magnitudes", "stft", {"normalized": "frame_length"}),
        ("magnitudes in dB", "decibels", {"topDb": None}),
        ("complex", "stft", {"periodic": False}),
        ("complex", "stft", {"power": 1}),
        ("pad with zeros", "stft", {"padding": [206, 208]}),
        ("MFCC", "decibels", {"topDb": None}),
        ("MFCC of speech", "mel", {"periodic": False}),
        ("MFCC of log mels", "mel", {"window": "hamming"}),
        ("MFCC of log mels", "mfcc", {"lifter": 22}),
        ("deltas of mels", "deltas", {"width": 5}),
        ("deltas of MFCC", "deltas", {"width": 7}),
        ("deltas of dB", "deltas", {"only": False}),
        ("second deltas", "deltas", {"order": 1}),
        ("second deltas", "mel", {"periodic": False}),
        ("wide second deltas", "deltas", {"width": 49}),
    ],
)
def test_a_wrong_spec_fails(name, stage, settings, device):
    file = exported(name)
    right = file["spec"].pop(stage)
    if settings is not None:
        file["spec"][stage] = right | settings if isinstance(settings, dict) else settings
    with pytest.raises(RuntimeError, match=DIFFERS):
        device.verify(file)


@pytest.mark.parametrize("channels, other", [(None, "keep"), ("keep", "mono")])
def test_the_spec_says_which_channels_it_means(channels, other, device):
    file = tensorprep.export(mels(), channels=channels)
    assert file["spec"]["channels"] == (channels or "mono")
    file["spec"]["channels"] = other
    with pytest.raises(RuntimeError, match=r"the dims are \[[12], 40, \d+\], but Python's are \[[12], 40, "):
        device.verify(file)


def test_the_default_filter_is_written_too():
    # Hann's window has no use for beta.
    written = tensorprep.export(S.Resample(48000, 16000, beta=5))["spec"]["resample"]
    assert written == {"resamplingMethod": "sinc_interp_hann", "lowpassFilterWidth": 6, "rolloff": 0.99}


@pytest.mark.parametrize(
    "transform, rate, resampled",
    [(S.Spectrogram(), np.int64(22050), 22050), (mels(), 16e3, 16000), (S.Resample(48000, 8000), 48000, 8000)],
)
def test_sample_rate_is_that_of_the_sound_that_is_fed(transform, rate, resampled):
    file = tensorprep.export(transform, sample_rate=rate)
    assert (file["probes"][0]["sampleRate"], file["spec"]["sampleRate"]) == (rate, resampled)


@pytest.mark.parametrize("channels", ["mono", "keep"])
@pytest.mark.parametrize("load", ["torchaudio", "librosa", "ffmpeg", "ffmpeg-s16"])
@pytest.mark.parametrize("name", ["pre-emphasis", "MFCC of speech"])
def test_the_probes_verify_with_any_load(name, load, channels, device):
    file = exported(name, load=load, channels=channels)
    assert file["spec"]["load"] == load
    device.verify(file)


def test_torchaudio_may_load_before_a_resample(device):
    device.verify(exported("Kaiser", load="torchaudio"))


@pytest.mark.parametrize("channels", ["mono", "keep"])
def test_sound_of_another_rate_is_loaded_as_by_librosa(channels, device):
    sound = further_sounds()[1]
    mixed = sound if channels == "keep" else librosa.to_mono(sound)[None]
    expected = python_result(mels(), librosa.resample(mixed, orig_sr=44100, target_sr=16000))
    ours = device.run("sound", tensorprep.export(mels(), load="librosa", channels=channels), sound, sampleRate=44100)
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-4 * expected.max(), strict=True)


@pytest.mark.parametrize("stage, step", [("stft", S.Spectrogram()), ("mel", mels())])
def test_empty_bands_widen_the_bound_with_a_warning(stage, step, device):
    with pytest.warns(UserWarning, match="nearly empty bands, .* widened to") as caught:
        file = tensorprep.export(chain(S.Resample(8000, 16000, **KAISER_BEST), step, S.AmplitudeToDB()))
    assert caught[0].filename == __file__
    assert device.verify(file) > 0.005
    wrong = copy.deepcopy(file)
    wrong["spec"][stage]["window"] = "hamming"
    with pytest.raises(RuntimeError, match=DIFFERS):
        device.verify(wrong)
