// Each option's default: leaving it out equals giving that value, and differs from giving another.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as main from 'tensorprep';
import { detections, rowsOf } from '../support/box-cases.mjs';
import { yoloOutput } from '../support/detection-cases.mjs';
import { blobs, noisePixels, uniform } from '../support/seeded.mjs';

await main.init();

const { BatchNorm2d, ClipBuffer, DataLoader, Preprocessor, Scaler, Stitcher, TileDataset, VideoTransform } = main;
const pixels = noisePixels(1, 23, 41, 4);
const yuv = { data: pixels.data.subarray(0, 96), width: 8, height: 8, format: 'i420' };
const tensor = { data: uniform(1, 60), dims: [3, 4, 5] };
const wider = { data: tensor.data.map((value) => 3 * value), dims: tensor.dims };
const bytes = { data: pixels.data.subarray(0, 60), dims: [3, 4, 5] };
const mask = main.rasterFromTensor({ data: bytes.data.subarray(0, 20), dims: [4, 5] });
const size = { width: 12, height: 12 };
const run = (spec, source = pixels) => new Preprocessor(spec).runSync(source);
const cropped = () => run({ resize: { width: 5, height: 2 }, crop: { width: 3, height: 4 } });
const halved = () => run({ resize: { width: 11, height: 20 } }).mapping;
const scaled = (options, fitted = tensor) => new Scaler(options).partialFit(fitted).transform(wider);
const constant = { data: new Float32Array(60), dims: tensor.dims };
const numbers = { length: 70, get: (i) => ({ i }) };
const first = async (loader) => [loader.length, (await loader[Symbol.asyncIterator]().next()).value];
const coordinates = { format: ['xy', 'cxcywh'], stride: [2, 3], clip: [true, false], units: ['pixel', 'fraction'] };
const clips = async (options) => {
  const transform = new VideoTransform({ seed: 1, ...options });
  return Promise.all([0, 1, 2, 3].map(() => transform.run([pixels, pixels])));
};

