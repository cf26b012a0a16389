"""Turns a probe's RGB noise into what the user's code is fed."""

import struct
import zlib
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._steps import Color, Form

Rgb = NDArray[np.uint8]
Feed = Callable[[Rgb], Any]

# For each input type, the library that converts it to grey, and its RGB weights in 16-bit fixed point.
PILLOW_GRAY = ("pillow", (19595, 38470, 7471))
GRAYS = {"pil": PILLOW_GRAY, "tensor": PILLOW_GRAY, "numpy": ("opencv", (19596, 38470, 7470))}


def as_object(rgb: Rgb, form: Form, color: Color | None) -> Any:
    """A new image, array or tensor, since a pipeline may work in place."""
    if color == "gray":
        picture = np.asarray((rgb @ np.array(GRAYS[form][1]) + 0x8000) >> 16, dtype=np.uint8)
    else:
        picture = (rgb[..., ::-1] if color == "bgr" else rgb).copy()
    if form == "pil":
        return import_module("PIL.Image").fromarray(picture)
    if form == "tensor":
        return import_module("torch").from_numpy(np.atleast_3d(picture)).permute(2, 0, 1).contiguous()
    return picture


def as_file(rgb: Rgb, folder: Path) -> str:
    """The path of a PNG, which every library reads without loss. NumPy has no writer of its own."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, _ = rgb.shape
    # 8-bit RGB, with the filter 0 before each row. Noise does not compress.
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    rows = zlib.compress(np.pad(rgb.reshape(height, -1), ((0, 0), (1, 0))).tobytes(), level=0)
    path = folder / f"{width}x{height}.png"
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b""))
    return str(path)
