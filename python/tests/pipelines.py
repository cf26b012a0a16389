"""Pipelines as people write them, by name. Each picture pipeline comes with what it is fed."""

from functools import partial
from operator import methodcaller

import albumentations as A
import cv2
import open_clip
import timm.data
import torch
import torchaudio.transforms as S
import torchvision.models
import torchvision.transforms as T
from albumentations.pytorch import ToTensorV2
from functions import OPENAI_CLIP
from torch import nn
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode as Mode
from torchvision.transforms import v2

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
TAIL = [T.ToTensor(), T.Normalize(MEAN, STD)]
FLOATS = v2.ToDtype(torch.float32, scale=True)
V2_TAIL = [FLOATS, v2.Normalize(MEAN, STD)]
A_TAIL = [A.Normalize(), ToTensorV2()]


def one(*steps, input="pil"):
    return T.Compose(steps), input


def two(*steps, input="pil"):
    return v2.Compose(steps), input


def albu(*steps, **options):
    return A.Compose(list(steps), **options), "numpy"


def from_timm(size=224, input="pil", **options):
    return timm.data.create_transform(size, **options), input


def from_open_clip(size=224, **options):
    return open_clip.image_transform(size, is_train=False, **options), "pil"


PICTURES = {
    "v1 imagenet": one(T.Resize(256), T.CenterCrop(224), *TAIL),
    **{f"v1 {mode.value}": one(T.Resize((96, 128), mode), *TAIL) for mode in Mode},
    "v1 Pillow's number for a filter": one(T.Resize(100, 3), T.CenterCrop((96, 64)), *TAIL),
    "v1 max_size": one(T.Resize(200, max_size=333), T.ToTensor()),
    "v1 no resize": one(T.ToTensor(), T.Normalize(0.5, 0.5)),
    "v1 one step": (T.ToTensor(), "pil"),
    "v1 stays a PIL image": one(T.Resize(64)),
    "v1 stays a grey PIL image": one(T.Resize(64), T.Grayscale()),
    "v1 crop that pads": one(T.CenterCrop(151), *TAIL),
    "v1 crop that pads after normalising": one(*TAIL, T.CenterCrop(150)),
    "v1 CelebA": one(T.CenterCrop(178), T.Resize(64), T.ToTensor(), T.Normalize([0.5] * 3, [0.5] * 3)),
    "v1 crop, resize and crop": one(T.CenterCrop((150, 201)), T.Resize(70), T.CenterCrop(64), *TAIL),
    "v1 grey first": one(T.Grayscale(), T.Resize((28, 28)), T.ToTensor(), T.Normalize((0.1307,), (0.3081,))),
    "v1 grey after resize": one(T.Resize((48, 48)), T.Grayscale(), T.ToTensor()),
    "v1 three greys first": one(T.Grayscale(3), T.Resize(256), T.CenterCrop(224), *TAIL),
    "v1 three greys after crop": one(T.Resize(256), T.CenterCrop(224), T.Grayscale(3), *TAIL),
    "v1 grey floats": one(T.Resize(64), T.ToTensor(), T.Grayscale(), T.Normalize(0.5, 0.5)),
    "v1 grey floats, then resize": one(T.ToTensor(), T.Grayscale(3), T.Resize(64), T.Normalize(MEAN, STD)),
    "v1 grey tensor": one(T.Grayscale(), T.ConvertImageDtype(torch.float), input="tensor"),
    "v1 LeNet": one(T.Grayscale(), T.Resize((28, 28)), T.Pad(2), T.ToTensor()),
    "v1 coloured padding": one(T.Resize((60, 80)), T.Pad((0, 0, 5, 9), fill=(255, 0, 40)), *TAIL),
    "v1 mirrored padding": one(T.Resize((60, 80)), T.Pad((3, 7), padding_mode="reflect"), *TAIL),
    "v1 padding after normalising": one(T.Resize((60, 80)), *TAIL, T.Pad(4)),
    "v1 resize after ToTensor": one(T.ToTensor(), T.Resize(128), T.CenterCrop(112), T.Normalize(MEAN, STD)),
    "v1 resize without antialias": one(T.ToTensor(), T.Resize((100, 100), antialias=False)),
    "v1 resize after normalising": one(*TAIL, T.Resize((90, 120), Mode.BICUBIC)),
    "v1 two normalisations": one(T.Resize(64), *TAIL, T.Normalize([0.1, 0, -1], [2, 3, 0.5])),
    "v1 from NumPy": one(T.ToPILImage(), T.Resize((224, 224)), *TAIL, input="numpy"),
    "v1 NumPy straight to a tensor": one(T.ToTensor(), T.Resize(100), input="numpy"),
    "v1 tensor to PIL": one(T.ToPILImage(), T.Resize(100), T.PILToTensor(), input="tensor"),
    "v1 uint8 tensor": one(T.Resize(256), T.CenterCrop(224), T.ConvertImageDtype(torch.float), input="tensor"),
    "v1 uint8 tensor, bicubic": one(T.PILToTensor(), T.Resize(120, Mode.BICUBIC)),
    "v1 float tensor": one(T.Resize(128), T.CenterCrop(112), T.Normalize(MEAN, STD), input="tensor"),
    "v1 one mean for float tensors": one(T.Resize(32), T.Normalize(0.5, 0.5), input="tensor"),
    "v1 steps that do nothing": one(T.Resize(80), T.CenterCrop(64), T.Resize(64), T.RandomHorizontalFlip(0), *TAIL),
    "v1 MNIST": one(T.ToTensor(), T.Normalize((0.1307,), (0.3081,))),
    "v1 OpenAI CLIP": (OPENAI_CLIP, "pil"),
    "v1 functions that do nothing": one(
        methodcaller("convert", "RGB"),
        T.Resize(64),
        T.ToTensor(),
        T.Lambda(lambda x: x[:3]),
        partial(torch.clamp, min=0),
    ),
    "v1 a function before floats": one(lambda x: x[:3], T.Normalize(MEAN, STD), torch.clone, input="tensor"),
    "v1 nested": one(T.Compose([T.Resize(80), T.CenterCrop(64)]), T.Compose(TAIL)),
    "v1 Sequential": (nn.Sequential(T.Resize([80]), nn.Identity(), T.ConvertImageDtype(torch.float)), "tensor"),
    "v2 PIL": two(v2.Resize(256), v2.CenterCrop(224), v2.ToImage(), *V2_TAIL),
    "v2 imagenet": two(v2.ToImage(), v2.Resize(256), v2.CenterCrop(224), *V2_TAIL, v2.ToPureTensor()),
    **{
        f"v2 {name}": two(v2.Resize((96, 128), Mode(name)), *V2_TAIL, input="tensor")
        for name in ("nearest", "nearest-exact", "bilinear", "bicubic", "lanczos")
    },
    "v2 without antialias": two(v2.Resize(99, antialias=False), FLOATS, input="tensor"),
    "v2 floats first": two(v2.ToImage(), FLOATS, v2.Resize((224, 224)), v2.Normalize(MEAN, STD)),
    "v2 nearest floats": two(v2.ToImage(), FLOATS, v2.Resize(77, Mode.NEAREST)),
    "v2 NumPy": two(v2.ToImage(), v2.RGB(), v2.Resize(128), *V2_TAIL, input="numpy"),
    "v2 longest edge": two(v2.Resize(None, max_size=250), v2.PILToTensor()),
    "v2 Caffe's means": two(v2.ToImage(), v2.ToDtype(torch.float32), v2.Normalize([123.7, 116.3, 103.5], [1, 1, 1])),
    "v2 dtype for each type": two(
        v2.ToImage(), v2.ToDtype({tv_tensors.Image: torch.float32, "others": None}, scale=True), v2.Identity()
    ),
    "v2 float16": two(v2.Resize(64), v2.ToImage(), *V2_TAIL, v2.ToDtype(torch.float16)),
    "v2 grey first": two(v2.Grayscale(), v2.Resize(64), FLOATS, input="tensor"),
    "v2 grey last": two(v2.Resize(200), v2.Grayscale(3), *V2_TAIL, input="tensor"),
    "v2 grey and back": two(v2.Grayscale(), v2.Resize(64), v2.RGB(), v2.ToImage(), *V2_TAIL),
    "v2 padding": two(v2.Resize((50, 60)), v2.Pad(3, fill=114), FLOATS, input="tensor"),
    "v2 fill for each type": two(v2.ToImage(), v2.Resize((50, 60)), v2.Pad(3, {tv_tensors.Image: 9, "others": 1})),
    "v2 X-ray": two(v2.Resize(64), v2.RGB(), *V2_TAIL, input="tensor"),
    "timm": from_timm(),
    "timm bicubic": from_timm(288, crop_pct=0.95, interpolation="bicubic"),
    "timm oblong": from_timm((3, 160, 256), interpolation="bicubic"),
    "timm squash": from_timm(crop_mode="squash", crop_pct=1.0),
    "timm border": from_timm(crop_mode="border", crop_pct=0.9),
    "timm prefetcher": from_timm(use_prefetcher=True),
    "timm no_aug": from_timm(is_training=True, no_aug=True),
    "timm float tensor": from_timm(input="tensor", interpolation="bicubic"),
    "timm ToNumpy": one(T.Resize(64), timm.data.ToNumpy()),
    "timm ToTensor": one(T.Resize(64), timm.data.ToTensor()),
    "open_clip": from_open_clip(),
    "open_clip uint8 tensor": (from_open_clip(resize_mode="longest", fill_color=127)[0], "tensor"),
    "open_clip oblong": from_open_clip((192, 256)),
    "open_clip squash": from_open_clip(256, resize_mode="squash", mean=0.5, std=0.5, interpolation="bilinear"),
    "open_clip longest": from_open_clip(resize_mode="longest", fill_color=127),
    "albumentations imagenet": albu(A.SmallestMaxSize(256), A.CenterCrop(224, 224), *A_TAIL),
    **{
        f"albumentations {name}": albu(A.Resize(96, 128, getattr(cv2, name)), *A_TAIL)
        for name in ("INTER_NEAREST", "INTER_NEAREST_EXACT", "INTER_LINEAR", "INTER_CUBIC", "INTER_AREA")
    },
    "albumentations Lanczos": albu(A.SmallestMaxSize(100, interpolation=cv2.INTER_LANCZOS4)),
    "albumentations small and cubic": albu(A.LongestMaxSize(21, interpolation=cv2.INTER_CUBIC)),
    "albumentations X-ray": albu(A.Resize(64, 64), A.ToRGB(p=1), *A_TAIL),
    "albumentations from imread": albu(A.LongestMaxSize(64), A.PadIfNeeded(64, 64, fill=(1, 50, 200)), *A_TAIL),
    "albumentations one step": (A.Resize(50, 70), "numpy"),
    "albumentations letterbox": albu(A.LongestMaxSize(320), A.PadIfNeeded(320, 320, fill=114), *A_TAIL),
    "albumentations mirrored letterbox": albu(
        A.LongestMaxSize(256), A.PadIfNeeded(256, 256, border_mode=cv2.BORDER_REFLECT_101), A.Normalize()
    ),
    "albumentations symmetric": albu(A.PadIfNeeded(400, 330, border_mode=cv2.BORDER_REFLECT)),
    "albumentations top left": albu(
        A.LongestMaxSize(max_size_hw=(200, 300)), A.PadIfNeeded(200, 300, position="top_left", fill=(1, 2, 3))
    ),
    "albumentations multiples": albu(A.PadIfNeeded(None, None, 32, 32), A.ToFloat(), ToTensorV2()),
    "albumentations height alone": albu(A.SmallestMaxSize(max_size_hw=(48, None)), A.Normalize(0.5, 0.5)),
    "albumentations pad and crop": albu(A.PadIfNeeded(150, 152, fill=9), A.CenterCrop(150, 152), *A_TAIL),
    "albumentations crop that pads": albu(A.CenterCrop(150, 152, pad_if_needed=True, fill=200), *A_TAIL),
    "albumentations crop alone": albu(A.CenterCrop(101, 102), *A_TAIL),
    "albumentations crop first": albu(A.CenterCrop(101, 102), A.Resize(64, 64), *A_TAIL),
    "albumentations padding after normalising": albu(A.LongestMaxSize(99), A.Normalize(), A.PadIfNeeded(99, 99)),
    "albumentations area to shrink": albu(A.Resize(128, 128, area_for_downscale="image"), *A_TAIL),
    "albumentations grey first": albu(A.ToGray(p=1), A.Resize(64, 64), *A_TAIL),
    "albumentations grey last": albu(A.Resize(64, 64), A.ToGray(1, p=1), A.Normalize(0.5, 0.5), ToTensorV2()),
    "albumentations floats first": albu(A.ToFloat(), A.Resize(90, 70), A.Normalize(max_pixel_value=1)),
    "albumentations cubic floats": albu(A.Normalize(), A.Resize(90, 70, cv2.INTER_CUBIC)),
    "albumentations Lanczos floats": albu(A.Normalize(), A.Resize(90, 70, cv2.INTER_LANCZOS4)),
    "albumentations area floats": albu(A.ToFloat(), A.Resize(128, 128, area_for_downscale="image")),
    "albumentations empty Lambda": albu(A.Resize(64, 64), A.Lambda(), *A_TAIL),
    "albumentations switched off": albu(A.Sequential([A.Resize(64, 64)], p=1), A.HorizontalFlip(p=0), A.NoOp()),
    "albumentations with boxes": albu(
        A.LongestMaxSize(128), *A_TAIL, bbox_params=A.BboxParams("pascal_voc", label_fields=["labels"])
    ),
}

