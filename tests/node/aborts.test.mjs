// A call that takes a signal either succeeds, or rejects with its reason and changes nothing.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTask } from 'node:timers/promises';
import { DataLoader, Scaler, TileDataset, gridWindows, init, rasterFromTensor } from 'tensorprep';

await init();

const column = (...values) => ({ data: Float32Array.from(values), dims: [values.length, 1] });
const tiles = () => {
  const image = rasterFromTensor({ data: Uint8Array.of(0, 1, 2, 3), dims: [1, 4] });
  return new TileDataset([{ image }], gridWindows(image, { size: 1 }));
};

/** Aborts `start` at each microtask in turn, until it is too late, and has `check` look at what came of it. */
async function atEachMicrotask(start, check) {
  for (let turns = 0, succeeded = false; !succeeded; turns++) {
    assert.ok(turns < 2000, 'it never succeeds');
    const controller = new AbortController();
    const { pending, ...state } = start(controller.signal);
    const outcome = Promise.allSettled([pending]);
    for (let turn = 0; turn < turns; turn++) await undefined;
    controller.abort('stop');
    const [{ status, reason, value }] = await outcome;
    succeeded = status === 'fulfilled';
    assert.ok(succeeded ? turns > 0 : reason === 'stop', `after ${turns} turns: ${reason}`);
    await nextTask();
    await check({ succeeded, value, ...state });
  }
}

test('a fit, over plain or async batches', async () => {
  const batches = () => [column(1, 3), column(5, 7)];
  async function* later() {
    yield* batches();
  }
  for (const source of [batches, later]) {
    await atEachMicrotask(
      (signal) => {
        const scaler = new Scaler({ axes: [0] }).partialFit(column(9));
        return { scaler, pending: scaler.fit(source(), { signal, onProgress: async () => {} }) };
      },
      ({ succeeded, scaler }) => {
        assert.deepEqual(scaler.stateDict().mean, [[succeeded ? 4 : 9]]);
        scaler.partialFit(column(1));
      },
    );
  }
});

test('an epoch, whose batches are whole and in order up to the abort', () =>
  atEachMicrotask(
    (signal) => {
      const seen = [];
      const loop = async () => {
        for await (const { image } of new DataLoader(tiles(), { batchSize: 2, signal })) seen.push(...image.data);
      };
      return { seen, pending: loop() };
    },
    ({ succeeded, seen }) => assert.deepEqual(seen, [0, 1, 2, 3].slice(0, succeeded ? 4 : seen.length & ~1)),
  ));

test('a loop over batches that are ready at once lets timers run, and so can time out', async () => {
  // Without a turn of the event loop it would not end, so the dataset ends it.
  const deadline = performance.now() + 20_000;
  const endless = { length: 2 ** 24, get: () => (assert.ok(performance.now() < deadline, 'no timer ran'), column(1)) };
  const loop = async (signal) => {
    for await (const batch of new DataLoader(endless, { signal })) assert.ok(batch);
  };
  await assert.rejects(loop(AbortSignal.timeout(50)), { name: 'TimeoutError' });
  await assert.rejects(new Scaler({ axes: [0] }).fit(new DataLoader(endless), { signal: AbortSignal.timeout(50) }), {
    name: 'TimeoutError',
  });
});

test('an async onProgress or select that rejects fails the fit, and changes nothing', async () => {
  const [scaler, boom] = [new Scaler({ axes: [0] }).partialFit(column(9)), new Error('boom')];
  for (const key of ['onProgress', 'select']) {
    await assert.rejects(scaler.fit([column(1)], { [key]: () => Promise.reject(boom) }), (error) => error === boom);
    assert.deepEqual(scaler.stateDict().mean, [[9]]);
  }
});
