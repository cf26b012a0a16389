// Run in a process whose memory is capped. It prints how each call of the named group ended, as JSON.
import { readFileSync } from 'node:fs';
import * as api from 'tensorprep/slim';
import { AudioPreprocessor } from 'tensorprep/audio';
import { mutationsOf, tooLong } from './mutations.mjs';

// The system commits no page of zeros until it is touched.
const bytes = (...dims) => ({ data: new Uint8Array(dims.reduce((a, b) => a * b)), dims });
const gray = (width, height) => ({ ...bytes(width, height), width, height, channels: 1 });
// By its last index, since setting `length` would allocate every slot.
const sparse = (length) => tooLong(Object.assign([], { [length - 1]: undefined }));
const square = (side) => ({ width: side, height: side });
const dot = { x: 0, y: 0, ...square(1) };
const run = (spec, pixels) => new api.Preprocessor(spec).runSync(pixels);
const mapping = () => run({}, gray(1, 1)).mapping;
const augment = (ops, side) => new api.VideoTransform({ cropSize: 2 }).apply([gray(side, side)], { ops, crop: dot });
const perSample = (count) => new api.Scaler({ axes: [0] }).partialFit(bytes(1, count));
const detr = (queries, classes) =>
  api.decodeDetr(
    mapping(),
    { logits: bytes(queries, classes), boxes: bytes(queries, 4) },
    { scores: 'sigmoid', threshold: 0 },
  );
const masks = (count, prototypes) =>
  api.instanceMasks(mapping(), prototypes, { boxes: new Uint8Array(4 * count), extras: bytes(count, 1) });
const raster = (bands) => ({ ...square(1), bands, read() {} });
const runAudio = async (spec, data = new Int16Array(400), sampleRate = 8000) =>
  (await AudioPreprocessor.create({ sampleRate: 8000, ...spec })).run({ data, sampleRate });

