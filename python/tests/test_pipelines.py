"""Real pipelines, exported and then run by the npm package."""

import json

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from pipelines import COLORS, PICTURES, PRESETS, SOUNDS

import tensorprep

EVERY = {**PICTURES, **PRESETS}
FED_FLOATS = ("v1 float tensor", "v1 one mean for float tensors", "timm float tensor")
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


@pytest.mark.parametrize("name", EVERY)
def test_a_picture_pipeline_verifies_and_agrees_in_every_element(name, device):
    transform, input = EVERY[name]
    file = tensorprep.export(transform, input=input, color=COLORS.get(name))
    assert len(json.dumps(file)) < 6000
    assert device.verify(file) <= file["tolerance"]["largest"]

    random = np.random.default_rng(0)
    for width, height in SIZES:
        picture = random.integers(0, 256, (height, width, 3), dtype=np.uint8)
        ours, expected = device.run("picture", file, picture), python_result(name, picture)
        assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
        differences = np.abs(ours.astype(float) - expected)
        assert differences.max() <= file["tolerance"]["largest"]
        assert differences.mean() <= file["tolerance"]["mean"]


@pytest.mark.filterwarnings("ignore:The image is already an RGB")
@pytest.mark.parametrize("name", ["v1 MNIST", "albumentations X-ray"])
def test_a_pipeline_that_looks_grey_asks_for_its_color(name):
    with pytest.warns(UserWarning, match="pass color='gray' or 'rgb'"):
        tensorprep.export(PICTURES[name][0])


@pytest.mark.parametrize("name", SOUNDS)
def test_a_sound_pipeline_verifies_and_agrees_in_every_element(name, device):
    file = tensorprep.export(SOUNDS[name])
    assert len(json.dumps(file)) < 6000
    assert device.verify(file) <= file["tolerance"]["largest"]

    samples = np.random.default_rng(0).uniform(-1, 1, 30011).astype(np.float32)
    ours = device.run("sound", file, samples, sampleRate=file["probes"][0]["sampleRate"])
    expected = SOUNDS[name](torch.from_numpy(samples)[None]).numpy()
    np.testing.assert_allclose(ours, expected, rtol=0, atol=file["tolerance"]["largest"], strict=True)


@pytest.mark.parametrize("name", ["v1 imagenet", "v2 imagenet", "albumentations imagenet", "timm border", "open_clip"])
def test_an_exact_convention_is_held_to_a_thousandth_of_a_level(name):
    file = tensorprep.export(PICTURES[name][0])
    level = 1 / 255 / min(file["spec"]["normalize"]["std"])
    assert file["tolerance"] == pytest.approx({"largest": level / 1e3, "mean": level / 1e4}, rel=0.01)
    shapes = {np.sign(probe["width"] - probe["height"]) for probe in file["probes"]}
    assert shapes == {-1, 1} and any(probe["width"] % 2 for probe in file["probes"])
