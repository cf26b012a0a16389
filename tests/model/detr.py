"""Writes facebook/detr-resnet-50 to test-output/detr as ONNX, with what transformers finds in a padded batch."""

import json
import shutil
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from skimage import data
from transformers import AutoImageProcessor, DetrForObjectDetection

NAME = "facebook/detr-resnet-50"
FOLDER = Path(__file__).parents[2] / "test-output/detr"
# One is wide and one is tall, so each is padded.
PHOTOS = {"coffee.jpg": data.coffee(), "astronaut.jpg": data.astronaut()[:, 40:440]}


class Outputs(torch.nn.Module):
    """The model with only the two outputs that an app needs."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixel_values: torch.Tensor, pixel_mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = self.model(pixel_values, pixel_mask)
        return outputs.logits, outputs.pred_boxes


FOLDER.mkdir(parents=True, exist_ok=True)
for name, pixels in PHOTOS.items():
    Image.fromarray(pixels).save(FOLDER / name)
images = [Image.open(FOLDER / name) for name in PHOTOS]
processor, model = AutoImageProcessor.from_pretrained(NAME), DetrForObjectDetection.from_pretrained(NAME).eval()
inputs = processor(images, return_tensors="pt")
with torch.no_grad():
    results = processor.post_process_object_detection(
        model(**inputs), target_sizes=[image.size[::-1] for image in images]
    )

found = {}
for name, result in zip(PHOTOS, results, strict=True):
    order = result["scores"].argsort(descending=True)
    found[name] = {key: values[order].flatten().tolist() for key, values in result.items()}
    found[name]["names"] = [model.config.id2label[label] for label in found[name]["labels"]]
(FOLDER / "found.json").write_text(json.dumps(found))

shutil.copyfile(hf_hub_download(NAME, "preprocessor_config.json"), FOLDER / "preprocessor_config.json")
names = {"input_names": ["pixel_values", "pixel_mask"], "output_names": ["logits", "pred_boxes"]}
example = inputs["pixel_values"], inputs["pixel_mask"]
torch.onnx.export(Outputs(model).eval(), example, FOLDER / "model.onnx", external_data=False, verbose=False, **names)
