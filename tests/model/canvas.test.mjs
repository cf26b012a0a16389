// What a canvas does to a model's answers. `npm run test:model -- canvas` exports the model, and then runs this.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { needPhotos } from '../../scripts/setup/photos.mjs';
import { python } from '../../scripts/setup/toolchain.mjs';
import { difference } from '../support/check.mjs';
import { chromium } from '../support/engines.mjs';
import { serve } from '../support/server.mjs';

/** The model is sure of a photo if Python gives its top class at least this probability. */
const SURE = 0.5;

/** Runs in the page. Gives a function from a file input to the digest of our tensor, and each contender's logits. */
async function contenders(folder) {
  const { Preprocessor, fromTimm, init } = await import('tensorprep');
  const { canvasFromFile } = await import('/bench/pages/peers.mjs');
  const ort = await import('/tests/peers/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs');
  await init();
  const spec = fromTimm(await (await fetch(`${folder}/config.json`)).json());
  const [prep, session] = [new Preprocessor(spec), await ort.InferenceSession.create(`${folder}/model.onnx`)];

  return async ({ files: [source] }) => {
    const { type, data, dims, mapping } = await prep.run(source);
    const logitsOf = async (values) => [
      ...(await session.run({ pixel_values: new ort.Tensor(type, values, dims) })).logits.data,
    ];
    const drawn = (quality) => canvasFromFile({ source, spec, mapping }, quality)();
    return {
      sha256: new Uint8Array(await crypto.subtle.digest('SHA-256', data)).toHex(),
      ours: await logitsOf(data),
      plain: await logitsOf(await drawn('low')),
      high: await logitsOf(await drawn('high')),
    };
  };
}

function answer(logits) {
  const best = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - best));
  const total = weights.reduce((sum, weight) => sum + weight);
  return { top: logits.indexOf(best), probability: 1 / total, all: weights.map((weight) => weight / total) };
}

/** A row of the table, from Python's answers and a contender's. */
function compare(expected, actual) {
  const changed = expected.filter(({ top }, i) => top !== actual[i].top).map(({ probability }) => probability);
  const largest = Math.max(...expected.map(({ all }, i) => difference(actual[i].all, all).largest));
  return {
    'top class differs': changed.length,
    'of those, sure': changed.filter((probability) => probability >= SURE).length,
    'surest of those': Number(Math.max(0, ...changed).toPrecision(2)),
    'largest change of a probability': Number(largest.toPrecision(2)),
  };
}

test("on public photos, ResNet-18 gets Python's tensors from us, and other answers from a canvas", async (t) => {
  const printed = execFileSync(python, ['tests/model/canvas.py', ...needPhotos()], { cwd: root, maxBuffer: 2 ** 26 });
  const { quality, photos } = JSON.parse(printed);
  assert.ok(photos.length >= 100, `only ${photos.length} photos were found`);

  const server = await serve();
  t.after(() => server.close());
  const { page, version, close: quit } = await chromium();
  t.after(quit);
  await page.goto(`${server.url}/blank`);
  const run = await page.evaluateHandle(contenders, '/examples/classify/model');
  const input = await page.evaluateHandle(() => Object.assign(document.createElement('input'), { type: 'file' }));
  const results = [];
  for (const photo of photos) {
    await input.uploadFile(photo.path);
    results.push({ control: photo.control, ...(await run.evaluate((each, element) => each(element), input)) });
  }

  const expected = photos.map(({ logits }) => answer(logits));
  const row = (key) => {
    const actual = results.map((result) => answer(result[key]));
    return compare(expected, actual);
  };
  const megapixels = photos.map(({ pixels }) => pixels / 1e6).sort((a, b) => a - b);
  const [least, median, most] = [0, photos.length >> 1, -1].map((at) => megapixels.at(at).toFixed(1));
  const sure = expected.filter(({ probability }) => probability >= SURE).length;
  console.log(`${version}, on ${photos.length} photos of ${least} to ${most} MP, with a median of ${median}.`);
  console.log(`The model is sure of ${sure}: in Python their top class has a probability of at least ${SURE}.`);
  console.table({
    tensorprep: row('ours'),
    canvas: row('plain'),
    'canvas, high': row('high'),
    [`Python, saved again at quality ${quality}`]: row('control'),
  });

  const differing = photos.filter(({ sha256 }, i) => sha256 !== results[i].sha256).map(({ path }) => path);
  assert.deepEqual(differing, [], `our tensors are not Python's for ${differing.join(', ')}`);
  assert.equal(row('ours')['top class differs'], 0);
});
