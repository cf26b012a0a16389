"""How far a picture's tensor may be from Python's. `docs/export.md` gives the reasons."""

import numpy as np

from ._numbers import numbers
from ._steps import Json

Bounds = tuple[float, float]

# In levels, for one value and for a mean.
EXACT: Bounds = (1e-3, 1e-4)
FLOATS: Bounds = (0.02, 0.005)
FLOATS_OF_A_FUNCTION: Bounds = (0.1, 0.01)
TIES: Bounds = (1.01, 0.03)


def tolerance(spec: Json, bounds: Bounds, peak: float) -> Bounds:
    """`bounds` in the tensor's units, or the bounds for ties if the spec has any. `peak` is the largest magnitude."""
    resize, gray, normalize = (spec.get(stage) or {} for stage in ("resize", "gray", "normalize"))
    is_opencv_bicubic = (resize.get("like"), resize.get("filter")) == ("opencv", "bicubic")
    largest, mean = TIES if resize.get("round") or is_opencv_bicubic or gray.get("like") == "torch-u8" else bounds
    scale = normalize.get("scale", 1 / 255) if "normalize" in spec else 1
    # The size of one uint8 step in the tensor. It is raised for large values, where float32 itself is coarser.
    level = max(abs(scale) / float(np.abs(numbers(normalize.get("std", 1))).min()), peak / 255)
    half_step = peak / 1024 if spec.get("dtype") == "float16" else 0
    return largest * level + half_step, mean * level + half_step / 16
