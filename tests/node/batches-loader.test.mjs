// Node's runner fails a file in which any rejection goes unhandled, so each test here checks for that too.
import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { test } from 'node:test';
import { setImmediate as idle, setTimeout as sleep } from 'node:timers/promises';
import { DataLoader, init, randperm, subset, trainValLoaders } from 'tensorprep';
import { digest, fails, fixture } from '../support/check.mjs';

await init();

const all = await fixture('tiles');
const invalid = (action, pattern) => fails(action, 'invalid-argument', pattern);
const range = (length) => [...Array(length).keys()];

function casesOf(kind) {
  const cases = all.filter((item) => item.kind === kind);
  assert.ok(cases.length > 0);
  return cases;
}

/** A dataset that lists the indices it is asked for. */
function counting(length, get = (index) => index) {
  const asked = [];
  return { length, asked, get: (index) => (asked.push(index), get(index)) };
}

async function collect(loader, batches = []) {
  for await (const batch of loader) batches.push(batch);
  return batches;
}

test("randperm equals torch's", async () => {
  assert.deepEqual(randperm(10, 4), Uint32Array.of(0, 4, 9, 6, 7, 3, 2, 8, 1, 5));
  for (const { n, seed, digest: expected } of casesOf('randperm'))
    assert.equal(await digest(randperm(n, seed)), expected);
  for (const n of [-1, 1.5, '3']) await invalid(() => randperm(n, 0), /^n must be a whole number/);
  for (const seed of [undefined, -1, 2 ** 32]) await invalid(() => randperm(3, seed), /^seed must be/);
  await fails(() => randperm(2 ** 24 + 1, 0), 'too-large', /^n is 16777217, past the limit/);
});

test('a subset is the head of a permutation seeded with its limit', async () => {
  const items = (dataset) => range(dataset.length).map((index) => dataset.get(index));
  assert.deepEqual(items(subset(counting(10), 4)), [0, 4, 9, 6]);
  assert.deepEqual(items(subset(counting(10), 99, 4)), [0, 4, 9, 6, 7, 3, 2, 8, 1, 5]);
  assert.equal(subset(counting(10), 0).length, 0);
  await invalid(() => subset(counting(10), 4).get(4), /^index must be a whole number from 0 to 3/);
  await invalid(() => subset(counting(10), -1), /^limit must be/);
  await invalid(() => subset([1, 2], 1), /^dataset must be an object with a length and a get/);
});

test("epochs and shards equal torch's DataLoader over a DistributedSampler", async () => {
  for (const { n, options, epochs } of casesOf('loader')) {
    const dataset = counting(n, (index) => sleep(index % 3).then(() => index));
    const loader = new DataLoader(dataset, options);
    assert.equal(loader.length, epochs[0].length);
    assert.deepEqual([await collect(loader), await collect(loader)], epochs);
    assert.deepEqual(dataset.asked, epochs.flat(2));
  }
});

test("trainValLoaders gives the batches of Ignite's example", async () => {
  for (const { lengths, options, batches } of casesOf('trainVal')) {
    const loaders = trainValLoaders(counting(lengths[0]), counting(lengths[1]), options);
    for (const name of ['train', 'val', 'trainEval']) assert.deepEqual(await collect(loaders[name]), batches[name]);
  }
  const { train, val, trainEval } = trainValLoaders(counting(100), counting(65));
  assert.deepEqual([train.length, val.length, trainEval.length], [6, 2, 2]);
  await invalid(() => trainValLoaders(counting(1), counting(1), { valBatchSize: 0 }), /^options\.valBatchSize must be/);
  await invalid(() => trainValLoaders(counting(1)), /^val must be/);
});

test('the defaults are single samples in order, and an epoch can be replayed', async () => {
  assert.deepEqual(await collect(new DataLoader(counting(2))), [[0], [1]]);
  assert.deepEqual(await collect(new DataLoader(counting(0), { shuffle: true })), []);
  const loader = new DataLoader(counting(20), { shuffle: true, batchSize: 1e9 });
  loader.epoch = 2 ** 32 - 1;
  assert.deepEqual(await collect(loader), [[...randperm(20, (loader.seed - 1) >>> 0)]]);
  // Each loop takes its epoch as it starts.
  const both = await Promise.all([collect(loader), collect(loader)]);
  assert.deepEqual(
    both,
    [0, 1].map((epoch) => [[...randperm(20, (loader.seed + epoch) >>> 0)]]),
  );
  assert.equal(loader.epoch, 2);
});

test('reading stays `prefetch` batches ahead, and stops when the loop is left', async () => {
  for (const prefetch of [0, 1, undefined, 5]) {
    const dataset = counting(1e12, async (index) => index);
    let batches = 0;
    for await (const _ of new DataLoader(dataset, { batchSize: 3, prefetch })) {
      await idle();
      assert.equal(dataset.asked.length, 3 * (++batches + (prefetch ?? 2)));
      if (batches === 2) break;
    }
    await sleep(5);
    assert.deepEqual(dataset.asked, range(3 * (2 + (prefetch ?? 2))));
  }
});

