// What the fixtures of suppression, heads and instance masks leave out: bad input, other types, and other mappings.
import { test } from 'node:test';
import {
  decodeDetr,
  decodeYolo,
  fromSource,
  init,
  instanceMasks,
  mapToSource,
  nms,
  presets,
  toSource,
} from 'tensorprep';
import { close, equal, fails, ok, same } from '../support/check.mjs';
import { yoloOutput } from '../support/detection-cases.mjs';
import { mappingOf } from '../support/map-cases.mjs';
import { draws, noise } from '../support/seeded.mjs';

await init();

const source = { width: 320, height: 180 };
const mapping = await mappingOf({ spec: presets.yolo, source });
const floats = (dims, ...values) => ({ data: Float32Array.from(values), dims });
const zeros = (...dims) => ({ data: new Float32Array(dims.reduce((a, b) => a * b)), dims });
const invalid = (action, pattern) => fails(action, 'invalid-argument', pattern);

function transposed({ data, dims: [, rows, columns] }) {
  return { data: data.map((_, i) => data[(i % rows) * columns + Math.floor(i / rows)]), dims: [1, columns, rows] };
}

test('fractions are of the content, both ways', () => {
  const options = { units: 'fraction', format: 'cxcywh' };
  equal(toSource(mapping, [0, 0, 1, 1, 0.5, 0.25], { units: 'fraction' }), [0, 0, 320, 180, 160, 45]);
  equal(toSource(mapping, [0.5, 0.5, 0.25, 0.5], options), [120, 45, 200, 135]);
  equal(fromSource(mapping, [120, 45, 200, 135], options), [0.5, 0.5, 0.25, 0.5]);
});

test('nms drops NaN scores, takes labels of any type, and refuses what is not a list of boxes', async () => {
  const boxes = [0, 0, 10, 10, 0, 0, 10, 10, 0, 0, 10, 11];
  equal(nms([NaN, 0, 0, 0, ...boxes], [NaN, 1, Infinity, NaN]), [2]);
  equal(nms(Int16Array.from(boxes), [1, 2, 3], { labels: BigInt64Array.of(5n, 5n, 6n) }), [2, 1]);
  equal(nms(boxes, [1, 2, 3], { labels: [2 ** 31, 2 ** 31 + 1, 2 ** 31] }), [2, 1]);
  await invalid(() => nms(boxes, [1, 2]), /boxes must have .* each of 2 scores, but has 12 numbers/);
  await invalid(() => nms(boxes, [1, 2, 3], { labels: [1] }), /options.labels .* each of 3 scores, but has 1/);
  await invalid(() => nms(boxes, [1, 2, 3], { labels: [1, 0.5, 1] }), /options.labels\[1\] must be a whole number/);
  await invalid(() => nms([50, 50, 10, 10], [1]), /box 0 of boxes must be x0, y0, x1, y1 in order/);
  await invalid(() => nms([0, 0, Infinity, 1], [1]), /boxes\[2\] must be a finite number/);
});

test('decodeYolo says what it expected of an output that does not fit', async () => {
  const output = yoloOutput(1, { classes: 80, extras: 0, candidates: 8400, every: 32 });
  const small = yoloOutput(1, { classes: 3, extras: 0, candidates: 50, every: 1 });
  const pose = floats([1, 8, 1], 320, 320, 20, 10, 0.9, 325, 318, 1);
  for (const [tensor, classes, cause] of [
    [transposed(output), 80, /\[1, 8400, 84\] looks transposed/],
    [zeros(1, 25200, 85), 80, /looks transposed/],
    [transposed(small), 3, /scores from 0 to 1, .* may be transposed/],
    [zeros(1, 300, 6), 80, /suppresses its own boxes/],
    [zeros(1, 300, 38), 80, /suppresses its own boxes/],
    [floats([1, 5, 1], 1, 1, 1, 1, Infinity), 1, /scores Infinity/],
    [output, 81, /at least 85 rows for 81 classes, but is \[1, 84, 8400\]/],
    [pose, 4, /class 1 of \[1, 8, 1\] scores 325; .* fewer than 4 classes/],
    [zeros(2, 84, 100), 80, /a batch of 2; unstack it/],
    [zeros(1, 32, 160, 160), 80, /but is \[1, 32, 160, 160\]/],
  ]) {
    const { message } = await invalid(() => decodeYolo(mapping, tensor, { classes }), cause);
    ok(message.startsWith('output.dims must be [1, 4 + classes + extras, candidates]'), message);
  }
  await invalid(() => decodeYolo(mapping, output), /options.classes must be/);
});

test('decodeYolo never chooses a NaN score or a box that is not finite', () => {
  const rows = [
    [100, 200, NaN, 400],
    [320, 320, 320, 320],
    [10, 10, 10, Infinity],
    [10, 10, 10, 10],
    [NaN, NaN, 1, 1],
    [NaN, 0.5, 1, 1],
  ];
  const { indices, labels, scores } = decodeYolo(mapping, floats([6, 4], ...rows.flat()), { classes: 2 });
  same([[...indices], [...labels], [...scores]], [[1], [1], [0.5]]);
});

test('decodeYolo takes float16, few candidates with many keypoints, and none', () => {
  for (const count of [336, 1]) same(decodeYolo(mapping, zeros(1, 404, count), { classes: 1 }).extras.dims, [0, 399]);
  // 320, 320, 20, 10 and 0.75.
  const half = { type: 'float16', data: Uint16Array.of(0x5d00, 0x5d00, 0x4d00, 0x4900, 0x3a00), dims: [1, 5, 1] };
  equal(decodeYolo(mapping, half, { classes: 1 }).boxes, [155, 87.5, 165, 92.5]);
  const { boxes, extras } = decodeYolo(mapping, zeros(1, 37, 0), { classes: 1 });
  same([boxes.length, extras.dims], [0, [0, 32]]);
  same(instanceMasks(mapping, zeros(1, 32, 4, 4), { boxes, extras }), []);
});

