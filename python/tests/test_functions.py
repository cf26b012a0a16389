"""Any callable, exported with a spec that is written by hand."""

import json
import random

import albumentations as A
import cv2
import numpy as np
import pytest
import torch
import torchvision.transforms as T
from functions import FUNCTIONS, depth_anything_size, paddle_size, square
from PIL import Image
from torchvision.io import decode_image

import tensorprep

# In levels. Depth Anything's is that of OpenCV's own bicubic on float64 against that on float32.
BOUNDS = {"RMBG-1.4": 0.02, "Depth Anything V2": 0.1}
SMALL = {"resize": square(32), "layout": "nhwc"}


def shrink(image):
    return image.resize((32, 32), Image.Resampling.BILINEAR)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_known_function_verifies_and_agrees_in_every_element(name, device, tmp_path):
    function, input, spec = FUNCTIONS[name]
    file = tensorprep.export(function, tmp_path / "file.json", spec=spec, input=input)
    assert json.loads((tmp_path / "file.json").read_text()) == file and file["spec"] == spec
    level = 1 / 255 / np.min(spec["normalize"].get("std", 1)) if "normalize" in spec else 1
    assert device.verify(file) <= BOUNDS.get(name, 1e-3) * level

    for width, height in ((1103, 757), (211, 482)):
        picture = np.random.default_rng(0).integers(0, 256, (height, width, 3), dtype=np.uint8)
        Image.fromarray(picture).save(tmp_path / "picture.png")
        expected = np.asarray(function(str(tmp_path / "picture.png") if input == "path" else picture))
        ours = device.run("picture", file, picture)
        assert ours.shape[1:] == expected.shape[-3:]
        assert np.abs(ours.astype(float) - expected).max() <= BOUNDS.get(name, 1e-3) * level


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("key", ["like", "filter", "color"])
def test_a_spec_that_is_exported_with_one_mistake_is_told_the_right_value(name, key, device):
    function, input, spec = FUNCTIONS[name]
    resize = dict(spec["resize"])
    right = {"like": "pillow", "filter": "bilinear", "color": "rgb", **resize, **spec}[key]
    first, second = {"like": ("opencv", "pillow"), "filter": ("bicubic", "bilinear"), "color": ("bgr", "rgb")}[key]
    wrong = {key: second if right == first else first}
    if key == "like":
        resize.pop("antialias", None)
    spec = {**spec, **wrong} if key == "color" else {**spec, "resize": {**resize, **wrong}}
    with pytest.raises(RuntimeError, match=rf"^unsupported: .* with (resize\.)?{key}: '{right}'"):
        device.verify(tensorprep.export(function, spec=spec, input=input))


def cubic(bgr):
    return cv2.resize(bgr, (224, 224), interpolation=cv2.INTER_CUBIC)


def gray_first(rgb):
    return cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (224, 224))


def gray_last(rgb):
    return cv2.cvtColor(cv2.resize(rgb, (224, 224)), cv2.COLOR_RGB2GRAY)


def floats(rgb):
    return cv2.resize(rgb.astype(np.float32), (224, 224))


@pytest.mark.parametrize(
    "function, resize, rest, advice",
    [
        (cubic, {"like": "opencv"}, {}, "resize.filter: 'bicubic'"),
        (cubic, {"filter": "bicubic"}, {}, "resize.like: 'opencv'"),
        (gray_first, {"like": "opencv"}, {"color": "gray"}, "gray.like: 'opencv'"),
        (gray_last, {"like": "opencv"}, {"color": "gray", "gray": {"like": "opencv"}}, "gray.afterResize: true"),
        (floats, {"like": "opencv-f32", "round": True}, {}, "resize.round: false, .* 'tensorflow' and no other option"),
    ],
)
def test_advice_covers_ties_greys_and_rounding(function, resize, rest, advice, device):
    spec = {"resize": {**square(224), **resize}, "layout": "nhwc", **rest}
    with pytest.raises(RuntimeError, match=f"It passes with {advice}$"):
        device.verify(tensorprep.export(function, spec=spec, input="numpy"))


@pytest.mark.parametrize(
    "name, size_of",
    [
        ("Depth Anything V2", depth_anything_size),
        ("PaddleOCR max", lambda *sides: paddle_size(*sides, "max")),
        ("PaddleOCR min", lambda *sides: paddle_size(*sides, "min")),
    ],
)
def test_a_size_rule_holds_where_rounding_twice_would_not(name, size_of, device):
    spec = FUNCTIONS[name][2]
    spec = {**spec, "resize": {**spec["resize"], "filter": "nearest"}, "color": "gray", "dtype": "uint8"}
    del spec["normalize"]
    rng = random.Random(0)
    for width, height in [(rng.randint(300, 1500), rng.randint(300, 1500)) for _ in range(400)]:
        assert device.size(spec, width, height) == size_of(width, height), (width, height)


@pytest.mark.parametrize("like", ["opencv", "opencv-f32"])
@pytest.mark.parametrize("shift", [(0, 1), (1, 0)])
def test_a_crop_that_is_a_pixel_off_fails(like, shift, device):
    def crop(rgb, down=0, right=0):
        resized = cv2.resize(
            rgb.astype(np.float32) if like == "opencv-f32" else rgb, (40, 40), interpolation=cv2.INTER_AREA
        )
        return resized[4 + down : 36 + down, 4 + right : 36 + right]

    spec = {"resize": {**square(40), "like": like, "filter": "area"}, "crop": square(32), "layout": "nhwc"}
    device.verify(tensorprep.export(crop, spec=spec, input="numpy"))
    with pytest.raises(RuntimeError, match="a difference of"):
        device.verify(tensorprep.export(lambda rgb: crop(rgb, *shift), spec=spec, input="numpy"))


