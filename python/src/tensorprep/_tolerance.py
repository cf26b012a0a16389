"""How far a picture's tensor may be from Python's. `docs/export.md` has the table."""

import numpy as np

from ._numbers import numbers
from ._steps import Json

Bounds = tuple[float, float]

# In levels, for one value and for a mean.
EXACT: Bounds = (1e-3, 1e-4)
FLOATS: Bounds = (0.02, 0.005)
# This leaves room for OpenCV's bicubic on float64. A wrong filter or a shift of a pixel moves noise by many levels.
FLOATS_OF_A_FUNCTION: Bounds = (0.1, 0.01)
TIES: Bounds = (1.01, 0.03)


def resizes_floats(spec: Json) -> bool:
    return spec.get("resize", {}).get("like") in ("torch-f32", "opencv-f32", "tensorflow", "tensorflow-1")


def has_ties(spec: Json) -> bool:
    """Whether it rounds floats, so that an exact half can go either way. `src/formats/trial.rs` has the same rule."""
    resize = spec.get("resize", {})
    rounds_resize = resizes_floats(spec) and (resize.get("round") or spec.get("dtype") == "uint8")
    is_opencv_bicubic = (resize.get("like"), resize.get("filter")) == ("opencv", "bicubic")
    return bool(rounds_resize or is_opencv_bicubic or spec.get("gray", {}).get("like") == "torch-u8")


def tolerance(spec: Json, bounds: Bounds, peak: float) -> Bounds:
    """`bounds` in the tensor's units, or those for ties if the spec has any. `peak` is the largest magnitude."""
    largest, mean = TIES if has_ties(spec) else bounds
    normalize = spec.get("normalize", {"scale": 1})
    scale, std = normalize.get("scale", 1 / 255), normalize.get("std", 1)
    # The size of one uint8 step in the tensor. It is raised for large values, where float32 itself is coarser.
    level = max(abs(scale) / float(np.abs(numbers(std)).min()), peak / 255)
    half_step = peak / 1024 if spec.get("dtype") == "float16" else 0
    return largest * level + half_step, mean * level + half_step / 16
