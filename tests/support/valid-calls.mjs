// A valid call of every public function and method, with as many of its options as fit together.
import * as main from 'tensorprep';
import * as transformers from 'tensorprep/transformers';
import './image-data.mjs';
import { noise, noisePixels, uniform } from './seeded.mjs';

export const api = { ...main, ...transformers };

const floats = (...dims) => ({
  type: 'float32',
  data: uniform(
    1,
    dims.reduce((a, b) => a * b),
  ),
  dims,
});
const size = (width = 6, height = 4) => ({ width, height });
const rect = () => ({ x: 1, y: 1, width: 3, height: 2 });
const out = (length) => ({ out: new Float32Array(length) });
const pixels = () => noisePixels(1, 6, 4);
const normalize = () => ({ scale: 0.5, mean: [1, 2, 3], std: [3, 2, 1] });
const small = () => ({ resize: size(2, 2), normalize: normalize() });
const georeference = () => ({ transform: [10, 0, 5, 0, -10, 5], crs: 'EPSG:32633' });
const raster = (bands) => ({
  ...size(),
  bands,
  georeference: georeference(),
  concurrent: false,
  read: async ({ width, height }) => floats(bands, height, width),
});
const dataset = () => ({ length: 5, get: (label) => ({ image: floats(2), label }) });
const { signal } = new AbortController();

const nv12 = () => ({
  ...size(),
  data: noise(2, 48),
  format: 'nv12',
  planes: [0, 32].map((offset) => ({ offset, stride: 8 })),
  matrix: 'bt601',
  fullRange: true,
});
const spec = () => ({
  alpha: { over: [1, 2, 3] },
  color: 'bgr',
  resize: { shortestEdge: 5, maxLongestEdge: 9, like: 'torch-u8', filter: 'bicubic', antialias: true },
  crop: { ...size(), value: 3, oddPixel: 'before' },
  pad: { multipleOf: 4, align: 'center', value: [1, 2, 3], units: 'pixel' },
  normalize: normalize(),
  layout: 'nhwc',
  dtype: 'float16',
  rounding: 'transformers',
});
const exported = () => ({
  version: 1,
  class: 'Preprocessor',
  spec: { gray: { like: 'opencv', afterResize: true }, cropFirst: size(2, 2), pad: { atLeast: size(3, 1) } },
  tolerance: { largest: 255, mean: 255 },
  probes: [{ seed: 1, ...size(), dims: [1, 3, 2, 3], values: 'AAAAAA==', means: 'AAAAAA==' }],
});
const mapping = () => ({ scaleX: 2, scaleY: 2, offsetX: 1, offsetY: 0, source: size(), size: size(), content: rect() });
const clipOptions = () => ({
  cropSize: 4,
  cropScale: [0.5, 1],
  cropRatio: [0.5, 2],
  randomFlip: true,
  motionShift: true,
  eraseProbability: 1,
  randAugment: { ops: 2, magnitude: 7, magnitudeStd: 0.5 },
  normalize: normalize(),
  padFrameCount: 3,
  layout: 'tchw',
  seed: 1,
});
const clipParams = () => ({
  ops: [{ op: 'rotate', arg: 10 }, { op: 'equalize' }],
  crop: rect(),
  cropEnd: rect(),
  flip: true,
  erase: [rect()],
  noiseSeed: 3,
});
const sampleOptions = () => ({
  crop: { ...size(3, 2), scale: [0.5, 1], ratio: [0.5, 2] },
  flip: 'both',
  rotate90: true,
  colorJitter: { brightness: 0.5, contrast: [0.5, 2], saturation: 0.5, hue: 0.1 },
  seed: 1,
});
const sampleParams = () => ({
  crop: rect(),
  size: size(2, 5),
  horizontalFlip: true,
  verticalFlip: false,
  quarterTurns: 1,
  colorSteps: [{ op: 'contrast', factor: 0.5 }],
});
const labelled = () => ({
  image: { type: 'uint8', data: noise(1, 72), dims: [3, 4, 6] },
  mask: floats(4, 6),
  boxes: [1, 1, 3, 2],
  points: floats(2, 3),
});
const stretch = () => new api.Scaler({ normtype: 'percentile', axes: [0, 2, 3] }).partialFit(floats(1, 3, 1, 2));
const tileArguments = () => [
  [{ image: [raster(2), raster(1)], mask: raster(1) }],
  [{ ...rect(), raster: 0 }],
  {
    bands: [2, 0],
    scale: 2,
    nodata: 9,
    imageValue: 1,
    maskValue: 2,
    maskType: 'float64',
    transform: (sample) => sample,
    checkGeoreferencing: true,
  },
];
const geoTiff = () => ({
  getWidth: () => 6,
  getHeight: () => 4,
  getSamplesPerPixel: () => 1,
  readRasters: async () => [noise(1, 6)],
});
const photos = () => [{ path: 'cats/1.jpg', file: new Blob([]) }, new File([], 'dogs/2.jpg')];
const hubConfig = () => ({
  image_processor_type: 'CLIPImageProcessor',
  size: { shortest_edge: 5 },
  crop_size: size(),
  resample: 3,
  do_pad: true,
  pad_size: [8, 8],
  rescale_factor: 0.5,
  image_mean: [1, 2, 3],
  image_std: 2,
});
const timmConfig = () => ({ input_size: [3, 4, 4], crop_pct: 0.9, crop_mode: 'border', mean: [0, 0.5, 1], std: [2] });