def middle(rgb):
    top, left = (round((side - 100) / 2) for side in rgb.shape[:2])
    return rgb[top : top + 100, left : left + 100]


def not_small(image):
    assert min(image.size) >= 100
    return shrink(image)


ACCEPTED = {
    "a PIL image": (shrink, {"spec": SMALL}),
    "a path, without saying so": (lambda path: shrink(Image.open(path)), {"spec": SMALL}),
    "a file that torchvision reads": (decode_image, {"spec": {}, "input": "path"}),
    "a batch axis": (lambda image: np.asarray(shrink(image))[None], {"spec": SMALL}),
    "grey with no channel axis": (lambda image: shrink(image.convert("L")), {"spec": {**SMALL, "color": "gray"}}),
    "the same, channels first": (shrink, {"spec": {"resize": square(32), "color": "gray"}, "color": "gray"}),
    "BGR": (lambda bgr: bgr, {"spec": {"color": "bgr", "layout": "nhwc"}, "input": "numpy", "color": "bgr"}),
    "a tensor, in place": (lambda x: x.float().div_(255), {"spec": {"normalize": {}}, "input": "tensor"}),
    "a tensor with a gradient": (lambda x: x.float().requires_grad_(), {"spec": {}, "input": "tensor"}),
    "float16": (lambda x: (x / 255).half(), {"spec": {"normalize": {}, "dtype": "float16"}, "input": "tensor"}),
    "a crop alone": (middle, {"spec": {"crop": square(100), "layout": "nhwc"}, "input": "numpy"}),
    "a smallest size": (not_small, {"spec": SMALL}),
    "a Compose": (T.Compose([shrink, T.ToTensor()]), {"spec": {"resize": square(32), "normalize": {}}}),
    "albumentations": (A.Compose([A.Resize(32, 32)]), {"spec": {**SMALL, "resize": {**square(32), "like": "opencv"}}}),
    "arrays in the spec": (
        lambda rgb: rgb - np.float32([1, 2, 3]),
        {
            "spec": {"normalize": {"scale": np.float32(1), "mean": torch.tensor([1, 2, 3])}, "layout": "nhwc"},
            "input": "numpy",
        },
    ),
    "floats that are rounded to uint8": (
        lambda rgb: np.rint(cv2.resize(rgb.astype(np.float32), (224, 224))).astype(np.uint8),
        {
            "spec": {"resize": {**square(224), "like": "opencv-f32"}, "layout": "nhwc", "dtype": "uint8"},
            "input": "numpy",
        },
    ),
    "OpenCV's grey of floats": (
        lambda rgb: cv2.cvtColor(rgb.astype(np.float32), cv2.COLOR_RGB2GRAY),
        {"spec": {"color": "gray", "gray": {"like": "opencv-f32"}}, "input": "numpy"},
    ),
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_each_kind_of_input_and_result_verifies(name, device):
    function, options = ACCEPTED[name]
    file = tensorprep.export(function, **options)
    assert len(file["probes"]) == (9 if function is not_small else 10)
    assert device.verify(file) <= file["tolerance"]["largest"]


def rarely_flipped():
    """It flips one picture in ten, and none of the first six."""
    calls = iter(range(1000))
    return lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if next(calls) % 10 == 9 else image


REFUSED = [
    (lambda image: np.asarray(image) + np.random.rand(), {}, "is random"),
    (rarely_flipped(), {}, "is random"),
    (lambda image: 1 / 0, {}, r"raised ZeroDivisionError.* on input='pil' of 640x480, and .* input='path'"),
    (lambda rgb: rgb.reshape(480, 640, 3), {"input": "numpy"}, "raised ValueError.* of 541x1201"),
    (lambda image: None, {}, "returned None, but must return one array, tensor or PIL image"),
    (lambda image: (image, 1.5), {}, "returned a tuple"),
    (lambda image: {"image": image}, {}, "returned a dict"),
    (lambda image: np.asarray(image).ravel(), {}, r"returned the shape \(921600,\)"),
    (lambda image: np.stack([image, image]), {}, r"returned the shape \(2, 480, 640, 3\)"),
    (lambda image: image.convert("RGBA"), {}, "1 or 3 channels"),
    (lambda image: np.array(["text"]), {}, "NumPy cannot read"),
    (lambda image: np.full((8, 8, 3), np.nan), {}, "not finite"),
    ("preprocess.json", {}, "must be a function or a pipeline"),
    (shrink, {"spec": "{}"}, "spec must be a dict, but is str"),
    (shrink, {"spec": {"resize": {"filter": shrink}}}, "spec is not the JSON of a Spec"),
    (shrink, {"spec": {"normalize": {"std": 0}}}, "spec is not the JSON of a Spec"),
    (shrink, {"input": "path"}, "raised AttributeError.* on input='path'"),
    (Image.open, {"color": "bgr"}, "color does not apply to a function that reads the file"),
    (shrink, {"spec": {"resize": 224}}, r"spec\['resize'\] must be a dict, but is 224"),
    (lambda x: x.to("meta"), {"input": "tensor"}, "NumPy cannot read the pipeline's result"),
    (shrink, {"sample_rate": 16000}, "sample_rate does not apply to a spec"),
]


@pytest.mark.parametrize("function, options, message", REFUSED, ids=[message for *_, message in REFUSED])
def test_what_cannot_be_probed_is_explained(function, options, message, tmp_path):
    path = tmp_path / "earlier.json"
    path.write_text("earlier")
    with pytest.raises(tensorprep.ExportError, match=message):
        tensorprep.export(function, path, **{"spec": SMALL, **options})
    assert path.read_text() == "earlier"
