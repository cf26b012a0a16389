"""The one public function, which hands an object to the reader of its kind."""

import json
from collections.abc import Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from ._functions import export_function
from ._pictures import export_pictures
from ._sound import Channels, Load, export_sound
from ._statistics import STATISTICS
from ._steps import Color, ExportError, Input, Json, steps_of

MAX_SAMPLE_RATE = 768_000


def export(
    transform: Any,
    path: str | PathLike[str] | None = None,
    input: Input | None = None,
    *,
    spec: Mapping[str, Any] | None = None,
    color: Color | None = None,
    sample_rate: int | None = None,
    channels: Channels | None = None,
    load: Load | None = None,
) -> Json:
    """Describes a pipeline as plain JSON, with probes of what it makes, for `fromExport` and `verify` in JavaScript.

    Args:
        transform: An evaluation pipeline of torchvision, timm, open_clip, albumentations or torchaudio.
            With `spec`, any callable that takes a picture and returns an array, a tensor or a PIL image.
            A fitted scikit-learn scaler or a torch batch norm gives the JSON that `fromJSON` opens.
        path: A file to write the JSON to as well. It is left alone if the export fails.
        input: What a pipeline of pictures is fed: a PIL image, a uint8 array of [H, W, 3] or a uint8 tensor of
            [3, H, W]. With `spec` it may also be the "path" of a picture file. The default is "numpy" for
            albumentations, and else "pil", or "path" for a callable that fails on a PIL image.
        color: The channels of those pictures: "rgb", "bgr" as from `cv2.imread`, or "gray". The default is "rgb",
            but a pipeline that looks as if it were written for one channel needs it.
        spec: What the callable does to a picture, with the keys of a `Spec` in JavaScript. It is stored as it is, and
            `verify` checks it against the callable's results.
        sample_rate: The rate of the sound that a pipeline of sound is fed. It is needed if no step has one.
        channels: "mono", the default, if that sound was mixed down to one channel. With "keep" the pipeline is fed
            every channel, and they are the first axis of the result.
        load: What resampled that sound and mixed it down: "torchaudio", the default, "librosa" for `librosa.load`,
            "ffmpeg" as in transformers' pipelines, or "ffmpeg-s16" as in `whisper.load_audio`.

    Raises:
        ExportError: A step cannot be reproduced, an option is wrong for the pipeline, or the callable is random,
            raises or returns something else. The message says which.
    """
    _check_choice("input", input, Input)
    _check_choice("color", color, Color)
    _check_choice("channels", channels, Channels)
    _check_choice("load", load, Load)
    _check_sample_rate(sample_rate)
    for_pictures = {"input": input, "color": color}
    for_sound = {"sample_rate": sample_rate, "channels": channels, "load": load}
    if spec is not None:
        _refuse_options(for_sound, "a spec, which is for pictures")
        file = export_function(transform, spec, input, color)
    elif input == "path":
        raise ExportError("input='path' needs spec={...}, since the code that reads a file is no step")
    elif len(steps := steps_of(transform)) == 1 and steps[0].key in STATISTICS:
        file = steps[0].read(STATISTICS)
        _refuse_options({**for_pictures, **for_sound}, steps[0].name)
    elif any(step.library == "torchaudio" for step in steps):
        file = export_sound(transform, steps, sample_rate, channels, load)
        _refuse_options(for_pictures, "a pipeline of sound")
    else:
        # The steps are read before the options are refused, since an object of no known kind is taken for pictures.
        file = export_pictures(transform, steps, input, color)
        _refuse_options(for_sound, "a pipeline of pictures")
    text = json.dumps(file, allow_nan=False)
    if path is not None:
        Path(path).write_text(text + "\n", encoding="utf-8")
    # A round trip through JSON, so that the result holds no tuples or NumPy scalars.
    plain: Json = json.loads(text)
    return plain


def _check_choice(name: str, value: object, literal: object) -> None:
    *others, last = choices = get_args(literal)
    if value is not None and value not in choices:
        raise ExportError(f"{name} must be {', '.join(map(repr, others))} or {last!r}, but is {value!r}")


def _check_sample_rate(rate: Any) -> None:
    is_number = isinstance(rate, Real) and not isinstance(rate, bool)
    if rate is not None and not (is_number and 1 <= rate <= MAX_SAMPLE_RATE and rate % 1 == 0):
        raise ExportError(f"sample_rate must be a whole number from 1 to {MAX_SAMPLE_RATE}, but is {rate!r}")


def _refuse_options(options: Json, kind: str) -> None:
    for name, value in options.items():
        if value is not None:
            raise ExportError(f"{name} does not apply to {kind}")
