import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import * as api from 'tensorprep';
import { segmentNoise } from '../support/endless-scene.mjs';
import { draws, noise } from '../support/seeded.mjs';
import { calls, invoke, subjects } from '../support/valid-calls.mjs';

const { Preprocessor, memoryBytes, presets } = api;
const instantiate = mock.method(WebAssembly, 'instantiate');
await api.init();
const { exports: wasm } = await instantiate.mock.calls[0].result;

const bytes = noise(1, 4 * 1280 * 1280);
const frame = (width, height) => ({ data: bytes.subarray(0, 4 * width * height), width, height });

/** The size of the memory would hide any leak that fits in its reserve, so this fills the reserve to measure it. */
function bytesInUse() {
  // The allocator takes 16 bytes for each of these.
  const [size, blocks] = [memoryBytes(), []];
  while (wasm.memory.buffer.byteLength === size) blocks.push(wasm.__wbindgen_malloc(8, 4));
  for (const block of blocks) wasm.__wbindgen_free(block, 8, 4);
  return size - 16 * blocks.length;
}

/** Runs `round` twice. The first fills the caches, and the second must take nothing more. */
async function checkFlat(round) {
  await round();
  const [used, size] = [bytesInUse(), memoryBytes()];
  await round();
  assert.equal(memoryBytes(), size);
  const leaked = bytesInUse() - used;
  assert.ok(leaked < 1024, `${leaked} bytes leaked`);
}

test('memory is flat over 10,000 frames of one size', () => {
  const prep = new Preprocessor(presets.imagenet);
  const out = prep.runSync(frame(320, 240)).data;
  return checkFlat(async () => {
    for (let i = 0; i < 5000; i++) await prep.run(frame(320, 240), { out });
  });
});

test('and over 10,000 frames of changing size, each through a new Preprocessor that is never disposed', () => {
  const outs = Object.values(presets).map((spec) => [spec, new Preprocessor(spec).runSync(frame(1, 1)).data]);
  const random = draws(1);
  return checkFlat(() => {
    for (let i = 0; i < 5000; i++) {
      // Each round ends alike, so that the same plans are left in the cache.
      const { pick, integer } = i < 4900 ? random : draws(i);
      const [spec, out] = pick(outs);
      new Preprocessor(spec).runSync(frame(integer(16, 1280), integer(16, 1280)), { out });
    }
  });
});

test('and over every call, whether it succeeds or is refused', () =>
  checkFlat(async () => {
    for (let i = 0; i < 200; i++) {
      for (const [name, makeArguments, use = (result) => result] of calls) {
        const subject = await subjects[name.split('#')[0]]?.make();
        await use(await invoke(name, subject, makeArguments()));
        await Promise.allSettled([(async () => invoke(name, subject, makeArguments().fill({ unknown: 1 }, -1)))()]);
      }
    }
  }));

test('a picture at the limits passes through without entering wasm memory', () => {
  const [before, side] = [memoryBytes(), 16_384];
  const pixels = { data: new Uint8Array(side * side).fill(77), width: side, height: side, channels: 1 };
  const { data } = new Preprocessor({ ...presets.imagenet, normalize: undefined }).runSync(pixels);
  assert.ok(data.every((level) => level === 77));
  assert.equal(memoryBytes(), before);
});

test('a scene of ten times the area takes no more wasm memory, and its fit is no larger than its bound', async () => {
  await segmentNoise(api, 1000);
  const before = memoryBytes();
  const { scaler, labelled } = await segmentNoise(api, 3164);
  assert.equal(memoryBytes(), before);
  assert.equal(labelled, 3164 ** 2);
  assert.ok(scaler.toJSON().state.marks.value.length <= 2 * 65_536);
});
