import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { TileDataset, init, rasterFromTensor } from 'tensorprep';
import { segmentationLoaders } from '../../examples/segmentation-loaders.mjs';
import { digest, equal, fails, fixture } from '../support/check.mjs';
import { draws, noise, uniform } from '../support/seeded.mjs';

await init();

const invalid = (action, pattern) => fails(action, 'invalid-argument', pattern);
const bytes = (seed, ...dims) => ({ data: noise(seed, dims[0] * dims[1] * dims[2]), dims });
const square = (side, x = 0, y = 0) => ({ x, y, width: side, height: side });

/** The `[tensor, band]` planes under a window, pixel by pixel. */
function cut(planes, { x, y, width, height }, scale, fill) {
  return new Float32Array(planes.length * height * width).map((_, i) => {
    const [{ data, dims }, band] = planes[Math.floor(i / width / height)];
    const [row, column] = [y + (Math.floor(i / width) % height), x + (i % width)];
    return row < dims[1] && column < dims[2] ? Number(data[(band * dims[1] + row) * dims[2] + column]) * scale : fill;
  });
}

test('a sample is read, concatenated, picked, scaled and filled, in that order', async () => {
  const { integer, pick, chance } = draws(2);
  const types = [Uint8Array, Int8Array, Uint16Array, Int32Array, Float32Array, Float64Array];
  for (let round = 0; round < 200; round++) {
    // One round in ten takes several strips and pieces.
    const most = round % 10 ? 12 : 200;
    const [width, height] = [integer(1, most), integer(1, most)];
    const images = Array.from({ length: integer(1, 3) }, (_, i) => {
      const dims = [integer(1, 3), height, width];
      return { data: pick(types).from(uniform(round + i, dims[0] * height * width), (v) => v * 1e9), dims };
    });
    const mask = { data: BigInt64Array.from(noise(round, height * width), BigInt), dims: [1, height, width] };
    const planes = images.flatMap((image) => Array.from({ length: image.dims[0] }, (_, band) => [image, band]));
    const bands = chance() ? Array.from({ length: integer(1, 4) }, () => integer(0, planes.length - 1)) : undefined;
    const scale = pick([undefined, 1 / 255, -1e-4]);
    const window = { x: integer(0, width - 1), y: integer(0, height - 1) };
    Object.assign(window, { width: integer(1, most), height: integer(1, most), raster: 1 });

    // These rasters refuse any read outside their bounds.
    const scene = { image: images.map(rasterFromTensor), mask: rasterFromTensor({ ...mask, dims: [height, width] }) };
    const decoy = { image: rasterFromTensor(bytes(0, 9, 1, 1)) };
    const sample = await new TileDataset([decoy, scene], [window], {
      bands,
      scale,
      imageValue: NaN,
      maskValue: -1,
    }).get(0);
    const picked = bands?.map((band) => planes[band]) ?? planes;
    const sides = [window.height, window.width];
    assert.deepEqual(
      [sample.image.dims, sample.mask.dims],
      [
        [picked.length, ...sides],
        [1, ...sides],
      ],
    );
    equal(sample.image.data, cut(picked, window, scale ?? 1, NaN), 'image');
    equal(sample.mask.data, cut([[mask, 0]], window, 1, -1), 'mask');
    assert.deepEqual(sample.window, window);
  }
});

test("a scale of 1 / 255 equals torch's division", async () => {
  const expected = (await fixture('tiles')).find(({ kind }) => kind === 'scale').digest;
  for (const Type of [Uint8Array, Int32Array, Float32Array]) {
    const image = rasterFromTensor({ data: new Type(256).map((_, i) => i), dims: [16, 16] });
    const sample = await new TileDataset([{ image }], [square(16)], { scale: 1 / 255 }).get(0);
    assert.deepEqual(Object.keys(sample), ['image', 'window']);
    assert.equal(await digest(sample.image.data), expected);
  }
});

