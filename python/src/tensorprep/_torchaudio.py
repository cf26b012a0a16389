"""Readers of torchaudio's transforms. Each folds a step into an `AudioSpecBuilder`, or refuses it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._numbers import Floats, numbers
from ._steps import Json, Refusal

WINDOWS: dict[str, Callable[[int], Any]] = {
    "hann": np.hanning,
    "hamming": np.hamming,
    "blackman": np.blackman,
    "bartlett": np.bartlett,
    "rectangular": np.ones,
}

# What `MFCC(log_mels=True)` adds before the logarithm. It is a constant in its `forward`.
LOG_OFFSET = 1e-6


@dataclass
class AudioSpecBuilder:
    input_rate: int | None
    """The rate of the sound that the pipeline is fed, once the caller or a step has said it."""
    load: str | None
    resampled_rate: int | None = None
    stages: Json = field(default_factory=dict)
    last: str = "samples"
    """The kind of data that the steps so far output."""

    @property
    def rate(self) -> int | None:
        """The spec's sample rate."""
        return self.resampled_rate or self.input_rate

    def advance(self, *takes: str, gives: str) -> None:
        if self.last not in takes:
            kinds = f"{', '.join(takes[:-1])} or {takes[-1]}" if len(takes) > 1 else takes[0]
            raise Refusal(f"is given {self.last}, and a spec has it only for {kinds}")
        self.last = gives

    def expect_rate(self, rate: int) -> None:
        """For a step that was made for sound of this rate."""
        if self.rate is None:
            self.input_rate = rate
        elif self.rate != rate:
            source = "the sound was resampled to" if self.resampled_rate else "sample_rate is"
            raise Refusal(f"is for {rate} Hz, but {source} {self.rate}")


def _check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise Refusal(f"has {name}={value}, and a spec takes {low} to {high}")


def resample(step: Any, builder: AudioSpecBuilder) -> None:
    builder.advance("samples", gives="samples")
    if builder.resampled_rate:
        raise Refusal("is a second resampling, and a spec has only one")
    if "preemphasis" in builder.stages:
        raise Refusal("follows Preemphasis, and a spec resamples first")
    if builder.load not in (None, "torchaudio"):
        raise Refusal(f"cannot be used with load={builder.load!r}, since a spec has only one resampler")
    builder.expect_rate(int(step.orig_freq))
    builder.resampled_rate = int(step.new_freq)
    # Even the default filter is written, since without it a spec has the coarser weights of `functional.resample`.
    builder.stages["resample"] = _sinc_filter(step)


def _sinc_filter(step: Any) -> Json:
    method = "sinc_interp_kaiser" if step.resampling_method == "kaiser_window" else step.resampling_method
    if method not in ("sinc_interp_hann", "sinc_interp_kaiser"):
        # "sinc_interpolation" was Hann's window, but has given Kaiser's since it was deprecated.
        raise Refusal(f"has resampling_method={method!r}; say 'sinc_interp_hann' or 'sinc_interp_kaiser'")
    width = step.lowpass_filter_width
    if width != int(width):
        raise Refusal(f"has lowpass_filter_width={width}, and a spec takes a whole number")
    _check_range("lowpass_filter_width", width, 1, 256)
    _check_range("rolloff", step.rolloff, 0.25, 1)
    options = {"resamplingMethod": method, "lowpassFilterWidth": int(width), "rolloff": float(step.rolloff)}
    if method == "sinc_interp_kaiser" and step.beta is not None:
        _check_range("beta", step.beta, 0, 88)
        options["beta"] = float(step.beta)
    return options


def preemphasis(step: Any, builder: AudioSpecBuilder) -> None:
    builder.advance("samples", gives="samples")
    if "preemphasis" in builder.stages:
        raise Refusal("is a second pre-emphasis, and a spec has only one")
    _check_range("coeff", step.coeff, 0, 1)
    builder.stages["preemphasis"] = float(step.coeff)


def spectrogram(step: Any, builder: AudioSpecBuilder) -> None:
    builder.advance("samples", gives="a complex spectrogram" if step.power is None else "a spectrogram")
    if not step.onesided:
        raise Refusal("has onesided=False, and a spec gives only one side")
    builder.stages["stft"] = {
        "nFft": int(step.n_fft),
        "winLength": int(step.win_length),
        "hopLength": int(step.hop_length),
        **_window(numbers(step.window)),
        "normalized": "frame_length" if step.normalized == "frame_length" else bool(step.normalized),
        "power": None if step.power is None else float(step.power),
        **_padding(step),
    }


