// `npm run test:model` runs whisper.py, and then this.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { chromium } from '../support/engines.mjs';
import { serve } from '../support/server.mjs';

const FOLDER = '/test-output/whisper';
const recordings = JSON.parse(readFileSync(join(root, FOLDER, 'recordings.json'), 'utf8'));

/** Runs in the page: from a WAV file to the encoder's states, and how far they and the features are from Python's. */
async function listen(folder, name) {
  const { AudioPreprocessor, fromHuggingFace } = await import('tensorprep/audio');
  const { readAudio } = await import('tensorprep/media');
  const ort = await import('/tests/peers/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs');
  const { difference } = await import('/tests/support/check.mjs');

  const config = await (await fetch(`${folder}/preprocessor_config.json`)).json();
  const prep = await AudioPreprocessor.create(fromHuggingFace(config));
  const { type, data, dims, validLength } = (await prep.runChunks(await readAudio(`${folder}/${name}.wav`)).next())
    .value;
  globalThis.encoder ??= await ort.InferenceSession.create(`${folder}/encoder.onnx`);
  const encode = async (features) =>
    (await globalThis.encoder.run({ input_features: new ort.Tensor(type, features, dims) })).last_hidden_state.data;

  const python = async (kind) => new Float32Array(await (await fetch(`${folder}/${name}.${kind}`)).arrayBuffer());
  const [features, states] = [await python('features'), await python('states')];
  return {
    validLength,
    features: String(difference(data, features).largest),
    states: String(difference(await encode(data), states).largest),
    runtime: String(difference(await encode(features), states).largest),
  };
}

test("openai/whisper-tiny's encoder, on our features of generated speech", async (t) => {
  const server = await serve();
  t.after(() => server.close());
  const { page, close } = await chromium();
  t.after(close);
  await page.goto(`${server.url}/blank`);
  for (const { name, validLength, text } of recordings) {
    await t.test(
      `from ${name} Hz, the features are within 1e-3 of Python's and the states within 1e-2`,
      async (subtest) => {
        assert.match(text, /the quick .* dog/i, 'Python hears speech in it');
        const result = await page.evaluate(listen, FOLDER, name);
        // The differences cross as text, since NaN would become null.
        const [features, states, runtime] = [result.features, result.states, result.runtime].map(Number);
        const shown = [features, states, runtime].map((value) => value.toExponential(1));
        subtest.diagnostic(`features ${shown[0]}, states ${shown[1]}; with Python's own features, states ${shown[2]}`);
        assert.equal(result.validLength, validLength);
        assert.ok(features <= 1e-3 && states <= 1e-2);
      },
    );
  }
});
