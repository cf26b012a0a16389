"""Exporting a pipeline of sound: its steps give the spec, and running it gives the probes."""

import math
import sys
from typing import Any, Literal

import numpy as np

from ._numbers import Floats
from ._probes import export_file, libraries_of, noise, record, run_checked
from ._sound_tolerance import ProbeRun, tolerance
from ._steps import ExportError, Json, Step
from ._torchaudio import READERS, AudioSpecBuilder

Channels = Literal["mono", "keep"]
Load = Literal["torchaudio", "librosa", "ffmpeg", "ffmpeg-s16"]

# Each probe's length, as seconds plus a number of FFT frames.
PROBE_LENGTHS = ((1, 1), (0.2371, 2), (3.1, 1))


def export_sound(
    transform: Any, steps: list[Step], sample_rate: int | None, channels: Channels | None, load: Load | None
) -> Json:
    builder = AudioSpecBuilder(None if sample_rate is None else int(sample_rate), load)
    for step in steps:
        step.read(READERS, builder)
    rate = builder.input_rate
    if rate is None:
        raise ExportError(
            "no step of the pipeline has a sample rate, and a spec resamples all sound to one; "
            "pass the rate of the sound that you feed it, such as sample_rate=16000"
        )
    loading = {"load": load} if load else {}
    spec: Json = {"sampleRate": builder.rate, **loading, "channels": channels or "mono", **builder.stages}
    frame = (spec.get("mel") or spec.get("stft") or {}).get("nFft", 0) * rate / spec["sampleRate"]
    buffers = [buffer for step in steps for buffer in step.value.buffers()]

    def run(samples: Floats) -> Any:
        torch = sys.modules["torch"]
        sound = torch.from_numpy(samples.astype(np.float32))
        # The module may be on a GPU.
        result = transform(sound.to(buffers[0]) if buffers else sound)
        return torch.view_as_real(result) if result.is_complex() else result

    probes, runs = [], []
    for seed, (seconds, frames) in enumerate(PROBE_LENGTHS, start=1):
        count = math.ceil(seconds * rate + frames * frame)
        # As in `verify`, a spec that keeps its channels is probed in stereo, and the second has the next seed.
        seeds = (seed, seed + 1) if channels == "keep" else (seed,)
        samples = np.stack([noise(each, 2 * count).view("<i2") for each in seeds]) / 32768
        try:
            result = run_checked(run, samples)
        except RuntimeError as error:
            raise ExportError(f"the pipeline failed on {count} samples with {error!r}") from error
        probes.append(record(seed, {"samples": count, "sampleRate": rate}, result))
        runs.append(ProbeRun(seed, samples, result))
    return export_file("AudioPreprocessor", libraries_of(steps), spec, tolerance(spec, run, runs), probes)
