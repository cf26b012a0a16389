// Runs the cases of detections.json through the public API. For Node and browsers.
import { Preprocessor, decodeDetr, decodeYolo, instanceMasks, interpolate, presets, unstack } from 'tensorprep';
import { close, equal, inflate, same, unpack } from './check.mjs';
import { mappingOf } from './map-cases.mjs';
import { blobs, noisePixels, uniform } from './seeded.mjs';

const { fround } = Math;

/** `yolo_output` of `make_detections.py`. */
export function yoloOutput(seed, { classes, extras, candidates, every }) {
  const dims = [1, 4 + classes + extras, candidates];
  const data = uniform(seed, dims[1] * candidates).map((value, i, values) => {
    const row = Math.floor(i / candidates);
    const column = i % candidates;
    const cluster = values[i - (column % (8 * every))];
    if (row < 2) return fround(fround(cluster + 1) * 320) + value * 16;
    if (row < 4) return fround(cluster + 1.5) * 64 + value * 16;
    if (row >= 4 + classes) return value;
    return fround(fround(fround(cluster + 1) * 0.4375) + fround(value + 1) / 16) / (column % every ? 8 : 1);
  });
  return { data, dims };
}

/** The prototypes that `yolo` of `make_detections.py` makes. */
export function prototypesOf(seed, count, [height, width]) {
  const data = new Float32Array(count * height * width);
  for (let k = 0; k < count; k++) data.set(blobs(seed + k, height, width, 9), k * height * width);
  return { data: data.map((value) => value - 0.5), dims: [1, count, height, width] };
}

/** The masks of `instanceMasks`, each pasted into a plane of the size of the source. */
export function pasted(masks, { width, height }) {
  const planes = new Uint8Array(masks.length * width * height);
  for (const [index, mask] of masks.entries()) {
    same([mask.type, mask.dims], ['uint8', [mask.height, mask.width]], `mask ${index}`);
    for (let y = 0; y < mask.height; y++) {
      const row = mask.data.subarray(y * mask.width, (y + 1) * mask.width);
      planes.set(row, (index * height + mask.y + y) * width + mask.x);
    }
  }
  return planes;
}

async function checkYoloCase({ seed, source, tensor, head, options, prototypes, ...python }) {
  const what = JSON.stringify({ seed, source, head, options });
  const mapping = await mappingOf({ spec: { ...presets.yolo, pad: tensor }, source });
  const found = decodeYolo(mapping, yoloOutput(seed, head), { classes: head.classes, ...options });
  equal(found.indices, python.indices, `the indices of ${what}`);
  equal(found.labels, python.labels, `the labels of ${what}`);
  equal(found.scores, unpack(python.scores), `the scores of ${what}`);
  close(found.boxes, unpack(python.boxes), 2e-4, `the boxes of ${what}`);
  same(found.extras?.dims, head.extras ? [python.indices.length, head.extras] : undefined, `the extras of ${what}`);
  equal(found.extras?.data ?? [], unpack(python.extras), `the extras of ${what}`);
  if (!prototypes) return;
  // Where the padding ends inside a cell, Ultralytics first enlarges the maps until it does not.
  const scale = [1, 2, 4].find((times) =>
    [mapping.content.x, mapping.content.y].every((edge) => (edge * times) % 4 === 0),
  );
  const size = { height: scale * prototypes[0], width: scale * prototypes[1] };
  const masks = instanceMasks(mapping, interpolate(prototypesOf(seed, head.extras, prototypes), size), found);
  equal(pasted(masks, source), await inflate(python.masks), `the masks of ${what}`);
}

/** The outputs that `detr` of `make_detections.py` makes, and the mappings of its pictures in a padded batch. */
export async function detrBatch({ seed, sources, dims: [queries, classes], options }) {
  const shift = options.scores === 'sigmoid' ? 15.75 : 0;
  const logits = uniform(seed, sources.length * queries * classes).map((value, i) => {
    const isRaised = (Math.floor(i / classes) % queries) % 3 === 0 && i % classes === 1;
    return fround(fround(value * value * value) * 16 - shift) + (isRaised ? 8 : 0);
  });
  const boxes = uniform(seed + 1, sources.length * queries * 4).map((value) => (value + 1) / 2);
  const spec = { resize: { shortestEdge: 80, maxLongestEdge: 133 }, pad: { to: 'batch', align: 'top-left' } };
  const pictures = sources.map(({ width, height }) => noisePixels(0, width, height));
  return {
    mappings: (await new Preprocessor(spec).runBatch(pictures)).mappings,
    logits: { data: logits, dims: [sources.length, queries, classes] },
    boxes: { data: boxes, dims: [sources.length, queries, 4] },
  };
}

/** Compares the result for one picture with Python's. */
export function checkDetrResult(found, python, what) {
  equal(found.labels, python.labels, `the labels of ${what}`);
  close(found.scores, unpack(python.scores), 1e-6, `the scores of ${what}`);
  close(found.boxes, unpack(python.boxes), 2e-4, `the boxes of ${what}`);
}

async function checkDetrCase(item) {
  const batch = await detrBatch(item);
  const [logits, boxes] = [unstack(batch.logits), unstack(batch.boxes)];
  for (const [index, mapping] of batch.mappings.entries()) {
    const what = `picture ${index} of ${JSON.stringify({ ...item, results: undefined })}`;
    const found = decodeDetr(mapping, { logits: logits[index], boxes: boxes[index] }, item.options);
    checkDetrResult(found, item.results[index], what);
    const widths = Array.from(found.indices, (query) => boxes[index].data[4 * query + 2] * mapping.source.width);
    const ours = widths.map((_, i) => found.boxes[4 * i + 2] - found.boxes[4 * i]);
    close(ours, widths, 2e-4, `the widths of the queries of ${what}`);
  }
}

export function checkDetectionCase(item) {
  return item.model === 'yolo' ? checkYoloCase(item) : checkDetrCase(item);
}
