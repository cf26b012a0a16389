// Programs written against a release must keep working, so no name, type or default may go.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as main from 'tensorprep';
import * as slim from 'tensorprep/slim';
import { root } from '../../scripts/shell.mjs';
import { report } from '../support/api-report.mjs';
import { detections } from '../support/box-cases.mjs';
import { noisePixels, uniform } from '../support/seeded.mjs';

await main.init();

test('the public types are those of the committed report', () => {
  const path = join(root, 'tests/api/report.txt');
  if (process.env.UPDATE_API) writeFileSync(path, report());
  const advice = 'Only additions are allowed. To record one: UPDATE_API=1 node --test tests/node/api.test.mjs';
  assert.deepEqual(report().split('\n'), readFileSync(path, 'utf8').split('\n'), advice);
  assert.deepEqual(Object.keys(slim), Object.keys(main));
});

const { BatchNorm2d, ClipBuffer, DataLoader, Preprocessor, Scaler, Stitcher, TileDataset, VideoTransform } = main;
const pixels = noisePixels(1, 23, 41, 4);
const yuv = { data: pixels.data.subarray(0, 96), width: 8, height: 8, format: 'i420' };
const tensor = { data: uniform(1, 60), dims: [3, 4, 5] };
const bytes = { data: pixels.data.subarray(0, 60), dims: [3, 4, 5] };
const mask = main.rasterFromTensor({ data: bytes.data.subarray(0, 20), dims: [4, 5] });
const size = { width: 12, height: 12 };
const run = (spec, source = pixels) => new Preprocessor(spec).runSync(source);
const cropped = () => run({ resize: { width: 5, height: 2 }, crop: { width: 3, height: 4 } });
const scaled = (options) => new Scaler(options).partialFit(tensor).transform(bytes);
const numbers = { length: 70, get: (i) => ({ i }) };
const first = async (loader) => [loader.length, (await loader[Symbol.asyncIterator]().next()).value];

