"""What cannot be reproduced raises an error that names the step."""

import albumentations as A
import cv2
import numpy as np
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
MFCC = S.MFCC(melkwargs={"n_mels": 40})
COMPLEX, DELTAS = S.Spectrogram(power=None), S.ComputeDeltas()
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
    (A.Compose([A.Lambda(lambda image, **_: 255 - image)]), r"^Lambda .* is a function, .* spec=\{"),
    (compose(lambda image: image.convert("L"), T.ToTensor()), r"^<lambda> .* is a function, .* spec=\{"),
    (compose(T.ToTensor(), lambda x: x.mul_(2)), r"^<lambda> .* is a function"),
    (compose(T.ToTensor(), lambda x: x.double()), r"^<lambda> .* is a function"),
    (compose(np.asarray, T.ToTensor()), r"is a function"),
    (compose(lambda image: image.rotate(180) if image.width > 1000 else image), r"^<lambda> .* is a function"),
    (compose(T.ToTensor(), lambda x: x / x.max()), r"^<lambda> .* is a function"),
    (compose(T.ToTensor(), lambda x: 1 - x if x.mean() > 0.6 else x), r"^<lambda> .* is a function"),
    (compose(T.Resize(8), T.ToTensor(), lambda x: x.clamp(0.01, 0.99)), r"^<lambda> .* is a function"),
    (compose(lambda image: image.reduce(2) if image.width > 3000 else image), r"^<lambda> .* is a function"),
    (lambda image: image, r"^<lambda> \(at transform\) is a function, .* spec=\{"),
    (compose(MyResize(64)), r"^MyResize .* is not a step .* spec=\{"),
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
    (S.MFCC(norm=None, melkwargs={"n_mels": 40}), r"^MFCC .* has norm=None"),
    (S.LFCC(n_filter=40), r"^LFCC .* is not a step"),
    (S.Spectrogram(), r"^no step of the pipeline has a sample rate, .* sample_rate=16000"),
    (S.Preemphasis(), r"^no step of the pipeline has a sample rate"),
    (S.Spectrogram(onesided=False), r"^Spectrogram .* has onesided=False"),
    (S.Spectrogram(pad=200), r"^Spectrogram .* has pad=200 inside padding of the mode 'reflect'"),
    (S.Spectrogram(pad=199, pad_mode="circular"), r"^Spectrogram .* has pad=199 inside"),
    (S.Spectrogram(pad=201, pad_mode="constant"), r"^Spectrogram .* has pad=201, for 401 samples"),
    (nn.Sequential(COMPLEX, S.AmplitudeToDB()), r"^AmplitudeToDB .* is given a complex spectrogram"),
    (nn.Sequential(COMPLEX, S.MelScale(40)), r"^MelScale .* is given a complex spectrogram"),
    (nn.Sequential(COMPLEX, DELTAS), r"^ComputeDeltas .* is given a complex spectrogram"),
    (nn.Sequential(S.Spectrogram(), S.AmplitudeToDB(), S.MelScale(40)), r"^MelScale .* is given decibels"),
    (nn.Sequential(MFCC, S.AmplitudeToDB()), r"^AmplitudeToDB .* is given MFCCs, .* only for a spectrogram or mels"),
    (nn.Sequential(MELS, MFCC), r"^MFCC .* is given mels"),
    (DELTAS, r"^ComputeDeltas .* is given samples"),
    (nn.Sequential(MELS, DELTAS, S.AmplitudeToDB()), r"^AmplitudeToDB .* is given deltas"),
    (nn.Sequential(MELS, DELTAS, DELTAS, DELTAS), r"^ComputeDeltas \(at transform\[3\]\) is a third"),
    (nn.Sequential(MELS, DELTAS, S.ComputeDeltas(9)), r"^ComputeDeltas .* has win_length=9 after one of 5"),
    (nn.Sequential(MELS, S.ComputeDeltas(257)), r"^ComputeDeltas .* has win_length=257, and a spec takes 3 to 255"),
    (nn.Sequential(MELS, S.ComputeDeltas(mode="reflect")), r"^ComputeDeltas .* has mode='reflect'"),
    (nn.Sequential(MELS, S.Preemphasis()), r"^Preemphasis .* is given mels"),
    (nn.Sequential(S.Preemphasis(), S.Preemphasis()), r"^Preemphasis .* is a second"),
    (nn.Sequential(S.Preemphasis(), S.Resample(8000, 16000)), r"^Resample .* follows Preemphasis"),
    (S.Preemphasis(-0.5), r"^Preemphasis .* has coeff=-0.5"),
    (S.AmplitudeToDB(), r"^AmplitudeToDB .* is given samples"),
    (S.MelSpectrogram(n_mels=40, pad=8), r"^MelSpectrogram .* has pad"),
    (S.MelSpectrogram(n_mels=40, window_fn=torch.kaiser_window), r"^MelSpectrogram .* has a window that is none of"),
    (S.Resample(8000, 16000, rolloff=0.1), r"^Resample .* has rolloff=0.1"),
    (S.Resample(8000, 16000, lowpass_filter_width=6.5), r"^Resample .* has lowpass_filter_width=6.5"),
    (S.Resample(8000, 16000, "sinc_interp_kaiser", beta=90), r"^Resample .* has beta=90"),
    (S.Resample(8000, 16000, "sinc_interpolation"), r"^Resample .* say 'sinc_interp_hann' or"),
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
        (T.ToTensor(), "PIL", r"input must be 'path', 'pil', 'numpy' or 'tensor', but is 'PIL'"),
        (T.ToTensor(), "path", r"input='path' needs spec"),
        (A.Resize(8, 8), "pil", r"albumentations takes NumPy arrays"),
        (v2.Resize(8), "numpy", r"^Resize .* is given a NumPy array"),
        (T.ToPILImage(), None, r"failed on input='pil' with TypeError.*pass input="),
        (T.Normalize([123.0] * 3, [58.0] * 3), "tensor", r"^Normalize .* put the conversion"),
    ],
)
def test_a_wrong_input_is_explained(transform, input, message):
    with pytest.raises(tensorprep.ExportError, match=message):
        tensorprep.export(transform, input=input)


