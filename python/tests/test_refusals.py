"""What cannot be reproduced raises an error that names the step."""

import albumentations as A
import cv2
import open_clip
import pytest
import timm.data
import torch
import torchaudio.transforms as S
import torchvision.transforms as T
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from torch import nn
from torchvision.models import ResNet18_Weights
from torchvision.transforms import v2

import tensorprep


class MyResize(T.Resize):
    pass


def to_bgr(picture):
    return picture.flip(0)


def compose(*steps):
    return T.Compose(steps)


MELS = S.MelSpectrogram(n_mels=40)
HALF = v2.ToDtype(torch.float16, scale=True)

REFUSED = [
    (compose(T.Resize(64), T.RandomCrop(32)), r"^RandomCrop \(at transform\.transforms\[1\]\) is random"),
    (
        compose(compose(T.ToTensor(), v2.ColorJitter(0.1))),
        r"ColorJitter .*transforms\[0\]\.transforms\[1\]\) is random",
    ),
    (timm.data.create_transform(224, is_training=True), r"^RandomResizedCropAndInterpolation .* is random"),
    (timm.data.ResizeKeepRatio(64, interpolation="random"), r"^ResizeKeepRatio .* is random"),
    (open_clip.image_transform(224, is_train=True), r"^RandomResizedCrop .* is random"),
    (A.Compose([A.Resize(8, 8), A.HorizontalFlip()]), r"^HorizontalFlip .* is random, with p=0.5"),
    (A.Compose([A.ToGray()]), r"^ToGray .* is random, with p=0.5"),
    (A.Compose([A.Resize(8, 8)], p=0.99), r"^Compose \(at transform\) is random, with p=0.99"),
    (A.Compose([A.OneOf([A.Resize(8, 8)], p=1)]), r"^OneOf .* is random"),
    (A.SmallestMaxSize([64, 96]), r"^SmallestMaxSize .* is random, since it picks one of \[64, 96\]"),
    (nn.Sequential(MELS, S.TimeMasking(8)), r"^TimeMasking \(at transform\[1\]\) is random"),
    (compose(T.Lambda(to_bgr)), r"^Lambda .* is a function"),
    (compose(T.ToTensor(), lambda x: x * 2), r"^<lambda> \(at transform\.transforms\[1\]\) is a function"),
    (compose(T.ToTensor(), to_bgr), r"^to_bgr .* is a function"),
    (A.Compose([A.Lambda()]), r"^Lambda .* is a function"),
    (compose(MyResize(64)), r"^MyResize .* is not a step"),
    (compose(T.Resize(64), T.FiveCrop(32)), r"^FiveCrop .* is not a step"),
    (A.Compose([A.CLAHE(p=1)]), r"^CLAHE .* is not a step"),
    (timm.data.create_transform(224, crop_border_pixels=4), r"^TrimBorder .* is not a step"),
    (ResNet18_Weights.DEFAULT, r"pass weights\.transforms\(\)"),
    (ResNet18_Weights.DEFAULT.transforms, r"pass weights\.transforms\(\)"),
    ([T.ToTensor()], r"^list .* wrap the steps in a Compose"),
    (compose(T.ToTensor), r"^ToTensor .* is a class"),
    (compose(v2.Resize(8), HALF), r"^ToDtype .* pass input='tensor'"),
    (compose(T.Resize(8), T.Normalize(0.5, 0.5)), r"^Normalize .* pass input='tensor'"),
    (compose(v2.PILToTensor(), v2.ToDtype({"others": None})), r"^ToDtype .* put v2.ToImage\(\) before it"),
    (A.PadIfNeeded(8, 8, fill=(124,)), r"^PadIfNeeded .* but the picture's channels are 3"),
    (None, r"^NoneType .* is not a step"),
    (compose(T.Resize(64), T.Resize(32)), r"^Resize \(at transform\.transforms\[1\]\) is a second resize"),
    (compose(T.CenterCrop(64), T.CenterCrop(32)), r"^CenterCrop .* is a second crop"),
    (compose(T.Resize(40_000)), r"^Resize .* a side must be from 1 to 32768"),
    (compose(T.Pad(4)), r"^Pad .* unknown size"),
    (compose(T.Resize((8, 8)), T.Pad((4, 0, 0, 0))), r"^Pad .* has the margins \[4, 0, 0, 0\]"),
    (compose(T.Resize((8, 8)), T.Pad(1, padding_mode="edge")), r"^Pad .* repeats the edge"),
    (compose(T.Resize((8, 8)), T.Pad(1, (9, 0, 0)), T.Grayscale()), r"^Grayscale .* colour of the padding"),
    (compose(T.ToTensor(), T.Normalize(0.5, 0.5), T.Grayscale()), r"^Grayscale .* follows a normalisation"),
    (compose(T.Grayscale(), T.ToTensor(), T.Normalize([0] * 3, [1] * 3)), r"^Normalize .* but the picture has 1"),
    (compose(T.ToTensor(), T.ToPILImage()), r"^ToPILImage .* truncates"),
    (compose(T.PILToTensor(), T.Normalize(0.5, 0.5)), r"^Normalize .* takes floats, but is given uint8"),
    (compose(v2.ToImage(), HALF, v2.Normalize([0.5], [0.5])), r"^Normalize .* computes in float16"),
    (compose(v2.ToImage(), v2.ToDtype(torch.float64)), r"^ToDtype .* converts uint8 to float64"),
    (A.Compose([A.PadIfNeeded(64, 64), A.Resize(8, 8)]), r"^Resize .* follows padding"),
    (A.Compose([A.PadIfNeeded(64, 64), A.CenterCrop(8, 8)]), r"^CenterCrop .* follows padding"),
    (A.PadIfNeeded(64, 64, position="random"), r"^PadIfNeeded .* has the position 'random'"),
    (A.PadIfNeeded(64, 64, border_mode=cv2.BORDER_WRAP), r"^PadIfNeeded .* has the border_mode 3"),
    (A.Resize(8, 8, cv2.INTER_LINEAR_EXACT), r"^Resize .* has the interpolation 5"),
    (A.Normalize(normalization="min_max"), r"^Normalize .* statistics of each picture"),
    (A.ToGray(method="max", p=1), r"^ToGray .* has the method 'max'"),
    (S.MFCC(melkwargs={"n_mels": 40}), r"^MFCC .* is not a step"),
    (S.Spectrogram(), r"^Spectrogram .* no mel filters"),
    (S.AmplitudeToDB(), r"^AmplitudeToDB .* is given samples"),
    (S.MelSpectrogram(n_mels=40, pad=8), r"^MelSpectrogram .* has pad"),
    (S.MelSpectrogram(n_mels=40, window_fn=torch.kaiser_window), r"^MelSpectrogram .* has a window that is none of"),
    (S.Resample(8000, 16000, rolloff=0.9), r"^Resample .* other than the default"),
    (nn.Sequential(S.Resample(48000, 8000), MELS), r"^MelSpectrogram .* for 16000 Hz, but .* resampled to 8000"),
    (StandardScaler(), r"^StandardScaler .* is not fitted"),
    (QuantileTransformer(), r"^QuantileTransformer .* is not a step"),
    (nn.BatchNorm2d(3, track_running_stats=False), r"^BatchNorm2d .* no running statistics"),
]


