// Scenes as they really come: with nodata, at several resolutions, or as a photo.
import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import { DataLoader, Scaler, Stitcher, TileDataset, gridWindows, init, interpolate } from 'tensorprep';
import { mergeBoxes, rasterFromSource, rasterFromTensor, resampleRaster } from 'tensorprep';
import { close, equal, fails } from '../support/check.mjs';
import { draws, noisePixels, skewed } from '../support/seeded.mjs';

await init();

const whole = ({ width, height }) => ({ x: 0, y: 0, width, height });
const row = (data) => rasterFromTensor({ data, dims: [1, data.length] });

test('clipped windows hold each pixel once, so a fit over them is that of the raster', async () => {
  const tensor = skewed(1, 'uint16', 1, 23, 31);
  const image = rasterFromTensor(tensor);
  for (const size of [1, 8, 23, 40]) {
    const windows = gridWindows(image, { size, edge: 'clip' });
    const scaler = await new Scaler({ axes: [0, 2, 3] }).fit(new DataLoader(new TileDataset([{ image }], windows)));
    const { count, mean } = scaler.toJSON().state;
    close([...count, ...mean], [23 * 31, tensor.data.reduce((a, b) => a + b) / (23 * 31)], 1e-8);
  }
  const spans = gridWindows({ width: 10, height: 1 }, { size: 4, stride: 3, edge: 'clip' });
  assert.deepEqual(
    spans.map(({ x, width }) => [x, width]),
    [
      [0, 4],
      [3, 4],
      [6, 4],
    ],
  );
});

test('nodata is matched as stored, before the scale, and never in the mask', async () => {
  for (const [Type, nodata] of [
    [Uint16Array, 65535],
    [Float32Array, NaN],
    [Float32Array, -3.4028235e38],
    [Float64Array, -9999.1],
  ]) {
    const scene = { image: row(Type.of(4, nodata)), mask: row(Type.of(1, nodata)) };
    const options = { scale: 0.5, nodata, imageValue: -1 };
    const { image, mask } = await new TileDataset([scene], [whole({ width: 3, height: 1 })], options).get(0);
    equal(image.data, [2, -1, -1]);
    equal(mask.data, Float32Array.of(1, nodata, 0));
  }
});

test('a mask takes the type that is asked for, unless that would change a label', async () => {
  const scene = { image: row(Uint8Array.of(0, 0)), mask: row(Int32Array.of(3, 2 ** 24 + 1)) };
  const get = (options) => new TileDataset([scene], [whole({ width: 3, height: 1 })], options).get(0);
  const { mask } = await get({ maskType: 'int64', maskValue: -100 });
  assert.deepEqual([mask.type, mask.data], ['int64', BigInt64Array.of(3n, 16777217n, -100n)]);
  await fails(() => get({ maskType: 'uint8' }), 'invalid-argument', /16777217/);
  await fails(() => get({ maskType: 'uint8', maskValue: -100 }), 'invalid-argument', /maskValue/);
});

test("a resampled raster's reads are windows of interpolate, to the bit", async () => {
  const { integer, pick } = draws(1);
  for (let seed = 0; seed < 200; seed++) {
    const tensor = skewed(seed, pick(['uint8', 'int16', 'float32']), 2, integer(1, 40), integer(1, 40));
    const size = { width: integer(1, 60), height: integer(1, 60) };
    const options = { filter: pick(['bilinear', 'bicubic', 'nearest', 'nearest-exact']) };
    const [x, y] = [integer(0, size.width - 1), integer(0, size.height - 1)];
    const window = { x, y, width: integer(1, size.width - x), height: integer(1, size.height - y) };
    const read = await resampleRaster(rasterFromTensor(tensor), size, options).read(window);
    const expected = await rasterFromTensor(interpolate(tensor, size, options)).read(window);
    equal(read.data, expected.data, JSON.stringify({ seed, options }));
  }
});