# Those that are not fed RGB.
COLORS = {"v1 MNIST": "gray", "v2 X-ray": "gray", "albumentations X-ray": "gray", "albumentations from imread": "bgr"}


def presets():
    """Every distinct preset for classification, segmentation and detection, under the name of its first weights."""
    distinct = {}
    for model in torchvision.models.list_models():
        for weights in torchvision.models.get_model_weights(model):
            preset = weights.transforms()
            if type(preset).__name__ in ("ImageClassification", "SemanticSegmentation", "ObjectDetection"):
                distinct.setdefault(repr(preset), (str(weights), preset))
    return dict(distinct.values())


PRESETS = {f"{name} {input}": (preset, input) for name, preset in presets().items() for input in ("pil", "tensor")}

DESED = {"n_fft": 2048, "hop_length": 256, "f_max": 8000, "power": 1}

SOUNDS = {
    "mels": S.MelSpectrogram(n_mels=64),
    "decibels": nn.Sequential(S.MelSpectrogram(22050, 1024, n_mels=80), S.AmplitudeToDB(top_db=80)),
    "DESED": nn.Sequential(
        S.MelSpectrogram(window_fn=torch.hamming_window, wkwargs={"periodic": False}, **DESED),
        S.AmplitudeToDB("amplitude"),
    ),
    "as librosa": S.MelSpectrogram(32000, 1024, 800, 320, 50, 14000, norm="slaney", mel_scale="slaney"),
    "normalised": S.MelSpectrogram(n_mels=40, normalized=True, center=False, window_fn=torch.blackman_window),
    "normalised by length": S.MelSpectrogram(n_mels=40, normalized="frame_length", pad_mode="constant"),
    "in parts": nn.Sequential(S.Spectrogram(512), S.MelScale(40, n_stft=257), S.AmplitudeToDB()),
    "resampled": nn.Sequential(S.Resample(44100, 16000), S.MelSpectrogram(n_mels=64), S.AmplitudeToDB()),
    "upsampled": nn.Sequential(S.Resample(8000, 16000), S.MelSpectrogram(n_mels=64), S.AmplitudeToDB(top_db=80)),
    "resampled alone": S.Resample(48000, 16000),
}