test('decodeDetr never chooses NaN, and says what it expected', async () => {
  const boxes = floats([3, 4], ...Array(11).fill(0.5), NaN);
  const logits = floats([3, 3], NaN, 9, 0, 1e30, 0, -Infinity, 9, 0, 0);
  equal(decodeDetr(mapping, { logits, boxes }, { scores: 'softmax' }).indices, [1]);
  const { indices, labels } = decodeDetr(mapping, { logits, boxes }, { scores: 'sigmoid' });
  equal([...indices, ...labels], [1, 0, 0, 1]);

  const decode = (output) => () => decodeDetr(mapping, output, { scores: 'softmax' });
  const expected = /must be \[1, queries, classes\] and \[1, queries, 4\], but are/;
  await invalid(decode({ logits: zeros(1, 92, 100), boxes: zeros(1, 100, 4) }), expected);
  await invalid(decode({ logits: zeros(1, 100, 4), boxes: zeros(1, 100, 92) }), expected);
  await invalid(decode({ logits: zeros(2, 100, 92), boxes: zeros(2, 100, 4) }), /a batch of 2; unstack it/);
  await invalid(decode({ logits: zeros(1, 9, 1), boxes: zeros(1, 9, 4) }), /at least 2 classes for a softmax/);
  await invalid(decode({ logits, pred_boxes: boxes }), /output.boxes must be a tensor/);
  await invalid(() => decodeDetr(mapping, { logits, boxes }), /options.scores must be .*'softmax', 'sigmoid'/);
});

test('each instance mask is the whole map through mapToSource, cut to its box', async () => {
  const size = { width: 64, height: 48 };
  const cases = [
    { spec: presets.yolo, source: { width: 333, height: 207 } },
    { spec: presets.imagenet, source },
    { spec: { resize: size }, source, roi: { x: 50, y: 30, width: 101, height: 77 } },
    { spec: { resize: size }, source, region: { quad: [40, 20, 290, 45, 270, 160, 30, 130] } },
  ];
  const [planes, height, width, count, draw] = [5, 23, 37, 12, draws(1)];
  // Small integers make the combination exact, in any order.
  const prototypes = Int8Array.from(noise(1, planes * height * width), (level) => (level % 9) - 4);
  const extras = { data: Int8Array.from(noise(2, count * planes), (level) => (level % 7) - 3), dims: [count, planes] };
  const logitsOf = (index) =>
    Float32Array.from({ length: height * width }, (_, cell) => {
      const coefficients = extras.data.subarray(index * planes, (index + 1) * planes);
      return coefficients.reduce((sum, value, k) => sum + value * prototypes[k * height * width + cell], 0);
    });
  for (const item of cases) {
    const [m, sides] = [await mappingOf(item), [item.source.width, item.source.height]];
    const boxes = Float32Array.from(
      { length: 4 * count },
      (_, i) => (draw.real() * 0.7 + (i & 2) * 0.35 - 0.2) * sides[i % 2],
    );
    const masks = instanceMasks(m, { data: prototypes, dims: [1, planes, height, width] }, { boxes, extras });
    for (const [index, mask] of masks.entries()) {
      const edges = [0, 1, 2, 3].map((i) => Math.min(Math.max(Math.ceil(boxes[4 * index + i]), 0), sides[i % 2]));
      equal([mask.x, mask.y, mask.x + mask.width, mask.y + mask.height], edges);
      const whole = mapToSource(m, { data: logitsOf(index), dims: [height, width] }, { reduce: { above: 0 } }).data;
      const at = (_, i) => whole[(mask.y + Math.floor(i / mask.width)) * sides[0] + mask.x + (i % mask.width)];
      equal(
        mask.data,
        Array.from({ length: mask.width * mask.height }, at),
        `mask ${index} of ${JSON.stringify(item)}`,
      );
    }
  }
});

test('instanceMasks gives an empty mask for a box in the padding or a reversed one, and refuses what does not fit', async () => {
  const found = decodeYolo(mapping, floats([1, 6, 1], 320, 50, 20, 10, 0.9, 1), { classes: 1 });
  close(instanceMasks(mapping, zeros(1, 1, 8, 8), found)[0].dims, [0, 10], 0);
  close(instanceMasks(mapping, zeros(1, 1, 8, 8), { ...found, boxes: [9, 0, 5, 2] })[0].dims, [2, 0], 0);
  const expected = /\[1, coefficients, h, w\] and \[n, coefficients\], but are \[1, 8, 8, 1\] and \[1, 1\]/;
  await invalid(() => instanceMasks(mapping, zeros(1, 8, 8, 1), found), expected);
  await invalid(() => instanceMasks(mapping, zeros(1, 1, 8, 8), { ...found, boxes: [] }), /4 numbers for each row/);
  await invalid(() => instanceMasks(mapping, zeros(1, 1, 8, 8), { boxes: [] }), /found.extras must be the mask/);
  const huge = { ...mapping, source: { width: 32768, height: 32768 } };
  const whole = { boxes: [0, 0, 32768, 32768, 0, 0, 32768, 32768], extras: zeros(2, 1) };
  await fails(() => instanceMasks(huge, zeros(1, 1, 8, 8), whole), 'too-large', /the masks have 2147483648 bytes/);
});
