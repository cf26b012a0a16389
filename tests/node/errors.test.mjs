import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Preprocessor, TensorprepError, init, memoryBytes, pixelMask, presets, toSource } from 'tensorprep/slim';
import { root } from '../../scripts/shell.mjs';
import { equal, fails } from '../support/check.mjs';
import { noisePixels } from '../support/seeded.mjs';

const pixels = noisePixels(1, 4, 2, 4);

test('nothing works before init, which can be retried and repeated', async () => {
  const error = await fails(() => new Preprocessor({}), 'not-initialized', /await init\(\)/);
  assert.ok(error instanceof TensorprepError && error instanceof Error);
  await fails(() => memoryBytes(), 'not-initialized', /init/);
  await fails(() => init(), 'invalid-argument', /core.wasm/);
  assert.ok((await fails(() => init(new Uint8Array(8)), 'not-initialized', /could not be loaded/)).cause);
  await Promise.all([init(readFileSync(new URL(import.meta.resolve('tensorprep/core.wasm')))), init()]);
  await init();
  assert.ok(memoryBytes() > 0);
});

test('a bad spec names the field and the value', async () => {
  const size = { width: 4, height: 4 };
  for (const [spec, pattern] of [
    [undefined, /spec must be an object, but is undefined/],
    ...[0, -3, 1.5, NaN, Infinity, null].map((width) => [
      { crop: { ...size, width } },
      new RegExp(`crop.width .* is ${width}$`),
    ]),
    [{ resize: { ...size, height: '4' } }, /resize.height .* is '4'/],
    [{ resize: { shortestEdge: 3, width: 4, height: 4 } }, /resize cannot have 'width' together with 'shortestEdge'/],
    [{ resize: { height: 0 } }, /resize.height .* is 0$/],
    [{ resize: { height: 4, multipleOf: 2 } }, /resize cannot have 'multipleOf' together with 'height'/],
    [{ pad: { width: 4, height: 4, multipleOf: 2 } }, /pad cannot have 'width' together with 'multipleOf'/],
    [{ normalise: {} }, /unknown key 'normalise'; it takes .*normalize/],
    [{ resize: { shortestedge: 4 } }, /spec.resize has an unknown key 'shortestedge'/],
    [{ normalize: { std: [1, 0, 1] } }, /normalize.std\[1\] must not be 0/],
    [{ normalize: { mean: [1, 2] } }, /normalize.mean .* array of 3.* array of 2/],
    [{ color: 'gray', pad: { ...size, value: [1, 2, 3] } }, /pad.value/],
    [{ dtype: 'uint8', normalize: {} }, /normalize cannot be used with the dtype 'uint8'/],
    [{ dtype: 'uint8', pad: { ...size, value: 256 } }, /pad.value .* 256/],
    [{ layout: 'NCHW' }, /layout must be one of 'nchw', 'nhwc', but is 'NCHW'/],
    [{ alpha: { over: [0, 0, 300] } }, /alpha.over\[2\] .* 300/],
    [{ resize: { ...size, filter: 'area' } }, /filter is 'area', which 'pillow' does not have/],
    [{ resize: { ...size, like: 'torch-u8', filter: 'lanczos', antialias: false } }, /without antialias/],
    [{ resize: { ...size, like: 'opencv', antialias: false } }, /antialias is for/],
  ]) {
    await fails(() => new Preprocessor(spec), 'invalid-argument', pattern);
  }
});