@pytest.mark.parametrize(
    "transform, options, message",
    [
        (MELS, {"channels": 2}, r"^channels must be 'mono' or 'keep', but is 2"),
        (MELS, {"load": "sox"}, r"^load must be 'torchaudio', 'librosa', 'ffmpeg' or 'ffmpeg-s16', but is 'sox'"),
        *((MELS, {"sample_rate": rate}, r"^sample_rate must be a whole") for rate in (0, 1.5, True, "8000", 10**6)),
        (MFCC, {"sample_rate": 8000}, r"^MFCC .* is for 16000 Hz, but sample_rate is 8000"),
        (S.Resample(48000, 16000), {"sample_rate": 16000}, r"^Resample .* is for 48000 Hz, but sample_rate is 16000"),
        (S.Resample(48000, 16000), {"load": "librosa"}, r"^Resample .* cannot be used with load='librosa'"),
        (MELS, {"input": "tensor"}, r"^input does not apply to a pipeline of sound"),
        (MELS, {"color": "gray"}, r"^color does not apply to a pipeline of sound"),
        (T.CenterCrop(2), {"sample_rate": 8000}, r"^sample_rate does not apply to a pipeline of pictures"),
        (T.CenterCrop(2), {"channels": "keep"}, r"^channels does not apply to a pipeline of pictures"),
        (nn.BatchNorm2d(3), {"load": "ffmpeg"}, r"^load does not apply to BatchNorm2d"),
        (nn.BatchNorm2d(3), {"color": "rgb"}, r"^color does not apply to BatchNorm2d"),
        (nn.Conv1d(1, 1, 1), {"sample_rate": 8000}, r"^Conv1d .* is not a step"),
    ],
)
def test_a_wrong_option_is_explained(transform, options, message):
    with pytest.raises(tensorprep.ExportError, match=message):
        tensorprep.export(transform, **options)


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
