// The packaged crate, from a Cargo project outside the checkout.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as js from 'tensorprep';
import * as audio from 'tensorprep/audio';
import { root } from '../../scripts/shell.mjs';
import { TARGET, needRust } from '../../scripts/setup/toolchain.mjs';
import { close, equal, fixtureJson } from '../support/check.mjs';
import { noisePixels, uniform } from '../support/seeded.mjs';
import { scratch, sh } from './install.mjs';

needRust();
await js.init();
const target = join(root, 'target');
// Cargo's own check is to build the archive, which the projects below do.
const flags = ['--locked', '--allow-dirty', '--no-verify', '--package', 'tensorprep', '--target-dir', target];
sh(root, 'cargo', 'package', ...flags);

// Always unpacked at one path, so that it compiles incrementally. The archive's times are fixed, so they are left out.
const archive = readdirSync(join(target, 'package')).find((file) => file.endsWith('.crate'));
const crate = join(target, 'outside/source');
rmSync(crate, { recursive: true, force: true });
mkdirSync(crate, { recursive: true });
sh(crate, 'tar', '-xzmf', join(target, 'package', archive), '--strip-components=1');

/** A Cargo project with this program, where none of the checkout's settings apply, and a function that runs Cargo in it. */
function project(name, program, features, dependencies = '') {
  const folder = join(scratch, name);
  mkdirSync(join(folder, 'src'), { recursive: true });
  const ours = `tensorprep = { path = "${crate}", features = ${JSON.stringify(features)} }`;
  const manifest = `[package]\nname = "${name}"\nedition = "2024"\n\n[dependencies]\n${ours}\n${dependencies}`;
  writeFileSync(join(folder, 'Cargo.toml'), manifest);
  cpSync(join(root, 'Cargo.lock'), join(folder, 'Cargo.lock'));
  writeFileSync(join(folder, 'src/main.rs'), program);
  const settings = [`--config=build.target-dir="${target}/outside"`, '--config=profile.dev.debug=false'];
  return (...args) => sh(folder, 'cargo', '--quiet', ...settings, ...args);
}

const [, example] = /^```rust\n(.*?)^```/ms.exec(readFileSync(join(root, 'docs/rust.md'), 'utf8'));
const cargo = project('outside', example.replace('Ok(())', 'println!("{:?}", tensor.shape());\nOk(())'), []);

test("the manual's first example runs", () => assert.equal(cargo('run'), '[1, 3, 224, 224]'));

test('it compiles for wasm with no flags, and brings in nothing of JavaScript', () => {
  cargo('check', '--target', TARGET);
  const tree = cargo('tree', '--target', 'all');
  assert.match(tree, /ndarray/);
  assert.doesNotMatch(tree, /wasm-bindgen|js-sys|web-sys/);
});

test('the example program takes a photo to a tensor', () => {
  const run = ['run', '--quiet', '--locked', '--profile', 'test', '--example', 'photo_to_tensor'];
  const [shape, ...means] = sh(root, 'cargo', ...run, 'examples/classify/photos/cat.jpg').split('\n');
  assert.match(shape, /^\d+x\d+ became \[1, 3, 224, 224\]$/);
  // torchvision's means for that photo. Another JPEG decoder than Pillow's moves them by under a level, which is 0.017.
  const ours = means.map((line) => Number(line.split(': ')[1]));
  close(ours, [0.3896, -0.1842, -0.5198], 0.017);
});

const program = readFileSync(new URL('apps/outside.rs', import.meta.url));
const withSerde = project('with-serde', program, ['serde'], 'serde = "1"\nserde_json = "1"\n');
const saved = (name) => fixtureJson(`saved/${name}`);

function inRust(command, input) {
  const path = join(scratch, 'input.json');
  writeFileSync(path, JSON.stringify(input));
  return JSON.parse(withSerde('run', command, path));
}

test("with serde, it opens an exported file, verifies it, and runs it to JavaScript's numbers", async () => {
  const [file, pixels] = [await saved('export-v1'), noisePixels(1, 333, 250, 3)];
  const { largest, dims, data } = inRust('run', { file, dims: [250, 333, 3], data: [...pixels.data] });
  const expected = new js.Preprocessor(js.fromExport(file)).runSync(pixels);
  assert.deepEqual([largest, dims], [0, expected.dims]);
  equal(Float32Array.from(data), expected.data);
});

