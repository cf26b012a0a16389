"""Exporting any callable: the user writes the spec, and only the callable's results are read."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ._feeds import Feed, Rgb, as_file, as_object
from ._numbers import Floats
from ._pictures import call_on_picture, default_form
from ._probes import RUNS_FOR_RARE_STEPS, bounds_json, export_file, noise, record, run_checked
from ._steps import Color, ExportError, Input, Json
from ._tolerance import EXACT, FLOATS_OF_A_FUNCTION, TIES, tolerance

# Widths and heights. A spec that is written by hand can have a wrong size rule too, so there are more than for a
# pipeline: one past the usual limits on a side, and several at which sizes and offsets round in different ways.
SMALL = (45, 67)
PROBE_SIZES = (
    *((640, 480), (541, 1201), (1283, 719), SMALL, (301, 299)),
    *((2016, 1512), (375, 500), (500, 333), (427, 640), (803, 1001)),
)
# The distinct values that three channels of whole levels can have, with their padding.
MOST_LEVELS = 3 * 258
LIBRARIES = {"PIL", "albumentations", "cv2", "keras", "numpy", "tensorflow", "torch", "torchvision"}


class CallError(ExportError):
    """The callable raised an exception."""


def export_function(function: Any, spec: Mapping[str, Any], input: Input | None, color: Color | None) -> Json:
    if not callable(function) or isinstance(function, type):
        raise ExportError(f"with spec, the first argument must be a function or a pipeline, but is {function!r}")
    plain = _as_json(spec)
    # A function of an image fails on a path, and the other way round, so neither has to be named.
    forms: list[Input] = [input] if input else [default_form(function), "path"]
    failures = []
    for form in forms:
        try:
            file = _export(function, plain, form, color)
        except CallError as failure:
            failures.append(failure)
            continue
        if form == "path" and color:
            raise ExportError("color does not apply to a function that reads the file itself; give the spec's color")
        return file
    advice = "If it is fed something else, pass input='path', 'pil', 'numpy' or 'tensor'"
    raise ExportError(f"the function raised {', and '.join(map(str, failures))}. {advice}") from failures[0].__cause__


def _as_json(spec: Any) -> Json:
    """A copy without tuples, arrays and tensors. What the keys mean is for `verify` to check."""
    if not isinstance(spec, Mapping):
        raise ExportError(f"spec must be a dict, but is {type(spec).__name__}")
    for stage in ("gray", "cropFirst", "resize", "crop", "pad", "normalize"):
        if not isinstance(spec.get(stage, {}), dict):
            raise ExportError(f"spec[{stage!r}] must be a dict, but is {spec[stage]!r}")
    try:
        plain: Json = json.loads(json.dumps(dict(spec), allow_nan=False, default=lambda value: value.tolist()))
        # Reads all that the export will, before any probe is run.
        tolerance(plain, EXACT, 1)
        _extra_size(plain)
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise ExportError(f"spec is not the JSON of a Spec: {error!r}") from error
    return plain


def _extra_size(spec: Json) -> tuple[int, int]:
    """What each probe grows by, so that it is larger than a crop that no resize comes before."""
    crop = spec.get("cropFirst") or (None if "resize" in spec else spec.get("crop"))
    return (max(int(crop["width"]), 0), max(int(crop["height"]), 0)) if crop else (0, 0)


def _export(function: Any, spec: Json, form: Input, color: Color | None) -> Json:
    probes, peak, distinct, count = [], 0.0, np.empty(0), 0
    with TemporaryDirectory() as folder:
        feed = partial(as_file, folder=Path(folder)) if form == "path" else partial(as_object, form=form, color=color)
        for seed, size in enumerate(PROBE_SIZES, start=1):
            width, height = (side + extra for side, extra in zip(size, _extra_size(spec), strict=True))
            run = partial(_call, function, feed, f"input={form!r} of {width}x{height}")
            try:
                result = run_checked(run, noise(seed, height, width, 3), RUNS_FOR_RARE_STEPS if size == SMALL else 2)
            except CallError:
                # A function may have a smallest size.
                if size == SMALL:
                    continue
                raise
            probes.append(record(seed, {"width": width, "height": height}, _as_batch(result, spec)))
            peak, count = max(peak, np.abs(result).max()), count + result.size
            distinct = np.union1d(distinct, result)[: MOST_LEVELS + 1]
    # The results decide this and not the spec, so that a wrong `like` does not bring a wrong tolerance with it.
    has_whole_levels = distinct.size <= min(MOST_LEVELS, count / 2)
    bounds = tolerance(spec, EXACT if has_whole_levels else FLOATS_OF_A_FUNCTION, peak)
    file = export_file("Preprocessor", LIBRARIES, spec, bounds, probes)
    # The right spec may have ties although this one has none.
    return {**file, "tieTolerance": bounds_json(tolerance(spec, TIES, peak))}


def _call(function: Any, feed: Feed, where: str, rgb: Rgb) -> Any:
    try:
        result = call_on_picture(function, feed(rgb))
    except Exception as error:
        raise CallError(f"{error!r} on {where}") from error
    if not (hasattr(result, "__array__") or hasattr(result, "__array_interface__")):
        kind = "None" if result is None else f"a {type(result).__name__}"
        raise ExportError(f"the function returned {kind}, but must return one array, tensor or PIL image")
    return result


def _as_batch(result: Floats, spec: Json) -> Floats:
    """The result with the four axes of a spec's tensor."""
    if result.ndim == 2:
        result = np.expand_dims(result, -1 if spec.get("layout") == "nhwc" else 0)
    batch = result[np.newaxis] if result.ndim == 3 else result
    if batch.ndim != 4 or len(batch) != 1 or not batch.size or not {batch.shape[1], batch.shape[3]} & {1, 3}:
        raise ExportError(
            f"the function returned the shape {result.shape}, but must return one picture of 1 or 3 channels"
        )
    return batch