test('it reads only what a window needs, and only when asked', async () => {
  const read = mock.fn(async ({ width, height }) => ({
    data: new Uint8Array(width * height),
    dims: [1, height, width],
  }));
  const coarse = { width: 1e6, height: 1e6, bands: 1, read, georeference: { transform: [20, 0, 5, 0, -20, 7] } };
  const fine = resampleRaster(coarse, { width: 2e6, height: 2e6 });
  assert.equal(read.mock.callCount(), 0);
  equal(fine.georeference.transform, [10, 0, 5, 0, -10, 7]);
  await fine.read({ x: 1000, y: 1000, width: 8, height: 8 });
  assert.ok(read.mock.calls.every(({ arguments: [{ width, height }] }) => width <= 8 && height <= 8));
  await fails(() => fine.read({ x: 2e6 - 1, y: 0, width: 2, height: 1 }), 'invalid-argument', /window/);
  await fails(() => resampleRaster(coarse, fine, { filter: 'cubic' }), 'invalid-argument', /options\.filter/);
});

test('a resampled mask keeps its labels, unless it was given a filter', async () => {
  const [labels, image] = [row(Uint8Array.of(0, 8)), row(new Uint8Array(4))];
  const maskOf = async (mask) => (await new TileDataset([{ image, mask }], [whole(image)]).get(0)).mask.data;
  const finer = resampleRaster(labels, image);
  equal(await maskOf(finer), [0, 0, 8, 8]);
  equal(await maskOf({ ...resampleRaster(resampleRaster(labels, { width: 8, height: 1 }), image) }), [0, 0, 8, 8]);
  equal(await maskOf(resampleRaster(labels, image, { filter: 'bilinear' })), [0, 2, 6, 8]);
  equal((await finer.read(whole(image))).data, [0, 2, 6, 8]);
});

test('an overview is made of a raster that is wider or taller than a picture may be', async () => {
  const ramp = async ({ x, y, width, height }) => ({
    data: new Uint32Array(2 * width * height).map((_, i) =>
      i < width * height ? x + (i % width) : y + (Math.floor(i / width) % height),
    ),
    dims: [2, height, width],
  });
  for (const [width, height] of [
    [40_960, 512],
    [256, 40_960],
    [2 ** 22, 1],
  ]) {
    for (const filter of ['bilinear', 'area']) {
      const size = { width: 256, height: Math.min(256, height) };
      if (filter === 'area' && width > 40_960) continue;
      const { data } = await resampleRaster({ width, height, bands: 2, read: ramp }, size, { filter }).read(
        whole(size),
      );
      const [area, centre] = [256 * size.height, (index, ratio) => (index + 0.5) * ratio - 0.5];
      const expected = (_, i) =>
        i < area ? centre(i % 256, width / 256) : centre((i - area) >> 8, height / size.height);
      close(data, data.map(expected), filter === 'area' ? 0.1 : 0, `${filter} of ${width}x${height}`);
    }
  }
});

test('a tensor with its channels last is no raster', async () => {
  const tensor = { data: new Uint8Array(30 * 40 * 3), dims: [30, 40, 3] };
  for (const dims of [tensor.dims, [20, 30, 6]]) {
    await fails(() => rasterFromTensor({ ...tensor, dims }), 'invalid-argument', /looks like \[H, W, C\]/);
  }
  assert.equal(rasterFromTensor({ ...tensor, dims: [100, 6, 6] }).bands, 100);
});

test("a photo's raster has its red, green and blue", async () => {
  const pixels = noisePixels(1, 5, 4, 4);
  const photo = await rasterFromSource(pixels);
  const { type, dims, data } = await photo.read(whole(photo));
  assert.deepEqual([type, dims], ['uint8', [3, 4, 5]]);
  equal(
    data,
    data.map((_, i) => pixels.data[4 * (i % 20) + Math.floor(i / 20)]),
  );
});

test('logits that are too small are pointed to the filter, and a refused flush loses no rows', async () => {
  const stitcher = new Stitcher({ width: 4, height: 1 }, { channels: 1 });
  const [window, logits] = [whole({ width: 4, height: 1 }), { data: Float32Array.of(0, 8), dims: [1, 1, 2] }];
  await fails(() => stitcher.add(window, logits), 'invalid-argument', /filter/);
  stitcher.add(window, logits, { filter: 'bilinear' });
  await fails(() => stitcher.result({ reduce: 'max' }), 'invalid-argument', /reduce/);
  equal(stitcher.result({ reduce: { above: 2 } }).data, [0, 0, 1, 1]);
});

