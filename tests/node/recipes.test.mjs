// The manual's recipes, as they are written there, against the Python that they name.
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { init, presets } from 'tensorprep';
import { close, digest, equal, fixture, inflate, ok, same, unpack } from '../support/check.mjs';
import * as detections from '../support/detection-cases.mjs';
import { mappingOf, seededTensor } from '../support/map-cases.mjs';
import { blobs, noisePixels } from '../support/seeded.mjs';
import { urlOf } from '../support/snippets.mjs';

await init();
const python = Object.fromEntries((await fixture('outputs')).map((item) => [item.name, item]));

/** The function that a snippet of the manual exports. */
async function recipe(page, name) {
  const snippets = readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), 'utf8').match(
    /(?<=^```js\n).*?(?=^```)/gms,
  );
  const code = snippets.find((snippet) => snippet.includes(`export function ${name}(`));
  const quiet = code.replace("'tensorprep'", `'${import.meta.resolve('tensorprep')}'`).replace(/^console.*/gm, '');
  return (await import(urlOf(quiet)))[name];
}

const square = (side) => ({ width: side, height: side });
const SAM = { resize: { longestEdge: 1024 }, pad: { ...square(1024), align: 'top-left' } };
const output = (seed, ...dims) => seededTensor(seed, 'float32', dims);

test("Segformer's labels equal those of transformers", async () => {
  const mapping = await mappingOf({ spec: { resize: square(512) }, source: python.segformer });
  const { data } = (await recipe('outputs', 'labels'))(mapping, output(1, 1, 19, 128, 128));
  same(await digest(data), python.segformer.digest);
});

test("SAM's masks equal those of transformers", async () => {
  const mapping = await mappingOf({ spec: SAM, source: python.sam });
  const { data } = (await recipe('outputs', 'masks'))(mapping, output(2, 1, 1, 3, 256, 256));
  same(await digest(data), python.sam.digest);
});

test("DPT's depth equals that of transformers", async () => {
  const mapping = await mappingOf({ spec: { resize: square(384) }, source: python.dpt });
  close((await recipe('outputs', 'depth'))(mapping, output(3, 1, 384, 384)).data, unpack(python.dpt.values), 2e-4);
});

/** The output that `yolo` of make_outputs.py makes. */
function yoloOutput(classes, points) {
  const { data, dims } = output(4, 1, 4 + classes + 3 * points, 8400);
  const spread = (value, row, column) => {
    if (row < 4) return row < 2 ? value * 640 : value * 128 + 128;
    if (row < 4 + classes) return column % 64 ? value / 8 : value;
    return (row - 4 - classes) % 3 < 2 ? value * 640 : value;
  };
  return { dims, data: data.map((value, i) => spread((value + 1) / 2, Math.floor(i / 8400), i % 8400)) };
}

for (const [name, classes, points] of [
  ['detect', 80, 0],
  ['pose', 1, 17],
]) {
  test(`YOLO's ${name} results equal those of Ultralytics`, async () => {
    const mapping = await mappingOf({ spec: presets.yolo, source: python[name] });
    const found = (await recipe('detections', 'objects'))(mapping, yoloOutput(classes, points), classes);
    ok(found.length > 20, 'there is too little to compare');
    const numbers = found.flatMap(({ box, score, label, keypoints }) => [...box, score, label, ...keypoints]);
    close(numbers, unpack(python[name].values), 2e-4);
  });
}

const detected = await fixture('detections');

test("YOLO's instance masks equal those of Ultralytics", async () => {
  const { seed, source, head, prototypes, masks } = detected.find((item) => item.prototypes && !item.options);
  const outputs = [detections.yoloOutput(seed, head), detections.prototypesOf(seed, head.extras, prototypes)];
  const mapping = await mappingOf({ spec: presets.yolo, source });
  const found = (await recipe('detections', 'instances'))(mapping, ...outputs, head.classes);
  const ours = found.map(({ mask }) => mask);
  equal(detections.pasted(ours, source), await inflate(masks));
});

test("DETR's boxes in a padded batch equal those of transformers", async () => {
  const isDefaultBatch = ({ sources, options }) =>
    sources?.length > 1 && options.scores === 'softmax' && !options.threshold;
  const item = detected.find(isDefaultBatch);
  const { mappings, logits, boxes } = await detections.detrBatch(item);
  const found = (await recipe('detections', 'detrObjects'))(mappings, { logits, pred_boxes: boxes });
  for (const [i, expected] of item.results.entries()) detections.checkDetrResult(found[i], expected, `picture ${i}`);
});

test("the polygon of a SAM mask is OpenCV's largest contour of the mask of transformers", async () => {
  const mapping = await mappingOf({ spec: SAM, source: python.polygon });
  const data = blobs(6, 256, 256, 31).map((value) => value - 0.5);
  equal((await recipe('detections', 'polygon'))(mapping, { data, dims: [256, 256] }), python.polygon.points);
});

test('an aligned face is within a level of scikit-image and OpenCV', async () => {
  const { width, height, landmarks, levels } = python.face;
  const { data } = await (await recipe('regions', 'align'))(noisePixels(5, width, height), [landmarks]);
  const ours = data.map((value) => Math.round((value + 1) * 127.5));
  close(ours, unpack(levels, Uint8Array), 1);
});
