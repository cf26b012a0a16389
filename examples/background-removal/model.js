// The model, in onnxruntime-web. It takes RGB from 0 to 1, and gives a matte of [1, 1, height, width].
import * as ort from 'onnxruntime-web/webgpu';

export const spec = { resize: { width: 256, height: 256 }, normalize: {} };

// A worker's rejections do not reach its page, as its errors do.
onunhandledrejection = ({ reason }) => reportError(reason);

async function load(options) {
  const session = await ort.InferenceSession.create('/onnx/model.onnx', options);
  return async (input) => (await session.run({ [session.inputNames[0]]: input }))[session.outputNames[0]];
}

export async function loadOnCpu() {
  const run = await load({ executionProviders: ['wasm'] });
  return ({ type, data, dims }) => run(new ort.Tensor(type, data, dims));
}

export async function loadOnGpu() {
  const run = await load({ executionProviders: ['webgpu'], preferredOutputLocation: 'gpu-buffer' });
  const segment = ({ buffer, type, dims }) => run(ort.Tensor.fromGpuBuffer(buffer, { dataType: type, dims }));
  return { segment, device: await ort.env.webgpu.device };
}
