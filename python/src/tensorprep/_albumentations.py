"""Readers for the transforms of albumentations."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ._builder import MAX_SIDE, SpecBuilder, size_of
from ._numbers import implies_unit_range, numbers
from ._steps import Json, Refusal
from ._torchvision import Reader, to_chw, to_rgb

# Keyed by the values of cv2's `INTER_*` and `BORDER_*` constants.
FILTERS = {0: "nearest", 1: "bilinear", 2: "bicubic", 3: "area", 4: "lanczos", 6: "nearest-exact"}
MIRRORS = {0: None, 2: "symmetric", 4: "reflect"}


def _convention(step: Any, builder: SpecBuilder) -> Json:
    if step.interpolation not in FILTERS:
        raise Refusal(f"has the interpolation {step.interpolation}, which tensorprep does not have")
    name, area_to_shrink = FILTERS[step.interpolation], getattr(step, "area_for_downscale", None) is not None
    # A nearest filter copies levels, whatever their type.
    keeps_levels = builder.dtype == "uint8" or (name.startswith("nearest") and not area_to_shrink)
    like = "opencv" if keeps_levels else "opencv-f32"
    return {"like": like, "filter": name, **({"areaToShrink": True} if area_to_shrink else {})}


def resize(step: Any, builder: SpecBuilder) -> None:
    builder.resize(size_of(step.width, step.height), _convention(step, builder))


def resize_to_max_size(step: Any, builder: SpecBuilder, *, rule: str) -> None:
    if step.max_size is None:
        height, width = step.max_size_hw
    else:
        choices = set(step.max_size) if isinstance(step.max_size, Sequence) else {step.max_size}
        if len(choices) > 1:
            raise Refusal(f"is random, since it picks one of {sorted(choices)}")
        height = width = choices.pop()
    # With one side given, both classes scale by that side.
    rule = rule if height and width else "fit"
    builder.resize({rule: size_of(width or MAX_SIDE, height or MAX_SIDE)}, _convention(step, builder))


def _position(position: Any) -> str:
    return str(getattr(position, "value", position))


def center_crop(step: Any, builder: SpecBuilder) -> None:
    pads = getattr(step, "pad_if_needed", False)
    if pads and (step.border_mode != 0 or _position(step.pad_position) != "center"):
        raise Refusal("pads in a way that a spec's crop cannot: that pads all around, with a constant")
    builder.crop(size_of(step.width, step.height), step.fill if pads else None)
    builder.stages["rounding"] = "albumentations"


def pad_if_needed(step: Any, builder: SpecBuilder) -> None:
    if step.min_width and step.min_height:
        rule: Json = {"atLeast": size_of(step.min_width, step.min_height)}
    elif step.pad_width_divisor == step.pad_height_divisor:
        rule = {"multipleOf": int(step.pad_width_divisor)}
    else:
        raise Refusal("has another rule for each side, and a spec has one for both")
    position = _position(step.position)
    if position not in ("center", "top_left"):
        raise Refusal(f"has the position {position!r}, and a spec has 'center' and 'top_left'")
    if step.border_mode not in MIRRORS:
        raise Refusal(f"has the border_mode {step.border_mode}, and a spec pads with a constant or a mirror image")
    # Before version 2, the fill was called `value`.
    fill = step.fill if hasattr(step, "fill") else step.value or 0
    builder.pad(rule if position == "center" else {**rule, "align": "top-left"}, fill, MIRRORS[step.border_mode])


def to_gray(step: Any, builder: SpecBuilder) -> None:
    if getattr(step, "method", "weighted_average") != "weighted_average":
        raise Refusal(f"has the method {step.method!r}, and a spec has only 'weighted_average'")
    if builder.dtype != "uint8":
        raise Refusal("works on floats here, and a spec has it only for levels; put it before the conversion")
    if builder.channels == 3:
        builder.gray("opencv", getattr(step, "num_output_channels", 3))


def gray_to_rgb(step: Any, builder: SpecBuilder) -> None:
    builder.expects_gray |= "gray" not in builder.stages
    to_rgb(step, builder)


def to_float(step: Any, builder: SpecBuilder) -> None:
    builder.to_floats(1 / (step.max_value or 255))


def _check_expects_uint8(step: Any) -> None:
    """`Normalize` takes any array, so only its parameters can show that it expects something other than uint8."""
    peak = step.max_pixel_value
    if peak > 256 or implies_unit_range(numbers(step.mean) * peak, numbers(step.std) * peak):
        raise Refusal(
            f"has max_pixel_value={peak}, so the scale of its input is ambiguous; if white is {peak} there, "
            f"start the pipeline with A.ToFloat(max_value=255 / {peak}), which makes that from 8-bit levels"
        )


def normalize(step: Any, builder: SpecBuilder) -> None:
    if getattr(step, "normalization", "standard") != "standard":
        raise Refusal(f"takes {step.normalization!r} statistics of each picture; use a Scaler for that in JavaScript")
    if builder.dtype == "uint8":
        _check_expects_uint8(step)
        builder.to_floats(1 / step.max_pixel_value)
    else:
        builder.normalize(0, step.max_pixel_value)
    builder.normalize(step.mean, step.std)


READERS: dict[str, Reader] = {
    "albumentations.CenterCrop": center_crop,
    "albumentations.LongestMaxSize": partial(resize_to_max_size, rule="fit"),
    "albumentations.Normalize": normalize,
    "albumentations.PadIfNeeded": pad_if_needed,
    "albumentations.Resize": resize,
    "albumentations.SmallestMaxSize": partial(resize_to_max_size, rule="cover"),
    "albumentations.ToFloat": to_float,
    "albumentations.ToGray": to_gray,
    "albumentations.ToRGB": gray_to_rgb,
    "albumentations.ToTensorV2": to_chw,
}