test('a tile that is larger than its window needs a filter, or to be called padded', async () => {
  const [window, tile] = [whole({ width: 2, height: 1 }), { data: Float32Array.of(0, 2, 4, 6), dims: [1, 1, 4] }];
  const stitched = (options) => {
    const stitcher = new Stitcher(window, { channels: 1 });
    stitcher.add(window, tile, options);
    return stitcher.result().data;
  };
  await fails(() => stitched(), 'invalid-argument', /tile is 4x1, but its window is 2x1; .*filter.*padded/);
  await fails(() => stitched({ filter: 'area', padded: true }), 'invalid-argument', /options\.padded/);
  equal(stitched({ filter: 'area' }), [1, 5]);
  equal(stitched({ padded: true }), [0, 2]);
});

test('pixels that no tile covered have no class, and one channel has no argmax', async () => {
  // Each row is a strip of its own, so the second never gets one.
  const size = { width: 40_000, height: 2 };
  const stitcher = new Stitcher(size, { channels: 2 });
  stitcher.add({ x: 1, y: 0, width: 2, height: 1 }, { data: Float32Array.of(1, 0, 0, 1), dims: [2, 1, 2] });
  equal(stitcher.result({ reduce: 'argmax' }).data, Array(80_000).fill(65_535).toSpliced(1, 2, 0, 1));
  const argmax = (channels) => new Stitcher({ width: 1, height: 1 }, { channels }).result({ reduce: 'argmax' });
  await fails(() => argmax(1), 'invalid-argument', /one channel.*\{ above/);
  await fails(() => argmax(65_536), 'too-large', /65536 classes/);
});

test('tiles of labels are joined, and never blended', async () => {
  const stitcher = new Stitcher({ width: 3, height: 1 }, { channels: 1 });
  const add = (x, ...labels) =>
    stitcher.add({ x, y: 0, width: 2, height: 1 }, { data: BigInt64Array.from(labels), dims: [1, 1, 2] });
  add(0, 3n, 0n);
  await fails(() => add(1, 10n, 7n), 'invalid-argument', /int64 labels that differ.*add the logits/);
  const coarse = { data: Int32Array.of(10), dims: [1, 1, 1] };
  const addCoarse = () => stitcher.add({ x: 1, y: 0, width: 2, height: 1 }, coarse, { filter: 'nearest-exact' });
  await fails(addCoarse, 'invalid-argument', /int32 labels that differ/);
  add(1, 0n, 8n);
  equal(stitcher.result().data, [3, 0, 8]);
});

test('mergeBoxes finds the duplicates among long thin boxes, whichever way they lie', () => {
  for (const turn of [(box) => box, ([x0, y0, x1, y1]) => [y0, x0, y1, x1]]) {
    const { integer } = draws(1);
    const lines = Array.from({ length: 5000 }, (_, i) => [
      ...turn([integer(0, 999), i, integer(9000, 9999), i + 1]),
      1 - i / 8192,
      0,
    ]);
    const copies = lines.filter((_, i) => i % 3 === 0).map((line) => line.with(4, 0.125));
    equal(mergeBoxes([...copies, ...lines].flat()), lines.flat());
  }
});

test('mergeBoxes takes no boxes, and refuses records that are not boxes', async () => {
  equal(mergeBoxes([]), []);
  await fails(() => mergeBoxes([0, 0, 1, 1, 0.5]), 'invalid-argument', /x0, y0, x1, y1, score and class/);
  await fails(() => mergeBoxes([0, 0, 1, 1, NaN, 0]), 'invalid-argument', /records\[4\]/);
  await fails(() => mergeBoxes([5, 5, 1, 1, 0.5, 0]), 'invalid-argument', /box 0 .* in order/);
  await fails(() => mergeBoxes([], { threshold: 50 }), 'invalid-argument', /options\.threshold/);
});

test('a resampled raster can be trimmed to the odd width of a finer one', async () => {
  const at = (metres, data) => ({ ...row(data), georeference: { transform: [metres, 0, 0, 0, -10, 0] } });
  const [fine, coarse] = [at(10, Uint8Array.of(1, 2, 3)), at(20, Uint8Array.of(0, 8))];
  const image = [fine, { ...resampleRaster(coarse, { width: 4, height: 1 }), width: 3 }];
  const tiles = new TileDataset([{ image }], [whole(fine)], { checkGeoreferencing: true });
  equal((await tiles.get(0)).image.data, [1, 2, 3, 0, 2, 6]);
});