test('a window at the far corner of the largest raster is clipped, and unpicked rasters are not read', async () => {
  const [side, asked] = [2 ** 30, []];
  const read = async (window) => (asked.push(window), { data: Uint8Array.of(7), dims: [1, 1, 1] });
  const raster = { width: side, height: side, bands: 1, read };
  const dataset = new TileDataset([{ image: [raster, raster] }], [square(2, side - 1, side - 1)], { bands: [1] });
  equal((await dataset.get(0)).image.data, [7, 0, 0, 0]);
  assert.deepEqual(asked, [square(1, side - 1, side - 1)]);
});

test('transforms run in call order however the reads finish, and may call get', async () => {
  const source = rasterFromTensor(bytes(1, 1, 1, 4));
  const image = { ...source, read: (window) => sleep(15 - 5 * window.x).then(() => source.read(window)) };
  const order = [];
  const transform = async ({ window: { x } }) => (order.push(x), x === 2 ? 10 * (await dataset.get(3)) : x);
  const windows = [0, 1, 2, 3].map((x) => square(1, x));
  const dataset = new TileDataset([{ image }], windows, { transform });
  assert.deepEqual(await Promise.all([0, 1, 2].map((index) => dataset.get(index))), [0, 1, 30]);
  assert.deepEqual(order, [0, 1, 2, 3]);
});

test("later changes to the caller's windows, or to a sample's, do not reach the dataset", async () => {
  const windows = [square(1, 1)];
  const dataset = new TileDataset([{ image: rasterFromTensor(bytes(1, 1, 2, 2)) }], windows);
  windows.pop().x = 0;
  (await dataset.get(0)).window.x = 0;
  assert.deepEqual([dataset.length, (await dataset.get(0)).window], [1, square(1, 1)]);
});

test('errors from reads and transforms pass through unchanged', async () => {
  const [boom, image] = [['not', 'ours'], rasterFromTensor(bytes(1, 1, 2, 2))];
  const fail = () => {
    throw boom;
  };
  const broken = { ...image, read: fail };
  const isBoom = (error) => error === boom;
  await assert.rejects(new TileDataset([{ image: [broken, broken], mask: broken }], [square(2)]).get(0), isBoom);
  await assert.rejects(new TileDataset([{ image }], [square(2)], { transform: fail }).get(0), isBoom);
});

test('bad scenes, windows and options are refused before any read', async () => {
  const [image, other] = [rasterFromTensor(bytes(1, 3, 4, 5)), rasterFromTensor(bytes(1, 1, 5, 4))];
  const make =
    (scene, window = square(2), options = {}) =>
    () =>
      new TileDataset([scene], [window], options);
  await invalid(make({ image, mask: other }), /^scenes\[0\]\.mask must be 5x4 like its image, but is 4x5/);
  await invalid(make({ image: [image, other] }), /^scenes\[0\]\.image\[1\] must be 5x4/);
  await invalid(make({ image, mask: image }), /^scenes\[0\]\.mask\.bands must be 1, but is 3/);
  await invalid(make({ image: [] }), /^scenes\[0\]\.image must be an array of at least 1/);
  await invalid(make({ image: { ...image, read: 1 } }), /^scenes\[0\]\.image\.read must be a function/);
  await invalid(make({ image: bytes(1, 1, 1, 1) }), /^scenes\[0\]\.image\.width must be/);
  await invalid(make(null), /^scenes\[0\] must be an object/);
  await invalid(
    make({ image }, square(2, 5)),
    /^windows\[0\] must start inside the 5x4 raster, but is 2x2 at \(5, 0\)/,
  );
  await invalid(make({ image }, square(2, -1)), /^windows\[0\]\.x must be/);
  await invalid(make({ image }, square(0)), /^windows\[0\]\.width must be/);
  await invalid(make({ image }, { ...square(2), raster: 1 }), /^windows\[0\]\.raster must be .* 0 to 0, but is 1/);
  await fails(make({ image }, square(2 ** 21)), 'too-large', /^windows\[0\]\.width is 2097152, past the limit/);
  await fails(() => make({ image }, square(100_000))().get(0), 'too-large', /past the limit/);
  await fails(() => new TileDataset([{ image }], Object.assign([], { length: 1e8 })), 'too-large', /^windows has/);
  for (const [options, pattern] of [
    [{ bands: [0, 3] }, /^options\.bands\[1\] must be a whole number from 0 to 2, but is 3/],
    [{ bands: [] }, /^options\.bands must be an array of at least 1/],
    [{ scale: NaN }, /^options\.scale must be a finite number/],
    [{ imageValue: 1e39 }, /^options\.imageValue must be a number that float32 can hold/],
    [{ maskValue: '0' }, /^options\.maskValue must be/],
    [{ transform: 1 }, /^options\.transform must be a function/],
    [{ band: 1 }, /unknown key 'band'/],
  ]) {
    await invalid(make({ image }, square(2), options), pattern);
  }
  await invalid(() => make({ image })().get(1), /^index must be a whole number from 0 to 0, but is 1/);
});

