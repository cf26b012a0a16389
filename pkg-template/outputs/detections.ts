// The objects that a detector found: suppression, the two common kinds of head, and instance masks.
import { checkOptions, isObject } from '../runtime/arguments.js';
import { coreWasm } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import type { Rect } from '../runtime/geometry.js';
import {
  allocate,
  borrow,
  borrowNumbers,
  type ResultArray,
  type TensorLike,
  type TensorResult,
} from '../runtime/tensor.js';
import type { Mapping } from './mapping.js';

/**
 * Which boxes `nms` takes for one object.
 *
 * @example
 * ```ts
 * // The boxes overlap, but are of different classes.
 * const options: NmsOptions = { labels: [3, 7] };
 * console.log(nms([0, 0, 10, 10, 1, 0, 11, 10], [0.5, 0.75], options)); // 1, 0
 * ```
 */
export interface NmsOptions {
  /** A class for each box. Only boxes of the same class are then compared, as in `batched_nms`. */
  labels?: ArrayLike<number>;
  /** The IoU with a better box above which a box is dropped, from 0 to 1. Default 0.5. */
  threshold?: number;
}

/**
 * Non-maximum suppression, as in torchvision: the indices of the boxes to keep, by descending score. `boxes` has
 * `x0, y0, x1, y1` for each score. A box whose score is NaN is dropped, and a reversed or non-finite one is refused.
 *
 * @example
 * ```ts
 * console.log(nms([0, 0, 10, 10, 1, 0, 11, 10], [0.5, 0.75])); // 1
 * ```
 */
export function nms(boxes: ArrayLike<number>, scores: ArrayLike<number>, options?: NmsOptions): ResultArray<'uint32'> {
  const { labels, threshold } = checkOptions(options, ['labels', 'threshold']);
  const [corners, values] = [borrowNumbers('boxes', boxes), borrowNumbers('scores', scores)];
  const classes = labels === undefined ? undefined : borrowNumbers('options.labels', labels, 'float64');
  return coreWasm.call((core) => core.nms(corners, values, classes, threshold));
}

/**
 * The objects in a picture, by descending score. A NaN score, or a box that is not finite, is never chosen.
 *
 * @example
 * ```ts
 * const { mapping } = new Preprocessor({}).runSync({ data: new Uint8Array(64 * 64 * 4), width: 64, height: 64 });
 * // One candidate: its centre and size, its score, and one keypoint.
 * const output = { data: Float32Array.of(32, 32, 20, 10, 0.75, 30, 31, 1), dims: [1, 8, 1] };
 * const found: Detections = decodeYolo(mapping, output, { classes: 1 });
 * console.log(found.scores, found.extras?.data); // 0.75, 30, 31, 1
 * ```
 */
export interface Detections {
  /** `x0, y0, x1, y1` in the source, for each. */
  boxes: ResultArray<'float32'>;
  /** From 0 to 1. */
  scores: ResultArray<'float32'>;
  /** The class of each. */
  labels: ResultArray<'uint32'>;
  /** Which of the model's candidates or queries each was. */
  indices: ResultArray<'uint32'>;
  /** `[n, extras]`, if the model has any, as it gave them: mask coefficients, keypoints or an angle. */
  extras?: TensorResult;
}

/**
 * What `decodeYolo` keeps. The defaults are those of Ultralytics' `predict`.
 *
 * @example
 * ```ts
 * const { mapping } = new Preprocessor({}).runSync({ data: new Uint8Array(64 * 64 * 4), width: 64, height: 64 });
 * const options: YoloOptions = { classes: 1, threshold: 0.8 };
 * const output = { data: Float32Array.of(32, 32, 20, 10, 0.75), dims: [1, 5, 1] };
 * console.log(decodeYolo(mapping, output, options).scores.length); // 0
 * ```
 */
export interface YoloOptions {
  /** How many classes the model has. With too low a count, the last classes are taken for extras. */
  classes: number;
  /** The score that a candidate must be above. Default 0.25. */
  threshold?: number;
  /** The IoU with a better box of its class above which a box is dropped. Default 0.7. */
  iou?: number;
  /** The most detections. Default 300. */
  limit?: number;
}

/**
 * Decodes YOLO's `[1, 4 + classes + extras, candidates]`, as Ultralytics does. Boxes are clipped to the source.
 *
 * @example
 * ```ts
 * const frame = { data: new Uint8Array(1280 * 720 * 4), width: 1280, height: 720 };
 * const { mapping } = new Preprocessor(presets.yolo).runSync(frame);
 * const output = { data: Float32Array.of(320, 320, 20, 10, 0.125, 0.75), dims: [1, 6, 1] };
 * const { boxes, labels } = decodeYolo(mapping, output, { classes: 2 });
 * console.log(boxes, labels); // 620, 350, 660, 370, 1
 * ```
 */
