import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Preprocessor, init, memoryBytes, presets } from 'tensorprep';
import { draws, noise } from '../support/seeded.mjs';

await init();
const bytes = noise(1, 4 * 1280 * 1280);
const frame = (width, height) => ({ data: bytes.subarray(0, 4 * width * height), width, height });

test('memory is flat over 10,000 frames of one size', async () => {
  const prep = new Preprocessor(presets.imagenet);
  const [out, before] = [prep.runSync(frame(320, 240)).data, memoryBytes()];
  for (let i = 0; i < 10_000; i++) await prep.run(frame(320, 240), { out });
  assert.equal(memoryBytes(), before);
});

test('and over 10,000 frames of changing size, each through a new Preprocessor that is never disposed', () => {
  const [random, before] = [draws(1), memoryBytes()];
  const outs = Object.values(presets).map((spec) => [spec, new Preprocessor(spec).runSync(frame(1, 1)).data]);
  for (let i = 0; i < 10_000; i++) {
    const [spec, out] = random.pick(outs);
    new Preprocessor(spec).runSync(frame(random.integer(16, 1280), random.integer(16, 1280)), { out });
  }
  assert.equal(memoryBytes(), before);
});

test('a picture at the limits passes through without entering wasm memory', () => {
  const [before, side] = [memoryBytes(), 16_384];
  const pixels = { data: new Uint8Array(side * side).fill(77), width: side, height: side, channels: 1 };
  const { data } = new Preprocessor({ ...presets.imagenet, normalize: undefined }).runSync(pixels);
  assert.ok(data.every((level) => level === 77));
  assert.equal(memoryBytes(), before);
});
