"""Real pipelines, exported and then run by the npm package."""

import json

import albumentations as A
import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from pipelines import COLORS, PICTURES, PRESETS, SOUNDS
from torchvision.transforms import v2

import tensorprep

EVERY = {**PICTURES, **PRESETS}
FED_FLOATS = ("v1 float tensor", "v1 one mean for float tensors", "v1 a function before floats", "timm float tensor")
# None is the size of a probe. Between them, sizes and offsets round both ways.
SIZES = ((500, 333), (211, 482), (403, 401), (256, 384))


def python_result(name, picture):
    transform, input = EVERY[name]
    if COLORS.get(name) == "bgr":
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    elif name in COLORS and input == "numpy":
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    elif name in COLORS:
        picture = np.array(Image.fromarray(picture).convert("L"))
    if name.startswith("albumentations"):
        labels = {"bboxes": [], "labels": []} if "boxes" in name else {}
        result = transform(image=picture, **labels)["image"]
    elif input == "tensor":
        tensor = torch.from_numpy(np.atleast_3d(picture)).permute(2, 0, 1)
        result = transform(tensor / 255 if name in FED_FLOATS else tensor)
    else:
        result = transform(Image.fromarray(picture) if input == "pil" else picture)
    return np.atleast_3d(np.asarray(result))[None]


# The bounds of docs/export.md in levels, for a value and on average, and the pipelines that are not exact.
EXACT, RESIZES_FLOATS, ROUNDS_FLOATS = (1e-3, 1e-4), (0.02, 0.005), (1.01, 0.03)
INEXACT = {
    "v1 grey floats, then resize": RESIZES_FLOATS,
    "v1 resize after ToTensor": RESIZES_FLOATS,
    "v1 resize without antialias": RESIZES_FLOATS,
    "v1 resize after normalising": RESIZES_FLOATS,
    "v1 NumPy straight to a tensor": RESIZES_FLOATS,
    "v1 float tensor": RESIZES_FLOATS,
    "v1 one mean for float tensors": RESIZES_FLOATS,
    "v2 floats first": RESIZES_FLOATS,
    "timm float tensor": RESIZES_FLOATS,
    "albumentations floats first": RESIZES_FLOATS,
    "albumentations cubic floats": RESIZES_FLOATS,
    "albumentations Lanczos floats": RESIZES_FLOATS,
    "albumentations area floats": RESIZES_FLOATS,
    "v1 grey tensor": ROUNDS_FLOATS,
    "v1 uint8 tensor": ROUNDS_FLOATS,
    "v1 uint8 tensor, bicubic": ROUNDS_FLOATS,
    "v1 Sequential": ROUNDS_FLOATS,
    "v2 grey first": ROUNDS_FLOATS,
    "v2 grey last": ROUNDS_FLOATS,
    "open_clip uint8 tensor": ROUNDS_FLOATS,
    "albumentations INTER_CUBIC": ROUNDS_FLOATS,
    "albumentations small and cubic": ROUNDS_FLOATS,
}


def bounds_of(name):
    """In the tensor's units, which are measured on the Python pipeline: its step from black to white is 255 levels."""
    black, white = (python_result(name, np.full((403, 401, 3), level, np.uint8)) for level in (0, 255))
    span, peak = np.abs(white.astype(float) - black).max(), np.abs([black, white]).max().astype(float)
    level = max(span, peak) / 255
    half_step = peak / 1024 if white.dtype == np.float16 else 0
    is_v1_on_levels = name in PRESETS and name.endswith("tensor") and hasattr(EVERY[name][0], "resize_size")
    largest, mean = ROUNDS_FLOATS if is_v1_on_levels else INEXACT.get(name, EXACT)
    return largest * level + half_step, mean * level + half_step / 16


@pytest.mark.parametrize("name", EVERY)
def test_a_picture_pipeline_verifies_and_agrees_in_every_element(name, device):
    transform, input = EVERY[name]
    file = tensorprep.export(transform, input=input, color=COLORS.get(name))
    assert len(json.dumps(file)) < 6000
    largest, mean = bounds_of(name)
    assert device.verify(file) <= largest
    # The file has the manual's bounds too, to three digits.
    assert file["tolerance"] == pytest.approx({"largest": largest, "mean": mean}, rel=0.01)

    random = np.random.default_rng(0)
    for width, height in SIZES:
        picture = random.integers(0, 256, (height, width, 3), dtype=np.uint8)
        ours, expected = device.run("picture", file, picture), python_result(name, picture)
        assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
        differences = np.abs(ours.astype(float) - expected)
        assert differences.max() <= largest
        assert differences.mean() <= mean


