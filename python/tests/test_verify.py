"""`verify` rejects a spec that is not Python's, and says where and by how much."""

import copy
import re

import numpy as np
import pytest
from pipelines import PICTURES, SOUNDS

import tensorprep
from tensorprep._probes import noise

NUMBER = r"-?[\d.e+-]+"
DIFFERS = (
    r"^unsupported: file\.probes\[\d\] \(.+\) failed: the (value at|mean of a run of values from) \[0(, \d+)+\] "
    rf"is {NUMBER}, but Python's is {NUMBER}: a difference of {NUMBER}(\. It passes with .+)?$"
)
LIKES = ("pillow", "pillow-12", "torch-u8", "torch-f32", "opencv", "opencv-f32", "tensorflow", "tensorflow-1")
RESIZING = [
    *("v1 imagenet", "v1 bicubic", "v1 nearest", "v1 uint8 tensor", "v1 float tensor", "v1 grey after resize"),
    *("v2 imagenet", "v2 bicubic", "v2 floats first", "timm bicubic", "open_clip"),
    *("albumentations imagenet", "albumentations letterbox", "albumentations INTER_CUBIC"),
]


def exported(name):
    transform, input = PICTURES[name]
    return tensorprep.export(transform, input=input)


def changed(file, stage, **settings):
    file = copy.deepcopy(file)
    file["spec"][stage] |= settings
    return file


@pytest.mark.parametrize("name", RESIZING)
def test_another_like_fails(name, device):
    file = exported(name)
    pictures = [noise(probe["seed"], probe["height"], probe["width"], 3) for probe in file["probes"]]
    failures = 0
    for like in set(LIKES) - {file["spec"]["resize"]["like"]}:
        other = changed(file, "resize", like=like)
        for key in ("antialias", "round"):
            other["spec"]["resize"].pop(key, None)
        # Two conventions can be one: the nearest filters of Pillow's versions and of TensorFlow pick the same pixels.
        if all(
            np.array_equal(*(device.run("picture", each, picture) for each in (file, other))) for picture in pictures
        ):
            assert like in ("pillow-12", "tensorflow") and name == "v1 nearest"
            continue
        with pytest.raises(RuntimeError, match=DIFFERS):
            device.verify(other)
        failures += 1
    assert failures >= 3


@pytest.mark.parametrize("name", ["v1 imagenet", "v1 uint8 tensor", "v1 float tensor", "albumentations letterbox"])
def test_a_mean_that_is_off_in_its_third_digit_fails(name, device):
    file = exported(name)
    mean = (np.broadcast_to(file["spec"]["normalize"]["mean"], 3) + [0, 0.001, 0]).tolist()
    with pytest.raises(RuntimeError, match=DIFFERS):
        device.verify(changed(file, "normalize", mean=mean))


def test_the_error_has_the_channel_and_the_difference(device):
    file = changed(exported("v1 imagenet"), "normalize", mean=[0.485, 0.456, 0.5])
    with pytest.raises(RuntimeError, match=r"probes\[0\] \(width 640, height 480\) .* value at \[0, 2, ") as caught:
        device.verify(file)
    assert float(re.search(rf"{NUMBER}$", str(caught.value))[0]) == pytest.approx((0.5 - 0.406) / 0.225, abs=1e-6)


def test_another_crop_fails(device):
    with pytest.raises(RuntimeError, match=r"dims are \[1, 3, 224, 223\], but Python's are \[1, 3, 224, 224\]"):
        device.verify(changed(exported("v1 imagenet"), "crop", width=223))
    with pytest.raises(RuntimeError, match=DIFFERS):
        device.verify(changed(exported("v1 CelebA"), "cropFirst", width=177, height=177))
    with pytest.raises(RuntimeError, match=DIFFERS):
        device.verify(changed(exported("v1 crop that pads"), "crop", value=1))


@pytest.mark.parametrize("name, rounding", [("v1 imagenet", "albumentations"), ("albumentations imagenet", "timm")])
def test_a_crop_that_is_one_pixel_off_fails(name, rounding, device):
    file = exported(name)
    file["spec"]["rounding"] = rounding
    with pytest.raises(RuntimeError, match=DIFFERS):
        device.verify(file)


def test_another_grey_fails(device):
    file = exported("v1 grey after resize")
    for settings in ({"afterResize": False}, {"like": "torch-u8"}, {"like": "torch-f32"}):
        with pytest.raises(RuntimeError, match=DIFFERS):
            device.verify(changed(file, "gray", **settings))


@pytest.mark.parametrize("settings", [{"periodic": False}, {"melScale": "slaney"}, {"padMode": "constant"}])
@pytest.mark.parametrize("name", ["mels", "decibels"])
def test_other_mels_fail(name, settings, device):
    with pytest.raises(RuntimeError, match=DIFFERS):
        device.verify(changed(tensorprep.export(SOUNDS[name]), "mel", **settings))