def _window(window: Floats) -> Json:
    """Identifies a window by its values, since torchaudio does not keep the function that made it."""
    for name, function in WINDOWS.items():
        for periodic in (True, False):
            if np.allclose(window, function(window.size + periodic)[: window.size], rtol=0, atol=1e-6):
                return {"window": name, "periodic": periodic}
    raise Refusal(f"has a window that is none of {', '.join(WINDOWS)}")


def _padding(step: Any) -> Json:
    """torchaudio adds `pad` zeros and then pads again for `center`. A spec pads once, so both must come to zeros."""
    if step.pad <= 0:
        return {"center": bool(step.center), "padMode": step.pad_mode}
    half = step.n_fft // 2 if step.center else 0
    copied = {"constant": 0, "replicate": 1, "circular": half, "reflect": half + 1}[step.pad_mode] if half else 0
    if copied > step.pad:
        raise Refusal(f"has pad={step.pad} inside padding of the mode {step.pad_mode!r}, and a spec has only one kind")
    total = int(step.pad + half)
    if total > step.n_fft:
        raise Refusal(f"has pad={step.pad}, for {total} samples at each end, and a spec takes up to n_fft")
    return {"padding": [total, total], "padMode": "constant"}


def mel_scale(step: Any, builder: AudioSpecBuilder) -> None:
    builder.advance("a spectrogram", gives="mels")
    builder.expect_rate(int(step.sample_rate))
    stft = builder.stages.pop("stft")
    if stft["normalized"] == "frame_length":
        # `mel` lacks this mode, which is the same as scaling the samples.
        builder.stages["gain"], stft["normalized"] = 1 / math.sqrt(stft["nFft"]), False
    bands = {"nMels": int(step.n_mels), "fMin": float(step.f_min), "fMax": float(step.f_max)}
    builder.stages["mel"] = {**stft, **bands, "melScale": step.mel_scale, "norm": step.norm}


def mel_spectrogram(step: Any, builder: AudioSpecBuilder) -> None:
    spectrogram(step.spectrogram, builder)
    mel_scale(step.mel_scale, builder)


def amplitude_to_db(step: Any, builder: AudioSpecBuilder) -> None:
    builder.advance("a spectrogram", "mels", gives="decibels")
    top_db = None if step.top_db is None else float(step.top_db)
    scaling = {"ref": 10.0**step.db_multiplier, "amin": float(step.amin), "multiplier": float(step.multiplier)}
    builder.stages["decibels"] = {**scaling, "topDb": top_db}


def mfcc(step: Any, builder: AudioSpecBuilder) -> None:
    if step.norm != "ortho":
        raise Refusal(f"has norm={step.norm!r}, and a spec has only 'ortho'")
    mel_spectrogram(step.MelSpectrogram, builder)
    if step.log_mels:
        builder.stages["log"] = {"offset": LOG_OFFSET}
    else:
        amplitude_to_db(step.amplitude_to_DB, builder)
    builder.stages["mfcc"], builder.last = {"nMfcc": int(step.n_mfcc)}, "MFCCs"


def compute_deltas(step: Any, builder: AudioSpecBuilder) -> None:
    builder.advance("a spectrogram", "mels", "decibels", "MFCCs", "deltas", gives="deltas")
    if step.mode != "replicate":
        raise Refusal(f"has mode={step.mode!r}, and a spec has only 'replicate'")
    _check_range("win_length", step.win_length, 3, 255)
    deltas = builder.stages.setdefault("deltas", {"order": 0, "width": int(step.win_length), "only": True})
    if deltas["order"] == 2:
        raise Refusal("is a third derivative, and a spec has only two")
    if deltas["width"] != step.win_length:
        raise Refusal(f"has win_length={step.win_length} after one of {deltas['width']}, and a spec has one for both")
    deltas["order"] += 1


READERS: dict[str, Callable[[Any, AudioSpecBuilder], None]] = {
    "torch.Identity": lambda step, builder: None,
    "torchaudio.AmplitudeToDB": amplitude_to_db,
    "torchaudio.ComputeDeltas": compute_deltas,
    "torchaudio.MFCC": mfcc,
    "torchaudio.MelScale": mel_scale,
    "torchaudio.MelSpectrogram": mel_spectrogram,
    "torchaudio.Preemphasis": preemphasis,
    "torchaudio.Resample": resample,
    "torchaudio.Spectrogram": spectrogram,
}
