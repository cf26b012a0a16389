"""Introspects the installed transformers: its processor classes, their source, defaults and `do_*` flags."""

import ast
import inspect
import json
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import transformers
from PIL import Image

# Code that has no part in making a model's inputs from pictures.
UNRELATED = re.compile(
    r"post_?process|annotation|get_number_of|get_num_|visualize|_get_color|reduce_label|generate_crop|filter_masks"
    r"|_apply_non|_get_order|extract_custom|_mask2poly|_extract_poly"
)
# Settings for labels, for training, or for the text beside the pictures.
UNRELATED_SETTING = re.compile(
    r"_processor_type$|data_format|^format$|annotations|labels|^mask_|_mask_patches|input_size_patches|^codebook_"
    r"|ignore_index|^keypoint_|^prompt_|character_list|image_seq_length|metadata|timestamps|^max_num_patches_|^skip_tensor"
)
# Settings that some classes read without declaring them.
ATTRIBUTES = ["min_frames", "max_frames", "max_duration"]
STEP_FLAGS = ["do_resize", "do_center_crop", "do_pad", "do_rescale", "do_normalize", "do_convert_rgb"]


def names() -> list[str]:
    """Every image and video processor."""
    found = [name for name in dir(transformers) if re.fullmatch(r"(?!Auto|Base)\w+(Image|Video)Processor", name)]
    return [name for name in found if issubclass(getattr(transformers, name), transformers.BaseImageProcessor)]


def backends(name: str) -> dict[str, type]:
    """The class for each backend. A class from before there were two resizes with Pillow."""
    main = getattr(transformers, name)
    if not issubclass(main, transformers.TorchvisionBackend):
        return {"pil": main}
    pil = getattr(transformers, f"{name}Pil", None)
    return {"torchvision": main} | ({"pil": pil} if pil else {})


class StripCosmetics(ast.NodeTransformer):
    """Removes what cannot change a result: annotations, docstrings, decorators and error messages."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns, node.decorator_list = None, []
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_Raise(self, _: ast.Raise) -> ast.AST:
        return ast.Raise()


def code_of(cls: type) -> Iterator[str]:
    """The methods of a class, and the functions of its module that they reach."""
    module = StripCosmetics().visit(ast.parse(inspect.getsource(inspect.getmodule(cls))))
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    (definition,) = (node for node in module.body if getattr(node, "name", None) == cls.__name__)
    yield from (ast.unparse(base) for base in definition.bases)
    pending = [node for node in definition.body if isinstance(node, ast.FunctionDef)]
    while pending:
        function = pending.pop()
        only_forwards = function.name in ("__init__", "preprocess") and len(function.body) == 1
        if not (only_forwards or UNRELATED.search(function.name)):
            used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
            pending += [functions.pop(name) for name in used & functions.keys()]
            yield ast.unparse(function)


def code(name: str) -> dict[str, frozenset[str]]:
    return {backend: frozenset(code_of(cls)) for backend, cls in backends(name).items()}


def defaults(name: str) -> dict:
    processor = getattr(transformers, name)()
    saved = {key: getattr(processor, key, None) for key in ATTRIBUTES} | json.loads(processor.to_json_string())
    # A saved config also has values that the constructor derives. They are not settings, so they are dropped.
    settable = {*processor.valid_kwargs.__annotations__, *inspect.signature(type(processor)).parameters, *ATTRIBUTES}
    settings = {key: value for key, value in saved.items() if key in settable and not UNRELATED_SETTING.search(key)}
    return {key: value for key, value in settings.items() if value is not None} | {
        "default_to_square": processor.default_to_square
    }


def comparable(value: object) -> object:
    """A result in a form that can be compared."""
    if hasattr(value, "shape"):
        return (tuple(value.shape), np.asarray(value).tobytes())
    if hasattr(value, "items"):
        return {key: comparable(item) for key, item in value.items()}
    return [comparable(item) for item in value] if isinstance(value, (list, tuple)) else value


def run_with_flag(cls: type, flag: str, is_on: bool) -> object:
    """The class's output for two noise images with `flag` on or off, or None if it raises."""
    is_video, rng = cls.__name__.endswith("VideoProcessor"), np.random.default_rng(0)
    channels = 4 if flag == "do_convert_rgb" else 3
    shapes = [(150, 101, channels), (150, 101, channels) if is_video else (70, 133, channels)]
    pictures = [Image.fromarray(rng.integers(0, 256, shape, dtype=np.uint8)) for shape in shapes]
    needs = {
        "do_center_crop": {"crop_size": {"height": 56, "width": 56}},
        "do_pad": {"pad_size": {"height": 2000, "width": 2000}, "size_divisor": 7},
        "do_resize": {"size": {"height": 56, "width": 56}, "resample": 2},
        "do_normalize": {"image_mean": [0.1, 0.2, 0.3], "image_std": [0.4, 0.5, 0.6]},
    }
    settings = {flag: is_on, **needs.get(flag, {}), **({"do_sample_frames": False} if is_video else {})}
    if is_video and not getattr(cls, "size", True):
        settings["size"] = {"height": 64, "width": 64}
    needed = {"VitMatte": [picture.convert("L") for picture in pictures], "VitPose": [[[9, 9, 40, 40]]] * 2}
    extras = [value for prefix, value in needed.items() if cls.__name__.startswith(prefix)]
    # Lists let the pictures differ in size, but a few classes can only give tensors.
    for kind in (None, "pt"):
        with suppress(ValueError, TypeError, RuntimeError, KeyError, AttributeError, IndexError, NameError):
            return comparable(cls(**settings)(pictures, *extras, return_tensors=kind))
    return None


def ignored_flags(cls: type) -> list[str]:
    """The flags that change nothing. A class that never converts to RGB raises on RGBA input either way."""

    def is_ignored(flag: str) -> bool:
        on, off = run_with_flag(cls, flag, True), run_with_flag(cls, flag, False)
        return on == off and (on is not None or flag == "do_convert_rgb")

    # A resize may change nothing at the default size and still matter at another. Videos have no alpha.
    untestable = {"do_resize": getattr(cls(), "do_resize", False), "do_convert_rgb": "VideoProcessor" in cls.__name__}
    return [flag for flag in STEP_FLAGS if not untestable.get(flag) and is_ignored(flag)]
