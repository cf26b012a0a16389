import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Stitcher, TileDataset, gridWindows, init, memoryBytes, rasterFromTensor } from 'tensorprep';
import { close, equal, fails } from '../support/check.mjs';
import { draws, uniform } from '../support/seeded.mjs';

await init();

const invalid = (action, pattern) => fails(action, 'invalid-argument', pattern);
const tile = (values, ...dims) => ({ data: Float32Array.from(values), dims });
const row = (x, width, y = 0) => ({ x, y, width, height: 1 });

/** Cuts a tensor into tiles and stitches them, flushing before each if `flushes` says so. */
async function roundTrip(tensor, grid, blend, flushes = () => false) {
  const [channels, height, width] = tensor.dims;
  const image = rasterFromTensor(tensor);
  const dataset = new TileDataset([{ image }], gridWindows(image, grid), { imageValue: NaN });
  const stitcher = new Stitcher(image, { channels, blend });
  const parts = [];
  for (let index = 0; index < dataset.length; index++) {
    const sample = await dataset.get(index);
    if (flushes()) parts.push(stitcher.flush(sample.window.y));
    stitcher.add(sample.window, sample.image);
  }
  const whole = new Float32Array(tensor.data.length);
  let next = 0;
  for (const { data, dims, y } of [...parts, stitcher.result()]) {
    assert.deepEqual([y, dims[0], dims[2]], [next, channels, width]);
    const area = dims[1] * width;
    for (let c = 0; c < channels; c++) whole.set(data.subarray(c * area, (c + 1) * area), (c * height + y) * width);
    next += dims[1];
  }
  assert.equal(next, height);
  return whole;
}

for (const edge of ['shift', 'pad']) {
  for (const blend of ['average', 'hann']) {
    test(`a 10x7 ramp has no seams and no black border (${edge}, ${blend})`, async () => {
      const ramp = tile(Array(70).keys(), 1, 7, 10);
      equal(await roundTrip(ramp, { size: 4, stride: 3, edge }, blend), ramp.data);
    });

    test(`cutting then stitching gives the raster back exactly (${edge}, ${blend})`, async () => {
      const { integer, chance } = draws(edge.length + 10 * blend.length);
      for (let round = 0; round < 100; round++) {
        // One round in ten spans several strips.
        const [most, least] = round % 10 ? [24, 1] : [400, 40];
        const dims = [integer(1, 3), integer(least, most), integer(least, most)];
        const tensor = { data: uniform(round, dims[0] * dims[1] * dims[2]).map((v) => v * 1e4), dims };
        const size = { width: integer(least, most), height: integer(least, most) };
        const stride = { width: integer(least, size.width), height: integer(least, size.height) };
        equal(await roundTrip(tensor, { size, stride, edge }, blend, () => chance(0.3)), tensor.data);
      }
    });
  }
}

test('tiles that disagree give their weighted mean, with NaN where there is none', () => {
  const { integer, chance } = draws(3);
  for (let round = 0; round < 200; round++) {
    const [channels, height, width] = [integer(1, 3), integer(1, 20), integer(1, 35)];
    const blend = round % 2 ? 'hann' : undefined;
    const taper = (i, n) => (blend ? Math.sin((Math.PI * (i + 0.5)) / n) ** 2 : 1);
    const stitcher = new Stitcher({ width, height }, { channels, blend });
    const [sums, weights] = [0, 0].map(() => new Float64Array(channels * height * width));
    for (let count = integer(0, 12); count > 0; count--) {
      const window = {
        x: integer(0, width - 1),
        y: integer(0, height - 1),
        width: integer(1, 33),
        height: integer(1, 20),
      };
      const [h, w] = [window.height + integer(0, 2), window.width + integer(0, 2)];
      const data = uniform(100 * round + count, channels * h * w);
      stitcher.add(
        window,
        {
          data: chance() ? data : Float64Array.from(data),
          dims: [...(chance() ? [1] : []), channels, h, w],
        },
        { padded: true },
      );
      data.forEach((value, i) => {
        const [c, y, x] = [Math.floor(i / w / h), Math.floor(i / w) % h, i % w];
        if (x >= Math.min(window.width, width - window.x) || y >= Math.min(window.height, height - window.y)) return;
        const at = (c * height + window.y + y) * width + window.x + x;
        const weight = taper(x, window.width) * taper(y, window.height);
        sums[at] += weight * value;
        weights[at] += weight;
      });
    }
    close(
      stitcher.result().data,
      sums.map((sum, i) => sum / weights[i]),
      1e-6,
    );
  }
});

test('infinities and NaN blend as they do in a sum', () => {
  const stitcher = new Stitcher({ width: 6, height: 1 }, { channels: 1 });
  stitcher.add(row(0, 6), tile([-Infinity, Infinity, 1, Infinity, NaN, 3e38], 1, 1, 6));
  stitcher.add(row(0, 6), tile([-Infinity, 1, Infinity, -Infinity, 1, -3e38], 1, 1, 6));
  equal(stitcher.result().data, [-Infinity, Infinity, Infinity, NaN, NaN, 0]);
});

