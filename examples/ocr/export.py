"""Writes model/ for the page: the two ONNX models that come with RapidOCR, and the characters of the second."""

import json
import shutil
from importlib.resources import files
from pathlib import Path

import onnx

MODELS = files("rapidocr") / "models"
FOLDER = Path(__file__).parent / "model"

FOLDER.mkdir(exist_ok=True)
shutil.copyfile(str(MODELS / "PP-OCRv6_det_small.onnx"), FOLDER / "detector.onnx")
shutil.copyfile(str(MODELS / "PP-OCRv6_rec_small.onnx"), FOLDER / "recogniser.onnx")

metadata = {entry.key: entry.value for entry in onnx.load(FOLDER / "recogniser.onnx").metadata_props}
# The first class is CTC's blank, and the last is a space.
(FOLDER / "characters.json").write_text(json.dumps(["", *metadata["character"].splitlines(), " "]))