const qwenConfig = () => ({
  image_processor_type: 'Qwen2VLImageProcessor',
  size: { shortest_edge: 16, longest_edge: 64 },
  patch_size: 2,
  merge_size: 2,
  do_sample_frames: true,
  fps: 1,
  min_frames: 2,
});
const processorOf = (name, settings) => () => [
  { image_processor_type: `${name}ImageProcessor`, size: size(4, 4), ...structuredClone(settings) },
];
const poseOf = (processor) => processor.run(pixels(), { boxes: [[[1, 1, 3, 2]]] });

/** As transformers.js makes one: a function that calls its own `_call`. */
function theirProcessor() {
  const processor = (...parameters) => processor['_call'](...parameters);
  return Object.assign(processor, { config: qwenConfig(), preprocess() {}, _call() {} });
}

async function firstBatches(loader) {
  const batches = [];
  for await (const batch of loader) if (batches.push(batch) === 2) break;
  return [loader.length, loader.epoch, batches];
}
const throughSpec = (made) => new api.Preprocessor(made).runSync(pixels());
const firstSample = (samples) => samples.get(0);
const firstWindow = (source) => source.read(rect());

/** For each class, how to `make` one in a known state, and a `probe` whose result shows all of that state. */
export const subjects = {
  Preprocessor: { make: () => new api.Preprocessor(small()), probe: (prep) => prep.runBatch([pixels(), nv12()]) },
  HuggingFaceProcessor: {
    make: () => new api.HuggingFaceProcessor(qwenConfig()),
    probe: (processor) => processor.run([pixels(), nv12()]),
  },
  Scaler: {
    make: () => new api.Scaler({ axes: [0, 2, 3] }).partialFit(floats(2, 3, 2, 2)),
    probe: (scaler) => [scaler.toJSON(), scaler.transform(floats(1, 3, 2, 2))],
  },
  BatchNorm2d: {
    make: () => new api.BatchNorm2d(3),
    probe: (layer) => [layer.forward(floats(3, 2, 2), { training: true }), layer.toJSON()],
  },
  VideoTransform: {
    make: () => new api.VideoTransform(clipOptions()),
    probe: (clips) => clips.run([pixels(), nv12()]),
  },
  SampleTransform: {
    make: () => new api.SampleTransform(sampleOptions()),
    probe: (samples) => samples.run(labelled()),
  },
  ClipBuffer: {
    make: async () => {
      const buffer = new api.ClipBuffer(small(), { frames: 2 });
      await buffer.push(noisePixels(5, 3, 3));
      return buffer;
    },
    probe: async (buffer) => [buffer.full, await buffer.push(pixels()), buffer.tensor()],
  },
  Stitcher: {
    make: () => new api.Stitcher(size(), { channels: 2, blend: 'hann' }),
    probe: (stitcher) => [stitcher.add(rect(), floats(2, 2, 3)), stitcher.flush(2)],
  },
  TileDataset: { make: () => new api.TileDataset(...tileArguments()), probe: firstSample },
  DataLoader: { make: () => new api.DataLoader(dataset(), { shuffle: true, seed: 1 }), probe: firstBatches },
  // What functions return, where that has a method of its own.
  'subset()': { make: () => api.subset(dataset(), 3), probe: firstSample },
  'imageFolder()': { make: () => api.imageFolder(photos(), () => floats(1, 1, 2, 2)), probe: firstSample },
  'rasterFromTensor()': { make: () => api.rasterFromTensor(floats(2, 4, 6)), probe: firstWindow },
  'resampleRaster()': { make: () => api.resampleRaster(raster(2), size(9, 3)), probe: firstWindow },
  'rasterFromSource()': { make: () => api.rasterFromSource(pixels()), probe: firstWindow },
  'rasterFromGeoTiff()': { make: () => api.rasterFromGeoTiff(geoTiff()), probe: firstWindow },
};

