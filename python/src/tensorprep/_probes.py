"""Probes: test vectors of seeded noise, each with a short digest of the pipeline's output for it.

`src/formats/probe.rs` of the crate generates the same noise and samples the same indices. Exported files depend on
both, so neither may change.
"""

import base64
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._numbers import Floats
from ._steps import ExportError, Json, Step
from ._tolerance import Bounds

VERSION = 1
VALUES, MEANS = 128, 32
# A step that is applied only now and then could pass two runs, so the user's own code gets a small picture this often.
RUNS_FOR_RARE_STEPS = 40


def noise(seed: int, *shape: int) -> NDArray[np.uint8]:
    return (_hash_indices(seed, int(np.prod(shape))) >> 24).astype(np.uint8).reshape(shape)


def run_checked(run: Callable[[Any], Any], given: Any, times: int = 2) -> Floats:
    """Runs a pipeline more than once, since a hook, a patched method or the user's own code could make it random."""
    first = to_array(run(given))
    if not np.isfinite(first).all():
        raise ExportError("the pipeline gives values that are not finite")
    if not all(np.array_equal(first, to_array(run(given))) for _ in range(times - 1)):
        raise ExportError("the pipeline is random: it gave two results for one input")
    return first


def to_array(result: Any) -> Floats:
    """A copy of an array, of a tensor on any device, or of a PIL image."""
    try:
        array = np.asarray(result.detach().cpu().numpy() if hasattr(result, "detach") else result)
        return array.astype(np.float64, casting="same_kind")
    except Exception as error:
        raise ExportError(f"NumPy cannot read the pipeline's result as numbers: {error!r}") from error


def digest(seed: int, result: Floats) -> tuple[Floats, Floats]:
    """Sampled values of the result, and the means of consecutive chunks that cover all of it."""
    flat = result.ravel()
    indices = _hash_indices(seed ^ 0xFFFFFFFF, VALUES) % flat.size
    runs = min(MEANS, flat.size)
    starts = np.arange(runs + 1, dtype=np.int64) * flat.size // runs
    return flat[indices], np.add.reduceat(flat, starts[:-1]) / np.diff(starts)


def record(seed: int, input_info: Json, result: Floats) -> Json:
    """One probe, as the file holds it."""
    values, means = digest(seed, result)
    return {"seed": seed, **input_info, "dims": result.shape, "values": _pack(values), "means": _pack(means)}


def export_file(kind: str, libraries: set[str], spec: Json, tolerance: Bounds, probes: list[Json]) -> Json:
    return {
        "version": VERSION,
        "class": kind,
        "spec": spec,
        "libraries": {name: str(sys.modules[name].__version__) for name in sorted(libraries) if _has_version(name)},
        "tolerance": bounds_json(tolerance),
        "probes": probes,
    }


def bounds_json(tolerance: Bounds) -> Json:
    largest, mean = (float(f"{bound:.3g}") for bound in tolerance)
    return {"largest": largest, "mean": mean}


def libraries_of(steps: list[Step]) -> set[str]:
    """For the person who reads the file: the libraries of the steps, and those that do their arithmetic."""
    names = {step.library.partition(".")[0] for step in steps}
    return names | ({"cv2"} if "albumentations" in names else {"torch"} if "torchaudio" in names else {"torch", "PIL"})


def _has_version(module: str) -> bool:
    return hasattr(sys.modules.get(module), "__version__")


def _hash_indices(seed: int, count: int) -> NDArray[np.uint32]:
    """A 32-bit hash of each index from 0 to `count`, which serves as a counter-based random generator."""
    x = np.arange(count, dtype=np.uint32) + np.uint32(seed * 0x9E3779B9 % 2**32)
    x = (x ^ (x >> 16)) * np.uint32(0x7FEB352D)
    x = (x ^ (x >> 15)) * np.uint32(0x846CA68B)
    return np.asarray(x ^ (x >> 16), dtype=np.uint32)


def _pack(values: Floats) -> str:
    return base64.b64encode(values.astype("<f4").tobytes()).decode()
