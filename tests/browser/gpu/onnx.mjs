import * as ort from 'onnxruntime-web/webgpu';
import { Preprocessor, init, presets } from 'tensorprep';
import { GpuPreprocessor } from 'tensorprep/webgpu';
import { equal, fixtureBytes, same } from '../../support/check.mjs';
import { noisePixels } from '../../support/seeded.mjs';

await init();
ort.env.wasm.wasmPaths = '/tests/peers/node_modules/onnxruntime-web/dist/';
const session = await ort.InferenceSession.create(await fixtureBytes('tiny-gpu.onnx'), {
  executionProviders: ['webgpu'],
});
const device = await ort.env.webgpu.device;

/** Runs the model on `count` frames by both routes, and gives the scores. */
async function bothRoutes(side, count) {
  const spec = { ...presets.imagenet, resize: { width: side, height: side }, crop: undefined };
  const [gpu, cpu, scores] = [await GpuPreprocessor.create(spec, { device }), new Preprocessor(spec), []];
  for (let frame = 0; frame < count; frame++) {
    const pixels = noisePixels(frame, 80, 60, 4);
    const { buffer, type, dims } = await gpu.run(pixels);
    const ours = await session.run({ input: ort.Tensor.fromGpuBuffer(buffer, { dataType: type, dims }) });
    const { data } = cpu.runSync(pixels);
    const expected = await session.run({ input: new ort.Tensor(type, data, dims) });
    equal(ours.copy.data, data);
    equal(ours.scores.data, expected.scores.data);
    scores.push(ours.scores.data.join());
  }
  return scores;
}

export const tests = {
  async 'onnxruntime-web takes our buffer for 20 changing frames, and gives what the CPU route gives'() {
    same(new Set(await bothRoutes(32, 20)).size, 20, 'the number of different outputs');
  },

  async 'the snippet of docs/webgpu.md runs as it is written'() {
    const [, snippet] = /^```js webgpu\n(.*?)^```/ms.exec(await (await fetch('/docs/webgpu.md')).text());
    const code = `const video = new ImageData(new Uint8ClampedArray(48).fill(255), 4, 3);
      ${snippet.replace("'model.onnx'", `'${location.origin}/tests/fixtures/tiny-gpu.onnx'`)} export { outputs };`;
    const { outputs } = await import(URL.createObjectURL(new Blob([code], { type: 'text/javascript' })));
    const white = { data: new Uint8Array(48).fill(255), width: 4, height: 3 };
    equal(outputs.copy.data, new Preprocessor(presets.imagenet).runSync(white).data);
  },

  async 'a tensor of 108 bytes goes in too'() {
    await bothRoutes(3, 1);
  },
};
