// Converts our results to what transformers.js 4.3.2 expects, where that differs from Python.
import type { ResolvedConfig } from '../configs/resolve.js';
import { interpolate } from '../outputs/maps.js';
import type { DType, TensorResult } from '../runtime/tensor.js';
import type { Pixels } from '../sources/types.js';
import type { ProcessorResult } from './processor.js';

export interface RawImage extends Pixels {
  toTensor(): object;
}

/** A tensor of transformers.js. An index picks, a pair is a range, and null keeps a whole axis. */
export interface JsTensor {
  dims: number[];
  slice(...axes: (number | [number, number] | null)[]): JsTensor;
  squeeze(axis: number): JsTensor;
}

/** An image processor of transformers.js. Only SAM's has the two optional methods. */
export interface JsProcessor {
  (): unknown;
  _call: (...parameters: never[]) => unknown;
  config: Record<string, unknown>;
  reshape_input_points?(points: unknown, sizes: unknown, resized: unknown, areBoxes?: boolean): unknown;
  add_input_labels?(labels: unknown, points: unknown): unknown;
}

/** What the processor's own `_call` returns. A size is a height and a width. */
export interface JsResult extends Record<string, unknown> {
  pixel_values: JsTensor;
  original_sizes: number[][];
  reshaped_input_sizes: number[][];
}

type Tensor = TensorResult<DType>;

/** Classes whose models take other inputs in transformers.js than in Python. */
const UNLIKE_PYTHON: Record<string, string> = {
  LlavaOnevisionImageProcessor: 'its model there takes one picture, and no tiles',
  VitPoseImageProcessor: 'it takes no boxes there',
};

export function checkIsUsable({ name, family, settings, refuseClass }: ResolvedConfig): void {
  const reason = "transformers.js cannot use Python's tensors";
  if (Object.hasOwn(UNLIKE_PYTHON, name)) throw refuseClass(`${reason}: ${UNLIKE_PYTHON[name]}`);
  if (family === 'panAndScan') throw settings.refuse('do_pan_and_scan', `${reason}: it has no tokens for the crops`);
}

/** The outputs that transformers.js expects as arrays rather than tensors. */
const LISTS = ['original_sizes', 'reshaped_input_sizes', 'num_soft_tokens_per_image'];
const LFM2_LISTS = ['image_rows', 'image_cols', 'image_sizes'];

function toList({ data, dims }: Tensor): number[] | number[][] {
  const numbers = Array.from(data as ArrayLike<number | bigint>, Number);
  return dims.length === 1
    ? numbers
    : Array.from({ length: dims[0] }, (_, row) => numbers.slice(row * dims[1], (row + 1) * dims[1]));
}

/** Converts a tensor to the dtype and shape that the ONNX exports for transformers.js take. */
function asExported(name: string, key: string, tensor: Tensor): Tensor {
  if (tensor.type !== 'uint8') return exportedMask(name, key, tensor);
  const [height, width] = tensor.dims.slice(-2);
  // A resize to the same size only converts uint8 to float32.
  return interpolate(tensor, { width, height });
}

function exportedMask(name: string, key: string, mask: Tensor): Tensor {
  if (key === 'pixel_mask' && name === 'DetrImageProcessor')
    return interpolate(mask, { width: 64, height: 64 }, { filter: 'nearest' });
  if (key !== 'pixel_attention_mask') return mask;
  if (name === 'Lfm2VlImageProcessor')
    return { ...mask, type: 'int64', data: BigInt64Array.from(mask.data as Int32Array, BigInt) };
  if (name !== 'Idefics3ImageProcessor' && name !== 'SmolVLMImageProcessor') return mask;
  // A tile is all picture or all padding.
  const [samples, tiles, height, width] = mask.dims;
  const data = new Uint8Array(mask.data.length);
  for (let tile = 0; tile < samples * tiles; tile++) {
    const start = tile * height * width;
    data.fill(Number(mask.data[start]), start, start + height * width);
  }
  return { ...mask, type: 'bool', data };
}

/** What the processor's own `_call` would return, with Python's numbers. `options` are those of that call. */
export function toJsResult(
  { inputs, mappings, lists }: ProcessorResult,
  name: string,
  jsProcessor: JsProcessor,
  images: RawImage[],
  options: Record<string, unknown>,
): JsResult {
  const Image = images[0].constructor as new (data: Uint8Array, width: 1, height: 1, channels: 1) => RawImage;
  const TensorClass = new Image(new Uint8Array(1), 1, 1, 1).toTensor().constructor as new (
    type: string,
    data: unknown,
    dims: number[],
  ) => object;
  const result: Record<string, unknown> = {
    original_sizes: images.map(({ width, height }) => [height, width]),
    reshaped_input_sizes: images.map((image, index) => {
      const { width, height } = mappings?.length === images.length ? mappings[index].content : image;
      return [height, width];
    }),
    ...lists,
  };
  for (const [key, tensor] of Object.entries(inputs)) {
    const isList = LISTS.includes(key) || (name === 'Lfm2VlImageProcessor' && LFM2_LISTS.includes(key));
    const { type, data, dims } = asExported(name, key, tensor);
    result[key] = isList ? toList(tensor) : new TensorClass(type, data, dims);
  }
  if (jsProcessor.reshape_input_points && jsProcessor.add_input_labels) {
    const sizes = [result.original_sizes, result.reshaped_input_sizes] as const;
    if (options.input_points) result.input_points = jsProcessor.reshape_input_points(options.input_points, ...sizes);
    if (options.input_labels)
      result.input_labels = jsProcessor.add_input_labels(options.input_labels, result.input_points);
    if (options.input_boxes) result.input_boxes = jsProcessor.reshape_input_points(options.input_boxes, ...sizes, true);
  }
  return result as JsResult;
}