test('a fitted scaler moves to JavaScript and back, and its fit goes on with every digit', () => {
  const [first, second, third] = [1, 2, 3].map((seed) => ({ dims: [50, 4], data: [...uniform(seed, 200)] }));
  const tensor = ({ dims, data }) => ({ dims, data: Float64Array.from(data) });
  for (const normtype of ['standard', 'minmax', 'robust']) {
    const fitted = inRust('fit', { normtype, ...first });
    const scaler = js.Scaler.fromJSON(fitted.scaler);
    equal(scaler.transform(tensor(first)).data, Float32Array.from(fitted.scaled));
    const back = inRust('fit', { normtype, scaler: scaler.partialFit(tensor(second)), ...third });

    const stayed = new js.Scaler({ normtype, axes: [0] });
    for (const batch of [first, second, third]) stayed.partialFit(tensor(batch));
    assert.deepEqual(back.scaler, stayed.toJSON());
    equal(Float32Array.from(back.scaled), stayed.transform(tensor(third)).data);
  }
});

test('the presets are the same in Rust and in JavaScript', () => {
  const own = inRust('presets', null);
  for (const [type, presets] of Object.entries({ Spec: js.presets, AudioSpec: audio.presets })) {
    assert.deepEqual(Object.keys(own[type]).sort(), Object.keys(presets).sort());
    const read = inRust(
      'reread',
      Object.values(presets).map((spec) => [type, spec]),
    );
    assert.deepEqual(
      read,
      Object.keys(presets).map((name) => own[type][name]),
    );
  }
});

test('states and draws come back as JavaScript wrote them', () => {
  const size = { width: 64, height: 48 };
  const clips = new js.VideoTransform({ randAugment: true, motionShift: true, eraseProbability: 0.5, seed: 1 });
  const crop = { width: 8, height: 8, scale: [0.2, 1] };
  const samples = new js.SampleTransform({ crop, flip: 'both', rotate90: true, colorJitter: { hue: 0.1 }, seed: 1 });
  const cases = Array.from({ length: 8 }, () => [
    ['ClipParams', clips.sample(size)],
    ['SampleParams', samples.sample(size)],
  ]).flat();
  cases.push(['BatchNorm2d', new js.BatchNorm2d(3, { momentum: null }).toJSON()]);
  assert.deepEqual(
    inRust('reread', cases),
    cases.map(([, json]) => json),
  );
});

/** Copies of `json` in which one value at any depth is replaced, or one key is added. */
function* damaged(json) {
  yield* [null, -1, 0.5, 1e21, 'text', [], {}];
  if (typeof json !== 'object' || json === null) return;
  if (!Array.isArray(json)) yield { ...json, stray_key: 1 };
  for (const [key, value] of Object.entries(json)) {
    for (const other of damaged(value)) yield Object.assign(structuredClone(json), { [key]: other });
  }
}

test('Rust accepts what JavaScript accepts, and refuses the rest with the same message', async () => {
  const types = [
    ['Spec', { ...js.presets.yolo, alpha: { over: [1, 2, 3] } }, (spec) => new js.Preprocessor(spec)],
    ['AudioSpec', audio.presets.whisper, (spec) => audio.AudioPreprocessor.create(spec)],
    ['Scaler', await saved('scaler-percentile-v2'), (json) => js.Scaler.fromJSON(json)],
    ['BatchNorm2d', await saved('batch-norm-v2'), (json) => js.BatchNorm2d.fromJSON(json)],
  ];
  for (const [type, valid, open] of types) {
    const inputs = [...damaged(valid)];
    const results = inRust(
      'reread',
      inputs.map((json) => [type, json]),
    );
    for (const [index, json] of inputs.entries()) {
      const refusal = await (async () => void (await open(json)))().catch((error) => error.message);
      assert.equal(typeof results[index] === 'string' ? results[index] : undefined, refusal, JSON.stringify(json));
    }
  }
});

test('fromExport, which needs no wasm, knows the same versions as the crate', async () => {
  const file = await saved('export-v1');
  const newer = { ...file, version: 1000 };
  const [refusal] = inRust('reread', [['Export', newer]]);
  assert.throws(() => js.fromExport(newer), { message: refusal });
});