/** Each function gives the same with no options as with these. */
const DEFAULTS = {
  spec: [
    (o) => run({ crop: size, ...o }),
    { alpha: 'drop', color: 'rgb', layout: 'nchw', dtype: 'float32', rounding: 'torchvision' },
  ],
  resize: [(o) => run({ resize: { width: 20, height: 9, ...o } }), { like: 'pillow', filter: 'bilinear' }],
  antialias: [(o) => run({ resize: { ...size, like: 'torch-u8', ...o } }), { antialias: true }],
  upscale: [(o) => run({ resize: { fit: { width: 50, height: 50 }, ...o } }), { upscale: true }],
  near: [(o) => run({ resize: { near: size, ...o } }), { keepAspectRatio: false, multipleOf: 1 }],
  crop: [(o) => run({ crop: { width: 26, height: 26, ...o } }), { value: 0, oddPixel: 'after' }],
  pad: [
    (o) => run({ pad: { multipleOf: 16, ...o }, normalize: { mean: 1 } }),
    { align: 'center', value: 0, units: 'pixel' },
  ],
  'spec.normalize': [(o) => run({ normalize: o }), { scale: 1 / 255, mean: 0, std: 1 }],
  yuv: [(o) => run({}, { ...yuv, ...o }), { matrix: 'bt709', fullRange: false }],
  fromSource: [(o) => main.fromSource(run({}).mapping, [-1, 2, 3, 99], o), { format: 'xy', stride: 2, clip: true }],
  interpolate: [
    (o) => main.interpolate(run({}), { width: 3, height: 2 }, o),
    { like: 'torch-f32', filter: 'bilinear', antialias: false, alignCorners: false },
  ],
  mapToSource: [
    (o) => main.mapToSource(cropped().mapping, cropped(), o),
    { filter: 'bilinear', alignCorners: false, fill: 0 },
  ],
  mapFromSource: [
    (o) => main.mapFromSource(cropped().mapping, run({}), o),
    { filter: 'nearest-exact', fill: 0, dtype: 'float32' },
  ],
  toSource: [(o) => main.toSource(run({}).mapping, [-1, 2, 3, 99], o), { format: 'xy', stride: 2, clip: true }],
  fromHuggingFace: [
    (o) => main.fromHuggingFace({ image_processor_type: 'ViTImageProcessor' }, o),
    { backend: 'torchvision' },
  ],
  fromOpenClip: [
    (o) => main.fromOpenClip({ preprocess_cfg: { ...o } }),
    { size: 224, resize_mode: 'shortest', interpolation: 'bicubic' },
  ],
  normalize: [(o) => main.normalize(bytes, { std: [1, 2, 3], ...o }), { scale: 1 / 255, mean: 0, axis: -3 }],
  'normalize on floats': [(o) => main.normalize(tensor, o), { scale: 1, std: 1 }],
  denormalize: [(o) => main.denormalize(tensor, o), { scale: 1 / 255, mean: 0, std: 1 }],
  Scaler: [
    (o) => [new Scaler(o).partialFit(tensor).transform(tensor), new Scaler(o).toJSON().options.eps],
    { statistic: 'dataset', normtype: 'standard', axes: [1, 2], eps: 1e-8, constant: 'eps' },
  ],
  minmax: [(o) => scaled({ normtype: 'minmax', ...o }), { range: [0, 1], clip: false, constant: 'eps' }],
  percentile: [(o) => scaled({ normtype: 'percentile', ...o }), { percentiles: [2, 98], range: [0, 1], clip: true }],
  robust: [(o) => scaled({ normtype: 'robust', ...o }), { percentiles: [25, 75], constant: 'unit' }],
  fromStatistics: [
    (o) => Scaler.fromStatistics({ center: [1, 2, 3, 4, 5], scale: [5, 4, 3, 2, 1] }, o).transform(tensor),
    { axis: -1 },
  ],
  BatchNorm2d: [(o) => new BatchNorm2d(3, o).toJSON(), { eps: 1e-5, momentum: 0.1 }],
  forward: [(o) => new BatchNorm2d(3).forward(tensor, o), { training: false }],
  VideoTransform: [
    (o) => new VideoTransform({ seed: 1, ...o }).run([pixels, pixels]),
    {
      cropSize: 224,
      cropScale: [0.3, 1],
      cropRatio: [3 / 4, 4 / 3],
      randomFlip: true,
      motionShift: false,
      eraseProbability: 0,
      randAugment: false,
      normalize: { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] },
      layout: 'cthw',
    },
  ],
  randAugment: [
    (o) => new VideoTransform({ seed: 10, randAugment: o }).sample(size),
    { ops: 4, magnitude: 7, magnitudeStd: 0.5 },
  ],
  SampleTransform: [
    (o) => new main.SampleTransform({ seed: 1, ...o }).run({ image: bytes }),
    { rotate90: false, colorJitter: {} },
  ],
  'the crop of SampleTransform': [
    (o) => new main.SampleTransform({ seed: 1, crop: { ...size, scale: [0.1, 1], ...o } }).sample(pixels),
    { ratio: [3 / 4, 4 / 3] },
  ],
  ClipBuffer: [
    async (o) => {
      const buffer = new ClipBuffer({}, { frames: 2, ...o });
      await buffer.push(pixels);
      return buffer.tensor();
    },
    { layout: 'ncthw' },
  ],
  padTo: [
    ({ side, ...o }) => main.padTo({ image: tensor, mask: bytes }, side, o),
    { side: 512, imageValue: 0, maskValue: 0, mode: 'constant' },
  ],
  gridWindows: [(o) => main.gridWindows(size, { size: 5, ...o }), { stride: 5, edge: 'shift' }],
  resampleRaster: [
    (o) => main.resampleRaster(main.rasterFromTensor(bytes), size, o).read({ x: 0, y: 0, ...size }),
    { filter: 'bilinear' },
  ],
  mergeBoxes: [(o) => main.mergeBoxes(detections(1, 99), o), { metric: 'iou', threshold: 0.5, merge: false }],
  TileDataset: [
    (o) => new TileDataset([{ image: main.rasterFromTensor(bytes), mask }], [{ x: 0, y: 0, ...size }], o).get(0),
    { bands: [0, 1, 2], scale: 1, imageValue: 0, maskValue: 0, maskType: 'float32', checkGeoreferencing: false },
  ],
  Stitcher: [
    (o) => {
      const stitcher = new Stitcher(size, { channels: 3, ...o });
      for (const x of [0, 1]) stitcher.add({ x, y: 0, width: 5, height: 4 }, tensor);
      return stitcher.result();
    },
    { blend: 'average' },
  ],
  DataLoader: [(o) => first(new DataLoader(numbers, o)), { batchSize: 1, shuffle: false }],
  dropLast: [(o) => first(new DataLoader(numbers, { batchSize: 4, ...o })), { dropLast: false }],
  subset: [({ seed }) => first(new DataLoader(main.subset(numbers, 9, seed), { batchSize: 9 })), { seed: 9 }],
  trainValLoaders: [
    (o) => Promise.all(Object.values(main.trainValLoaders(numbers, numbers, { seed: 1, ...o })).map(first)),
    { batchSize: 16, valBatchSize: 64 },
  ],
};

for (const [name, [call, defaults]] of Object.entries(DEFAULTS)) {
  test(`the defaults of ${name}`, async () => assert.deepEqual(await call({}), await call(defaults)));
}