/** For each limit of `src/base/limits.rs`, calls that are just past it. */
const PAST = {
  SIDE: [
    () => run({}, gray(32_769, 1)),
    () => run({ resize: square(32_769) }, gray(1, 1)),
    () => api.interpolate(bytes(1, 32_769), square(1)),
    () => api.interpolate(bytes(1, 1), square(32_769)),
    () => new api.SampleTransform().run({ image: bytes(1, 1, 32_769) }),
    () => api.resampleRaster(raster(1), square(32_769)).read({ ...dot, width: 32_769 }),
  ],
  PIXELS: [() => run({}, gray(16_385, 16_384)), () => api.findShapes(bytes(16_385, 16_384))],
  RESIZED_SIDE: [
    () => run({ resize: { shortestEdge: 129 }, crop: square(1) }, gray(32_768, 1)),
    () => api.resampleRaster(raster(1), square(2 ** 22 + 1)),
  ],
  BYTES: [
    () => run({ resize: square(13_378) }, gray(1, 1)),
    () => api.normalize(bytes(2 ** 29)),
    () => api.interpolate(bytes(1, 1), square(23_171)),
    () => api.padTo({ image: bytes(2, 1, 1) }, 32_768),
    () => new api.Stitcher(square(23_171), { channels: 1 }).result(),
  ],
  WORKING_BYTES: [
    () => augment([{ op: 'invert' }], 9460),
    () => runAudio({ standardize: {} }, new Int16Array(2 ** 27 + 1)),
  ],
  RANK: [() => api.normalize(bytes(1, 1, 1, 1, 1, 1, 1))],
  CLIP_STEPS: [() => augment(sparse(65), 1), () => new api.VideoTransform({ randAugment: { ops: 65 } })],
  BATCH: [
    () => new api.Preprocessor({}).runBatch(sparse(65_537)),
    () => new api.VideoTransform().run(bytes(65_537, 1, 1, 3)),
    () => new api.ClipBuffer({}, { frames: 65_537 }),
    () => new api.DataLoader({ length: 65_537, get() {} }, { batchSize: 65_537 }),
    () => api.pixelMask(sparse(65_537)),
    () => masks(65_537, bytes(1, 1, 1)),
    () => new api.Preprocessor({}).runRegions(gray(1, 1), sparse(65_537)),
  ],
  CLASSES: [
    () => api.mapToSource(mapping(), bytes(65_536, 1, 1), { reduce: 'argmax' }),
    () => api.decodeYolo(mapping(), bytes(65_540, 1), { classes: 65_536 }),
  ],
  NUMBERS: [
    () => api.randperm(2 ** 24 + 1, 0),
    () => api.toSource(mapping(), new Uint8Array(2 ** 24 + 2)),
    () => detr(4097, 4096),
    () => masks(1, bytes(1, 4097, 4096)),
  ],
  STATISTICS: [() => perSample(2 ** 23 + 1), () => new api.Scaler().loadStateDict({ mean: bytes(2 ** 23 + 1) })],
  SCALED_CHANNELS: [
    () => new api.BatchNorm2d(2 ** 20 + 1),
    () => api.normalize(bytes(2 ** 20 + 1), { mean: sparse(2 ** 20 + 1), axis: 0 }),
  ],
  RASTER_SIDE: [() => api.gridWindows({ width: 2 ** 30 + 1, height: 1 }, { size: 2 ** 20 })],
  TILE_SIDE: [() => api.padTo({ image: bytes(1, 1, 1) }, { width: 2 ** 20 + 1, height: 1 })],
  BANDS: [
    () => new api.Stitcher(square(1), { channels: 65_537 }),
    () => new api.TileDataset([{ image: raster(65_537) }], []),
  ],
  STITCHED_BYTES: [
    () => {
      const [window, tile] = [
        { x: 0, y: 0, width: 1, height: 600 },
        { data: new Float32Array(600), dims: [1, 600, 1] },
      ];
      new api.Stitcher(square(2 ** 20), { channels: 1 }).add(window, tile);
    },
  ],
  BOXES: [
    () => api.mergeBoxes(new Uint8Array(6 * (2 ** 20 + 1))),
    () => api.nms(new Uint8Array(4 * (2 ** 20 + 1)), new Uint8Array(2 ** 20 + 1)),
    () => api.decodeYolo(mapping(), bytes(5, 2 ** 20 + 1), { classes: 1 }),
    () => detr(2 ** 20 + 1, 1),
  ],
  SAMPLE_RATE: [() => runAudio({ sampleRate: 768_001 }), () => runAudio({}, undefined, 768_001)],
  SAMPLES: [
    () => runAudio({}, new Int16Array(2 ** 29)),
    () => runAudio({ length: 2 ** 29 }),
    () => runAudio({ sampleRate: 65_536, mel: { hopLength: 65_536 } }, new Int16Array(8193), 1),
  ],
  FRAME_SAMPLES: [() => runAudio({ mel: { nFft: 65_537 } }), () => runAudio({ fbank: { frameShift: 8193 } })],
  MELS: [() => runAudio({ mel: { nMels: 2049 } }), () => runAudio({ fbank: {}, stack: 2049 })],
  SOUND_BANDS: [() => runAudio({ stft: {}, normalize: { mean: sparse(98_308) } })],
  ZERO_CROSSINGS: [() => runAudio({ resample: { lowpassFilterWidth: 257 } })],
  DELTA_WIDTH: [() => runAudio({ mel: {}, deltas: { order: 1, width: 256 } })],
  SOUND_CHANNELS: [() => runAudio({}, Array(65).fill(new Float32Array(1)))],
  OBJECTS: [
    () => api.gridWindows({ width: 2049, height: 2048 }, { size: 1 }),
    () => api.randomWindows([square(1)], { size: 1, count: 2 ** 22 + 1 }),
    () => api.unstack(bytes(2 ** 22 + 1)),
    () => api.stack(sparse(2 ** 22 + 1)),
    () => api.imageFolder(sparse(2 ** 22 + 1), () => {}),
  ],
};

const lanczos = { ...square(2), filter: 'lanczos' };

