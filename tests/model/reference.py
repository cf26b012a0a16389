"""Prints timm's own logits for each file that is named, as JSON."""

import json
import sys

import timm
import torch
from PIL import Image, ImageOps

model = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True).eval()
transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))


@torch.inference_mode()
def logits(path: str) -> list[float]:
    image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    return model(transform(image)[None])[0].tolist()


print(json.dumps([logits(path) for path in sys.argv[1:]]))
