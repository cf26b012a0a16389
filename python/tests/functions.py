"""Functions that behave as those of well-known projects, by name. Each comes with what it is fed, and its spec."""

import cv2
import numpy as np
import torch
import torchvision.transforms as T
from PIL import Image

IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
CLIP = {"mean": [0.48145466, 0.4578275, 0.40821073], "std": [0.26862954, 0.26130258, 0.27577711]}


def square(side):
    return {"width": side, "height": side}


def rmbg(rgb):
    """RMBG-1.4's model card: floats, stretched without antialiasing."""
    batch = torch.from_numpy(rgb).float().movedim(-1, 0)[None]
    return torch.nn.functional.interpolate(batch, (1024, 1024), mode="bilinear") / 255 - 0.5


def depth_anything_size(width, height):
    scale = max(518 / width, 518 / height)
    patches = [side * scale / 14 for side in (width, height)]
    return tuple(14 * int(np.round(count) if np.round(count) * 14 >= 518 else np.ceil(count)) for count in patches)


def depth_anything(path):
    """Depth Anything V2 resizes in float64."""
    rgb = cv2.imread(path)[..., ::-1] / 255.0
    resized = cv2.resize(rgb, depth_anything_size(*rgb.shape[1::-1]), interpolation=cv2.INTER_CUBIC)
    normalized = (resized - IMAGENET["mean"]) / IMAGENET["std"]
    return torch.from_numpy(np.moveaxis(normalized, -1, 0).astype(np.float32))[None]


def letterbox(path):
    """Ultralytics' `LetterBox`, and what its predictor does next."""
    bgr = cv2.imread(path)
    scale = 640 / max(bgr.shape[:2])
    height, width = (round(side * scale) for side in bgr.shape[:2])
    top, left = (640 - height) // 2, (640 - width) // 2
    canvas = np.full((640, 640, 3), 114, np.uint8)
    canvas[top : top + height, left : left + width] = cv2.resize(bgr, (width, height))
    return np.moveaxis(canvas[..., ::-1], -1, 0).astype(np.float32) / 255


def paddle_size(width, height, limit_type):
    ratio = min(1, 960 / max(width, height)) if limit_type == "max" else max(1, 736 / min(width, height))
    return tuple(32 * max(1, round(int(side * ratio) / 32)) for side in (width, height))


def paddle(path, limit_type):
    """PaddleOCR's detector, which keeps OpenCV's order of channels."""
    bgr = cv2.imread(path)
    resized = cv2.resize(bgr, paddle_size(*bgr.shape[1::-1], limit_type)).astype(np.float32)
    mean, std = (np.float32(IMAGENET[key]) for key in ("mean", "std"))
    return np.moveaxis((resized * np.float32(1 / 255) - mean) / std, -1, 0)


def to_rgb(image):
    return image.convert("RGB")


OPENAI_CLIP = T.Compose(
    [T.Resize(224, T.InterpolationMode.BICUBIC), T.CenterCrop(224), to_rgb, T.ToTensor(), T.Normalize(**CLIP)]
)
PADDLE = {"color": "bgr", "normalize": IMAGENET, "rounding": "transformers"}

FUNCTIONS = {
    "RMBG-1.4": (
        rmbg,
        "numpy",
        {"resize": {**square(1024), "like": "torch-f32", "antialias": False}, "normalize": {"mean": 0.5}},
    ),
    "Depth Anything V2": (
        depth_anything,
        "path",
        {
            "resize": {"cover": square(518), "roundTo": 14, "like": "opencv-f32", "filter": "bicubic"},
            "normalize": IMAGENET,
        },
    ),
    "LetterBox": (
        letterbox,
        "path",
        {"resize": {"fit": square(640), "like": "opencv"}, "pad": {**square(640), "value": 114}, "normalize": {}},
    ),
    "PaddleOCR max": (
        lambda path: paddle(path, "max"),
        "path",
        {"resize": {"fit": square(960), "upscale": False, "roundTo": 32, "like": "opencv"}, **PADDLE},
    ),
    "PaddleOCR min": (
        lambda path: paddle(path, "min"),
        "path",
        {"resize": {"cover": square(736), "downscale": False, "roundTo": 32, "like": "opencv"}, **PADDLE},
    ),
    "OpenAI CLIP": (
        lambda path: OPENAI_CLIP(Image.open(path)),
        "path",
        {"resize": {"shortestEdge": 224, "filter": "bicubic"}, "crop": square(224), "normalize": CLIP},
    ),
    "imread and resize": (
        lambda path: cv2.resize(cv2.imread(path), (320, 240)),
        "path",
        {"resize": {"width": 320, "height": 240, "like": "opencv"}, "color": "bgr", "layout": "nhwc", "dtype": "uint8"},
    ),
}