test('flushed rows are handed over once, and then refused', async () => {
  const stitcher = new Stitcher({ width: 2, height: 3 }, { channels: 1 });
  stitcher.add({ x: 0, y: 0, width: 1, height: 2 }, tile([1, 2], 1, 2, 1));
  assert.deepEqual(stitcher.flush(1), { type: 'float32', data: Float32Array.of(1, NaN), dims: [1, 1, 2], y: 0 });
  for (const y of [1, 0]) assert.deepEqual(stitcher.flush(y).dims, [1, 0, 2]);
  await invalid(() => stitcher.add(row(0, 1), tile([9], 1, 1, 1)), /^window\.y must be at least 1, .* but is 0/);
  stitcher.add(row(0, 2, 1), tile([4, 5], 1, 1, 2));
  equal(stitcher.result().data, [3, 5, NaN, NaN]);
  assert.deepEqual(stitcher.result().dims, [1, 0, 2]);
});

test('a huge raster costs only the rows in hand, and none of them in wasm', async () => {
  const [before, size] = [memoryBytes(), { width: 2 ** 20, height: 2 ** 30 }];
  const stitcher = new Stitcher(size, { channels: 1 });
  // Together these rows are past the limit on what is held, so each must really be freed.
  for (let y = 0; y < 520; y++) {
    stitcher.add(row(size.width - 1, 1, y), tile([y], 1, 1, 1));
    assert.equal(stitcher.flush(y + 1).data.at(-1), y);
  }
  assert.equal(memoryBytes(), before);
  await fails(() => stitcher.result(), 'too-large', /past the limit/);
  const tall = () => stitcher.add({ x: 0, y: 520, width: 1, height: 600 }, tile(Array(600), 1, 600, 1));
  await fails(tall, 'too-large', /^the rows not yet flushed would take 5033164800 bytes/);
  assert.equal(stitcher.flush(521).y, 520);
});

test('bad input is refused, and changes nothing', async () => {
  const size = { width: 2, height: 1 };
  await invalid(() => new Stitcher(size), /^options\.channels must be/);
  await invalid(() => new Stitcher(size, { channels: 1, blend: 'max' }), /^options\.blend must be one of/);
  await invalid(() => new Stitcher(size, { channels: 1, mode: 1 }), /unknown key 'mode'/);
  await invalid(() => new Stitcher({ width: 2 }, { channels: 1 }), /^size\.height must be/);
  await fails(() => new Stitcher({ width: 2 ** 30, height: 1 }, { channels: 1 }), 'too-large', /past the limit/);

  const stitcher = new Stitcher(size, { channels: 1 });
  const good = tile([1, 2], 1, 1, 2);
  stitcher.add(row(0, 2), good);
  await invalid(() => stitcher.add(row(0, 2), tile([9], 1, 1, 1)), /^tile\.dims must be \[1, 1, 2\].* are \[1, 1, 1\]/);
  await invalid(() => stitcher.add(row(0, 1), tile([9, 9], 2, 1, 1)), /^tile\.dims must be \[1, 1, 1\]/);
  await invalid(() => stitcher.add(row(0, 1), tile([9, 9], 2, 1, 1, 1)), /or \[1, C, H, W\]/);
  await invalid(() => stitcher.add(row(0, 2), tile([9], 1, 1, 2)), /^tile\.data has 1 elements/);
  await invalid(() => stitcher.add(row(2, 2), good), /^window must start inside the 2x1 raster/);
  await invalid(() => stitcher.add(row(0.5, 2), good), /^window\.x must be/);
  for (const y of [-1, 2, NaN, undefined])
    await invalid(() => stitcher.flush(y), /^y must be a whole number from 0 to 1/);
  equal(stitcher.result().data, [1, 2]);

  stitcher.dispose();
  stitcher[Symbol.dispose]();
  await fails(() => stitcher.add(row(0, 2), good), 'disposed', /Stitcher/);
  await fails(() => stitcher.result(), 'disposed', /Stitcher/);
});

test('two tiles of very different sizes of value blend alike in either order', () => {
  const [size, side] = [{ width: 64, height: 64 }, 64];
  const tile = (value) => ({ data: new Float32Array(side * side).fill(value), dims: [1, side, side] });
  for (const blend of ['hann', 'average']) {
    const blended = (order) => {
      const stitcher = new Stitcher({ ...size, width: 96 }, { channels: 1, blend });
      for (const [x, value] of order) stitcher.add({ x, y: 0, ...size }, tile(value));
      return stitcher.result().data;
    };
    const tiles = [
      [0, -1e9],
      [32, 1],
    ];
    const [forward, backward] = [blended(tiles), blended(tiles.toReversed())];
    const weight = (i) => (i < 0 || i >= side ? 0 : blend === 'hann' ? Math.sin((Math.PI * (i + 0.5)) / side) ** 2 : 1);
    forward.forEach((value, i) => {
      const [left, right] = [weight(i % 96), weight((i % 96) - 32)];
      const expected = (-1e9 * left + right) / (left + right);
      assert.equal(value, backward[i]);
      assert.ok(Math.abs(value - expected) <= 1e-6 * Math.abs(expected), `[${i}] is ${value}, not ${expected}`);
    });
  }
});