test('a bad call names the field and the value, and the next call works', async () => {
  const prep = new Preprocessor({ pad: { width: 4, height: 4 } });
  const good = prep.runSync(pixels);
  const detached = noisePixels(1, 4, 2, 4);
  structuredClone(detached.data.buffer, { transfer: [detached.data.buffer] });
  for (const [source, options, pattern] of [
    [{ ...pixels, data: new Uint8Array(12) }, {}, /data has 12 bytes, but 4x2 rgba needs 32/],
    [detached, {}, /data has 0 bytes/],
    [{ ...pixels, data: [1] }, {}, /data must be a Uint8Array/],
    [{ ...pixels, width: '4' }, {}, /width .* '4'/],
    [{ ...pixels, height: -2 }, {}, /height .* -2/],
    [{ ...pixels, channels: 2 }, {}, /channels must be 1, 3 or 4, but is 2/],
    [{ ...pixels, format: 'rgb' }, {}, /channels is 4, which disagrees/],
    [{ ...pixels, format: 'cmyk' }, {}, /format .* 'cmyk'/],
    [{ ...pixels, planes: [{ offset: 0, stride: 15 }] }, {}, /stride must be .* at least 16, but is 15/],
    [{ ...pixels, planes: [{ offset: 1, stride: 16 }] }, {}, /planes\[0\] ends at byte 33/],
    [noisePixels(1, 5, 1), {}, /pad is 4x4, which is smaller than the 5x1/],
    [pixels, { roi: { x: 1, y: 0, width: 4, height: 1 } }, /roi must lie inside the 4x2 source/],
    [pixels, { roi: { x: 0.5, y: 0, width: 1, height: 1 } }, /roi.x .* 0.5/],
    [pixels, { out: new Float32Array(47) }, /out must be a Float32Array of 48, but is a Float32Array of 47/],
    [pixels, { out: new Float64Array(48) }, /Float64Array/],
    [{ ...pixels, data: new Uint8Array(good.data.buffer, 0, 32) }, { out: good.data }, /must not overlap/],
    [pixels, { output: 1 }, /unknown key 'output'/],
    [null, {}, /is null/],
  ]) {
    await fails(() => prep.runSync(source, options), 'invalid-argument', pattern);
    await fails(() => prep.run(source, options), 'invalid-argument', pattern);
    equal(prep.runSync(pixels).data, good.data);
  }
  await fails(() => prep.run(pixels, { matrix: 'bt.601' }), 'invalid-argument', /matrix .* 'bt.601'/);
  await fails(() => prep.runBatch([]), 'invalid-argument', /sources/);
  await fails(() => toSource(good.mapping, [1, 2, 3]), 'invalid-argument', /3 numbers/);
  await fails(() => toSource({ ...good.mapping, scaleX: 0 }, []), 'invalid-argument', /mapping.scaleX/);
  await fails(() => pixelMask([]), 'invalid-argument', /mappings/);
});

test('an array that is transferred while a call waits is an error', async () => {
  const moved = noisePixels(1, 4, 2, 4);
  const pending = new Preprocessor({}).run(moved);
  structuredClone(moved.data.buffer, { transfer: [moved.data.buffer] });
  await fails(() => pending, 'invalid-argument', /detached/);
});

test('what is past a limit is refused before anything is allocated', async () => {
  const before = memoryBytes();
  const run = (spec, source) => () => new Preprocessor(spec).runSync(source);
  await fails(run({}, { ...pixels, width: 32_769 }), 'too-large', /width is 32769, past the limit of 32768/);
  await fails(run({}, { ...pixels, width: 20_000, height: 20_000 }), 'too-large', /20000x20000/);
  await fails(run({}, { ...pixels, width: 2 ** 32 + 4 }), 'too-large', /4294967300/);
  await fails(run({ resize: { width: 1e9, height: 1 } }, pixels), 'too-large', /resize.width/);
  await fails(run({ resize: { width: 30_000, height: 30_000 } }, pixels), 'too-large', /2147483647 bytes/);
  await fails(run(presets.imagenet, noisePixels(1, 1, 32_768)), 'too-large', /resize would turn 1x32768/);
  const tall = { resize: { width: 32_768, height: 1, like: 'pillow-12' } };
  await fails(run(tall, noisePixels(1, 1, 32_768)), 'too-large', /working memory/);
  assert.equal(memoryBytes(), before);
});

test('dispose is idempotent, lets pending calls finish, and refuses later ones', async () => {
  const prep = new Preprocessor({});
  const pending = prep.run(pixels);
  prep.dispose();
  prep[Symbol.dispose]();
  assert.deepEqual((await pending).dims, [1, 3, 2, 4]);
  for (const call of [() => prep.run(pixels), () => prep.runSync(pixels), () => prep.runBatch([pixels])]) {
    await fails(call, 'disposed', /Preprocessor has been disposed/);
  }
});

test('an uncaught error is printed briefly, with its message', () => {
  const input =
    "import { init, Preprocessor } from 'tensorprep'; await init(); await new Preprocessor({}).run('a.jpg');";
  const { stderr } = spawnSync('node', ['--input-type=module'], { cwd: root, input, encoding: 'utf8' });
  assert.match(stderr, /TensorprepError: source must be pixels/);
  assert.ok(stderr.length < 3000, `${stderr.length} characters`);
});
