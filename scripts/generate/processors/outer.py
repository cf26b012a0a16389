"""Finds the kwargs that each outer class (a `ProcessorMixin`) passes to the processors inside it.

Each class is called with its image processor, video processor or feature extractor replaced by a spy, so a kwarg is
found wherever in the class it is set.
"""

import inspect
import math
from contextlib import suppress
from unittest import mock

import numpy as np
from outer_classes import build, calls, inner_attributes, inner_class, outer_classes
from PIL import Image
from traits import NOT_CALLABLE, OUTER, OVERRIDDEN_BY_CONFIG

# These only choose the result's format, or validate the input.
NEUTRAL = {"return_tensors", "return_metadata", "return_attention_mask", "sampling_rate", "data_format", "device"}
RNG = np.random.default_rng(0)
# The picture has alpha, and the sound is longer than any window.
MEDIA = {
    "images": Image.fromarray(RNG.integers(0, 256, (60, 90, 4), dtype=np.uint8)),
    "videos": RNG.integers(0, 256, (4, 56, 84, 3), dtype=np.uint8),
    "audio": RNG.uniform(-1, 1, 70 * 16_000).astype(np.float32),
}


class Reached(BaseException):
    """Ends a call once it reaches the inner class. It is not an `Exception`, so no handler on the way catches it."""


def spy(_: object, *media: object, **settings: object) -> None:
    raise Reached(media[0] if media else next(settings.pop(key) for key in MEDIA if key in settings), settings)


def leaves(value: object) -> list:
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, (list, tuple)) else [value]


def forwarded_kwargs(cls: type, kind: str, **arguments: object) -> dict:
    """The settings of the call that reaches the inner class."""
    processor = build(cls, **arguments)
    with mock.patch.object(inner_class(cls, kind), "__call__", spy):
        for keywords in calls(processor, kind, MEDIA[kind]):
            try:
                # Most forms of a call do not fit the class.
                with suppress(Exception):
                    processor(**keywords)
            except Reached as reached:
                media, settings = reached.args
                return settings | equivalent_kwargs(cls, kind, leaves(media))
    raise AssertionError(f"{cls.__name__} takes no {kind}: read it, and list it in `traits.py`")


def equivalent_kwargs(cls: type, kind: str, media: list) -> dict:
    """The kwargs that are equivalent to what the outer class itself did to its input."""
    original = np.asarray(MEDIA[kind])
    if np.array_equal(media, [original]):
        return {}
    assert kind == "images" and np.array_equal(media, [original[..., :3]]), f"{cls.__name__} changes its {kind}"
    return {"do_convert_rgb": False}


def declared(cls: type, kind: str) -> dict:
    key = f"{kind}_kwargs"
    return getattr(cls, key, {}) | getattr(cls.valid_processor_kwargs, "_defaults", {}).get(key, {})


def effective(cls: type, kind: str, settings: dict) -> dict:
    """The kwargs that can change a result. For audio, those that `__call__` declares, unless at their default."""
    given = {key: value for key, value in settings.items() if key not in NEUTRAL and value is not None}
    given = {key: value for key, value in given.items() if key not in OVERRIDDEN_BY_CONFIG.get(cls.__name__, {})}
    if kind != "audio" or not given:
        return given
    own = inspect.signature(inner_class(cls, kind).__call__).parameters
    return {key: value for key, value in given.items() if key in own and value != own[key].default}


def products(cls: type, kind: str, settings: dict) -> dict[str, dict]:
    """The kwargs that the class computes as products of its own config's keys, with those keys' defaults."""
    found: dict[str, dict] = {}
    for name, parameter in inspect.signature(cls).parameters.items():
        if type(default := parameter.default) in (bool, int, float):
            changed = {name: not default if isinstance(default, bool) else 2 * default}
            for key, value in effective(cls, kind, forwarded_kwargs(cls, kind, **changed)).items():
                if value != settings.get(key):
                    found.setdefault(key, {})[name] = default
    for key, factors in found.items():
        assert kind == "images" and math.prod(factors.values()) == settings[key], f"{key} of {cls.__name__}"
    return found


def row_of(name: str, cls: type) -> dict:
    row = {}
    for kind in inner_attributes(cls):
        if kind == "audio" and "refusesAudio" in OUTER.get(name, {}):
            continue
        settings = effective(cls, kind, declared(cls, kind) if name in NOT_CALLABLE else forwarded_kwargs(cls, kind))
        factors = {} if name in NOT_CALLABLE else products(cls, kind, settings)
        row[kind] = {key: value for key, value in settings.items() if key not in factors}
        row["products"] = row.get("products", {}) | factors
    for kind, key, suffix in (("images", "imageClass", "ImageProcessor"), ("videos", "videoClass", "VideoProcessor")):
        inner = kind in inner_attributes(cls) and inner_class(cls, kind)
        if inner and inner.__name__ != name.removesuffix("Processor") + suffix:
            row[key] = inner.__name__
    return {key: value for key, value in row.items() if value}


def rows() -> dict[str, dict]:
    measured = {name: row_of(name, cls) for name, cls in outer_classes().items()}
    merged = {name: measured.get(name, {}) | OUTER.get(name, {}) for name in sorted({*measured, *OUTER})}
    return {name: row for name, row in merged.items() if row}
