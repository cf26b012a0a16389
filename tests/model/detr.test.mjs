// `npm run test:model` runs detr.py, and then this.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { close, difference, equal } from '../support/check.mjs';
import { chromium } from '../support/engines.mjs';
import { serve } from '../support/server.mjs';

const FOLDER = '/test-output/detr';
const python = JSON.parse(readFileSync(join(root, FOLDER, 'found.json'), 'utf8'));

/** Runs in the page: from picture files to the objects in each. */
async function detect(folder, names) {
  const { Preprocessor, decodeDetr, fromHuggingFace, init, pixelMask, unstack } = await import('tensorprep');
  const ort = await import('/tests/peers/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs');
  await init();

  const prep = new Preprocessor(fromHuggingFace(await (await fetch(`${folder}/preprocessor_config.json`)).json()));
  const batch = await prep.runBatch(
    await Promise.all(names.map(async (name) => (await fetch(`${folder}/${name}`)).blob())),
  );
  const tensor = ({ type, data, dims }) => new ort.Tensor(type, data, dims);
  const session = await ort.InferenceSession.create(`${folder}/model.onnx`);
  const outputs = await session.run({ pixel_values: tensor(batch), pixel_mask: tensor(pixelMask(batch.mappings)) });
  const [logits, boxes] = [unstack(outputs.logits), unstack(outputs.pred_boxes)];
  return batch.mappings.map((mapping, i) => {
    const found = decodeDetr(mapping, { logits: logits[i], boxes: boxes[i] }, { scores: 'softmax' });
    return { mapping, boxes: [...found.boxes], scores: [...found.scores], labels: [...found.labels] };
  });
}

test("facebook/detr-resnet-50, on a padded batch of files, gives boxes within a pixel of Python's", async (t) => {
  const server = await serve();
  t.after(() => server.close());
  const { page, close: quit } = await chromium();
  t.after(quit);
  await page.goto(`${server.url}/blank`);
  const results = await page.evaluate(detect, FOLDER, Object.keys(python));
  for (const [i, [name, expected]] of Object.entries(python).entries()) {
    const { mapping, boxes, scores, labels } = results[i];
    assert.ok(expected.labels.length > 0, `Python finds nothing in ${name}`);
    assert.ok(mapping.content.width * mapping.content.height < 0.8 * mapping.size.width * mapping.size.height);
    equal(labels, expected.labels, `the labels of ${name}`);
    const gaps = [difference(boxes, expected.boxes), difference(scores, expected.scores)];
    const [pixels, score] = gaps.map(({ largest }) => largest.toExponential(1));
    t.diagnostic(`${name}: ${expected.names.join(', ')}; boxes within ${pixels} pixels, scores within ${score}`);
    close(boxes, expected.boxes, 1, `the boxes of ${name}`);
    close(scores, expected.scores, 1e-3, `the scores of ${name}`);
  }
});
