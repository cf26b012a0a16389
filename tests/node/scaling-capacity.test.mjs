// Percentiles of many features: the memory that they take, and how soon too many are refused.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Scaler, init, memoryBytes } from 'tensorprep';
import { equal, fails, ok } from '../support/check.mjs';
import { noise, uniform } from '../support/seeded.mjs';

await init();

const robust = () => new Scaler({ normtype: 'robust', axes: [0] });
const batchOf = (seed, rows, features) => ({ data: uniform(seed, rows * features), dims: [rows, features] });

test('too many features are refused at the first batch, before any work', async () => {
  const before = memoryBytes();
  let made = 0;
  function* batches() {
    for (; made < 100; made++) yield batchOf(made, 100, 4096);
  }
  for (const fit of [
    () => robust().fit(batches()),
    () => robust().fit(Array(100).fill(batchOf(0, 100, 4096))),
    () => robust().partialFit(batchOf(0, 1000, 4096)),
  ]) {
    await fails(fit, 'too-large', /4096 features .* past the limit of 8388608 .* at most 2048 features/);
  }
  assert.deepEqual([made, memoryBytes()], [0, before]);
});

test('as many features are fitted if their samples are few, or are bytes', async () => {
  const [few, bytes] = [batchOf(0, 3, 4096), { data: noise(0, 3 * 4096), dims: [3, 4096] }];
  for (const [{ data }, scaler] of [
    [few, await robust().fit([few])],
    [few, robust().partialFit(few)],
    [bytes, await robust().fit([bytes].values())],
  ]) {
    const median = (_, i) => [data[i], data[4096 + i], data[8192 + i]].sort((a, b) => a - b)[1];
    equal(scaler.stateDict().center[0], Array.from({ length: 4096 }, median));
  }
});

test('10,000 samples of 2,048 features are fitted within the memory of one call', async () => {
  const whole = batchOf(1, 10_000, 2048);
  const parts = Array.from({ length: 10 }, (_, part) => ({
    data: whole.data.subarray(part * 2_048_000, (part + 1) * 2_048_000),
    dims: [1000, 2048],
  }));
  const fits = [await robust().fit([whole]), await robust().fit(parts.values())];
  ok(memoryBytes() <= 512 * 2 ** 20, `the memory is ${memoryBytes()} bytes`);
  for (const [centers] of fits.map((scaler) => scaler.stateDict().center)) {
    const below = new Uint32Array(2048);
    whole.data.forEach((value, i) => (below[i % 2048] += value < centers[i % 2048]));
    ok(
      below.every((rank) => Math.abs(rank - 5000) <= 10),
      'a median is more than 0.1% off in rank',
    );
  }
});