export function decodeYolo(mapping: Mapping, output: TensorLike, options: YoloOptions): Detections {
  const input = borrow('output', output);
  return coreWasm.call((core) => core.decodeYolo(mapping, input, options ?? {}));
}

/**
 * What `decodeDetr` keeps.
 *
 * @example
 * ```ts
 * const { mapping } = new Preprocessor({}).runSync({ data: new Uint8Array(64 * 64 * 4), width: 64, height: 64 });
 * const logits = { data: Float32Array.of(-9, 0), dims: [1, 1, 2] };
 * const boxes = { data: Float32Array.of(0.5, 0.5, 0.25, 0.5), dims: [1, 1, 4] };
 * const options: DetrOptions = { scores: 'sigmoid', threshold: 0.3 };
 * console.log(decodeDetr(mapping, { logits, boxes }, options).scores); // 0.5
 * ```
 */
export interface DetrOptions {
  /**
   * `'softmax'` is for DETR and YOLOS, whose last class stands for no object. `'sigmoid'` is for RT-DETR, where one
   * query may give several classes.
   */
  scores: 'softmax' | 'sigmoid';
  /** The score that a detection must be above. Default 0.5. */
  threshold?: number;
}

/**
 * Decodes `logits` of `[1, queries, classes]` and `boxes` of `[1, queries, 4]`, as `post_process_object_detection` of
 * transformers does. Boxes are not clipped. For a batch, `unstack` both, and give each picture's own mapping.
 *
 * @example
 * ```ts
 * const { mapping } = new Preprocessor({}).runSync({ data: new Uint8Array(64 * 64 * 4), width: 64, height: 64 });
 * const logits = { data: Float32Array.of(0, 9, 1), dims: [1, 1, 3] };
 * const boxes = { data: Float32Array.of(0.5, 0.5, 0.25, 0.5), dims: [1, 1, 4] };
 * const found = decodeDetr(mapping, { logits, boxes }, { scores: 'softmax' });
 * console.log(found.boxes, found.labels); // 24, 16, 40, 48, 1
 * ```
 */
export function decodeDetr(
  mapping: Mapping,
  output: { logits: TensorLike; boxes: TensorLike },
  options: DetrOptions,
): Detections {
  if (!isObject(output)) throw mustBe('output', 'an object with logits and boxes', output);
  const [logits, boxes] = [borrow('output.logits', output.logits), borrow('output.boxes', output.boxes)];
  return coreWasm.call((core) => core.decodeDetr(mapping, logits, boxes, options ?? {}));
}

/**
 * A mask for each detection, from `prototypes` of `[1, coefficients, h, w]` and the coefficients in `found.extras`. Each
 * is `[height, width]` of 0 and 1, and covers only its box, from `x` and `y` in the source.
 *
 * @example
 * ```ts
 * const { mapping } = new Preprocessor({}).runSync({ data: new Uint8Array(4 * 4), width: 4, height: 1 });
 * // One candidate: its box, its score, and a coefficient for the one prototype.
 * const found = decodeYolo(mapping, { data: Float32Array.of(2, 0.5, 2, 1, 0.9, -1), dims: [1, 6, 1] }, { classes: 1 });
 * const [mask] = instanceMasks(mapping, { data: Float32Array.of(-1, 1), dims: [1, 1, 1, 2] }, found);
 * console.log(mask.x, mask.width, mask.data); // 1, 2, 1, 0
 * ```
 */
export function instanceMasks(
  mapping: Mapping,
  prototypes: TensorLike,
  found: { boxes: ArrayLike<number>; extras?: TensorLike },
): (TensorResult<'uint8'> & Rect)[] {
  if (!isObject(found)) throw mustBe('found', 'the result of decodeYolo', found);
  const { boxes, extras } = found;
  if (extras === undefined) throw mustBe('found.extras', 'the mask coefficients of a model that segments', extras);
  const inputs = [
    borrow('prototypes', prototypes),
    borrowNumbers('found.boxes', boxes),
    borrow('found.extras', extras),
  ] as const;
  const masks: TensorResult<'uint8'>[] = [];
  const allocateMask = (dims: number[]) => {
    const mask = allocate('uint8', dims);
    masks.push(mask);
    return mask.data;
  };
  const rects = coreWasm.call((core) => core.instanceMasks(mapping, ...inputs, allocateMask));
  return rects.map((rect, index) => ({ ...masks[index], ...rect }));
}
