"""Exporting a pipeline of pictures: its steps give the spec, and running it gives the probes."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _albumentations, _torchvision
from ._builder import SpecBuilder
from ._numbers import Floats, implies_unit_range
from ._probes import export_file, noise, record, run_checked
from ._steps import Color, ExportError, Form, Json, Step

READERS = {**_torchvision.READERS, **_albumentations.READERS}

# Widths and heights. The odd ones test the rounding of sizes and offsets, the tall one which axis Pillow resizes first,
# and the small one upscaling and padding.
PROBE_SIZES = ((640, 480), (541, 1201), (1283, 719), (15, 22), (301, 299))

# For each input type, the library that converts it to grey, and its RGB weights in 16-bit fixed point.
PILLOW_GRAY = ("pillow", (19595, 38470, 7471))
GRAYS = {"pil": PILLOW_GRAY, "tensor": PILLOW_GRAY, "numpy": ("opencv", (19596, 38470, 7470))}


def export_pictures(transform: Any, steps: list[Step], form: Form | None, color: Color | None) -> Json:
    is_albumentations = Step(transform, "").library == "albumentations"
    if is_albumentations and form not in (None, "numpy"):
        raise ExportError(f"albumentations takes NumPy arrays, but input is {form!r}")
    form = form or ("numpy" if is_albumentations else "pil")
    feeds_floats = form == "tensor" and _takes_only_floats(steps, color)
    builder = _initial_builder(form, color)
    if feeds_floats:
        builder.to_floats(1 / 255)
    for step in steps:
        step.read(READERS, builder)
    if builder.expects_gray and color is None:
        raise ExportError("the pipeline may be meant for grey pictures or for colour; pass color='gray' or 'rgb'")

    def run(rgb: NDArray[np.uint8]) -> Any:
        picture = _to_color_mode(rgb, form, color)
        if is_albumentations:
            return transform(image=picture, **_no_labels(transform))["image"]
        return transform(_as_input(picture, form, feeds_floats))

    spec, results = builder.spec(), _run_probes(run, builder, form)
    probes = [record(seed, size, result) for seed, size, result in results]
    peak = max(np.abs(result).max() for _, _, result in results)
    return export_file("Preprocessor", steps, spec, _tolerance(builder, spec, peak), probes)


def _initial_builder(form: Form, color: Color | None) -> SpecBuilder:
    """The builder's state before the first step."""
    builder = SpecBuilder(form, is_bgr=color == "bgr")
    if color == "gray":
        builder.gray(GRAYS[form][0], 1)
    return builder


def _takes_only_floats(steps: list[Step], color: Color | None) -> bool:
    """Whether the pipeline normalises a tensor without converting it first, and so expects floats from 0 to 1."""
    builder = _initial_builder("tensor", color)
    for step in steps:
        if READERS.get(step.key) is _torchvision.normalize and builder.dtype == "uint8":
            if not implies_unit_range(step.value.mean, step.value.std):
                raise ExportError(
                    f"{step.name} (at {step.path}) is fed floats whose scale is ambiguous; put the conversion that "
                    "your code does first: v2.ToDtype(torch.float32) for 0 to 255, with scale=True for 0 to 1"
                )
            return True
        step.read(READERS, builder)
    return False


def _to_color_mode(rgb: NDArray[np.uint8], form: Form, color: Color | None) -> NDArray[np.uint8]:
    """A new array, since a pipeline may work in place."""
    if color == "gray":
        return np.asarray((rgb @ np.array(GRAYS[form][1]) + 0x8000) >> 16, dtype=np.uint8)
    return (rgb[..., ::-1] if color == "bgr" else rgb).copy()


def _as_input(picture: NDArray[np.uint8], form: Form, as_floats: bool) -> Any:
    # Both libraries are loaded already, since torchvision imports them.
    if form == "pil":
        return sys.modules["PIL.Image"].fromarray(picture)
    if form == "numpy":
        return picture
    tensor = sys.modules["torch"].from_numpy(np.atleast_3d(picture)).permute(2, 0, 1).contiguous()
    return tensor / 255 if as_floats else tensor


def _no_labels(transform: Any) -> dict[str, list[Any]]:
    """The empty lists that albumentations needs where it was told to expect boxes or keypoints."""
    processors = getattr(transform, "processors", {})
    fields = [name for processor in processors.values() for name in processor.params.label_fields or ()]
    return {name: [] for name in [*processors, *fields]}


def _run_probes(
    run: Callable[[NDArray[np.uint8]], Any], builder: SpecBuilder, form: Form
) -> list[tuple[int, Json, Floats]]:
    """Each probe's seed, size and result. A size that the pipeline itself refuses is left out."""
    extra = builder.min_input_size or {"width": 0, "height": 0}
    results, failures = [], []
    for seed, (width, height) in enumerate(PROBE_SIZES, start=1):
        size = {"width": width + extra["width"], "height": height + extra["height"]}
        picture = noise(seed, size["height"], size["width"], 3)
        try:
            result = run_checked(run, picture)
        except ExportError:
            raise
        except Exception as error:
            failures.append(error)
        else:
            results.append((seed, size, np.atleast_3d(result)[np.newaxis]))
    if not results:
        advice = "if it is fed something else, pass input='pil', 'numpy' or 'tensor'"
        raise ExportError(f"the pipeline failed on input={form!r} with {failures[0]!r}; {advice}") from failures[0]
    return results


def _tolerance(builder: SpecBuilder, spec: Json, peak: float) -> tuple[float, float]:
    """The largest error allowed in one value and in a mean, in the tensor's units. See `docs/export.md`."""
    resize, gray = spec.get("resize", {}), spec.get("gray", {})
    has_ties = resize.get("round") or (resize.get("like"), resize.get("filter")) == ("opencv", "bicubic")
    if has_ties or gray.get("like") == "torch-u8":
        largest, mean = 1.01, 0.03
    elif resize.get("like") == "torch-f32":
        largest, mean = 0.02, 0.005
    else:
        largest, mean = 1e-3, 1e-4
    # The size of one uint8 step in the tensor. It is raised for large values, where float32 itself is coarser.
    level = max(abs(builder.scale) / np.abs(builder.std).min(), peak / 255)
    half_step = peak / 1024 if builder.dtype == "float16" else 0
    return largest * level + half_step, mean * level + half_step / 16
