import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gridWindows, init, randomWindows } from 'tensorprep';
import { fails } from '../support/check.mjs';
import { draws } from '../support/seeded.mjs';

await init();

const lefts = (width, options) => gridWindows({ width, height: 1 }, options).map(({ x }) => x);

test('the last window of a grid is shifted inward, or overhangs', () => {
  assert.deepEqual(lefts(500, { size: 224 }), [0, 224, 276]);
  assert.deepEqual(lefts(500, { size: 224, edge: 'pad' }), [0, 224, 448]);
  for (const edge of ['shift', 'pad']) {
    assert.deepEqual(lefts(448, { size: 224, edge }), [0, 224]);
    assert.deepEqual(lefts(10, { size: 4, stride: 3, edge }), [0, 3, 6]);
    assert.deepEqual(lefts(3, { size: 4, stride: 1, edge }), [0]);
  }
  assert.deepEqual(lefts(10, { size: 2, stride: 7 }), [0, 7, 8]);
  assert.deepEqual(lefts(10, { size: 2, stride: 7, edge: 'pad' }), [0, 7]);
});

test('a grid is row-major, and takes a size and a stride for each axis', () => {
  const size = { width: 3, height: 2 };
  const corners = gridWindows({ width: 5, height: 3 }, { size, stride: { width: 2, height: 1 } });
  const at = (x, y) => ({ x, y, ...size });
  assert.deepEqual(corners, [at(0, 0), at(2, 0), at(0, 1), at(2, 1)]);
});

test('a grid with a stride up to its size covers every pixel, and no window twice', () => {
  const { integer, pick } = draws(1);
  for (let round = 0; round < 1000; round++) {
    const raster = { width: integer(1, 40), height: integer(1, 40) };
    const size = { width: integer(1, 20), height: integer(1, 20) };
    const stride = { width: integer(1, size.width), height: integer(1, size.height) };
    const edge = pick(['shift', 'pad']);
    const windows = gridWindows(raster, { size, stride, edge });
    const covered = new Uint8Array(raster.width * raster.height);
    for (const { x, y, width, height } of windows) {
      assert.deepEqual({ width, height }, size);
      assert.ok(x >= 0 && y >= 0 && x < raster.width && y < raster.height);
      if (edge === 'shift') assert.ok((!x || x + width <= raster.width) && (!y || y + height <= raster.height));
      for (let row = y; row < y + height; row++) {
        covered.fill(1, row * raster.width + x, row * raster.width + Math.min(raster.width, x + width));
      }
    }
    assert.ok(!covered.includes(0), JSON.stringify({ raster, size, stride, edge }));
    assert.equal(new Set(windows.map(({ x, y }) => `${x} ${y}`)).size, windows.length);
  }
});

test('random windows pick rasters by area, and every offset equally often', () => {
  const rasters = [
    { width: 6, height: 5 },
    { width: 2, height: 7 },
    { width: 4, height: 4 },
  ];
  const count = 60_000;
  const seen = new Map();
  for (const { raster, x, y, width, height } of randomWindows(rasters, { size: 4, count, seed: 5 })) {
    assert.deepEqual([width, height], [4, 4]);
    seen.set(`${raster} ${x} ${y}`, (seen.get(`${raster} ${x} ${y}`) ?? 0) + 1);
  }
  for (const [index, { width, height }] of rasters.entries()) {
    const [across, down] = [Math.max(width - 3, 1), Math.max(height - 3, 1)];
    const p = (width * height) / 60 / (across * down);
    for (let i = 0; i < across * down; i++) {
      const key = `${index} ${i % across} ${Math.floor(i / across)}`;
      assert.ok(Math.abs(seen.get(key) - count * p) < 4 * Math.sqrt(count * p * (1 - p)), key);
      seen.delete(key);
    }
  }
  assert.equal(seen.size, 0);
});

test('random windows can be replayed from their seed, and span the largest raster', () => {
  const rasters = [{ width: 2 ** 30, height: 2 ** 30 }];
  const windows = randomWindows(rasters, { size: 8, count: 100 });
  assert.deepEqual(randomWindows(rasters, { size: 8, count: 100, seed: windows.seed }), windows);
  assert.notDeepEqual(randomWindows(rasters, { size: 8, count: 100 }), windows);
  assert.ok(windows.some(({ x }) => x > 2 ** 29) && windows.every(({ x, y }) => Math.max(x, y) <= 2 ** 30 - 8));
  assert.deepEqual(randomWindows(rasters, { size: 8, count: 0 }), []);
});

test('bad windows are refused', async () => {
  const raster = { width: 100_000, height: 100_000 };
  const invalid = (action, pattern) => fails(action, 'invalid-argument', pattern);
  for (const stride of [0, -1, 1.5, NaN, '2', null]) {
    await invalid(() => gridWindows(raster, { size: 4, stride }), /^options\.stride must be a whole number/);
  }
  await invalid(() => gridWindows(raster), /^options must be an object/);
  await invalid(() => gridWindows(raster, {}), /^options\.size must be/);
  await invalid(() => gridWindows(raster, { size: 4, overlap: 1 }), /unknown key 'overlap'/);
  await invalid(() => gridWindows(raster, { size: 4, edge: 'drop' }), /^options\.edge must be one of/);
  await invalid(() => gridWindows({ width: 0, height: 4 }, { size: 4 }), /^raster\.width must be/);
  await fails(() => gridWindows(raster, { size: 1 }), 'too-large', /gives 10000000000 windows, past the limit of/);
  await invalid(() => randomWindows([], { size: 4, count: 1 }), /^rasters must be an array of at least 1/);
  await invalid(() => randomWindows([raster, null], { size: 4, count: 1 }), /^rasters\[1\] must be an object/);
  await invalid(() => randomWindows([raster], { size: 4, count: 0.38 }), /^options\.count must be.*0\.38/);
  await invalid(() => randomWindows([raster], { size: 4, count: 1, seed: -1 }), /^options\.seed must be/);
  await fails(() => randomWindows([raster], { size: 4, count: 1e9 }), 'too-large', /^options\.count is 1000000000/);
});
