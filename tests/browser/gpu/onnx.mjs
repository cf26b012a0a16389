import * as ort from 'onnxruntime-web/webgpu';
import { Preprocessor, init, presets } from 'tensorprep';
import { GpuOverlay, GpuPreprocessor } from 'tensorprep/webgpu';
import { close, equal, fails, fixtureBytes, same } from '../../support/check.mjs';
import { PALETTE, paintedOnCpu, premultiplied } from '../../support/overlay-cases.mjs';
import { noisePixels } from '../../support/seeded.mjs';
import { readCanvas } from './device.mjs';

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

/** Runs a snippet of docs/webgpu.md with the tiny model, and gives its `video` and one more of its names. */
async function runSnippet(index, name) {
  const [, snippet] = [...(await (await fetch('/docs/webgpu.md')).text()).matchAll(/^```js webgpu\n(.*?)^```/gms)][
    index
  ];
  const code = `const video = new ImageData(new Uint8ClampedArray(48).map((_, i) => (i * i * 37) % 256), 4, 3);
    const canvas = new OffscreenCanvas(1, 1);
    ${snippet.replace("'model.onnx'", `'${location.origin}/tests/fixtures/tiny-gpu.onnx'`)} export { video, ${name} };`;
  return import(URL.createObjectURL(new Blob([code], { type: 'text/javascript' })));
}

export const tests = {
  async 'onnxruntime-web takes our buffer for 20 changing frames, and gives what the CPU route gives'() {
    same(new Set(await bothRoutes(32, 20)).size, 20, 'the number of different outputs');
  },

  async 'the first snippet of docs/webgpu.md runs as it is written'() {
    const { outputs, video } = await runSnippet(0, 'outputs');
    equal(outputs.copy.data, new Preprocessor(presets.imagenet).runSync(video).data);
  },

  async "the manual's overlay cuts the picture out"() {
    const { canvas, video } = await runSnippet(1, 'canvas');
    const logits = new Preprocessor({ resize: { width: 128, height: 128 }, normalize: {} }).runSync(video);
    const options = { reduce: 'argmax', palette: [0, 0, 0, 0, 0, 0, 0, 255], frame: video };
    equal(premultiplied(readCanvas(canvas)), await paintedOnCpu(logits.mapping, logits, options));
  },

  async "GpuOverlay paints the model's output buffer as the CPU would, and nothing is mapped"() {
    const options = { executionProviders: ['webgpu'], preferredOutputLocation: 'gpu-buffer' };
    const model = await ort.InferenceSession.create(await fixtureBytes('tiny-gpu.onnx'), options);
    const spec = { resize: { longestEdge: 32 }, pad: { width: 32, height: 32 }, normalize: {} };
    const [prep, canvas] = [await GpuPreprocessor.create(spec, { device }), new OffscreenCanvas(1, 1)];
    const overlay = await GpuOverlay.create(canvas, { device });
    const { mapAsync } = GPUBuffer.prototype;
    let mapped = 0;
    GPUBuffer.prototype.mapAsync = function (...args) {
      mapped++;
      return mapAsync.apply(this, args);
    };
    for (let seed = 0; seed < 6; seed++) {
      const frame = noisePixels(seed, 80, 60);
      const { buffer, type, dims, mapping } = await prep.run(frame);
      const { copy } = await model.run({ input: ort.Tensor.fromGpuBuffer(buffer, { dataType: type, dims }) }, ['copy']);
      await fails(() => overlay.draw(mapping, copy), 'invalid-argument', /buffer: tensor.gpuBuffer/);
      // Its first plane is a matte, and all three are logits.
      const [shape, paint] = seed % 2 ? [[32, 32], { frame }] : [copy.dims, { reduce: 'argmax', palette: PALETTE }];
      await overlay.draw(mapping, { buffer: copy.gpuBuffer, dims: shape, type: copy.type }, paint);
      copy.dispose();
      const { data } = new Preprocessor(spec).runSync(frame);
      const tensor = { data: seed % 2 ? data.subarray(0, 32 * 32) : data, dims: shape };
      close(premultiplied(readCanvas(canvas)), await paintedOnCpu(mapping, tensor, paint), 1);
    }
    same(mapped, 0, 'the number of mapped buffers');
    await (await prep.run(noisePixels(1, 4, 4))).read();
    GPUBuffer.prototype.mapAsync = mapAsync;
    same(mapped, 1, 'the number after a readback');
  },

  async 'a tensor of 108 bytes goes in too'() {
    await bothRoutes(3, 1);
  },
};
