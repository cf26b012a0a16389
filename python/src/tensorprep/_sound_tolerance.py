"""How far `verify` lets a pipeline of sound be from its probes. `docs/export.md` has the table."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._numbers import Floats
from ._probes import digest, run_checked
from ._steps import Json

DEFAULT_FILTER = {"resamplingMethod": "sinc_interp_hann", "lowpassFilterWidth": 6, "rolloff": 0.99}

# Gains of a few steps of float32. They hardly change the sound, but make every sum round anew.
NUDGES = tuple(1 + steps * 2.0**-23 for steps in (-7, -3, 3, 7))
# How many times the pipeline's own rounding is allowed. Errors in a logarithm have a long tail.
MARGIN = 5


class ProbeRun(NamedTuple):
    seed: int
    samples: Floats
    result: Floats


def tolerance(spec: Json, run: Callable[[Floats], Any], runs: list[ProbeRun]) -> tuple[float, float]:
    """The largest error allowed in one value and on average, in the tensor's units."""
    largest = _usual_bound(spec, max(np.abs(each.result).max() for each in runs))
    mean = largest / 5
    # A single bin can be nearly empty by chance, and a band of mels above the cutoff of a sharp filter.
    if "stft" in spec or ("mel" in spec and spec.get("resample", DEFAULT_FILTER) != DEFAULT_FILTER):
        in_a_value, on_average = MARGIN * np.max([_own_rounding(run, each) for each in runs], axis=0)
        if in_a_value > largest or on_average > mean:
            largest, mean = max(largest, in_a_value), max(mean, on_average)
            why = "the pipeline has nearly empty bands, whose values depend on torch's rounding"
            warnings.warn(f"{why}, so the file's tolerance is widened to {largest:.3g}", stacklevel=4)
    return largest, mean


def _usual_bound(spec: Json, peak: float) -> float:
    # MFCCs have the bounds of their logarithms, since an orthonormal transform keeps the size of errors.
    if "decibels" in spec:
        return float(5e-3 * spec["decibels"]["multiplier"] / 10 * _gain_of_deltas(spec))
    if "log" in spec:
        return 1e-3 * _gain_of_deltas(spec)
    return peak * (1e-4 if "mel" in spec else 2e-5)


def _gain_of_deltas(spec: Json) -> float:
    """The sum of the magnitudes of the deltas' weights, which is the most that they multiply an error by."""
    if "deltas" not in spec:
        return 1
    taps = (spec["deltas"]["width"] - 1) // 2 * 2 + 1
    return float((3 / taps) ** spec["deltas"]["order"])


def _own_rounding(run: Callable[[Floats], Any], probe: ProbeRun) -> tuple[float, float]:
    """How far float32 rounding moves what a probe records, in one value and on average."""
    values, means = digest(probe.seed, probe.result)
    others = [digest(probe.seed, run_checked(run, probe.samples * gain)) for gain in NUDGES]
    in_values = np.abs([other - values for other, _ in others]).max(axis=0)
    in_means = np.abs([other - means for _, other in others])
    return in_values.max(), max(in_values.mean(), in_means.max())
