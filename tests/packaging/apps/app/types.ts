// Natural uses, which must compile under `strict` with no cast.
import * as ort from 'onnxruntime-web';
import {
  ClipBuffer,
  Preprocessor,
  Scaler,
  fromHuggingFace,
  init,
  padTo,
  presets,
  toImageData,
  unstack,
  type Spec,
} from 'tensorprep';
import { GpuPreprocessor } from 'tensorprep/webgpu';

declare const [video, session, device]: [HTMLVideoElement, ort.InferenceSession, GPUDevice];

await init();
const prep = new Preprocessor(presets.imagenet);
const { type, data, dims } = await prep.run(video);
const outputs = await session.run({ input: new ort.Tensor(type, data, dims) });
new Scaler({ statistic: 'instance' }).transform(outputs.logits);
await prep.run(new ImageData(2, 2), { out: data });

const half = await new Preprocessor({ ...presets.clip, dtype: 'float16' }).run(video);
export const bits: Uint16Array = half.data;
export const floats: Float32Array = (await new Preprocessor({ resize: { shortestEdge: 8 } }).run(video)).data;
const anySpec: Spec = { dtype: 'uint8' };
const any = await new Preprocessor(anySpec).run(video);
export const tensors = [new ort.Tensor(half.type, half.data, half.dims), new ort.Tensor(any.type, any.data, any.dims)];
toImageData(new ClipBuffer(fromHuggingFace({}), { frames: 2 }).tensor(), presets.yolo);

const result = await (await GpuPreprocessor.create(presets.yolo, { device })).run(video);
ort.Tensor.fromGpuBuffer(result.buffer, { dataType: result.type, dims: result.dims });

device.queue.writeBuffer(result.buffer, 0, data);

export const changed: Spec[] = [
  { ...presets.imagenet, resize: { ...presets.imagenet.resize, like: 'pillow-12' } },
  { ...presets.yolo, pad: { ...presets.yolo.pad, align: 'top-left' } },
];
export const row: Uint8Array = unstack({ data: new Uint8Array(4), dims: [2, 2] })[0].data;
export const padded: Float32Array = padTo({ image: { data: new Float32Array(4), dims: [1, 2, 2] } }).image.data;

// @ts-expect-error A misspelt key is caught.
new Preprocessor({ normalise: {} }).dispose();
