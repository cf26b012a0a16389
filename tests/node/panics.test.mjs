// No input is known to make our Rust panic. So these tests step in between the glue and the wasm, and say that a string
// is 2 GiB long. Rust panics as it copies that string into an error's message.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { mock, test } from 'node:test';
import * as full from 'tensorprep';
import { AudioPreprocessor } from 'tensorprep/audio';
import * as frames from 'tensorprep/frames';
import * as mediaGlue from '../../pkg-template/generated/media.js';
import { root } from '../../scripts/shell.mjs';
import { fails } from '../support/check.mjs';

const PANIC = /panicked at \S+\.rs:\d+:\d+: capacity overflow$/;
const wasmFile = (name) => readFileSync(new URL(import.meta.resolve(`tensorprep/${name}.wasm`)));

let corruptsStrings = false;
const { instantiate } = WebAssembly;
mock.method(WebAssembly, 'instantiate', async (module, imports) => {
  const instance = await instantiate(module, imports);
  let allocated;
  const intercept = (name, original) =>
    function (...args) {
      if (name === '__wbindgen_malloc') return (allocated = original(...args));
      // A string crosses as its address and its length.
      if (corruptsStrings && args.includes(allocated)) args[args.indexOf(allocated) + 1] = 2 ** 31;
      return original(...args);
    };
  const exports = Object.entries(instance.exports).map(([name, value]) => [
    name,
    typeof value === 'function' ? intercept(name, value) : value,
  ]);
  return Object.defineProperty(instance, 'exports', { value: Object.fromEntries(exports) });
});

/** Makes a call that is refused with a string argument in its message, and so panics. */
async function panicIn(refusedCall) {
  corruptsStrings = true;
  try {
    return await refusedCall();
  } finally {
    corruptsStrings = false;
  }
}

async function checkPanics(refusedCall, checkWorks) {
  for (let round = 0; round < 2; round++) {
    const error = await fails(() => panicIn(refusedCall), 'internal', PANIC);
    assert.ok(error.cause instanceof WebAssembly.RuntimeError);
    await fails(refusedCall, 'invalid-argument', /must be/);
    await checkWorks();
  }
}

test('a panic in frames.wasm gives its message and place, and later calls work', async () => {
  await frames.init();
  const prep = new frames.Preprocessor({});
  const pixels = { data: Uint8Array.of(1, 2, 3, 4, 5, 6), width: 2, height: 1, format: 'rgb' };
  await checkPanics(
    () => prep.runSync({ ...pixels, format: 'cmyk' }),
    () => assert.deepEqual([...prep.runSync(pixels).data], [1, 4, 2, 5, 3, 6]),
  );
});

test('so does one in core.wasm', async () => {
  await full.init();
  const [order, refusedCall] = [full.randperm(9, 0), () => full.randperm(-1, 0)];
  await checkPanics(refusedCall, () => assert.deepEqual(full.randperm(9, 0), order));
});

test('so does one in audio.wasm', async () => {
  const prep = await AudioPreprocessor.create({ sampleRate: 8000 });
  const data = Float32Array.of(0.25, -0.5);
  await checkPanics(
    () => prep.run({ data, sampleRate: -1 }),
    async () => assert.deepEqual((await prep.run({ data, sampleRate: 8000 })).data, data),
  );
});

test('a trap in the middle of a plan is reported, and that plan can still run and be evicted', async (t) => {
  const pixels = { data: Uint8Array.of(1, 2, 3), width: 1, height: 1, format: 'rgb' };
  const prep = new full.Preprocessor({});
  const { set: original } = Uint8Array.prototype;
  // The wasm copies the pixels in by this method.
  const set = t.mock.method(Uint8Array.prototype, 'set', function (from, offset) {
    if (from.buffer === pixels.data.buffer) throw new WebAssembly.RuntimeError('a trap');
    original.call(this, from, offset);
  });
  await fails(() => prep.runSync(pixels), 'internal', /a trap$/);
  await fails(() => prep.runRegions(pixels, [{ x: 0, y: 0, width: 1, height: 1 }]), 'internal', /a trap$/);
  set.mock.restore();
  assert.deepEqual([...prep.runSync(pixels).data], [1, 2, 3]);
  for (let width = 1; width < 20; width++) {
    assert.equal(new full.Preprocessor({ resize: { width, height: 1 } }).runSync(pixels).data.length, 3 * width);
  }
});

// Its entry calls it only on a browser's frames.
test('media.wasm keeps the message and place of each panic', async () => {
  await mediaGlue.instantiate(new WebAssembly.Module(wasmFile('media')));
  for (let round = 0; round < 2; round++) {
    await assert.rejects(() => panicIn(() => mediaGlue.yuvToRgba('frame')), WebAssembly.RuntimeError);
    assert.match(mediaGlue.takePanic(), PANIC);
    assert.equal(mediaGlue.takePanic(), undefined);
  }
});

test("each wasm names our source files, and none of the builder's folders", () => {
  for (const name of ['core', 'frames', 'media', 'audio', 'decode']) {
    const text = wasmFile(name).toString('latin1');
    assert.match(text, /(?<![\w/])src\/\w+\/\w+\.rs/);
    for (const folder of [`${homedir()}/`, root]) assert.ok(!text.includes(folder), `${name}.wasm has ${folder}`);
  }
});
