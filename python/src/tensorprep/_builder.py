"""Builds a spec from a pipeline's steps.

A spec's stages have a fixed order, so each step is merged into the stage that gives the same result, or is refused.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ._numbers import Floats, numbers
from ._steps import Form, Json, Refusal

MAX_SIDE = 32_768
STAGES = ("color", "gray", "cropFirst", "resize", "crop", "pad", "normalize", "layout", "dtype", "rounding")


def size_of(width: int, height: int) -> Json:
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise Refusal(f"asks for {width}x{height}, but a side must be from 1 to {MAX_SIDE}")
    return {"width": int(width), "height": int(height)}


@dataclass
class SpecBuilder:
    """The effect of the steps so far. A uint8 pixel value `v` has become `(v * scale - mean) / std`."""

    form: Form
    dtype: Literal["uint8", "float32", "float16"] = "uint8"
    channels: int = 3
    scale: float = 1
    mean: Floats = field(default_factory=lambda: np.zeros(1))
    std: Floats = field(default_factory=lambda: np.ones(1))
    stages: Json = field(default_factory=dict)
    size: Json | None = None
    """The current size, once it no longer depends on the input's."""
    min_input_size: Json | None = None
    """The smallest input that works, if the pipeline has a crop that cannot pad."""
    is_bgr: bool = False
    is_tv_image: bool = False
    """Whether a tensor is a `tv_tensors.Image`, which some v2 transforms treat differently from a plain one."""
    expects_gray: bool = False
    """Whether a step looks as if it were written for one channel, but was given three."""

    def resize(self, rule: Json, convention: Json) -> None:
        if self.size and rule in (self.size, {"shortestEdge": min(self.size.values())}):
            return
        if "resize" in self.stages:
            raise Refusal("is a second resize, and a spec has only one")
        if "pad" in self.stages:
            raise Refusal("follows padding, and a spec pads only after it resizes")
        self._check_not_half()
        if self.stages.pop("crop", None):
            # It becomes the crop before the resize, which refuses a smaller picture rather than fill it.
            self.stages["cropFirst"] = self.min_input_size = self.size
        self.stages["resize"] = {**rule, **convention}
        self.size = rule if "width" in rule else None

    def crop(self, size: Json, fill: Any) -> None:
        """A centre crop. A `fill` of None is for one that refuses a smaller picture."""
        if "crop" in self.stages:
            raise Refusal("is a second crop in a row, and a spec has only one")
        value = self._to_pixel_value(fill) if fill is not None else 0
        if pad := self.stages.pop("pad", None):
            if pad.get("atLeast") != size or not pad.keys() <= {"atLeast", "value"}:
                raise Refusal("follows padding, which a spec can do only if that is constant and to the crop's size")
            value = pad["value"]
        elif fill is None and "resize" not in self.stages:
            self.min_input_size = size
        if np.min(value) < 0 or np.max(value) > 255:
            raise Refusal("would fill a smaller picture with a value that no pixel can have")
        self.stages["crop"], self.size = {**size, "value": value}, size

    def pad(self, rule: Json, fill: Any, mirror: str | None) -> None:
        if "pad" in self.stages:
            raise Refusal("is a second padding, and a spec has only one")
        if mirror and "crop" in self.stages:
            raise Refusal("mirrors a cropped picture, which a spec cannot do")
        self.stages["pad"] = {**rule, "mirror": mirror} if mirror else {**rule, "value": self._to_pixel_value(fill)}
        self.size = None

    def gray(self, like: str, channels: int) -> None:
        if channels not in (1, 3):
            raise Refusal(f"gives {channels} channels, and a spec gives 1 or 3")
        if self.channels == 3:
            if "gray" in self.stages or self.mean.any() or self.std.size > 1:
                raise Refusal("follows a normalisation or another change to grey, and a spec does it before those")
            if self.is_bgr:
                raise Refusal("would weigh blue as red on a BGR picture, which a spec cannot do")
            fills = [self.stages.get(stage, {}).get("value", 0) for stage in ("crop", "pad")]
            # Only the weights of Pillow and OpenCV add up to 1, and so leave a grey fill as it is.
            if any(fill != 0 and (isinstance(fill, list) or like.startswith("torch")) for fill in fills):
                raise Refusal("would change the colour of the padding before it; put it first")
            self._check_not_half()
            self.stages["gray"] = {"like": like, "afterResize": "resize" in self.stages}
        self.channels = channels

    def to_floats(self, scale: float) -> None:
        """Converts uint8 to float32, times `scale`. Floats stay as they are."""
        if self.dtype == "uint8":
            self.dtype, self.scale = "float32", scale

    def normalize(self, mean: Any, std: Any) -> None:
        self._check_not_half()
        self.expects_gray |= self.channels == 3 and "gray" not in self.stages and np.shape(mean) == (1,)
        mean, std = numbers(mean), numbers(std)
        if not {mean.size, std.size} <= {1, self.channels}:
            raise Refusal(f"has {max(mean.size, std.size)} channels, but the picture has {self.channels}")
        self.mean, self.std = self.mean + mean * self.std, self.std * std

    def spec(self) -> Json:
        spec = dict(self.stages)
        if self.channels == 1:
            spec["color"] = "gray"
        elif self.is_bgr:
            spec["color"] = "bgr"
        if self.scale != 1 or self.mean.any() or (self.std != 1).any():
            spec["normalize"] = {"scale": self.scale, "mean": _collapse(self.mean), "std": _collapse(self.std)}
        level = np.asarray(spec.get("pad", {}).get("value", 0))
        if (level != level.round().clip(0, 255)).any():
            value = _collapse(((level * self.scale - self.mean) / self.std).round(9))
            spec["pad"] = {**spec["pad"], "value": value, "units": "tensor"}
        if self.form != "tensor":
            spec["layout"] = "nhwc"
        if self.dtype != "float32":
            spec["dtype"] = self.dtype
        return {key: spec[key] for key in STAGES if key in spec}

    def _to_pixel_value(self, fill: Any) -> float | list[float]:
        """The pixel value, on the scale of 0 to 255, that the steps so far would turn into `fill`."""
        values = numbers(fill)
        if np.ndim(fill) and values.size != self.channels:
            raise Refusal(f"fills with {fill}, but the picture's channels are {self.channels}")
        if self.dtype == "uint8" and (values != values.round().clip(0, 255)).any():
            raise Refusal(f"fills with {fill}, which is not a whole level from 0 to 255")
        return _collapse(((values * self.std + self.mean) / self.scale).round(9))

    def _check_not_half(self) -> None:
        if self.dtype == "float16":
            raise Refusal("computes in float16; convert to that last")


def _collapse(values: Floats) -> float | list[float]:
    """One number where all channels agree."""
    return float(values[0]) if (values == values[0]).all() else [float(value) for value in values]