const none = () => [];
const scalerState = () => ({
  'a.mean': [[[[1]], [[2]], [[3]]]],
  'a.mean_squared': { data: Float64Array.of(9, 9, 9), dims: [1, 3, 1, 1] },
});
const layerState = () => ({ weight: [1, 2, 3], bias: floats(3), running_mean: uniform(1, 3), running_var: [1, 2, 3] });

/** `[name, arguments, use]`, where `use` puts the result to work. `A#b` is a method, and `A.b` a static one. */
export const calls = [
  ['memoryBytes', none, (bytes) => bytes > 0],
  ['decodeImage', () => [new TextEncoder().encode('P2 2 1 65535 2397 800'), { mode: 'stored' }]],
  ['Preprocessor', () => [spec()], subjects.Preprocessor.probe],
  [
    'Preprocessor',
    () => [{ resize: { fit: size(), upscale: true, like: 'opencv' }, pad: size(8, 8) }],
    subjects.Preprocessor.probe,
  ],
  ['Preprocessor#run', () => [nv12(), { ...out(12), roi: rect(), matrix: 'bt2020', fullRange: false }]],
  ['Preprocessor#runSync', () => [pixels(), { ...out(12), roi: rect() }]],
  ['Preprocessor#runBatch', () => [[pixels(), pixels()], out(24)]],
  [
    'Preprocessor#runRegions',
    () => [
      pixels(),
      [rect(), { box: [0.5, 1, 4, 3] }, { transform: [1, 0, 2, 0, 1, 0] }, { quad: [0, 0, 5, 1, 4, 3, 1, 3] }],
      { border: 'constant', value: [1, 2, 3], matrix: 'bt601', ...out(48) },
    ],
  ],
  ['HuggingFaceProcessor', () => [qwenConfig(), { backend: 'pil' }], subjects.HuggingFaceProcessor.probe],
  [
    'HuggingFaceProcessor',
    processorOf('LlavaOnevision', { image_grid_pinpoints: [[4, 8]], do_pad: true }),
    subjects.HuggingFaceProcessor.probe,
  ],
  ['HuggingFaceProcessor', processorOf('VitPose', { normalize_factor: 200 }), poseOf],
  ['HuggingFaceProcessor#run', () => [[[pixels()], [nv12()]], { matrix: 'bt601' }]],
  ['HuggingFaceProcessor#runVideo', () => [[pixels(), pixels()], { fps: 2, fullRange: true }]],
  ['attach', () => [{ processor: { image_processor: theirProcessor() } }, { backend: 'pil' }], (undo) => undo()],
  [
    'fromOpenClip',
    () => [
      { model_cfg: { vision_cfg: { image_size: [4, 6] } }, preprocess_cfg: { resize_mode: 'longest', fill_color: 9 } },
    ],
    throughSpec,
  ],
  [
    'Preprocessor',
    () => [
      {
        resize: { minArea: 4, maxArea: 30, multipleOf: 2, frames: 1, minEdge: 2, roundUpTo: 3 },
        pad: { pastMultipleOf: 9, mirror: 'reflect' },
      },
    ],
    (prep) => prep.run(pixels()),
  ],
  ['fromSource', () => [mapping(), [1, 2, 3, 4], { format: 'cxcywh', stride: 4, clip: true, units: 'fraction' }]],
  [
    'interpolate',
    () => [
      floats(2, 3, 3),
      size(),
      { like: 'torch-f32', filter: 'bicubic', antialias: true, alignCorners: true, ...out(48) },
    ],
  ],
  [
    'mapToSource',
    () => [mapping(), floats(2, 3, 3), { filter: 'bicubic', alignCorners: true, fill: 1, reduce: { above: 0 } }],
  ],
  [
    'mapFromSource',
    () => [
      { ...mapping(), transform: [1, 0, 2, 0, 1, 0] },
      floats(4, 6),
      { filter: 'bilinear', fill: 1, dtype: 'int16' },
    ],
  ],
  [
    'similarityTransform',
    () => [
      [0, 0, 1, 2],
      [3, 3, 5, 4],
    ],
  ],
  ['toSource', () => [mapping(), [1, 2, 3, 4], { format: 'cxcywh', stride: 4, clip: true, units: 'fraction' }]],
  ['nms', () => [[0, 0, 4, 4, 1, 1, 4, 5], [0.5, 0.75], { labels: [1, 1], threshold: 0.25 }]],
  ['decodeYolo', () => [mapping(), floats(1, 7, 9), { classes: 2, threshold: 0.1, iou: 0.5, limit: 3 }]],
  [
    'decodeDetr',
    () => [mapping(), { logits: floats(1, 3, 2), boxes: floats(1, 3, 4) }, { scores: 'sigmoid', threshold: 0.1 }],
  ],
  ['instanceMasks', () => [mapping(), floats(1, 2, 3, 3), { boxes: [0, 1, 4, 3], extras: floats(1, 2) }]],
  ['findShapes', () => [floats(1, 6, 7), { above: 0.1, minArea: 1, expand: 1.5, dilate: true, round: true }]],
  ['maskToImageData', () => [floats(1, 2, 3), { color: [1, 2, 3, 4] }]],
  ['maskToImageData', () => [floats(1, 2, 3), { palette: [1, 2, 3, 4] }]],
  ['pixelMask', () => [[mapping()]]],
  ['toImageData', () => [floats(2, 3, 2, 2), small(), { index: 1 }]],
  ['fromHuggingFace', () => [hubConfig(), { backend: 'pil', processor: undefined }], throughSpec],
  ['fromExport', () => [exported()], throughSpec],
  ['verify', () => [exported()]],
  ['fromTimm', () => [{ pretrained_cfg: timmConfig(), model_args: { img_size: [4, 6], in_chans: 3 } }], throughSpec],

  ['normalize', () => [floats(3, 2, 2), { ...normalize(), axis: 0, ...out(12) }]],
  [
    'denormalize',
    () => [
      { data: noise(1, 3), dims: [3] },
      { mean: 1, std: uniform(1, 3), axis: -1 },
    ],
  ],
  [
    'Scaler',
    () => [{ statistic: 'dataset', normtype: 'minmax', axes: [0, 2, 3], eps: 1e-3, nodata: 7 }],
    (scaler) => subjects.Scaler.probe(scaler.partialFit(floats(2, 3, 2, 2))),
  ],
  [
    'Scaler',
    () => [
      {
        normtype: 'percentile',
        axes: [0, 2, 3],
        percentiles: [5, 95],
        range: [-1, 1],
        clip: true,
        constant: 'unit',
        nodata: 7,
        fill: 0,
      },
    ],
    (scaler) => subjects.Scaler.probe(scaler.partialFit(floats(2, 3, 2, 2))),
  ],
  [
    'Scaler.fromStatistics',
    () => [
      { center: [1, 2, 3], scale: floats(3) },
      { axis: 1, nodata: 7, fill: 0 },
    ],
    subjects.Scaler.probe,
  ],
  ['Scaler.fromJSON', () => [stretch().toJSON()], (scaler) => subjects.Scaler.probe(scaler.merge(stretch()))],
  ['Scaler.fromJSON', () => [subjects.Scaler.make().toJSON()], subjects.Scaler.probe],
  [
    'Scaler#fit',
    () => [[floats(1, 3, 1, 2), { image: floats(1, 3, 2, 1) }], { select: undefined, onProgress() {}, signal }],
  ],
  ['Scaler#partialFit', () => [floats(1, 3, 2, 2)]],
  ['Scaler#merge', () => [subjects.Scaler.make()]],
  ['Scaler#transform', () => [floats(1, 3, 2, 2), out(12)]],
  ['Scaler#inverse', () => [floats(1, 3, 2, 2), out(12)]],
  ['Scaler#toNormalize', () => [small()]],
  ['Scaler#loadStateDict', () => [scalerState(), { prefix: 'a' }]],
  ['Scaler#stateDict', none],
  ['Scaler#toJSON', none],
  ['BatchNorm2d', () => [3, { eps: 1e-3, momentum: 0.5 }], subjects.BatchNorm2d.probe],
  ['BatchNorm2d', () => [3, { momentum: null }], subjects.BatchNorm2d.probe],
  ['BatchNorm2d.fromJSON', () => [new api.BatchNorm2d(3).toJSON()], subjects.BatchNorm2d.probe],
  ['BatchNorm2d#forward', () => [floats(1, 3, 2, 2), { training: true, ...out(12) }]],
  ['BatchNorm2d#backward', () => [floats(3, 2, 2), floats(3, 2, 2), { training: true }]],
  ['BatchNorm2d#step', () => [{ weight: [1, 2, 3], bias: floats(3) }, 0.1]],
  ['BatchNorm2d#reset', none],
  ['BatchNorm2d#toNormalize', () => [small()]],
  ['BatchNorm2d#loadStateDict', () => [layerState(), { prefix: '' }]],
  ['BatchNorm2d#stateDict', none],
  ['BatchNorm2d#toJSON', none],

  ['VideoTransform', () => [clipOptions()], subjects.VideoTransform.probe],
  ['VideoTransform#sample', () => [size()]],
  ['VideoTransform#apply', () => [[pixels()], clipParams(), out(144)]],
  ['VideoTransform#run', () => [{ type: 'uint8', data: noise(1, 72), dims: [2, 3, 4, 3] }, out(144)]],
  ['SampleTransform', () => [sampleOptions()], subjects.SampleTransform.probe],
  ['SampleTransform#sample', () => [size(), { epoch: 1, index: 2 }]],
  ['SampleTransform#apply', () => [labelled(), sampleParams()]],
  ['SampleTransform#run', () => [labelled(), { index: 2 }]],
  ['ClipBuffer', () => [small(), { frames: 2, layout: 'ntchw' }], subjects.ClipBuffer.probe],
  ['ClipBuffer#push', () => [pixels()]],
  ['ClipBuffer#tensor', () => [out(24)]],
  ['ClipBuffer#full', none],
  ['ClipBuffer#clear', none],

  [
    'padTo',
    () => [
      { image: floats(2, 2, 3), mask: { data: noise(1, 6), dims: [2, 3] } },
      size(),
      { imageValue: 1, maskValue: 2, mode: 'constant' },
    ],
  ],
  ['padTo', () => [{ image: floats(1, 2, 3) }, 7, { mode: 'reflect' }]],
  ['gridWindows', () => [size(), { size: size(3, 2), stride: 2, edge: 'pad' }]],
  ['randomWindows', () => [[size(), size(9, 9)], { size: 3, count: 2, seed: 1 }]],
  ['rasterFromTensor', () => [floats(2, 4, 6)], firstWindow],
  ['rasterFromTensor()#read', () => [rect()]],
  ['rasterFromGeoTiff', () => [geoTiff(), { assumeNoNaN: true }], firstWindow],
  ['rasterFromGeoTiff()#read', () => [rect()]],
  ['rasterFromSource', () => [nv12()], firstWindow],
  ['rasterFromSource()#read', () => [rect()]],
  ['resampleRaster', () => [raster(2), size(9, 3), { filter: 'bicubic', nodata: 7 }], firstWindow],
  ['resampleRaster()#read', () => [rect()]],
  ['mergeBoxes', () => [[0, 0, 4, 4, 0.5, 1, 1, 1, 4, 5, 0.75, 1], { metric: 'ios', threshold: 0.25, merge: true }]],
  ['TileDataset', tileArguments, firstSample],
  ['TileDataset#get', () => [0]],
  ['TileDataset#length', none],
  ['Stitcher', () => [size(), { channels: 2, blend: 'average' }], subjects.Stitcher.probe],
  ['Stitcher#add', () => [rect(), floats(1, 2, 2, 3)]],
  ['Stitcher#add', () => [rect(), floats(2, 1, 5), { filter: 'bilinear', alignCorners: true }]],
  ['Stitcher#flush', () => [1]],
  ['Stitcher#flush', () => [1, { reduce: { above: 0 } }]],
  ['Stitcher#result', () => [{ reduce: 'argmax' }]],

  ['stack', () => [[0, 1].map((label) => ({ image: floats(2), label }))]],
  ['unstack', () => [floats(2, 3)]],
  ['randperm', () => [5, 1]],
  ['subset', () => [dataset(), 3, 1], firstSample],
  ['subset()#get', () => [1]],
  ['imageFolder', () => [photos(), () => floats(1, 1, 2, 2), { filter: () => true }], firstSample],
  ['imageFolder()#get', () => [1]],
  [
    'DataLoader',
    () => [
      dataset(),
      {
        batchSize: 2,
        shuffle: true,
        dropLast: false,
        seed: 1,
        prefetch: 1,
        shard: { index: 1, count: 2 },
        collate: api.stack,
        signal,
      },
    ],
    firstBatches,
  ],
  ['DataLoader#seed', none],
  ['DataLoader#length', none],
  ['DataLoader#epoch', () => [3]],
  ['DataLoader#Symbol.asyncIterator', none, (batches) => batches.next()],
  [
    'trainValLoaders',
    () => [dataset(), dataset(), { batchSize: 2, valBatchSize: 2, limitTrain: 4, limitVal: 3, seed: 1 }],
    (loaders) => Promise.all(Object.values(loaders).map(firstBatches)),
  ],
];

/** Makes the call that `name` stands for. An accessor is set if there is an argument, and then read. */
export function invoke(name, subject, args) {
  const [owner, member] = name.split('#');
  if (member) {
    const key = member.startsWith('Symbol.') ? Symbol[member.slice('Symbol.'.length)] : member;
    if (typeof subject[key] === 'function') return subject[key](...args);
    if (args.length) [subject[key]] = args;
    return subject[key];
  }
  const [head, method] = owner.split('.');
  const exported = Reflect.get(api, head);
  if (method) return exported[method](...args);
  return head in subjects ? new exported(...args) : exported(...args);
}
