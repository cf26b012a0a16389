// Files from Python, and the stages of a spec that its pipelines need. `python/tests` runs the real libraries.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Preprocessor, fromExport, init, presets, toSource, verify } from 'tensorprep';
import * as audio from 'tensorprep/audio';
import { equal, fails, fixture, fixtureJson } from '../support/check.mjs';
import { tests } from '../support/export-cases.mjs';
import { noisePixels } from '../support/seeded.mjs';

await init();
const [file, sound, scaler] = await Promise.all(
  ['export-v1', 'export-sound-v1', 'scaler-statistics-v2'].map((name) => fixtureJson(`saved/${name}`)),
);

for (const [name, check] of Object.entries(tests)) test(name, check);

test('files of version 1 open whole and verify', async () => {
  const pixels = noisePixels(9, 333, 250);
  equal(...[fromExport(file), presets.imagenet].map((spec) => new Preprocessor(spec).runSync(pixels).data));
  assert.deepEqual([fromExport(file), audio.fromExport(sound)], [file.spec, sound.spec]);
  assert.notEqual(fromExport(file).resize, file.spec.resize);
  assert.deepEqual(await verify(file), { largestDifference: 0 });
  assert.ok((await audio.verify(sound)).largestDifference < 5e-3);
});

test('a file of another kind or a later version says what opens it', async () => {
  for (const open of [fromExport, verify]) {
    await fails(() => open({ ...file, version: 2 }), 'unsupported', /file.version is 2, but .* only up to 1/);
    await fails(() => open(sound), 'invalid-argument', /'tensorprep\/audio'/);
    await fails(() => open(scaler), 'invalid-argument', /Scaler.fromJSON/);
    for (const other of [JSON.stringify(file), file.spec]) await fails(() => open(other), 'invalid-argument', /parsed/);
  }
  await fails(() => audio.verify(file), 'invalid-argument', /'tensorprep\/frames'/);
});

test('a whole file in place of its spec points to fromExport', async () => {
  await fails(() => new Preprocessor(file), 'invalid-argument', /pass fromExport\(file\)/);
  await fails(() => audio.AudioPreprocessor.create(sound), 'invalid-argument', /pass fromExport\(file\)/);
});

test('verify names each kind of change that passes, and none where none does', async () => {
  const files = [...(await fixture('exported-functions')), ...(await fixture('tensorflow-exports'))];
  const advises = (name, changes, resize, advice) => {
    const { file } = files.find((item) => item.name === name);
    const spec = { ...file.spec, ...changes, resize: { ...file.spec.resize, ...resize } };
    return fails(() => verify({ ...file, spec }), 'unsupported', advice);
  };
  await advises('imread and resize', { layout: 'nchw' }, {}, /\]\. It passes with layout: 'nhwc'$/);
  await advises('resize_with_pad', { rounding: undefined }, {}, /\d\. It passes with rounding: 'tensorflow'$/);
  await advises('RMBG-1.4', {}, { antialias: true }, /It passes with resize.antialias: false, or with/);
  await advises('RMBG-1.4', {}, { alignCorners: true }, /It passes with resize.alignCorners: false, or with/);
  await advises(
    'antialias',
    {},
    { filter: 'bilinear', antialias: undefined },
    /'tensorflow' and filter: 'bicubic' and antialias: true$/,
  );
  await advises('v1', {}, { like: 'tensorflow' }, /It passes with resize.like: 'tensorflow-1'$/);
  await advises('resize', {}, { like: 'pillow' }, /'torch-f32' and antialias: false, or with .* 'tensorflow'$/);
  await advises(
    'OpenAI CLIP',
    {},
    { like: 'opencv', filter: 'area' },
    /with resize.like: 'pillow' and filter: 'bicubic'$/,
  );
  await advises('LetterBox', { normalize: { mean: 0.001 } }, {}, /a difference of [\d.]+$/);
});

test('a damaged file never passes', async () => {
  const withProbe = (changes) => verify({ ...file, probes: [{ ...file.probes[0], ...changes }] });
  await fails(() => verify({ ...file, probes: [] }), 'invalid-argument', /file.probes must be an array of 1 to 64/);
  await fails(() => verify({ ...file, tolerance: { largest: 1 } }), 'invalid-argument', /file.tolerance.mean/);
  for (const values of ['', 'not base64!', 'AAA=', [1]]) {
    await fails(() => withProbe({ values }), 'invalid-argument', /file.probes\[0\].values must be the base64/);
  }
  const notANumber = Buffer.from(Float32Array.of(NaN).buffer).toString('base64');
  for (const key of ['values', 'means']) await fails(() => withProbe({ [key]: notANumber }), 'unsupported', /is NaN/);
  await fails(() => withProbe({ seed: 2 }), 'unsupported', /a difference of/);
  await fails(() => withProbe({ width: 1e6 }), 'too-large', /past the limit/);
});

test('cropFirst is a roi in the middle, for the way back too', async () => {
  const [pixels, resize] = [noisePixels(1, 23, 14), { width: 4, height: 4 }];
  const prep = new Preprocessor({ cropFirst: { width: 8, height: 9 }, resize });
  // Halves of 15 and 5 go to the even side.
  const expected = new Preprocessor({ resize }).runSync(pixels, { roi: { x: 8, y: 2, width: 8, height: 9 } });
  assert.deepEqual(prep.runSync(pixels), expected);
  const { mapping } = prep.runSync(pixels, { roi: { x: 1, y: 1, width: 10, height: 9 } });
  equal(toSource(mapping, [0, 0, 4, 4]), [2, 1, 10, 10]);
  await fails(() => prep.runSync(noisePixels(1, 7, 9)), 'invalid-argument', /cropFirst is 8x9, which is larger/);
  await fails(() => prep.runRegions(pixels, []), 'unsupported', /cropFirst/);
});

test('grey leaves a picture of one channel as it is, in every layout and type', () => {
  const pixels = noisePixels(2, 21, 5, 1);
  for (const like of ['pillow', 'opencv', 'torch-u8', 'torch-f32', 'opencv-f32', 'tensorflow']) {
    for (const rest of [{}, { layout: 'nhwc', dtype: 'uint8' }, { color: 'gray', dtype: 'float16' }]) {
      const run = (spec) => new Preprocessor({ ...spec, ...rest }).runSync(pixels);
      assert.deepEqual(run({ gray: { like, afterResize: true } }), run({}));
    }
  }
});

test('grey after the resize is the two steps one after the other, at every width', () => {
  const pixels = noisePixels(3, 40, 9);
  for (let width = 1; width <= 33; width++) {
    for (const like of ['pillow', 'opencv', 'torch-u8']) {
      const [resize, rest] = [
        { width, height: 5 },
        { pad: { multipleOf: 4, value: 7 }, normalize: { mean: [0, 1, 2] } },
      ];
      const { data } = new Preprocessor({ resize, layout: 'nhwc', dtype: 'uint8' }).runSync(pixels);
      const expected = new Preprocessor({ gray: { like }, ...rest }).runSync({ data, ...resize, channels: 3 });
      equal(
        new Preprocessor({ resize, gray: { like, afterResize: true }, ...rest }).runSync(pixels).data,
        expected.data,
      );
    }
  }
});

test('round and areaToShrink are refused with another library', async () => {
  const resizing = (options) => () => new Preprocessor({ resize: { shortestEdge: 8, ...options } });
  await fails(resizing({ round: true }), 'invalid-argument', /resize.round is for a resize of floats/);
  await fails(resizing({ areaToShrink: true }), 'invalid-argument', /resize.areaToShrink is for 'opencv' and/);
});
