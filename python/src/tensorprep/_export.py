"""The one public function, which hands an object to the reader of its kind."""

import json
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from ._pictures import export_pictures
from ._sound import export_sound
from ._statistics import STATISTICS
from ._steps import Color, ExportError, Form, Json, steps_of


def export(
    transform: Any, path: str | PathLike[str] | None = None, input: Form | None = None, *, color: Color | None = None
) -> Json:
    """Describes a pipeline as plain JSON, with probes of what it makes, for `fromExport` and `verify` in JavaScript.

    Args:
        transform: An evaluation pipeline of torchvision, timm, open_clip or albumentations, or torchaudio's mel
            transforms. A fitted scikit-learn scaler or a torch batch norm gives the JSON that `fromJSON` opens.
        path: A file to write the JSON to as well. It is left alone if the export fails.
        input: What a pipeline of pictures is fed: a PIL image, a uint8 array of [H, W, 3] or a uint8 tensor of
            [3, H, W]. The default is "numpy" for albumentations, and else "pil".
        color: The channels of those pictures: "rgb", "bgr" as from `cv2.imread`, or "gray". The default is "rgb",
            but a pipeline that looks as if it were written for one channel needs it.

    Raises:
        ExportError: A step cannot be reproduced. The message names it.
    """
    if input is not None and input not in get_args(Form):
        raise ExportError(f"input must be 'pil', 'numpy' or 'tensor', but is {input!r}")
    if color is not None and color not in get_args(Color):
        raise ExportError(f"color must be 'rgb', 'bgr' or 'gray', but is {color!r}")
    steps = steps_of(transform)
    if len(steps) == 1 and steps[0].key in STATISTICS:
        file = steps[0].read(STATISTICS)
    elif any(step.library == "torchaudio" for step in steps):
        file = export_sound(transform, steps)
    else:
        file = export_pictures(transform, steps, input, color)
    text = json.dumps(file, allow_nan=False)
    if path is not None:
        Path(path).write_text(text + "\n", encoding="utf-8")
    # A round trip through JSON, so that the result holds no tuples or NumPy scalars.
    plain: Json = json.loads(text)
    return plain
