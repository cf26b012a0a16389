// Runs the cases of processors.json, which make_processors.py describes. For Node and browsers.
import { Preprocessor, fromOpenClip } from 'tensorprep';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { digest, mapFewValues, same, unpack } from './check.mjs';
import { noise } from './seeded.mjs';

const TOLERANCE = 1e-5;
/** Python's own values were within the rest of the tolerance of their ramps. */
const ON_RAMP = 8e-6;
/** Past 4, where no normalised picture goes, float32 itself is coarser and the tolerance grows with the value. */
const scaleOf = (value) => Math.max(1, Math.abs(value) / 4);

export function picture(index, width, height, kind) {
  const channels = { rgba: 4, gray: 1 }[kind] ?? 3;
  const data = noise(index + width, width * height * channels);
  for (let i = 0; kind === 'page' && i < data.length; i++) {
    const [x, y] = [Math.floor(i / 3) % width, Math.floor(i / 3 / width)];
    if (x < Math.floor(width / 7) || x >= width - 3 || y < 2 || y >= height - Math.floor(height / 5)) data[i] |= 0xe0;
  }
  return { data, width, height, channels };
}

export const configOf = ({ name, config }) => ({
  [name.endsWith('VideoProcessor') ? 'video_processor_type' : 'image_processor_type']: name,
  ...config,
});

export const picturesOf = (item) => item.pictures.map((shape, index) => picture(index, ...shape));
export const trimapsOf = (item) => item.pictures.map(([width, height]) => picture(9, width, height, 'gray'));

export async function runCase(item) {
  const pictures = picturesOf(item);
  if (item.name === 'open_clip') {
    const { size, ...preprocess_cfg } = item.config;
    const spec = fromOpenClip({ model_cfg: { vision_cfg: { image_size: size } }, preprocess_cfg });
    return { inputs: { pixel_values: await new Preprocessor(spec).runBatch(pictures) } };
  }
  const processor = new HuggingFaceProcessor(configOf(item), { backend: item.backend });
  if (item.frames) {
    const clip = Array.from({ length: item.frames }, (_, index) => picture(index, ...item.pictures[0]));
    return processor.runVideo(clip, { fps: item.fps });
  }
  const trimaps = item.name.startsWith('VitMatte') ? trimapsOf(item) : undefined;
  return processor.run(item.nest?.map((length) => pictures.splice(0, length)) ?? pictures, {
    boxes: item.boxes,
    trimaps,
  });
}

function checkNear(values, expected, what) {
  let largest = 0;
  for (let i = 0; i < expected.length; i++) {
    const gap = Math.abs(values[i] - expected[i]) / scaleOf(expected[i]);
    if (!(gap <= TOLERANCE)) throw new Error(`element ${i} of ${what} is ${values[i]}, not ${expected[i]}`);
    largest = Math.max(largest, gap);
  }
  return largest;
}

async function checkOnRamps(data, expected, what) {
  const levels = expected.ramps.flatMap(([step, start]) =>
    Array.from({ length: 256 }, (_, level) => level * step + start),
  );
  const entries = Float64Array.from([0, 1, ...levels]).sort();
  const shared = new Uint16Array(entries.length);
  for (let i = 1; i < entries.length; i++) {
    shared[i] = shared[i - 1] + Number(entries[i] - entries[i - 1] > 1e-4 * Math.max(1, Math.abs(entries[i])));
  }
  const indexOf = (value, element) => {
    let [low, high] = [0, entries.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      [low, high] = entries[middle] <= value ? [middle, high] : [low, middle];
    }
    const nearest = value - entries[low] <= entries[high] - value ? low : high;
    if (Math.abs(value - entries[nearest]) <= ON_RAMP * scaleOf(value)) return shared[nearest];
    throw new Error(`element ${element} of ${what} is ${value}, not ${entries[nearest]}`);
  };
  same(await digest(mapFewValues(data, indexOf)), expected.digest, `the levels of ${what}`);
}

/** Checks a tensor against Python's, and returns the largest difference of floats that are not on a ramp. */
export async function checkTensor({ type, dims, data }, expected, what) {
  same([type, dims], [expected.type, expected.dims], `the type and dims of ${what}`);
  if (expected.values !== undefined) return checkNear(data, unpack(expected.values), what);
  if (expected.means) {
    const block = Math.floor(data.length / 64);
    const mean = (_, index) =>
      data.subarray(index * block, (index + 1) * block).reduce((sum, value) => sum + value, 0) / block;
    checkNear(Array.from({ length: 64 }, mean), unpack(expected.means), `the means of ${what}`);
    const samples = Array.from({ length: 256 }, (_, index) => data[Math.floor((index * (data.length - 1)) / 255)]);
    return checkNear(samples, unpack(expected.samples), `the samples of ${what}`);
  }
  if (expected.ramps) await checkOnRamps(data, expected, what);
  else same(await digest(data), expected.digest, what);
  return 0;
}

export async function checkCase(item) {
  const { inputs, lists = {} } = await runCase(item);
  const what = JSON.stringify([item.name, item.backend, item.config, item.pictures, item.nest, item.frames, item.fps]);
  same(Object.keys(inputs).sort(), Object.keys(item.tensors).sort(), `the keys of ${what}`);
  same(lists, item.lists, `the lists of ${what}`);
  let largest = 0;
  for (const [key, expected] of Object.entries(item.tensors)) {
    largest = Math.max(largest, await checkTensor(inputs[key], expected, `${key} of ${what}`));
  }
  return largest;
}