/** A function of some options, and for each of those its default and another value. */
const DEFAULTS = {
  spec: [
    (o) => run({ crop: { width: 12, height: 10 }, ...o }),
    {
      alpha: ['drop', { over: [0, 0, 0] }],
      color: ['rgb', 'bgr'],
      layout: ['nchw', 'nhwc'],
      dtype: ['float32', 'uint8'],
      rounding: ['torchvision', 'transformers'],
    },
  ],
  resize: [
    (o) => run({ resize: { width: 20, height: 9, ...o } }),
    { like: ['pillow', 'opencv'], filter: ['bilinear', 'bicubic'] },
  ],
  antialias: [(o) => run({ resize: { ...size, like: 'torch-u8', ...o } }), { antialias: [true, false] }],
  upscale: [(o) => run({ resize: { fit: { width: 50, height: 50 }, ...o } }), { upscale: [true, false] }],
  downscale: [(o) => run({ resize: { cover: { width: 5, height: 5 }, ...o } }), { downscale: [true, false] }],
  tensorflow: [(o) => run({ resize: { ...size, like: 'tensorflow', ...o } }), { antialias: [false, true] }],
  near: [(o) => run({ resize: { near: size, ...o } }), { keepAspectRatio: [false, true], multipleOf: [1, 5] }],
  crop: [(o) => run({ crop: { width: 26, height: 26, ...o } }), { value: [0, 9], oddPixel: ['after', 'before'] }],
  pad: [
    (o) => run({ pad: { multipleOf: 16, ...o }, normalize: { mean: 1 } }),
    { align: ['center', 'top-left'], value: [0, 9], units: ['pixel', 'tensor'] },
  ],
  'spec.normalize': [(o) => run({ normalize: o }), { scale: [1 / 255, 1], mean: [0, 1], std: [1, 2] }],
  yuv: [(o) => run({}, { ...yuv, ...o }), { matrix: ['bt709', 'bt601'], fullRange: [false, true] }],
  fromSource: [(o) => main.fromSource(halved(), [-1, 2, 3, 99, 5, 6, 7, 8, 9, 1, 2, 3], o), coordinates],
  toSource: [(o) => main.toSource(halved(), [-1, 2, 3, 99, 5, 6, 7, 8, 9, 1, 2, 3], o), coordinates],
  interpolate: [
    (o) => main.interpolate(run({}), { width: 7, height: 6 }, o),
    {
      like: ['torch-f32', 'opencv'],
      filter: ['bilinear', 'bicubic'],
      antialias: [false, true],
      alignCorners: [false, true],
    },
  ],
  mapToSource: [
    (o) => main.mapToSource(cropped().mapping, cropped(), o),
    { filter: ['bilinear', 'bicubic'], alignCorners: [false, true], fill: [0, 1] },
  ],
  'mapToSource with an argmax': [
    (o) => main.mapToSource(cropped().mapping, cropped(), { reduce: 'argmax', ...o }),
    { fill: [65_535, 0] },
  ],
  mapFromSource: [
    (o) => main.mapFromSource(cropped().mapping, run({}), o),
    { filter: ['nearest-exact', 'nearest'], fill: [0, 1], dtype: ['float32', 'int32'] },
  ],
  fromHuggingFace: [
    (o) => main.fromHuggingFace({ image_processor_type: 'ViTImageProcessor' }, o),
    { backend: ['torchvision', 'pil'] },
  ],
  fromOpenClip: [
    (o) => main.fromOpenClip({ preprocess_cfg: { ...o } }),
    { size: [224, 256], resize_mode: ['shortest', 'squash'], interpolation: ['bicubic', 'bilinear'] },
  ],
  normalize: [
    (o) => main.normalize({ data: pixels.data.subarray(0, 45), dims: [3, 5, 3] }, { std: [1, 2, 3], ...o }),
    { scale: [1 / 255, 1], mean: [0, 1], axis: [-3, -1] },
  ],
  'normalize on floats': [(o) => main.normalize(tensor, o), { scale: [1, 2], std: [1, 2] }],
  denormalize: [(o) => main.denormalize(tensor, o), { scale: [1 / 255, 1], mean: [0, 1], std: [1, 2] }],
  Scaler: [scaled, { statistic: ['dataset', 'instance'], normtype: ['standard', 'mean'], axes: [[1, 2], [1]] }],
  'a constant feature': [(o) => scaled(o, constant), { constant: ['unit', 'eps'] }],
  eps: [(o) => scaled({ constant: 'eps', ...o }, constant), { eps: [1e-8, 1e-7] }],
  minmax: [
    (o) => scaled({ normtype: 'minmax', ...o }),
    {
      range: [
        [0, 1],
        [-1, 1],
      ],
      clip: [false, true],
    },
  ],
  percentile: [
    (o) => scaled({ normtype: 'percentile', ...o }),
    {
      percentiles: [
        [2, 98],
        [1, 99],
      ],
      range: [
        [0, 1],
        [-1, 1],
      ],
      clip: [true, false],
    },
  ],
  robust: [
    (o) => scaled({ normtype: 'robust', ...o }),
    {
      percentiles: [
        [25, 75],
        [10, 90],
      ],
    },
  ],
  fromStatistics: [
    (o) => Scaler.fromStatistics({ center: [1, 2], scale: [5, 4] }, o).transform({ ...tensor, dims: [2, 15, 2] }),
    { axis: [-1, 0] },
  ],
  BatchNorm2d: [
    (o) => {
      const layer = new BatchNorm2d(3, o);
      return [layer.forward(tensor, { training: true }), layer.stateDict()];
    },
    { eps: [1e-5, 1e-3], momentum: [0.1, 0.2] },
  ],
  forward: [(o) => new BatchNorm2d(3).forward(tensor, o), { training: [false, true] }],
  VideoTransform: [
    clips,
    {
      cropSize: [224, 8],
      cropScale: [
        [0.3, 1],
        [0.1, 0.2],
      ],
      cropRatio: [
        [3 / 4, 4 / 3],
        [0.5, 0.6],
      ],
      randomFlip: [true, false],
      motionShift: [false, true],
      eraseProbability: [0, 1],
      randAugment: [false, true],
      normalize: [{ mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] }, {}],
      layout: ['cthw', 'tchw'],
    },
  ],
  randAugment: [
    (o) => clips({ cropSize: 8, randAugment: o }),
    { ops: [4, 1], magnitude: [7, 3], magnitudeStd: [0.5, 0] },
  ],
  SampleTransform: [
    (o) => [0, 1, 2].map((seed) => new main.SampleTransform({ seed, ...o }).run({ image: bytes })),
    { rotate90: [false, true], colorJitter: [{}, { hue: 0.1 }] },
  ],
  'the crop of SampleTransform': [
    (o) => new main.SampleTransform({ seed: 1, crop: { ...size, scale: [0.1, 1], ...o } }).sample(pixels),
    {
      ratio: [
        [3 / 4, 4 / 3],
        [0.5, 0.6],
      ],
    },
  ],
  ClipBuffer: [
    async (o) => {
      const buffer = new ClipBuffer({}, { frames: 2, ...o });
      await buffer.push(pixels);
      return buffer.tensor();
    },
    { layout: ['ncthw', 'ntchw'] },
  ],
  padTo: [
    ({ side, ...o }) => main.padTo({ image: tensor, mask: bytes }, side, o),
    { side: [512, 8], imageValue: [0, 1], maskValue: [0, 1], mode: ['constant', 'edge'] },
  ],
  gridWindows: [(o) => main.gridWindows(size, { size: 5, ...o }), { stride: [5, 4], edge: ['shift', 'pad'] }],
  resampleRaster: [
    (o) => main.resampleRaster({ ...mask, nodata: bytes.data[0] }, size, o).read({ x: 0, y: 0, ...size }),
    { filter: ['bilinear', 'bicubic'], nodata: [bytes.data[0], -1] },
  ],
  mergeBoxes: [
    (o) => main.mergeBoxes(detections(1, 999), o),
    { metric: ['iou', 'ios'], threshold: [0.5, 0.4], merge: [false, true] },
  ],
  nms: [
    (o) => {
      const rows = rowsOf(detections(1, 999));
      const [boxes, scores] = [rows.flatMap((row) => row.slice(0, 4)), rows.map((row) => row[4])];
      return main.nms(boxes, scores, o);
    },
    { threshold: [0.5, 0.49] },
  ],
  decodeYolo: [
    (o) =>
      [2, 8].map((every) => {
        const output = yoloOutput(1, { classes: 1, extras: 0, candidates: 2100, every });
        return main.decodeYolo(halved(), output, { classes: 1, ...o });
      }),
    { threshold: [0.25, 0.27], iou: [0.7, 0.69], limit: [300, 299] },
  ],
  decodeDetr: [
    (o) => {
      const [logits, boxes] = [1, 4].map((columns) => ({ data: uniform(1, 400 * columns), dims: [400, columns] }));
      return main.decodeDetr(halved(), { logits, boxes }, { scores: 'sigmoid', ...o });
    },
    { threshold: [0.5, 0.49] },
  ],
  findShapes: [
    (o) => main.findShapes({ data: blobs(1, 50, 50, 3), dims: [50, 50] }, o),
    { above: [0.5, 0.49], minArea: [0, 0.5], expand: [0, 0.1], dilate: [false, true] },
  ],
  'the rounding of findShapes': [
    (o) => main.findShapes({ data: blobs(1, 50, 50, 3), dims: [50, 50] }, { expand: 1.5, ...o }),
    { round: [false, true] },
  ],
  TileDataset: [
    (o) => new TileDataset([{ image: main.rasterFromTensor(bytes), mask }], [{ x: 0, y: 0, ...size }], o).get(0),
    {
      bands: [
        [0, 1, 2],
        [2, 1, 0],
      ],
      scale: [1, 2],
      imageValue: [0, 1],
      maskValue: [0, 1],
      maskType: ['float32', 'int32'],
    },
  ],
  Stitcher: [
    (o) => {
      const stitcher = new Stitcher(size, { channels: 3, ...o });
      for (const x of [0, 1]) stitcher.add({ x, y: 0, width: 5, height: 4 }, tensor);
      return stitcher.result();
    },
    { blend: ['average', 'hann'] },
  ],
  DataLoader: [(o) => first(new DataLoader(numbers, { seed: 1, ...o })), { batchSize: [1, 2], shuffle: [false, true] }],
  dropLast: [(o) => first(new DataLoader(numbers, { batchSize: 4, ...o })), { dropLast: [false, true] }],
  subset: [({ seed }) => first(new DataLoader(main.subset(numbers, 9, seed), { batchSize: 9 })), { seed: [9, 8] }],
  trainValLoaders: [
    (o) => Promise.all(Object.values(main.trainValLoaders(numbers, numbers, { seed: 1, ...o })).map(first)),
    { batchSize: [16, 8], valBatchSize: [64, 8] },
  ],
};

for (const [name, [call, options]] of Object.entries(DEFAULTS)) {
  test(`the defaults of ${name}`, async () => {
    const without = await call({});
    for (const [key, [byDefault, other]] of Object.entries(options)) {
      assert.deepEqual(await call({ [key]: byDefault }), without, `${key} has another default`);
      assert.notDeepEqual(await call({ [key]: other }), without, `${key} has no effect`);
    }
  });
}
