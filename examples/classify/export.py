"""Takes ResNet-18 from Hugging Face, and writes model/ for the page: the ONNX graph, its config and its labels."""

import json
import shutil
from pathlib import Path

import timm
import torch
from huggingface_hub import hf_hub_download
from timm.data import ImageNetInfo

NAME = "timm/resnet18.a1_in1k"
FOLDER = Path(__file__).parent / "model"

FOLDER.mkdir(exist_ok=True)
model = timm.create_model(f"hf-hub:{NAME}", pretrained=True).eval()
example = torch.zeros(1, *model.pretrained_cfg["input_size"])
names = {"input_names": ["pixel_values"], "output_names": ["logits"]}
torch.onnx.export(model, (example,), FOLDER / "model.onnx", external_data=False, verbose=False, **names)

shutil.copyfile(hf_hub_download(NAME, "config.json"), FOLDER / "config.json")
(FOLDER / "labels.json").write_text(json.dumps(ImageNetInfo().label_descriptions()))
