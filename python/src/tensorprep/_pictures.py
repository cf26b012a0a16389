"""Exporting a pipeline of pictures: its steps give the spec, and running it gives the probes."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _albumentations, _torchvision
from ._builder import SpecBuilder
from ._feeds import GRAYS, Feed, Rgb, as_object
from ._numbers import Floats, implies_unit_range
from ._probes import RUNS_FOR_RARE_STEPS, export_file, libraries_of, noise, record, run_checked, to_array
from ._steps import Color, ExportError, Form, Json, Step
from ._tolerance import EXACT, FLOATS, resizes_floats, tolerance

READERS = {**_torchvision.READERS, **_albumentations.READERS}

# Widths and heights. The odd ones test the rounding of sizes and offsets, the tall one which axis Pillow resizes first,
# and the small one upscaling and padding.
PROBE_SIZES = ((640, 480), (541, 1201), (1283, 719), (15, 22), (301, 299))
# The rows and columns of a phone's photo.
PHOTO_SHAPE = (3024, 4032)


def export_pictures(transform: Any, steps: list[Step], form: Form | None, color: Color | None) -> Json:
    if _is_albumentations(transform) and form not in (None, "numpy"):
        raise ExportError(f"albumentations takes NumPy arrays, but input is {form!r}")
    form = form or default_form(transform)
    feeds_floats = form == "tensor" and _takes_only_floats(steps, color)

    def feed(rgb: Rgb) -> Any:
        picture = as_object(rgb, form, color)
        return picture / 255 if feeds_floats else picture

    builder = _initial_builder(form, color)
    if feeds_floats:
        builder.to_floats(1 / 255)
    for step in _steps_with_effect(steps, feed, builder):
        step.read(READERS, builder)
    if builder.expects_gray and color is None:
        raise ExportError("the pipeline may be meant for grey pictures or for colour; pass color='gray' or 'rgb'")

    spec, results = builder.spec(), _run_probes(lambda rgb: call_on_picture(transform, feed(rgb)), builder, form)
    probes = [record(seed, size, result) for seed, size, result in results]
    peak = max(np.abs(result).max() for _, _, result in results)
    bounds = FLOATS if resizes_floats(spec) else EXACT
    return export_file("Preprocessor", libraries_of(steps), spec, tolerance(spec, bounds, peak), probes)


def default_form(transform: Any) -> Form:
    return "numpy" if _is_albumentations(transform) else "pil"


def call_on_picture(transform: Any, picture: Any) -> Any:
    if _is_albumentations(transform):
        return transform(image=picture, **_no_labels(transform))["image"]
    return transform(picture)


def _is_albumentations(transform: Any) -> bool:
    return Step(transform, "").library == "albumentations"


def _no_labels(transform: Any) -> dict[str, list[Any]]:
    """The empty lists that albumentations needs where it was told to expect boxes or keypoints."""
    processors = getattr(transform, "processors", {})
    fields = [name for processor in processors.values() for name in processor.params.label_fields or ()]
    return {name: [] for name in [*processors, *fields]}


def _initial_builder(form: Form, color: Color | None) -> SpecBuilder:
    """The builder's state before the first step."""
    builder = SpecBuilder(form, is_bgr=color == "bgr")
    if color == "gray":
        builder.gray(GRAYS[form][0], 1)
    return builder


def _takes_only_floats(steps: list[Step], color: Color | None) -> bool:
    """Whether the pipeline normalises a tensor without converting it first, and so expects floats from 0 to 1."""
    builder = _initial_builder("tensor", color)
    for step in _steps_with_effect(steps, lambda rgb: as_object(rgb, "tensor", color), builder):
        if READERS.get(step.key) is _torchvision.normalize and builder.dtype == "uint8":
            if not implies_unit_range(step.value.mean, step.value.std):
                raise ExportError(
                    f"{step.name} (at {step.path}) is fed floats whose scale is ambiguous; put the conversion that "
                    "your code does first: v2.ToDtype(torch.float32) for 0 to 255, with scale=True for 0 to 1"
                )
            return True
        step.read(READERS, builder)
    return False


def _steps_with_effect(steps: list[Step], feed: Feed, builder: SpecBuilder) -> Iterator[Step]:
    """Leaves out the functions that change nothing. `builder` must read each step before the next is asked for."""
    for index, step in enumerate(steps):
        is_inner_function = step.is_function and step.key not in READERS and step.path != "transform"
        if not (is_inner_function and _changes_nothing(step, steps[:index], feed, builder)):
            yield step


def _changes_nothing(function: Step, before: list[Step], feed: Feed, builder: SpecBuilder) -> bool:
    """Whether `function` returns each picture as the steps `before` it hand it over."""
    was_called = False
    for rgb in _trial_pictures(builder):
        try:
            given = feed(rgb)
            for step in before:
                given = call_on_picture(step.value, given)
        except Exception:
            # The pipeline refuses this size.
            continue
        try:
            # A copy, since the function may work in place.
            result = call_on_picture(function.value, copy.deepcopy(given))
            if _kind(result) != _kind(given) or not np.array_equal(to_array(result), to_array(given)):
                return False
        except Exception:
            return False
        was_called = True
    return was_called


def _trial_pictures(builder: SpecBuilder) -> Iterator[Rgb]:
    """The probes, and what they cannot show: all noise is grey on average, and reaches from black to white."""
    pictures = [rgb for _, _, rgb in _probe_pictures(builder)]
    yield from pictures
    first = pictures[0]
    dark = first // 8
    yield from (dark, dark + 112, dark + 224, np.zeros_like(first), np.full_like(first, 255))
    yield np.resize(first, (*PHOTO_SHAPE, 3))
    yield from [min(pictures, key=np.size)] * RUNS_FOR_RARE_STEPS


def _kind(picture: Any) -> tuple[Any, ...]:
    """What decides, beside its values, how the next step treats a picture."""
    return type(picture), getattr(picture, "dtype", None), picture.mode if hasattr(picture, "getbands") else None


def _probe_pictures(builder: SpecBuilder) -> Iterator[tuple[int, Json, Rgb]]:
    """Each probe's seed, size and noise."""
    extra = builder.min_input_size or {"width": 0, "height": 0}
    for seed, (width, height) in enumerate(PROBE_SIZES, start=1):
        size = {"width": width + extra["width"], "height": height + extra["height"]}
        yield seed, size, noise(seed, size["height"], size["width"], 3)


def _run_probes(run: Feed, builder: SpecBuilder, form: Form) -> list[tuple[int, Json, Floats]]:
    """Each probe's seed, size and result. A size that the pipeline itself refuses is left out."""
    results, failures = [], []
    for seed, size, picture in _probe_pictures(builder):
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
