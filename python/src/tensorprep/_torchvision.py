"""Readers for the transforms of torchvision, and for those that timm and open_clip add."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ._builder import MAX_SIDE, SpecBuilder, size_of
from ._steps import Json, Refusal

# torchvision also takes Pillow's numbers for them.
PILLOW_FILTERS = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")
NEEDS_TENSOR = "takes a tensor, but no step before it makes one; if the pipeline is fed tensors, pass input='tensor'"


def _convention(builder: SpecBuilder, interpolation: Any, antialias: Any, *, v2: bool) -> Json:
    """Which library's resize runs. That depends on the image's type at this point of the pipeline."""
    name = getattr(interpolation, "value", interpolation)
    name = PILLOW_FILTERS[name] if isinstance(name, int) else str(name)
    if builder.form == "pil":
        is_old = int(sys.modules["PIL"].__version__.partition(".")[0]) < 13
        return {"like": "pillow-12" if is_old else "pillow", "filter": name.removesuffix("-exact")}
    _check_is_picture(builder)
    if name.startswith("nearest"):
        return {"like": "torch-u8", "filter": name}
    filtering = {"filter": name, "antialias": antialias is True}
    if builder.dtype != "uint8":
        return {"like": "torch-f32", **filtering}
    return {"like": "torch-u8", **filtering} if v2 else {"like": "torch-f32", **filtering, "round": True}


def _check_is_picture(builder: SpecBuilder) -> None:
    if builder.form == "numpy":
        raise Refusal("is given a NumPy array, which torchvision does not take for a picture")


def _lengths(size: Any) -> list[int]:
    return [int(length) for length in size] if isinstance(size, Sequence) else [int(size)]


def _box(size: Any) -> Json:
    """From torch's height and width, or one length for both."""
    lengths = _lengths(size)
    return size_of(lengths[-1], lengths[0])


def _size_rule(size: Any, max_size: int | None) -> Json:
    if size is None:
        return {"longestEdge": _box(max_size)["width"], "truncate": True}
    if len(_lengths(size)) == 2:
        return _box(size)
    longest = {} if max_size is None else {"maxLongestEdge": min(int(max_size), MAX_SIDE)}
    return {"shortestEdge": _box(size)["width"], **longest}


def _for_input_type(setting: Any, builder: SpecBuilder) -> Any:
    """v2 takes some settings as a dict, with one for each type of input."""
    if not isinstance(setting, dict):
        return setting
    if builder.form == "pil":
        kind = sys.modules["PIL.Image"].Image
    else:
        kind = sys.modules["torchvision.tv_tensors"].Image if builder.is_tv_image else sys.modules["torch"].Tensor
    if kind is sys.modules["torch"].Tensor and kind not in setting:
        raise Refusal("has a setting for each type, but none for a plain tensor; put v2.ToImage() before it")
    return setting.get(kind, setting.get("others"))


def resize(step: Any, builder: SpecBuilder, *, v2: bool) -> None:
    builder.resize(
        _size_rule(step.size, step.max_size), _convention(builder, step.interpolation, step.antialias, v2=v2)
    )


def resize_keep_ratio(step: Any, builder: SpecBuilder) -> None:
    if step.random_scale_prob or step.random_aspect_prob or isinstance(step.interpolation, tuple | list):
        raise Refusal("is random; export the pipeline that you evaluate with")
    if step.longest not in (0, 1):
        raise Refusal(f"has longest={step.longest}, and a spec has only 0 and 1")
    rule = {"fit" if step.longest else "cover": _box(step.size)}
    builder.resize(rule, _convention(builder, step.interpolation, True, v2=False))
    builder.stages["rounding"] = "timm"


def center_crop(step: Any, builder: SpecBuilder) -> None:
    _check_is_picture(builder)
    if getattr(step, "padding_mode", "constant") != "constant":
        raise Refusal(f"pads by {step.padding_mode!r}, and a spec's crop pads with a constant")
    builder.crop(_box(step.size), getattr(step, "fill", 0))


