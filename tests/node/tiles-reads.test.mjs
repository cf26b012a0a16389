// How datasets, fits and resampling read the caller's rasters: ones that reuse an array, hang, or are very many.
import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { test } from 'node:test';
import { setImmediate as nextTask, setTimeout as sleep } from 'node:timers/promises';
import { DataLoader, Scaler, Stitcher, TileDataset, init, rasterFromTensor, resampleRaster } from 'tensorprep';
import { equal, fails } from '../support/check.mjs';

await init();

const WIDTH = 12;
const columns = Array.from({ length: WIDTH }, (_, x) => x);
const windows = columns.map((x) => ({ x, y: 0, width: 1, height: 1 }));
const rasterOf = (read) => ({ width: WIDTH, height: 1, bands: 1, read });
const concurrentRasterOf = (read) => ({ ...rasterOf(read), concurrent: true });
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
  'taking turns with a second, in slow reads': (array) => {
    const arrays = [array, array.slice()];
    return ({ x }) => sleep(x === 2 || x === 3 ? 400 : 1, pixel(arrays.reverse()[0].fill(x)));
  },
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

/** A raster of `base + x`. It fills `array` at once and resolves late, so a read that overlaps another is spoilt. */
function lateRaster(array, base) {
  return rasterOf(({ x, width }) => {
    const data = array.subarray(0, width);
    data.set(columns.slice(x, x + width).map((column) => base + column));
    return sleep(1 + (x % 3), { data, dims: [1, 1, width] });
  });
}

const plus = (base) => columns.map((x) => base + x);
const datasetOf = (image, options) => new TileDataset([{ image }], windows, options);
const readAll = (image) => valuesOf(new DataLoader(datasetOf(image), { batchSize: 4 }));
const sameSize = (raster) => resampleRaster(raster, raster, { filter: 'nearest' });

test('rasters may share an array within a scene, and across datasets, resampling and fits', async () => {
  const array = new Uint8Array(WIDTH);
  const scene = new TileDataset([{ image: lateRaster(array, 0), mask: lateRaster(array, 20) }], windows);
  // The fit holds its batch while other reads run.
  const select = (batch) => sleep(20, batch);
  const [scaler, ...values] = await Promise.all([
    new Scaler().fit(lateRaster(array, 100), { select }),
    valuesOf(new DataLoader(scene, { batchSize: 4 }), 'image'),
    valuesOf(new DataLoader(scene, { batchSize: 4 }), 'mask'),
    readAll(lateRaster(array, 40)),
    readAll(sameSize(lateRaster(array, 60))),
  ]);
  assert.deepEqual(values, [0, 20, 40, 60].map(plus));
  equal(scaler.stateDict().mean.flat(Infinity), [105.5]);
});

test("direct reads of resampled rasters take turns with a dataset's, also over a spread copy", async () => {
  const raster = lateRaster(new Uint8Array(WIDTH), 0);
  const resampled = [raster, { ...raster, nodata: 255 }].map(sameSize);
  const readDirectly = (each) => Promise.all(windows.map(async (window) => (await each.read(window)).data[0]));
  assert.deepEqual(await Promise.all([readAll(raster), ...resampled.map(readDirectly)]), [columns, columns, columns]);
});

test('a read may itself use resampled rasters at any time, and a dataset or a fit before it awaits', async () => {
  const inner = lateRaster(new Uint8Array(WIDTH), 0);
  const [resampled, dataset] = [sameSize(inner), datasetOf(sameSize(inner))];
  const reads = [
    async (window) => (await nextTask(), resampled.read(window)),
    async ({ x }) => (await dataset.get(x)).image,
    async ({ x }) => (await new Scaler().fit(inner), pixel(Uint8Array.of(x))),
  ];
  for (const read of reads) equal(await readAll(rasterOf(read)), columns);
});

test('a concurrent raster is read side by side and any other in turn, once for each window', async () => {
  for (const [make, expected] of [
    [concurrentRasterOf, WIDTH],
    [(read) => sameSize(concurrentRasterOf(read)), WIDTH],
    [rasterOf, 1],
    [(read) => sameSize(rasterOf(read)), 1],
    [(read) => ({ ...rasterFromTensor({ data: new Uint8Array(WIDTH), dims: [1, WIDTH] }), read }), 1],
    [(read) => Object.assign(sameSize(rasterOf(never)), { read }), 1],
    [(read) => Object.assign(sameSize(rasterOf(never)), { read, concurrent: true }), WIDTH],
  ]) {
    let [reads, open, mostOpen] = [0, 0, 0];
    const image = make(async ({ x }) => {
      [reads, mostOpen] = [reads + 1, Math.max(mostOpen, ++open)];
      await nextTask();
      open--;
      return pixel(Uint8Array.of(x));
    });
    equal(await readAll(image), columns);
    assert.deepEqual([reads, mostOpen], [WIDTH, expected]);
  }
});

