// What the fixtures of shapes leave out, and painted masks.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findShapes, init, maskToImageData } from 'tensorprep';
import { close, equal, fails, same } from '../support/check.mjs';
import { noise } from '../support/seeded.mjs';
// For its stand-in for `ImageData`.
import '../support/valid-calls.mjs';

await init();

const mapOf = (Type, height, width, valueAt) => ({
  data: Type.from({ length: height * width }, (_, i) => valueAt(i % width, Math.floor(i / width), i)),
  dims: [height, width],
});
const row = (data) => ({ data, dims: [1, data.length] });

test('every element type gives the same shapes, in rows longer than a chunk too', () => {
  const bits = noise(1, 9 * 2100).map((level) => level > 170);
  const expected = findShapes(mapOf(Float32Array, 9, 2100, (x, y, i) => bits[i]));
  assert.ok(expected.length > 500);
  for (const Type of [Uint8Array, Uint16Array, Int32Array, Float64Array]) {
    assert.deepEqual(findShapes({ data: Type.from(bits), dims: [9, 2100] }), expected, Type.name);
  }
  assert.deepEqual(findShapes({ type: 'bool', data: bits, dims: [1, 1, 9, 2100] }), expected);
});

test('minArea keeps an equal area, and expand moves each side by the area over the perimeter', () => {
  const map = mapOf(Float32Array, 30, 50, (x, y) => (x >= 10 && x <= 40 && y >= 10 && y <= 20 ? 0.75 : 0.25));
  same([findShapes(map, { minArea: 300 }).length, findShapes(map, { minArea: 300.5 }).length], [1, 0]);
  const [{ quad, area, score }] = findShapes(map, { expand: 2 });
  equal([...quad, area, score], [2.5, 2.5, 47.5, 2.5, 47.5, 27.5, 2.5, 27.5, 300, 0.75]);
});

test('a tilted line starts at the top of its left end', () => {
  for (const slope of [-2, -0.5, 0.5, 2]) {
    const isOnLine = (x, y) => Math.abs(y - 100 - slope * (x - 50)) < 6 && Math.abs(x - 50) < 40;
    const [{ quad }] = findShapes(mapOf(Uint8Array, 200, 100, isOnLine));
    close([(quad[3] - quad[1]) / (quad[2] - quad[0])], [slope], 1e-5);
    assert.ok(quad[2] - quad[0] > 70 && quad[7] > quad[1]);
  }
});

test('NaN is background and counts as 0, and a huge value spoils no other score', () => {
  const values = [-1e30, 0, 1, 1, 1, 0, Infinity, 0, 0, 1, NaN, 1, 0, 0];
  const scores = findShapes({ data: Float32Array.from(values), dims: [2, 7] }).map(({ score }) => score);
  equal(scores, [Infinity, 5 / 6]);
});

test('findShapes takes an empty map, and refuses several planes and too many shapes', async () => {
  same(findShapes({ data: new Uint8Array(), dims: [0, 5] }), []);
  const planes = { data: new Uint8Array(12), dims: [1, 3, 2, 2] };
  await fails(() => findShapes(planes), 'invalid-argument', /one plane, .* but is \[1, 3, 2, 2\]/);
  await fails(() => findShapes(row(Uint8Array.of(1)), { expand: -1 }), 'invalid-argument', /options.expand/);
  const specks = mapOf(Uint8Array, 2050, 2048, (x, y) => x % 2 && y % 2);
  await fails(() => findShapes(specks), 'too-large', /limit of 1048576 shapes; raise options.minArea/);
  same(findShapes(specks, { minArea: 1 }), []);
});

const alphas = (mask, options) => maskToImageData(mask, options).data.filter((_, i) => i % 4 === 3);

test('a matte becomes the alpha of its colour', () => {
  equal(maskToImageData(row(Float32Array.of(0.2))).data, [255, 255, 255, 51]);
  equal(maskToImageData(row(Uint8Array.of(0, 1)), { color: [1, 2, 3, 200] }).data, [1, 2, 3, 0, 1, 2, 3, 200]);
  equal(alphas(row(Float32Array.of(-1, 0, 0.5, 1, 7, NaN)), { color: [1, 2, 3, 100] }), [0, 0, 50, 100, 100, 0]);
  equal(alphas(row(Uint16Array.of(0, 1, 65535))), [0, 255, 0]);
  equal(alphas(row(BigInt64Array.of(0n, 1n))), [0, 255]);
  const levels = noise(1, 131 * 157);
  equal(alphas({ data: levels, dims: [1, 131, 157] }), levels);
  const late = new Uint8Array(20_000).fill(1).fill(2, -1);
  equal(alphas(row(late)), late);
});

test('labels take their colours from a palette, and others stay clear', () => {
  const [labels, palette] = [noise(1, 131 * 157), noise(2, 4 * 200)];
  const expected = Array.from(labels, (label) =>
    label < 200 ? [...palette.subarray(4 * label, 4 * label + 4)] : [0, 0, 0, 0],
  );
  for (const Type of [Uint8Array, Uint16Array, Int32Array, Float32Array]) {
    equal(maskToImageData({ data: Type.from(labels), dims: [131, 157] }, { palette }).data, expected.flat(), Type.name);
  }
  equal(alphas(row(Int32Array.of(-100, 65535, 2 ** 30, 0)), { palette: [1, 2, 3, 4] }), [0, 0, 0, 4]);
});

test('maskToImageData refuses what it would paint wrongly', async () => {
  const paint =
    (options, data = Uint8Array.of(1)) =>
    () =>
      maskToImageData(row(data), options);
  for (const label of [2, -1, 70_000]) {
    await fails(paint({}, Int32Array.of(label)), 'invalid-argument', /other than 0 and 1, so it needs options.palette/);
  }
  await fails(paint({ palette: [1, 2, 3] }), 'invalid-argument', /options.palette must be .* r, g, b and a/);
  await fails(paint({ color: [1, 0.5, 0] }), 'invalid-argument', /options.color\[1\] must be a whole number/);
  await fails(paint({ color: 'red' }), 'invalid-argument', /options.color must be \[r, g, b\]/);
  await fails(paint({ color: [1, 2, 3], palette: [1, 2, 3, 4] }), 'invalid-argument', /not both/);
});
