"""Writes photos of text to test-output/ocr, with what RapidOCR reads in each.

Its settings are the defaults, but for `use_cls`: the example has no third model to turn lines that are upside down.
"""

import json
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from rapidocr import RapidOCR
from skimage import data

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "test-output/ocr"
LINES = [
    "Corner Cafe",
    "Open from 7:30 until the last guest has left",
    "Espresso 2.40",
    "Tea",
    "Bread, butter and a choice of three jams",
    "Soup of the day (ask us)",
    "No. 18",
    "Every cake is baked here in the morning",
    "Cards welcome",
    "Table 5, order 20417",
    "Please bring your cup back to the counter",
    "Thank you!",
]


def menu(width: int, height: int, corners: list[list[float]]) -> Image.Image:
    """A printed card that lies on a photo, with its `corners` at these fractions of it, and is unevenly lit."""
    card = Image.new("RGB", (1800, 1500), (240, 234, 220))
    for index, line in enumerate(LINES):
        font = ImageFont.load_default(60 + 10 * (index % 3))
        ImageDraw.Draw(card).text((90 + 60 * (index % 4), 50 + 118 * index), line, (30, 30, 50), font)
    photo = np.array(Image.open(ROOT / "examples/classify/photos/coffee.jpg").resize((width, height)))
    own = np.float32([[0, 0], [1800, 0], [1800, 1500], [0, 1500]])
    matrix = cv2.getPerspectiveTransform(own, np.float32(corners) * np.float32([width, height]))
    blurred = cv2.GaussianBlur(np.array(card), (0, 0), 1000 / width)
    cv2.warpPerspective(blurred, matrix, (width, height), photo, borderMode=cv2.BORDER_TRANSPARENT)
    lit = photo * np.linspace(0.7, 1, width)[:, None] + np.random.default_rng(1).normal(0, 3, photo.shape)
    return Image.fromarray(lit.clip(0, 255).astype(np.uint8))


def table(width: int, height: int, texts: dict[tuple[int, int], str], mode: str = "RGB") -> Image.Image:
    """Black text at these places, on white or on nothing."""
    picture = Image.new(mode, (width, height), "white" if mode == "RGB" else 0)
    for place, text in texts.items():
        ImageDraw.Draw(picture).text(place, text, "black", ImageFont.load_default(26))
    return picture


CELLS = {(30 + 300 * column, 40 + 70 * row): f"Row {row}, cell {column}" for row in range(3) for column in range(3)}
PHOTOS = {
    "straight.jpg": menu(1280, 720, [[0.2, 0.05], [0.8, 0.05], [0.8, 0.95], [0.2, 0.95]]),
    "tilted.jpg": menu(1040, 1300, [[0.04, 0.2], [0.9, 0.1], [0.98, 0.75], [0.1, 0.88]]),
    "phone.jpg": menu(4032, 3024, [[0.18, 0.04], [0.86, 0.12], [0.82, 0.96], [0.1, 0.88]]),
    # A real photo of a page.
    "page.png": Image.fromarray(data.page()),
    "strip.png": table(600, 40, {(8, 4): LINES[1]}),
    "clear.png": table(900, 300, CELLS, "RGBA"),
}

FOLDER.mkdir(parents=True, exist_ok=True)
engine, results = RapidOCR(), {}
for name, photo in PHOTOS.items():
    photo.save(FOLDER / name)
    found = engine(FOLDER / name, use_cls=False)
    results[name] = [
        {"quad": box.ravel().tolist(), "text": text} for box, text in zip(found.boxes, found.txts, strict=True)
    ]
(FOLDER / "lines.json").write_text(json.dumps(results))
