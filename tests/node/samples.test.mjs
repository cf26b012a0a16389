// What `SampleTransform` draws and refuses. `python.test.mjs` holds its results to torchvision's.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SampleTransform, init } from 'tensorprep';
import { close, equal, fails, fixtureJson } from '../support/check.mjs';
import { noise } from '../support/seeded.mjs';

await init();

const size = { width: 40, height: 30 };
const image = { data: noise(1, 3 * 30 * 40), dims: [3, 30, 40] };
const EVERYTHING = {
  crop: { width: 16, height: 12, scale: [0.3, 1] },
  flip: 'both',
  rotate90: true,
  colorJitter: { brightness: 0.4, contrast: [1, 2], saturation: 1.5, hue: 0.1 },
};

function drawsOf(options, count = 4000) {
  const transform = new SampleTransform({ ...options, seed: 1 });
  return Array.from({ length: count }, () => transform.sample(size));
}

test('flips, turns, factors and the order of the colours are drawn evenly', () => {
  const drawn = drawsOf(EVERYTHING);
  const share = (matches) => drawn.filter(matches).length / drawn.length;
  close([share((each) => each.horizontalFlip), share((each) => each.verticalFlip)], [0.5, 0.5], 0.03);
  close(
    [0, 1, 2, 3].map((turns) => share((each) => each.quarterTurns === turns)),
    Array(4).fill(0.25),
    0.03,
  );
  assert.equal(new Set(drawn.map((each) => each.colorSteps.map(({ op }) => op).join())).size, 24);
  const ranges = { brightness: [0.6, 1.4], contrast: [1, 2], saturation: [0, 2.5], hue: [-0.1, 0.1] };
  for (const [name, range] of Object.entries(ranges)) {
    const factors = drawn.map((each) => each.colorSteps.find(({ op }) => op === name).factor);
    close([Math.min(...factors), Math.max(...factors)], range, 0.01, name);
  }
});

test('a plain crop takes every offset, and nothing else happens unasked', () => {
  const drawn = drawsOf({ crop: { width: 37, height: 29 } }, 200);
  assert.equal(new Set(drawn.map(({ crop }) => `${crop.x},${crop.y}`)).size, 4 * 2);
  assert.ok(drawn.every((each) => !each.size && !each.horizontalFlip && !each.verticalFlip && !each.quarterTurns));
  equal(new SampleTransform().run({ image }).image.data, image.data);
});

test("every result has the crop's size, even where it fits only one way up", () => {
  for (const crop of [EVERYTHING.crop, { width: 16, height: 12 }, { width: 36, height: 12 }]) {
    const transform = new SampleTransform({ crop, rotate90: true, seed: 2 });
    for (let i = 0; i < 20; i++) assert.deepEqual(transform.run({ image }).image.dims, [3, crop.height, crop.width]);
  }
});

test('a box stays around its patch of the mask', () => {
  const mask = { data: new Uint8Array(30 * 40), dims: [30, 40] };
  for (let y = 10; y < 20; y++) mask.data.fill(9, 40 * y + 14, 40 * y + 22);
  const transform = new SampleTransform({ ...EVERYTHING, crop: { width: 24, height: 20 }, seed: 3 });
  for (let i = 0; i < 50; i++) {
    const moved = transform.run({ image, mask, boxes: [14, 10, 22, 20] });
    const [x0, y0, x1, y1] = moved.boxes;
    const isInside = (x, y) => x >= x0 && x < x1 && y >= y0 && y < y1;
    equal(
      moved.mask.data,
      moved.mask.data.map((_, at) => (isInside(at % 24, Math.floor(at / 24)) ? 9 : 0)),
    );
  }
});

test('a seed repeats its draws, a key needs no order, and a failed call uses none up', async () => {
  const [first, second] = [1, 2].map(() => new SampleTransform({ ...EVERYTHING, seed: 5 }));
  const keyed = first.sample(size, { epoch: 1, index: 2 });
  await fails(() => first.run({ image, boxes: [1] }), 'invalid-argument', /boxes must have 4 numbers for each/);
  assert.deepEqual(first.run({ image }).params, second.sample(size));
  assert.deepEqual(second.sample(size, { epoch: 1, index: 2 }), keyed);
  assert.notDeepEqual(second.sample(size, { epoch: 2, index: 1 }), keyed);
});

test('saved parameters replay, other keys are kept, and the input stays as it is', async () => {
  const params = await fixtureJson('saved/sample-params');
  const sample = { image: { data: Uint8Array.of(1, 2, 3, 4, 5, 6), dims: [1, 2, 3] }, boxes: [], labels: [7] };
  const result = new SampleTransform().apply(sample, params);
  equal(result.image.data, [4, 10, 6, 12]);
  equal(sample.image.data, [1, 2, 3, 4, 5, 6]);
  assert.deepEqual([result.boxes, result.labels], [new Float32Array(), [7]]);
});