test('our own rasters say that they are concurrent, and another must say true or false', async () => {
  const raster = rasterFromTensor({ data: new Uint8Array(WIDTH), dims: [1, WIDTH] });
  assert.deepEqual([raster.concurrent, sameSize(raster).concurrent], [true, true]);
  const pattern = /^scenes\[0\]\.image\.concurrent must be true or false, but is 1/;
  await fails(() => datasetOf({ ...raster, concurrent: 1 }), 'invalid-argument', pattern);
});

test('a raster may make its one array anew for each change of size', async () => {
  let array = new Uint8Array();
  const image = rasterOf(({ x, width }) => {
    if (array.length !== width) array = new Uint8Array(width);
    return nextTask({ data: array.fill(x), dims: [1, 1, width] });
  });
  // The last window is cut to a width of 1.
  const lefts = [0, 11, 2, 11, 4, 11, 6, 11, 0, 2, 4, 6];
  const wide = lefts.map((x) => ({ x, y: 0, width: 2, height: 1 }));
  const loader = new DataLoader(new TileDataset([{ image }], wide), { batchSize: 4, prefetch: 0 });
  equal(
    (await valuesOf(loader)).filter((_, i) => i % 2 === 0),
    lefts,
  );
});

test('a read that fills the array and then fails spoils no other', async () => {
  const array = new Uint8Array(1);
  const image = rasterOf(async ({ x }) => (array.fill(x), await nextTask(), x === 1 ? assert.fail() : pixel(array)));
  const dataset = new TileDataset([{ image }], windows);
  const [{ value }, { status }] = await Promise.allSettled([dataset.get(2), dataset.get(1)]);
  assert.deepEqual([value.image.data[0], status], [2, 'rejected']);
});

/** Each starts to read all of a dataset, until the signal is aborted. */
const READERS = {
  'a loader': (dataset, signal) => valuesOf(new DataLoader(dataset, { batchSize: WIDTH, signal })),
  "a loader over the caller's wrapper": (dataset, signal) =>
    valuesOf(new DataLoader({ length: WIDTH, get: async (i) => dataset.get(i) }, { signal })),
  'a fit': (dataset, signal) => new Scaler({ axes: [0] }).fit(new DataLoader(dataset), { signal }),
};

for (const [who, start] of Object.entries(READERS)) {
  const abortSoon = async (dataset) => {
    const controller = new AbortController();
    const pending = start(dataset, controller.signal);
    await nextTask();
    controller.abort('stop');
    await assert.rejects(pending, (reason) => reason === 'stop');
  };
  const transform = (sample) => sample.image.data[0];

  test(`once ${who} is aborted, a read that hangs holds up no later get`, async () => {
    for (const [make, array] of [[concurrentRasterOf], [rasterOf], [rasterOf, new Uint8Array(1)]]) {
      const image = make(async ({ x }) => (x === 0 ? never() : pixel((array ?? new Uint8Array(1)).fill(x))));
      const dataset = datasetOf(image, { transform });
      await abortSoon(dataset);
      assert.deepEqual(await Promise.all([dataset.get(5), dataset.get(6)]), [5, 6]);
    }
  });

  test(`once ${who} is aborted, its queued reads are dropped, and a late write spoils no later read`, async () => {
    const [array, asked] = [new Uint8Array(1), []];
    const image = rasterOf(async ({ x }) => {
      asked.push(x);
      if (x === 0) return sleep(300).then(() => pixel(array.fill(x)));
      return sleep(350, pixel(array.fill(x)));
    });
    const dataset = datasetOf(image, { transform });
    await abortSoon(dataset);
    assert.deepEqual([await dataset.get(5), asked], [5, [0, 5, 5]]);
  });
}

test('with no transform, a concurrent read that hangs holds up no other', async () => {
  const dataset = datasetOf(concurrentRasterOf(async ({ x }) => (x ? pixel(Uint8Array.of(x)) : never())));
  void dataset.get(0);
  equal((await dataset.get(3)).image.data, [3]);
});

test('many reads under one signal add one listener to it, and leave none', async () => {
  const { signal } = new AbortController();
  const counts = [];
  const image = rasterOf(
    ({ x }) => (counts.push(getEventListeners(signal, 'abort').length), nextTask(pixel(Uint8Array.of(x)))),
  );
  await valuesOf(new DataLoader(new TileDataset([{ image }], windows), { batchSize: 4, signal }));
  assert.deepEqual([Math.max(...counts), getEventListeners(signal, 'abort').length], [1, 0]);
});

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