test('a read of the wrong shape is refused', async () => {
  const get = (result) =>
    new TileDataset([{ image: { width: 4, height: 4, bands: 3, read: async () => result } }], [square(2)]).get(0);
  await invalid(
    () => get(bytes(1, 2, 2, 3)),
    /^scenes\[0\]\.image\.read\(\)\.dims must be \[3, 2, 2\], but are \[2, 2, 3\]/,
  );
  await invalid(() => get(undefined), /read\(\) must be a tensor/);
});

test('a raster over a tensor refuses other ranks, reads outside it, and a transferred array', async () => {
  await invalid(() => rasterFromTensor({ data: new Uint8Array(4), dims: [4] }), /^tensor\.dims must be/);
  const tensor = bytes(1, 1, 4, 4);
  const raster = rasterFromTensor(tensor);
  await invalid(() => raster.read(square(2, 3)), /^window must lie inside the 4x4 raster/);
  structuredClone(tensor.data, { transfer: [tensor.data.buffer] });
  await invalid(() => raster.read(square(2)), /^tensor\.data has 0 elements/);
});

test('the segmentation recipe gives batches times batch size patches, and grids for the rest', async () => {
  const tensors = [bytes(1, 4, 30, 41), bytes(2, 4, 9, 20)].map((image) => [
    image,
    bytes(3, 1, ...image.dims.slice(1)),
  ]);
  const scenes = tensors.map(([image, mask]) => ({ image: rasterFromTensor(image), mask: rasterFromTensor(mask) }));
  const splits = { train: scenes, val: scenes, test: scenes.slice(0, 1) };
  const loaders = segmentationLoaders(splits, { patchSize: 16, batchSize: 4, trainBatches: 5, gridSize: 14 });
  const windowsOf = async (loader, side) => {
    const all = [];
    for await (const { image, mask, window } of loader) {
      assert.deepEqual(
        [image.dims, mask.dims],
        [3, 1].map((channels) => [window.length, channels, side, side]),
      );
      const planes = ({ raster }, layer, bands) => bands.map((band) => [tensors[raster][layer], band]);
      equal(
        image.data,
        window.flatMap((item) => [...cut(planes(item, 0, [0, 1, 2]), item, 1 / 255, 0)]),
      );
      equal(
        mask.data,
        window.flatMap((item) => [...cut(planes(item, 1, [0]), item, 1, 0)]),
      );
      all.push(...window);
    }
    return all;
  };
  const first = await windowsOf(loaders.train(0), 16);
  assert.equal(first.length, 5 * 4);
  assert.deepEqual(await windowsOf(loaders.train(0), 16), first);
  assert.notDeepEqual(await windowsOf(loaders.train(1), 16), first);
  assert.equal((await windowsOf(loaders.val, 14)).length, 3 * 3 + 2);
  assert.equal((await windowsOf(loaders.test, 14)).length, 3 * 3);
  assert.equal(segmentationLoaders(splits).train(0).length, 512);
});
