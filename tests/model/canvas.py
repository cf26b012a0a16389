"""Prints timm's results, as JSON, for each colour JPEG that is named and is at least as large as the model's input.

The control is the same photo saved again as a JPEG: a change of pixels that nobody would worry about.
"""

import hashlib
import io
import json
import sys

import timm
import torch
from PIL import Image, ImageOps

QUALITY = 90
SHORTEST_SIDE = 224

torch.set_num_threads(1)
model = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True).eval()
transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))


def qualifies(path: str) -> bool:
    with Image.open(path) as image:
        return image.mode == "RGB" and min(image.size) >= SHORTEST_SIDE


@torch.inference_mode()
def results(path: str) -> dict[str, object]:
    image = ImageOps.exif_transpose(Image.open(path))
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=QUALITY)
    tensor = transform(image)[None]
    return {
        "path": path,
        "pixels": image.width * image.height,
        "sha256": hashlib.sha256(tensor.numpy().tobytes()).hexdigest(),
        "logits": model(tensor)[0].tolist(),
        "control": model(transform(Image.open(saved))[None])[0].tolist(),
    }


print(json.dumps({"quality": QUALITY, "photos": [results(path) for path in sys.argv[1:] if qualifies(path)]}))