@pytest.mark.parametrize("name", ["v1 MNIST", "albumentations X-ray"])
def test_a_pipeline_that_looks_grey_asks_for_its_color(name):
    with pytest.raises(tensorprep.ExportError, match="pass color='gray' or 'rgb'"):
        tensorprep.export(PICTURES[name][0])


# The bounds of docs/export.md for the sounds that give decibels. The others' are shares of their peak.
DECIBELS = {"decibels": 0.005, "DESED": 0.01, "in parts": 0.005, "resampled": 0.005, "upsampled": 0.005}


@pytest.mark.parametrize("name", SOUNDS)
def test_a_sound_pipeline_verifies_and_agrees_in_every_element(name, device):
    file = tensorprep.export(SOUNDS[name])
    assert len(json.dumps(file)) < 6000

    samples = np.random.default_rng(0).uniform(-1, 1, 30011).astype(np.float32)
    ours = device.run("sound", file, samples, sampleRate=file["probes"][0]["sampleRate"])
    expected = SOUNDS[name](torch.from_numpy(samples)[None]).numpy()
    largest = DECIBELS.get(name) or (2e-5 if name == "resampled alone" else 1e-4) * np.abs(expected).max()
    np.testing.assert_allclose(ours, expected, rtol=0, atol=largest, strict=True)
    # A probe's peak is that of other noise.
    assert device.verify(file) <= file["tolerance"]["largest"] <= (largest if name in DECIBELS else 2 * largest)


@pytest.mark.parametrize("name", ["v1 imagenet", "v2 imagenet", "albumentations imagenet", "timm border", "open_clip"])
def test_an_exact_convention_is_held_to_a_thousandth_of_a_level(name):
    file = tensorprep.export(PICTURES[name][0])
    level = 1 / 255 / min(file["spec"]["normalize"]["std"])
    assert file["tolerance"] == pytest.approx({"largest": level / 1e3, "mean": level / 1e4}, rel=0.01)
    shapes = {np.sign(probe["width"] - probe["height"]) for probe in file["probes"]}
    assert shapes == {-1, 1} and any(probe["width"] % 2 for probe in file["probes"])


@pytest.mark.parametrize(("mean", "std"), [(0, 255), (127.5, 127.5), ([104, 117, 123], [1, 1, 1]), (-1, 2), (0, 1)])
@pytest.mark.parametrize("scale", [False, True])
def test_floats_of_an_ambiguous_scale_are_refused_until_the_pipeline_converts(mean, std, scale, device):
    normalize = v2.Normalize(np.broadcast_to(mean, 3).tolist(), np.broadcast_to(std, 3).tolist())
    with pytest.raises(tensorprep.ExportError, match=r"^Normalize .* ambiguous; .*v2\.ToDtype"):
        tensorprep.export(v2.Compose([v2.CenterCrop(2), normalize]), input="tensor")
    file = tensorprep.export(v2.Compose([v2.ToDtype(torch.float32, scale=scale), normalize]), input="tensor")
    ours = device.run("picture", file, np.full((1, 1, 3), 51, np.uint8))
    np.testing.assert_allclose(ours.ravel(), ((0.2 if scale else 51) - np.broadcast_to(mean, 3)) / std, rtol=1e-6)


@pytest.mark.parametrize("peak", [1, 65535])
def test_albumentations_that_is_not_fed_levels_is_refused_until_the_pipeline_converts(peak, device):
    normalize = A.Normalize(0.5, 0.25, max_pixel_value=peak)
    with pytest.raises(tensorprep.ExportError, match=r"^Normalize .* ambiguous; .*A\.ToFloat"):
        tensorprep.export(A.Compose([normalize]), color="rgb")
    file = tensorprep.export(A.Compose([A.ToFloat(max_value=255 / peak), normalize]), color="rgb")
    np.testing.assert_allclose(device.run("picture", file, np.full((1, 1, 3), 51, np.uint8)).ravel(), -1.2, rtol=1e-6)