@pytest.mark.parametrize("transform, message", REFUSED, ids=[message for _, message in REFUSED])
def test_a_step_is_named(transform, message, tmp_path):
    path = tmp_path / "earlier.json"
    path.write_text("earlier")
    with pytest.raises(tensorprep.ExportError, match=message):
        tensorprep.export(transform, path)
    assert path.read_text() == "earlier"


@pytest.mark.parametrize(
    "transform, input, message",
    [
        (T.ToTensor(), "PIL", r"input must be 'pil', 'numpy' or 'tensor', but is 'PIL'"),
        (A.Resize(8, 8), "pil", r"albumentations takes NumPy arrays"),
        (v2.Resize(8), "numpy", r"^Resize .* is given a NumPy array"),
        (T.ToPILImage(), None, r"failed on input='pil' with TypeError.*pass input="),
        (T.Normalize([123.0] * 3, [58.0] * 3), "tensor", r"^Normalize .* put the conversion"),
    ],
)
def test_a_wrong_input_is_explained(transform, input, message):
    with pytest.raises(tensorprep.ExportError, match=message):
        tensorprep.export(transform, input=input)


def test_a_wrong_color_is_explained():
    with pytest.raises(tensorprep.ExportError, match="color must be 'rgb', 'bgr' or 'gray', but is 'L'"):
        tensorprep.export(T.ToTensor(), color="L")
    with pytest.raises(tensorprep.ExportError, match="^ToGray .* on a BGR picture"):
        tensorprep.export(A.ToGray(p=1), color="bgr")


def test_a_random_hook_is_found():
    step = T.ConvertImageDtype(torch.float)
    step.register_forward_hook(lambda module, given, result: result + torch.rand(1))
    with pytest.raises(tensorprep.ExportError, match="two results for one input"):
        tensorprep.export(step, input="tensor")
