"""Exporting torchaudio's mel transforms."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._numbers import Floats, numbers
from ._probes import export_file, noise, record, run_checked
from ._steps import ExportError, Json, Refusal, Step

WINDOWS: dict[str, Callable[[int], Any]] = {
    "hann": np.hanning,
    "hamming": np.hamming,
    "blackman": np.blackman,
    "bartlett": np.bartlett,
    "rectangular": np.ones,
}

# Each probe's length, as seconds plus a number of FFT frames.
PROBE_LENGTHS = ((1, 1), (0.2371, 2), (3.1, 1))


@dataclass
class AudioSpecBuilder:
    spec: Json = field(default_factory=dict)
    input_rate: int | None = None
    last: str = "samples"
    """The kind of data that the steps so far output."""

    def advance(self, takes: str, gives: str) -> None:
        if self.last != takes:
            raise Refusal(f"is given {self.last}, and a spec has it only for {takes}")
        self.last = gives


def resample(step: Any, builder: AudioSpecBuilder) -> None:
    builder.advance("samples", "samples")
    if builder.input_rate:
        raise Refusal("is a second resampling, and a spec has only one")
    if (step.resampling_method, step.lowpass_filter_width, step.rolloff) != ("sinc_interp_hann", 6, 0.99):
        raise Refusal("has a filter other than the default one, which is all that tensorprep has")
    builder.input_rate, builder.spec["sampleRate"] = int(step.orig_freq), int(step.new_freq)


def _window(window: Floats) -> Json:
    """Identifies a window by its values, since torchaudio does not keep the function that made it."""
    for name, function in WINDOWS.items():
        for periodic in (True, False):
            if np.allclose(window, function(window.size + periodic)[: window.size], rtol=0, atol=1e-6):
                return {"window": name, "periodic": periodic}
    raise Refusal(f"has a window that is none of {', '.join(WINDOWS)}")


def spectrogram(step: Any, builder: AudioSpecBuilder) -> None:
    builder.advance("samples", "a spectrogram")
    if step.pad or step.power is None or not step.onesided:
        raise Refusal("has pad, a power of None or both sides, none of which a spec has")
    if step.normalized == "frame_length":
        builder.spec["gain"] = 1 / math.sqrt(step.n_fft)
    builder.spec["mel"] = {
        "nFft": int(step.n_fft),
        "winLength": int(step.win_length),
        "hopLength": int(step.hop_length),
        **_window(numbers(step.window)),
        "normalized": step.normalized in (True, "window"),
        "power": float(step.power),
        "center": bool(step.center),
        "padMode": step.pad_mode,
    }


def mel_scale(step: Any, builder: AudioSpecBuilder) -> None:
    builder.advance("a spectrogram", "mels")
    if builder.spec.setdefault("sampleRate", int(step.sample_rate)) != step.sample_rate:
        raise Refusal(f"is for {step.sample_rate} Hz, but the sound was resampled to {builder.spec['sampleRate']}")
    bands = {"nMels": int(step.n_mels), "fMin": float(step.f_min), "fMax": float(step.f_max)}
    builder.spec["mel"] |= {**bands, "melScale": step.mel_scale, "norm": step.norm}


def mel_spectrogram(step: Any, builder: AudioSpecBuilder) -> None:
    spectrogram(step.spectrogram, builder)
    mel_scale(step.mel_scale, builder)


def amplitude_to_db(step: Any, builder: AudioSpecBuilder) -> None:
    builder.advance("mels", "decibels")
    top_db = None if step.top_db is None else float(step.top_db)
    scaling = {"ref": 10.0**step.db_multiplier, "amin": float(step.amin), "multiplier": float(step.multiplier)}
    builder.spec["decibels"] = {**scaling, "topDb": top_db}


READERS: dict[str, Callable[[Any, AudioSpecBuilder], None]] = {
    "torch.Identity": lambda step, builder: None,
    "torchaudio.AmplitudeToDB": amplitude_to_db,
    "torchaudio.MelScale": mel_scale,
    "torchaudio.MelSpectrogram": mel_spectrogram,
    "torchaudio.Resample": resample,
    "torchaudio.Spectrogram": spectrogram,
}


def export_sound(transform: Any, steps: list[Step]) -> Json:
    builder = AudioSpecBuilder()
    for step in steps:
        step.read(READERS, builder)
    if builder.last == "a spectrogram":
        raise steps[-1].error("gives a spectrogram with no mel filters, which a spec cannot do")
    spec = {"sampleRate": builder.spec["sampleRate"], **builder.spec}
    rate = builder.input_rate or spec["sampleRate"]
    frame = spec.get("mel", {}).get("nFft", 0) * rate / spec["sampleRate"]
    buffers = [buffer for step in steps for buffer in step.value.buffers()]

    def run(samples: NDArray[np.int16]) -> Any:
        sound = sys.modules["torch"].from_numpy(samples.astype(np.float32) / 32768)[np.newaxis]
        # The module may be on a GPU.
        return transform(sound.to(buffers[0]) if buffers else sound)

    probes, peak = [], 0.0
    for seed, (seconds, frames) in enumerate(PROBE_LENGTHS, start=1):
        count = math.ceil(seconds * rate + frames * frame)
        try:
            result = run_checked(run, noise(seed, 2 * count).view("<i2"))
        except RuntimeError as error:
            raise ExportError(f"the pipeline failed on {count} samples with {error!r}") from error
        probes.append(record(seed, {"samples": count, "sampleRate": rate}, result))
        peak = max(peak, np.abs(result).max())
    if builder.last == "decibels":
        largest = 5e-3 * spec["decibels"]["multiplier"] / 10
    else:
        largest = peak * (2e-5 if builder.last == "samples" else 1e-4)
    return export_file("AudioPreprocessor", steps, spec, (largest, largest / 5), probes)