def pad(step: Any, builder: SpecBuilder) -> None:
    _check_is_picture(builder)
    margins = _lengths(step.padding)
    left, top, right, bottom = margins * (4 // len(margins))
    if builder.size is None:
        raise Refusal(
            "adds margins to a picture of unknown size; a spec has them only after a resize to one size, or a crop"
        )
    rule = size_of(builder.size["width"] + left + right, builder.size["height"] + top + bottom)
    is_centred = right - left in (0, 1) and bottom - top in (0, 1)
    if min(margins) < 0 or not (is_centred or left == top == 0):
        raise Refusal(f"has the margins {margins}, and a spec pads all around or below and to the right")
    if step.padding_mode == "edge":
        raise Refusal("repeats the edge, and a spec pads with a constant or a mirror image")
    mirror = None if step.padding_mode == "constant" else step.padding_mode
    builder.pad(rule if is_centred else {**rule, "align": "top-left"}, _for_input_type(step.fill, builder) or 0, mirror)


def grayscale(step: Any, builder: SpecBuilder) -> None:
    _check_is_picture(builder)
    like = "pillow" if builder.form == "pil" else "torch-u8" if builder.dtype == "uint8" else "torch-f32"
    builder.gray(like, step.num_output_channels)


def to_rgb(_: Any, builder: SpecBuilder) -> None:
    builder.channels = 3


def convert_mode(step: Any, builder: SpecBuilder) -> None:
    if step.mode not in ("RGB", "L"):
        raise Refusal(f"converts to {step.mode!r}, and a spec gives RGB or grey")
    if builder.form == "pil" and step.mode == "L":
        builder.gray("pillow", 1)
    elif builder.form == "pil":
        to_rgb(step, builder)


def to_tensor(_: Any, builder: SpecBuilder) -> None:
    """`ToTensor` and its equivalents, which also divide by 255."""
    if builder.form != "tensor":
        builder.to_floats(1 / 255)
    builder.form = "tensor"


def to_chw(_: Any, builder: SpecBuilder) -> None:
    """`PILToTensor` and its equivalents, which keep the pixel values."""
    builder.form = "tensor"


def to_image(step: Any, builder: SpecBuilder) -> None:
    to_chw(step, builder)
    builder.is_tv_image = True


def to_float_tensor(step: Any, builder: SpecBuilder) -> None:
    """Unlike `to_tensor`, this also divides by 255 if the input is already a uint8 tensor."""
    to_chw(step, builder)
    builder.to_floats(1 / 255)


def to_pil(step: Any, builder: SpecBuilder) -> None:
    if builder.dtype != "uint8":
        raise Refusal("truncates floats to levels, which a spec cannot do")
    if step.mode not in (None, "RGB" if builder.channels == 3 else "L"):
        raise Refusal(f"has the mode {step.mode!r}, and a spec gives RGB or grey")
    builder.form = "pil"


def _convert(builder: SpecBuilder, dtype: Any, scales: bool) -> None:
    name = str(dtype).removeprefix("torch.")
    if dtype is None or name == builder.dtype:
        return
    if builder.form != "tensor":
        raise Refusal(NEEDS_TENSOR)
    if name not in ("float32", "float16") or builder.dtype == "float16":
        raise Refusal(f"converts {builder.dtype} to {name}, which a spec cannot do")
    builder.to_floats(1 / 255 if scales else 1)
    builder.dtype = "float16" if name == "float16" else "float32"


def to_dtype(step: Any, builder: SpecBuilder) -> None:
    _convert(builder, _for_input_type(step.dtype, builder), getattr(step, "scale", True))


def to_unscaled_tensor(step: Any, builder: SpecBuilder) -> None:
    to_chw(step, builder)
    _convert(builder, step.dtype, False)


def normalize(step: Any, builder: SpecBuilder) -> None:
    if builder.form != "tensor":
        raise Refusal(NEEDS_TENSOR)
    if builder.dtype == "uint8":
        raise Refusal("takes floats, but is given uint8; put the conversion that your code does before it")
    builder.normalize(step.mean, step.std)


def preset(step: Any, builder: SpecBuilder) -> None:
    """`weights.transforms()`. That for segmentation has no crop, and that for detection only converts."""
    if getattr(step, "resize_size", None) is not None:
        convention = _convention(builder, step.interpolation, step.antialias, v2=False)
        builder.resize(_size_rule(step.resize_size, None), convention)
    if hasattr(step, "crop_size"):
        builder.crop(_box(step.crop_size), 0)
    to_float_tensor(step, builder)
    if hasattr(step, "mean"):
        builder.normalize(step.mean, step.std)


def unchanged(_: Any, __: SpecBuilder) -> None:
    """A step that leaves a picture as it is."""


Reader = Callable[[Any, SpecBuilder], None]

IN_BOTH_VERSIONS: dict[str, Reader] = {
    "CenterCrop": center_crop,
    "ConvertImageDtype": to_dtype,
    "Grayscale": grayscale,
    "Normalize": normalize,
    "Pad": pad,
    "PILToTensor": to_chw,
    "ToPILImage": to_pil,
    "ToTensor": to_tensor,
}

READERS: dict[str, Reader] = {
    **{f"torchvision.{name}": reader for name, reader in IN_BOTH_VERSIONS.items()},
    **{f"torchvision.v2.{name}": reader for name, reader in IN_BOTH_VERSIONS.items()},
    "torch.Identity": unchanged,
    "torchvision.Resize": partial(resize, v2=False),
    "torchvision.ImageClassification": preset,
    "torchvision.ObjectDetection": preset,
    "torchvision.SemanticSegmentation": preset,
    "torchvision.v2.ClampBoundingBoxes": unchanged,
    "torchvision.v2.ConvertBoundingBoxFormat": unchanged,
    "torchvision.v2.Identity": unchanged,
    "torchvision.v2.Resize": partial(resize, v2=True),
    "torchvision.v2.RGB": to_rgb,
    "torchvision.v2.ToDtype": to_dtype,
    "torchvision.v2.ToImage": to_image,
    "torchvision.v2.ToPureTensor": unchanged,
    "timm.CenterCropOrPad": center_crop,
    "timm.MaybePILToTensor": to_chw,
    "timm.MaybeToTensor": to_tensor,
    "timm.ResizeKeepRatio": resize_keep_ratio,
    "timm.ToNumpy": to_chw,
    "timm.ToTensor": to_unscaled_tensor,
    "open_clip._convert_to_rgb": to_rgb,
    "open_clip.CenterCropOrPad": center_crop,
    "open_clip.MaybeConvertMode": convert_mode,
    "open_clip.MaybeToTensor": to_float_tensor,
    "open_clip.ResizeKeepRatio": resize_keep_ratio,
    "clip._convert_image_to_rgb": to_rgb,
}