test('the first failed read reaches the loop once, after the batches before it', async () => {
  const boom = new Error('boom');
  const throwing = () => {
    throw boom;
  };
  for (const fail of [throwing, () => Promise.reject(boom)]) {
    const dataset = counting(100, (index) => (index < 5 ? sleep(5).then(() => index) : fail()));
    const iterator = new DataLoader(dataset, { batchSize: 2 })[Symbol.asyncIterator]();
    const seen = [];
    await assert.rejects(collect(iterator, seen), (error) => error === boom);
    assert.deepEqual(seen.flat(), [0, 1, 2, 3]);
    assert.equal((await iterator.next()).done, true);
    assert.ok(Math.max(...dataset.asked) <= 5);
  }
});

test('a read that fails after the loop was left is dropped', async () => {
  const dataset = counting(9, (index) => (index ? sleep(1).then(() => Promise.reject(new Error('late'))) : 0));
  for await (const _ of new DataLoader(dataset)) break;
  await sleep(10);
});

test('an abort ends the loop with its reason, even while a read hangs', async () => {
  const [controller, reason] = [new AbortController(), { why: 'cancelled' }];
  const { signal } = controller;
  const dataset = counting(100, (index) => (index < 2 ? index : new Promise(() => {})));
  const loader = new DataLoader(dataset, { signal });
  const seen = [];
  const loop = collect(loader, seen);
  await idle();
  controller.abort(reason);
  await assert.rejects(loop, (error) => error === reason);
  await assert.rejects(collect(loader), (error) => error === reason);
  assert.deepEqual([seen.flat(), dataset.asked, loader.epoch], [[0, 1], range(5), 1]);
});

test('an abort from inside a read stops the next one, and a finished loop leaves no listener', async () => {
  const controller = new AbortController();
  const { signal } = controller;
  await collect(new DataLoader(counting(30), { signal }));
  assert.deepEqual(getEventListeners(signal, 'abort'), []);
  const dataset = counting(30, (index) => index === 1 && controller.abort());
  await assert.rejects(collect(new DataLoader(dataset, { batchSize: 4, signal })), { name: 'AbortError' });
  assert.deepEqual(dataset.asked, [0, 1]);
});

test('bad options are refused', async () => {
  for (const [options, pattern] of [
    [{ batchSize: 0 }, /^options\.batchSize must be/],
    [{ prefetch: Infinity }, /^options\.prefetch must be a whole number from 0 to 1024/],
    [{ shuffle: 1 }, /^options\.shuffle must be true or false/],
    [{ seed: 0.5 }, /^options\.seed must be/],
    [{ signal: new AbortController() }, /^options\.signal must be an AbortSignal/],
    [{ shard: null }, /^options\.shard must be an object/],
    [{ shard: { index: 2, count: 2 } }, /^options\.shard\.index must be a whole number from 0 to 1, but is 2/],
    [{ shard: { rank: 0, count: 2 } }, /^options\.shard has an unknown key 'rank'/],
    [{ shard: { index: 0, count: 2 }, shuffle: true }, /^options\.seed must be given/],
    [{ batch_size: 2 }, /unknown key 'batch_size'/],
  ]) {
    await invalid(() => new DataLoader(counting(4), options), pattern);
  }
  await invalid(() => new DataLoader(counting(NaN)), /^dataset\.length must be/);
  await invalid(() => (new DataLoader(counting(4)).epoch = -1), /^epoch must be/);
  await fails(() => new DataLoader(counting(1e9), { batchSize: 1e9 }), 'too-large', /past the limit of 65536/);
  await fails(() => collect(new DataLoader(counting(1e9), { shuffle: true })), 'too-large', /^dataset\.length is/);
});

test('get is told the epoch of its own loop, through a subset too', async () => {
  const loader = new DataLoader(subset({ length: 3, get: (_, { epoch }) => epoch }, 3), { batchSize: 3 });
  loader.epoch = 7;
  const loops = [loader[Symbol.asyncIterator](), loader[Symbol.asyncIterator]()];
  assert.deepEqual((await loops[1].next()).value, [8, 8, 8]);
  assert.deepEqual((await loops[0].next()).value, [7, 7, 7]);
});

test('collate batches what stack refuses, may be async, and its error reaches the loop', async () => {
  const dataset = { length: 3, get: (index) => ({ boxes: { data: new Float32Array(4 * index), dims: [index, 4] } }) };
  const first = (options) => new DataLoader(dataset, { batchSize: 3, ...options })[Symbol.asyncIterator]().next();
  await fails(first, 'invalid-argument', /options\.collate/);
  const counts = async (samples) => samples.map(({ boxes }) => boxes.dims[0]);
  assert.deepEqual((await first({ collate: counts })).value, [0, 1, 2]);
  await assert.rejects(first({ collate: () => JSON.parse('{') }), SyntaxError);
  await fails(() => first({ collate: true }), 'invalid-argument', /options\.collate must be a function/);
});
