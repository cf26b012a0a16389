// Where the configs and the results of transformers.js 4 differ from Python's.
import type { Reading } from '../configs/reading.js';
import { interpolate } from '../frames/maps.js';
import { isObject } from '../runtime/arguments.js';
import { TensorprepError } from '../runtime/error.js';
import type { DType, TensorResult } from '../runtime/tensor.js';
import type { Pixels } from '../sources/types.js';
import type { ProcessorResult } from './processor.js';

export interface RawImage extends Pixels {
  toTensor(): object;
}

/** An image processor of transformers.js. Only SAM's has the two methods. */
export interface Theirs {
  (): unknown;
  _call: (...parameters: never[]) => unknown;
  config: Record<string, unknown>;
  reshape_input_points?(points: unknown, sizes: unknown, resized: unknown, areBoxes?: boolean): unknown;
  add_input_labels?(labels: unknown, points: unknown): unknown;
}

type Tensor = TensorResult<DType>;

/** Classes whose models there take other tensors than Python's. */
const UNLIKE_PYTHON: Record<string, string> = {
  LlavaOnevisionImageProcessor: 'its model there takes one picture, and no tiles',
  VitPoseImageProcessor: 'it takes no boxes there',
};

export function checkIsUsable({ name, family, settings, refuseClass }: Reading): void {
  const reason = "transformers.js cannot use Python's tensors";
  if (Object.hasOwn(UNLIKE_PYTHON, name)) throw refuseClass(`${reason}: ${UNLIKE_PYTHON[name]}`);
  if (family === 'panAndScan') throw settings.refuse('do_pan_and_scan', `${reason}: it has no tokens for the crops`);
}

/** The fields that apps change to trade detail for speed. Others may hold what a constructor has worked out. */
const LIVE_FIELDS = ['size', 'crop_size', 'min_pixels', 'max_pixels', 'do_image_splitting'];
/** The settings that its own processors change for one call. */
const CALL_SETTINGS = ['do_image_splitting', 'return_row_col_info', 'num_crops'];

/** The config that Python's image processor would run with. */
export function pythonConfig(theirs: Theirs, callOptions: Record<string, unknown>): Record<string, unknown> {
  const config = { ...theirs.config };
  for (const key of LIVE_FIELDS) config[key] = Reflect.get(theirs, key) ?? config[key];
  for (const key of CALL_SETTINGS) config[key] = callOptions[key] ?? config[key];
  const { image_processor_type: name, size, patch_size: patch, spatial_merge_size: merge } = config;
  // In Python it is the outer processor that merges Pixtral's patches.
  if (typeof patch === 'number' && typeof merge === 'number') return { ...config, patch_size: patch * merge };
  if (name !== 'JinaCLIPImageProcessor' || !isObject(size)) return config;
  // Its constructor has rewritten open_clip's keys.
  const mode = 'shortest_edge' in size ? 'shortest' : 'longest_edge' in size ? 'longest' : 'squash';
  return {
    ...config,
    size: config.crop_size,
    resize_mode: mode,
    interpolation: config.resample === 3 ? 'bicubic' : 'bilinear',
  };
}

type PostProcess = (outputs: unknown, threshold: unknown, sizes?: number[][] | null, ...rest: unknown[]) => unknown;

/** OWLv2's boxes are shares of the square that Python pads a picture to, which transformers.js does not expect. */
export function onSquares(theirs: Theirs): PostProcess {
  const { post_process_object_detection: own } = Object.getPrototypeOf(theirs) as Record<string, PostProcess>;
  return (outputs, threshold, sizes, ...rest) => {
    if (!sizes) {
      const advice = 'pass the sizes of the pictures, and leave `percentage` off';
      throw new TensorprepError(
        'unsupported',
        `OWLv2's boxes cannot be given as shares of a padded picture; ${advice}`,
      );
    }
    const squares = sizes.map((size) => size.map(() => Math.max(...size)));
    return own.call(theirs, outputs, threshold, squares, ...rest);
  };
}

/** The tensors that it wants as lists. */
const LISTS = ['original_sizes', 'reshaped_input_sizes', 'num_soft_tokens_per_image'];
const LFM2_LISTS = ['image_rows', 'image_cols', 'image_sizes'];

function toList({ data, dims }: Tensor): number[] | number[][] {
  const numbers = Array.from(data as ArrayLike<number | bigint>, Number);
  return dims.length === 1
    ? numbers
    : Array.from({ length: dims[0] }, (_, row) => numbers.slice(row * dims[1], (row + 1) * dims[1]));
}

/** A tensor as the models that were exported for it take it. */
function asExported(name: string, key: string, tensor: Tensor): Tensor {
  if (tensor.type !== 'uint8') return exportedMask(name, key, tensor);
  const [height, width] = tensor.dims.slice(-2);
  // A resize to the same size only converts.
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

/** What the processor's own `_call` would return, with Python's numbers. `given` is the options of that call. */
export function inTheirTerms(
  { inputs, mappings, lists }: ProcessorResult,
  name: string,
  theirs: Theirs,
  images: RawImage[],
  given: Record<string, unknown>,
): Record<string, unknown> {
  const Image = images[0].constructor as new (data: Uint8Array, width: 1, height: 1, channels: 1) => RawImage;
  const TheirTensor = new Image(new Uint8Array(1), 1, 1, 1).toTensor().constructor as new (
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
    result[key] = isList ? toList(tensor) : new TheirTensor(type, data, dims);
  }
  if (theirs.reshape_input_points && theirs.add_input_labels) {
    const sizes = [result.original_sizes, result.reshaped_input_sizes] as const;
    if (given.input_points) result.input_points = theirs.reshape_input_points(given.input_points, ...sizes);
    if (given.input_labels) result.input_labels = theirs.add_input_labels(given.input_labels, result.input_points);
    if (given.input_boxes) result.input_boxes = theirs.reshape_input_points(given.input_boxes, ...sizes, true);
  }
  return result;
}
