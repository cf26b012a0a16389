// Augmented samples, percentile fits, resampled rasters and merged boxes in Node, beside single-threaded Python.
import { detections } from '../../tests/support/box-cases.mjs';
import { noise, skewed } from '../../tests/support/seeded.mjs';
import { startPython } from '../python.mjs';
import { sceneRows } from '../scene-memory.mjs';
import { race } from '../race.mjs';

const SOURCE = `
import numpy, seeded, torch
from torchvision.ops import batched_nms
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional

image, mask = torch.from_numpy(seeded.noise(1, 3, 512, 512)), torch.from_numpy(seeded.noise(2, 1, 512, 512))
scenes = {dtype: seeded.skewed(1, dtype, 13, 1024 * 1024) for dtype in ["uint16", "float32"]}
boxes = None

def move(part, params, interpolation):
    if crop := params.get("crop"):
        part = functional.crop(part, crop["y"], crop["x"], crop["height"], crop["width"])
    if size := params.get("size"):
        part = functional.resize(part, [size["height"], size["width"]], interpolation)
    if params["horizontalFlip"]:
        part = functional.horizontal_flip(part)
    if params["verticalFlip"]:
        part = functional.vertical_flip(part)
    return torch.rot90(part, params["quarterTurns"], (1, 2)) if params["quarterTurns"] else part

def augment(drawn):
    for params in drawn:
        result = move(image, params, InterpolationMode.BILINEAR)
        for step in params["colorSteps"]:
            result = getattr(functional, "adjust_" + step["op"])(result, step["factor"])
        result.contiguous(), move(mask, params, InterpolationMode.NEAREST).contiguous()

def fit(dtype):
    numpy.percentile(scenes[dtype], [2, 98], axis=1)

def resample():
    bands = torch.from_numpy(scenes["uint16"][:6, : 512 * 512].reshape(1, 6, 512, 512))
    torch.nn.functional.interpolate(bands.float(), (1024, 1024), mode="bilinear")

def load_boxes(records):
    global boxes
    boxes = torch.tensor(records).reshape(-1, 6)

def suppress():
    batched_nms(boxes[:, :4], boxes[:, 4], boxes[:, 5].long(), 0.5)
`;

/** The work depends on what is drawn, so both sides replay the same draws, and times are their mean. */
const DRAWS = 24;
const GEOMETRY = { crop: { width: 512, height: 512, scale: [0.25, 1] }, flip: 'both', rotate90: true };
const AUGMENTATIONS = {
  'resized crop, flips, turns and colour': {
    ...GEOMETRY,
    colorJitter: { brightness: 0.4, contrast: 0.4, saturation: 0.4, hue: 0.1 },
  },
  'resized crop, flips and turns': GEOMETRY,
  'flips and turns': { flip: 'both', rotate90: true },
};

async function raceSamples({ SampleTransform }, python) {
  const image = { data: noise(1, 3 * 512 * 512), dims: [3, 512, 512] };
  const mask = { data: noise(2, 512 * 512), dims: [1, 512, 512] };
  const rows = [];
  for (const [name, options] of Object.entries(AUGMENTATIONS)) {
    const transform = new SampleTransform({ ...options, seed: 1 });
    const drawn = Array.from({ length: DRAWS }, () => transform.sample({ width: 512, height: 512 }));
    const contenders = {
      tensorprep: () => drawn.forEach((params) => transform.apply({ image, mask }, params)),
      ...python.contender('torchvision', 'augment', drawn),
    };
    rows.push(...(await race(`512 x 512 image and mask: ${name}`, contenders, { rounds: 11 })));
  }
  return rows.map((row) => ({ ...row, ms: row.ms / DRAWS }));
}

function raceFit({ Scaler }, python, type) {
  const scene = skewed(1, type, 1, 13, 1024, 1024);
  const contenders = {
    tensorprep: () => new Scaler({ normtype: 'percentile', axes: [0, 2, 3] }).partialFit(scene),
    ...python.contender('NumPy', 'fit', type),
  };
  return race(`percentiles of 13 x 1024 x 1024 ${type}`, contenders, { rounds: 11 });
}

function raceResampling({ rasterFromTensor, resampleRaster }, python) {
  const whole = { x: 0, y: 0, width: 1024, height: 1024 };
  const finer = resampleRaster(rasterFromTensor(skewed(1, 'uint16', 6, 512, 512)), whole);
  const contenders = { tensorprep: () => finer.read(whole), ...python.contender('torch', 'resample') };
  return race('6 x 512 x 512 uint16 resampled to 1024', contenders);
}

async function raceBoxes({ mergeBoxes }, python) {
  const records = detections(1, 5000);
  await python.contender('load', 'load_boxes', [...records]).load?.();
  const contenders = { tensorprep: () => mergeBoxes(records), ...python.contender('batched_nms', 'suppress') };
  return race('5,000 boxes of 3 classes', contenders);
}

export const racesInNode = true;

export async function run({ entry, withoutPeers }) {
  const api = await import(entry);
  await api.init();
  const python = startPython(SOURCE);
  const rows = [
    ...(await raceSamples(api, python)),
    ...(await raceFit(api, python, 'uint16')),
    ...(await raceFit(api, python, 'float32')),
    ...(await raceResampling(api, python)),
    ...(await raceBoxes(api, python)),
    ...(withoutPeers ? [] : sceneRows(entry)),
  ];
  python.stop();
  return rows;
}
