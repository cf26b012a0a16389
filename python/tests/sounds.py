"""Pipelines of torchaudio beyond the mel spectrograms of `pipelines.py`, by name."""

import torch
import torchaudio.transforms as S
from torch import nn

MELS = {"n_mels": 40}
KAISER = {"resampling_method": "sinc_interp_kaiser"}
# What torchaudio's tutorial gives for librosa's "kaiser_best" and "kaiser_fast".
KAISER_BEST = {**KAISER, "lowpass_filter_width": 64, "rolloff": 0.9475937167399596, "beta": 14.769656459379492}
KAISER_FAST = {**KAISER, "lowpass_filter_width": 16, "rolloff": 0.85, "beta": 8.555504641634386}


def chain(*steps):
    return nn.Sequential(*steps)


def mels():
    return S.MelSpectrogram(**MELS)


def mfcc(**options):
    return S.MFCC(n_mfcc=13, melkwargs={"n_mels": 23, "hop_length": 160, "center": False}, **options)


FEATURES = {
    "Kaiser": S.Resample(44100, 16000, **KAISER),
    "Kaiser best": S.Resample(48000, 16000, **KAISER_BEST),
    "Kaiser fast, upwards": S.Resample(16000, 22050, **KAISER_FAST),
    "Kaiser by its old name": S.Resample(22050, 16000, "kaiser_window", beta=6),
    "wide Hann": S.Resample(44100, 16000, lowpass_filter_width=128, rolloff=0.9),
    "pre-emphasis": S.Preemphasis(),
    "resampled pre-emphasis": chain(S.Resample(48000, 16000, **KAISER), S.Preemphasis(0.9)),
    "spectrogram": S.Spectrogram(),
    "magnitudes": S.Spectrogram(512, 400, 160, window_fn=torch.hamming_window, power=1, normalized=True),
    "roots": S.Spectrogram(255, power=0.5, normalized="window", center=False),
    "cubes": S.Spectrogram(power=3, normalized="frame_length", pad_mode="circular"),
    "complex": S.Spectrogram(1024, hop_length=256, power=None),
    "complex by length": chain(S.Preemphasis(), S.Spectrogram(power=None, normalized="frame_length")),
    "resampled spectrogram": chain(S.Resample(44100, 16000), S.Spectrogram()),
    "pad without center": S.Spectrogram(pad=400, center=False),
    "pad with zeros": S.Spectrogram(pad=7, pad_mode="constant"),
    "pad repeated": S.Spectrogram(pad=1, pad_mode="replicate", power=None),
    "pad wrapped": S.Spectrogram(pad=200, pad_mode="circular"),
    "pad reflected": S.Spectrogram(255, pad=128),
    "pad of mels": S.MelSpectrogram(n_fft=1024, hop_length=256, pad=384, center=False, **MELS),
    "spectrogram in dB": chain(S.Spectrogram(), S.AmplitudeToDB()),
    "magnitudes in dB": chain(S.Spectrogram(512, power=1), S.AmplitudeToDB("magnitude", top_db=40)),
    "emphasised spectrogram in dB": chain(S.Preemphasis(), S.Spectrogram(), S.AmplitudeToDB(top_db=80)),
    "resampled spectrogram in dB": chain(S.Resample(44100, 16000), S.Spectrogram(), S.AmplitudeToDB()),
    "Kaiser mels in dB": chain(S.Resample(44100, 16000, **KAISER_BEST), mels(), S.AmplitudeToDB()),
    "emphasised mels": chain(S.Preemphasis(), S.MelSpectrogram(normalized="frame_length", **MELS)),
    "MFCC": S.MFCC(),
    "MFCC of speech": mfcc(),
    "MFCC of log mels": mfcc(log_mels=True),
    "MFCC as librosa": S.MFCC(22050, 128, melkwargs={"n_fft": 2048, "norm": "slaney", "mel_scale": "slaney"}),
    "MFCC of magnitudes": S.MFCC(8000, 20, log_mels=True, melkwargs={"power": 1, **MELS}),
    "deltas of a spectrogram": chain(S.Spectrogram(), S.ComputeDeltas(3)),
    "deltas of mels": chain(mels(), S.ComputeDeltas(4)),
    "deltas of dB": chain(mels(), S.AmplitudeToDB(top_db=30), S.ComputeDeltas()),
    "deltas of MFCC": chain(mfcc(log_mels=True), S.ComputeDeltas(9)),
    "second deltas": chain(mfcc(), S.ComputeDeltas(), S.ComputeDeltas()),
    "wide second deltas": chain(mels(), S.ComputeDeltas(51), S.ComputeDeltas(51)),
    "all of it": chain(S.Resample(48000, 16000, **KAISER_FAST), S.Preemphasis(), mfcc(), S.ComputeDeltas(7)),
}
