import * as ort from 'onnxruntime-web/wasm';
import { Preprocessor, fromTimm, init } from 'tensorprep';

/** @param {string} name */
async function modelFile(name) {
  const response = await fetch(new URL(`model/${name}`, import.meta.url));
  if (!response.ok) throw new Error(`model/${name} is missing; run export.py first`);
  return response;
}

await init();
const prep = new Preprocessor(fromTimm(await (await modelFile('config.json')).json()));
const session = await ort.InferenceSession.create(await (await modelFile('model.onnx')).arrayBuffer());

/** @type {string[]} */
const labels = await (await modelFile('labels.json')).json();

/** @param {Blob} file @returns {Promise<{ label: string, probability: number, logits: Float32Array }>} */
export async function classify(file) {
  const { type, data, dims } = await prep.run(file);
  const outputs = await session.run({ pixel_values: new ort.Tensor(type, data, dims) });
  const logits = /** @type {Float32Array} */ (outputs.logits.data);
  const best = Math.max(...logits);
  const total = logits.reduce((sum, logit) => sum + Math.exp(logit - best), 0);
  return { label: labels[logits.indexOf(best)], probability: 1 / total, logits };
}