test('bad options, parameters and samples are refused by name', async () => {
  const apply = (sample, params = {}) => new SampleTransform().apply(sample, params);
  const brighter = { colorSteps: [{ op: 'brightness', factor: 2 }] };
  for (const [action, pattern] of [
    [() => new SampleTransform({ flip: true }), /options\.flip/],
    [() => new SampleTransform({ crop: { ...size, ratio: [1, 2] } }), /scale must be given with a ratio/],
    [() => new SampleTransform({ colorJitter: { hue: 0.6 } }), /options\.colorJitter\.hue/],
    [() => new SampleTransform({ crop: { width: 41, height: 1 } }).run({ image }), /image is only.*pad it/],
    [() => apply({ image }, { crop: { x: 39, y: 0, width: 2, height: 1 } }), /params\.crop/],
    [() => apply({ image }, { quarterTurns: 4 }), /params\.quarterTurns/],
    [() => apply({ image: { ...image, dims: [90, 40] } }), /image\.dims must be \[C, H, W\]/],
    [() => apply({ image, mask: { ...image, dims: [3, 40, 30] } }), /mask\.dims must end in the image's 30, 40/],
    [() => apply({ image: { ...image, dims: [2, 45, 40] } }, brighter), /1 or 3/],
  ]) {
    await fails(action, 'invalid-argument', pattern);
  }
});

const row = (...values) => ({ data: Uint8Array.from(values), dims: [1, 1, values.length] });
const flipped = (labels) => new SampleTransform().apply({ image: row(1, 2, 3), ...labels }, { horizontalFlip: true });

test('masks and keypoints move, beside the image and inside a target', () => {
  const keypoints = { data: Float32Array.of(0, 0, 2), dims: [1, 1, 3] };
  const labels = { masks: row(7, 0, 0), boxes: [0, 0, 1, 1], keypoints, labels: [4] };
  for (const moved of [flipped(labels), flipped({ target: labels }).target]) {
    equal(
      [...moved.masks.data, ...moved.boxes, ...moved.keypoints.data, ...moved.labels],
      [0, 0, 7, 2, 0, 3, 1, 2, 0, 2, 4],
    );
  }
  equal(labels.masks.data, [7, 0, 0]);
  equal(flipped({ masks: [row(7, 0, 0), row(0, 5, 6)] }).masks[1].data, [6, 5, 0]);
  assert.deepEqual(flipped({ masks: { data: new Uint8Array(), dims: [0, 1, 3] } }).masks.dims, [0, 1, 3]);
});

test('other coordinates and pixels are refused by name, unless nothing moves', async () => {
  for (const [labels, pattern] of [
    [{ bboxes: [[0, 0, 1, 1]] }, /^bboxes would be left behind.* as boxes \(x0, y0, x1, y1/],
    [{ target: { boxes: [], bboxes: [0, 0, 1, 1] } }, /^target\.bboxes would/],
    [{ target: [{ bbox: [0, 0, 1, 1] }] }, /^target\[0\]\.bbox would/],
    [{ objects: { boxes: [0, 0, 1, 1] } }, /^objects\.boxes would/],
    [{ gt_masks: [row(1, 0, 0)] }, /^gt_masks would/],
    [{ boundingBoxes: [0, 0, 1, 1] }, /^boundingBoxes would/],
    [{ flow: { data: new Float32Array(6), dims: [1, 3, 2] } }, /^flow would/],
    [{ photo: { data: new Uint8Array(12), width: 3, height: 1 } }, /^photo would/],
    [{ depth: row(1, 0, 0) }, /^depth would be left behind.* in masks/],
    [{ target: row(1, 0, 0) }, /^target would/],
  ]) {
    const sample = { image: row(1, 2, 3), ...labels };
    // Whatever is drawn.
    const transform = new SampleTransform({ flip: 'horizontal', seed: 1 });
    for (let index = 0; index < 8; index++)
      await fails(() => transform.run(sample, { index }), 'invalid-argument', pattern);
    const [key] = Object.keys(labels);
    assert.deepEqual(Object.keys(new SampleTransform({ colorJitter: { hue: 0.1 } }).run(sample)), [
      'image',
      key,
      'params',
    ]);
  }
  await fails(() => flipped({ keypoints: [0, 0, 2, 1, 0, 2] }), 'invalid-argument', /^keypoints must be a tensor/);
  const kept = { target: 3, bboxes: [], maskPath: 'a.png', attention_mask: [1, 1], meta: { size: [1, 3] }, mask: null };
  assert.deepEqual({ ...flipped(kept), image: undefined }, { ...kept, image: undefined });
});

test('channels last, and floats that a change of colour would clamp, are refused', async () => {
  for (const dims of [
    [30, 40, 3],
    [30, 30, 4],
    [1, 90, 40, 1],
  ]) {
    await fails(() => flipped({ image: { ...image, dims } }), 'invalid-argument', /looks like \[H, W, C\]/);
  }
  const brighten = (...values) =>
    new SampleTransform().apply(
      { image: { data: Float32Array.from(values), dims: [1, 1, values.length] } },
      { colorSteps: [{ op: 'brightness', factor: 2 }] },
    );
  await fails(() => brighten(0, 255), 'invalid-argument', /image\.data\[1\] must be from 0 to 1.* is 255/);
  await fails(() => brighten(-1, 1), 'invalid-argument', /image\.data\[0\].*normalise afterwards/);
  // As after a bicubic resize.
  equal(brighten(-0.125, 0.25, 1.125).image.data, [0, 0.5, 1]);
});