/** Calls within the limits whose working memory grows with `n`, which runs up to 2^20. */
const GROWING = {
  randperm: (n) => api.randperm(4 * n, 0),
  toSource: (n) => api.toSource(mapping(), new Float64Array(2 * n)),
  normalize: (n) => api.normalize(bytes(n), { mean: new Float64Array(n), axis: 0 }),
  'Scaler.partialFit': (n) => perSample(n).partialFit(bytes(1, n)),
  'Scaler.merge': (n) => perSample(n).merge(perSample(n)),
  'Scaler.stateDict': (n) => perSample(n).stateDict(),
  'Scaler.toJSON': (n) => api.Scaler.fromJSON(perSample(n).toJSON()),
  'Scaler.loadStateDict': (n) =>
    new api.Scaler({ axes: [0] }).loadStateDict({ mean: bytes(1, n), mean_squared: bytes(1, n) }),
  'a percentile fit': (n) =>
    api.Scaler.fromJSON(new api.Scaler({ normtype: 'robust', axes: [0] }).partialFit(bytes(2, n)).toJSON()),
  'Scaler.fromStatistics': (n) => api.Scaler.fromStatistics({ center: bytes(n), scale: new Uint8Array(n).fill(1) }),
  mergeBoxes: (n) => api.mergeBoxes(new Uint8Array(6 * n), { merge: true }),
  nms: (n) => api.nms(new Uint8Array(4 * n), new Uint8Array(n), { labels: new Uint8Array(n) }),
  decodeYolo: (n) =>
    api.decodeYolo(mapping(), { data: new Uint8Array(6 * n).fill(1), dims: [6, n] }, { classes: 1, iou: 1, limit: n }),
  decodeDetr: (n) => detr(n, 2),
  instanceMasks: (n) => masks(Math.ceil(n / 16), bytes(1, 1024, Math.ceil(n / 256))),
  findShapes: (n) => {
    const { data, dims } = bytes(Math.ceil(n / 1024), 2048);
    return api.findShapes({ data: data.map((_, i) => (i & 2049) === 0), dims });
  },
  SampleTransform: (n) =>
    new api.SampleTransform().apply(
      { image: api.normalize(bytes(1, 64, Math.ceil(n / 32))), points: new Uint8Array(2 * n) },
      { quarterTurns: 1 },
    ),
  'BatchNorm2d.forward': (n) => new api.BatchNorm2d(n).forward(bytes(n, 1, 2), { training: true }),
  'BatchNorm2d.backward': (n) => new api.BatchNorm2d(n).backward(bytes(n, 1, 2), bytes(n, 1, 2), { training: true }),
  mapToSource: (n) => api.mapToSource(mapping(), bytes(Math.ceil(n / 16) - 1, 1, 1), { reduce: 'argmax' }),
  pixelMask: (n) => api.pixelMask(Array(Math.ceil(n / 16)).fill(mapping())),
  randomWindows: (n) => api.randomWindows([square(1)], { size: 1, count: n }),
  padTo: (n) =>
    api.padTo({ image: { data: new Float64Array(n), dims: [1, 1, n] } }, { width: n, height: 2 }, { mode: 'edge' }),
  Stitcher: (n) =>
    new api.Stitcher({ width: n, height: 1 }, { channels: 1, blend: 'hann' }).add({ ...dot, width: n }, bytes(1, 1, n)),
  'sound that is held whole': (n) => runAudio({ standardize: { eps: 1 } }, new Int16Array(4 * n)),
  'a long frame': (n) => runAudio({ mel: { like: 'librosa', nFft: Math.ceil(n / 16) - 1 } }),
  'a resampler': (n) => runAudio({}, undefined, 2 * Math.ceil(n / 4) + 1),
  'a long string': (n) => run({ color: 'x'.repeat(32 * n) }, gray(1, 1)),
  Preprocessor: (n) => run({ resize: { ...lanczos, width: Math.ceil(n / 32), like: 'pillow-12' } }, gray(3, 200)),
  'a plan': (n) => run({ resize: { ...lanczos, height: Math.ceil(n / 32) } }, gray(Math.ceil(n / 32), 1)),
  VideoTransform: (n) => augment([{ op: 'invert' }], Math.ceil(2 * Math.sqrt(n))),
};

/** How a call ended, and by how many bytes it grew the resident memory. */
async function ending(action) {
  const before = process.memoryUsage.rss();
  const [code, message] = await (async () => action())().then(
    () => ['done'],
    (error) => [error.code ?? error.name, error.message],
  );
  return { code, message, touched: process.memoryUsage.rss() - before };
}

const GROUPS = {
  // None of these is an absolute URL, so nothing is fetched.
  async init() {
    const endings = [];
    for (const { name, apply } of mutationsOf([new Uint8Array(8)])) {
      const args = [new Uint8Array(8)];
      apply(args);
      endings.push({ name, ...(await ending(() => api.init(...args))) });
    }
    return endings;
  },
  async past() {
    const endings = [];
    for (const [name, actions] of Object.entries(PAST)) {
      for (const action of actions) endings.push({ name, ...(await ending(action)) });
    }
    return endings;
  },
  // Each step is small enough that each allocation of a call is, in its turn, the first to fail.
  async growing() {
    const endings = [];
    for (const [name, action] of Object.entries(GROWING)) {
      for (let n = 2 ** 20; n > 1; n = Math.floor(n / 1.25)) {
        endings.push({ name, n, ...(await ending(() => action(n))) });
        if (endings.at(-1).code === 'done' || endings.at(-1).code === 'invalid-argument') break;
      }
    }
    return endings;
  },
};

const group = process.argv[2];
const load = () => api.init(readFileSync(new URL(import.meta.resolve('tensorprep/core.wasm'))));
if (group !== 'init') await load();
const endings = await GROUPS[group]();
await load();
console.log(
  JSON.stringify({ endings, after: [...run({ color: 'gray' }, { ...gray(1, 1), data: Uint8Array.of(7) }).data] }),
);
