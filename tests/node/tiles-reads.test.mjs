// How a TileDataset treats the caller's rasters: ones that reuse an array, hang, or are very many.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTask, setTimeout as sleep } from 'node:timers/promises';
import { DataLoader, Stitcher, TileDataset, init, subset } from 'tensorprep';
import { equal, fails } from '../support/check.mjs';

await init();

const WIDTH = 12;
const columns = Array.from({ length: WIDTH }, (_, x) => x);
const windows = columns.map((x) => ({ x, y: 0, width: 1, height: 1 }));
const rasterOf = (read) => ({ width: WIDTH, height: 1, bands: 1, read });
const pixel = (data) => ({ data, dims: [1, 1, 1] });
const never = () => new Promise(() => {});

async function valuesOf(loader, key = 'image') {
  const values = [];
  for await (const batch of loader) values.push(...batch[key].data);
  return values;
}

/** Each makes a `read` that gives its window's `x`, in memory that it uses again. */
const REUSERS = {
  'at once':
    (array) =>
    async ({ x }) =>
      pixel(array.fill(x)),
  'after a wait':
    (array) =>
    ({ x }) =>
      sleep(x % 3).then(() => pixel(array.fill(x))),
  'before a wait':
    (array) =>
    ({ x }) => (array.fill(x), sleep(x % 3, pixel(array))),
  'before a wait that is long for all but the first':
    (array) =>
    ({ x }) => (array.fill(x), sleep(x === 1 ? 400 : 1, pixel(array))),
  'through new views':
    (array) =>
    async ({ x }) =>
      pixel(array.subarray(0).fill(x)),
  'taking turns with a second': (array) => {
    const arrays = [array, array.slice()];
    return async ({ x }) => pixel(arrays.reverse()[0].fill(x));
  },
};

for (const [how, makeRead] of Object.entries(REUSERS)) {
  test(`a raster may fill one array ${how}`, async () => {
    for (const batchSize of [1, 4]) {
      const dataset = new TileDataset([{ image: rasterOf(makeRead(new Uint8Array(1))) }], windows);
      equal(await valuesOf(new DataLoader(dataset, { batchSize })), columns);
    }
  });
}

test('two rasters may share an array, and two datasets a raster', async () => {
  const array = new Uint8Array(1);
  const [image, mask] = [0, 100].map((base) => rasterOf(async ({ x }) => pixel(array.fill(base + x))));
  const sample = await new TileDataset([{ image, mask }], windows).get(3);
  equal([...sample.image.data, ...sample.mask.data], [3, 103]);

  const shared = rasterOf(REUSERS['at once'](new Uint8Array(1)));
  const samples = await Promise.all([1, 2].map((x) => new TileDataset([{ image: shared }], windows).get(x)));
  equal(
    samples.map((each) => each.image.data[0]),
    [1, 2],
  );
});

test('a raster that gives new arrays is read side by side, and once for each window', async () => {
  let [reads, open, mostOpen] = [0, 0, 0];
  const image = rasterOf(async ({ x }) => {
    [reads, mostOpen] = [reads + 1, Math.max(mostOpen, ++open)];
    await nextTask();
    open--;
    return pixel(Uint8Array.of(x));
  });
  equal(await valuesOf(new DataLoader(new TileDataset([{ image }], windows), { batchSize: 4 })), columns);
  assert.deepEqual([reads, mostOpen], [WIDTH, WIDTH]);
});

for (const reuses of [false, true]) {
  test(`after an abort, a read that hangs holds up no later get, ${reuses ? 'with one array' : 'with new arrays'}`, async () => {
    const array = new Uint8Array(1);
    const image = rasterOf(async ({ x }) => (x === 0 ? never() : pixel((reuses ? array : array.slice()).fill(x))));
    const dataset = new TileDataset([{ image }], windows, { transform: (sample) => sample.image.data[0] });
    for (const source of [dataset, subset(dataset, WIDTH)]) {
      const controller = new AbortController();
      const first = new DataLoader(source, { batchSize: WIDTH, signal: controller.signal })
        [Symbol.asyncIterator]()
        .next();
      await nextTask();
      controller.abort('stop');
      await assert.rejects(first, (reason) => reason === 'stop');
      assert.deepEqual(await Promise.all([dataset.get(5), dataset.get(6)]), [5, 6]);
    }
  });
}

/** The bytes of arrays and objects that `action` allocates, and does not wait to have collected. */
async function allocatedBy(action) {
  const used = () => process.memoryUsage().arrayBuffers + process.memoryUsage().heapUsed;
  const before = used();
  const result = await action();
  return [used() - before, result];
}

test('a scene of 10,000 rasters takes memory in proportion', async () => {
  const image = Array.from({ length: 10_000 }, (_, band) => rasterOf(async () => pixel(Uint16Array.of(band))));
  const [bytes, dataset] = await allocatedBy(() => new TileDataset([{ image }], windows));
  assert.ok(bytes < 40e6, `${bytes} bytes`);
  equal((await dataset.get(0)).image.data, [...image.keys()]);
});

test('a tile of the wrong dims is refused before rows are allocated for it', async () => {
  const stitcher = new Stitcher({ width: 100_000, height: 100_000 }, { channels: 2 });
  const add = () => stitcher.add({ x: 0, y: 0, width: 512, height: 512 }, pixel(new Float32Array(1)));
  const [bytes] = await allocatedBy(() => fails(add, 'invalid-argument', /^tile\.dims must be/));
  assert.ok(bytes < 10e6, `${bytes} bytes`);
});
