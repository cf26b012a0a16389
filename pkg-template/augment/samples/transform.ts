import { checkInteger, checkOptions, fieldsOf, isObject } from '../../runtime/arguments.js';
import { checkSeed } from '../../runtime/seed.js';
import { coreWasm } from '../../runtime/core.js';
import { TensorprepError, mustBe } from '../../runtime/error.js';
import type { Size } from '../../runtime/geometry.js';
import { eachMask, moveLabels } from '../../runtime/labels.js';
import { Resource } from '../../runtime/resource.js';
import { copySettings } from '../../runtime/settings.js';
import {
  Destination,
  borrow,
  borrowNumbers,
  type Borrowed,
  type DType,
  type TensorLike,
} from '../../runtime/tensor.js';
import type { LabelledImage, SampleKey, SampleOptions, SampleParams, Transformed } from './types.js';

/** Other names that datasets give to coordinates and masks. They do not say in which format those are. */
const REFUSED = {
  keys: /(box(es)?|keypoints?|kpts|kps|rois|landmarks|joints|polygons?)(_ignore)?$|^(gt_?)?(masks?|points?|segment(s|ation))$/i,
  remedy: 'pass it beside the image as boxes (x0, y0, x1, y1 in pixels), points (x, y in pixels) or masks',
};
const MAX_KEY = 2 ** 32 - 1;

/**
 * One random transform for an image, its mask, its boxes and its points, with the results of torchvision v2.
 *
 * Images are resized bilinearly with antialiasing, and uint16 is truncated. A crop or a turn clamps boxes. Columns
 * after the coordinates, such as a class, are kept. As in torchvision, a flip takes a box's `x` to `W - x` and a
 * point's to `W - 1 - x`, while a turn treats both as the corners of boxes.
 *
 * @example
 * ```ts
 * const transform = new SampleTransform({ crop: { width: 32, height: 32 }, flip: 'both', seed: 7 });
 * const { image, mask } = transform.run({
 *   image: { data: new Uint8Array(3 * 48 * 64), dims: [3, 48, 64] },
 *   mask: { data: new Uint8Array(48 * 64), dims: [48, 64] },
 * });
 * console.log(image.dims, mask.dims); // [3, 32, 32], [32, 32]
 * ```
 */
export class SampleTransform extends Resource {
  /** With the same seed, the same calls give the same bytes on every platform. */
  readonly seed: number;
  readonly #options: SampleOptions;
  /** How many draws have been made without a key. */
  #draws = 0;

  constructor(options: SampleOptions = {}) {
    super('SampleTransform');
    this.#options = copySettings(options);
    coreWasm.call((core) => core.checkSampleOptions(this.#options));
    this.seed = checkSeed('options.seed', this.#options.seed);
  }

  /**
   * Draws the parameters for an image of this size: the next in a row, or those of a `key`.
   *
   * @example
   * ```ts
   * const params = new SampleTransform({ crop: { width: 32, height: 32 } }).sample({ width: 40, height: 32 });
   * console.log(params.crop?.y, params.horizontalFlip); // 0, false
   * ```
   */
  sample(size: Size, key?: SampleKey): SampleParams {
    return this.#withDraw(size, key, (params) => params);
  }

  /**
   * Replays `params` on a sample, which is left as it is.
   *
   * @example
   * ```ts
   * const image = { data: Uint8Array.of(1, 2, 3), dims: [1, 1, 3] };
   * const flipped = new SampleTransform().apply({ image, points: [0, 0] }, { horizontalFlip: true });
   * console.log(flipped.image.data, flipped.points); // 3, 2, 1, 2, 0
   * ```
   */
  apply<S extends LabelledImage>(sample: S, params: SampleParams): Transformed<S> {
    this.checkLive();
    const copy = copySettings(params);
    const { crop, size, horizontalFlip, verticalFlip, quarterTurns } = copy ?? {};
    return replay<S>(open(sample), copy, !(crop || size || horizontalFlip || verticalFlip || quarterTurns));
  }

  /**
   * Draws parameters as `sample` does, applies them as `apply` does, and gives them with the result.
   *
   * @example
   * ```ts
   * const transform = new SampleTransform({ rotate90: true });
   * const sample = { image: { data: Uint8Array.of(1, 2, 3, 4), dims: [1, 2, 2] } };
   * const { image, params } = transform.run(sample, { epoch: 0, index: 5 });
   * console.log(transform.apply(sample, params).image.data.join() === image.data.join()); // true
   * ```
   */
  run<S extends LabelledImage>(sample: S, key?: SampleKey): Transformed<S> & { params: SampleParams } {
    this.checkLive();
    const opened = open(sample);
    // By the options and not by the draw, so that a sample is refused always or never.
    const { crop, flip, rotate90 } = this.#options;
    const keepsGeometry = !(crop || flip || rotate90);
    return this.#withDraw(opened.size, key, (params) => ({ ...replay<S>(opened, params, keepsGeometry), params }));
  }

  /** The draw counts as made only if `use` succeeds. */
  #withDraw<T>(size: Size, key: SampleKey | undefined, use: (params: SampleParams) => T): T {
    this.checkLive();
    const { index, epoch } = key === undefined ? { index: this.#draws, epoch: undefined } : checkKey(key);
    const result = use(
      coreWasm.call((core) => core.drawSample(this.#options, size, this.seed, index, epoch)) as SampleParams,
    );
    if (key === undefined) this.#draws++;
    return result;
  }
}

function checkKey(key: SampleKey): Required<SampleKey> {
  const { epoch = 0, index } = checkOptions(key, ['epoch', 'index'], 'key');
  return { epoch: checkInteger('key.epoch', epoch, 0, MAX_KEY), index: checkInteger('key.index', index, 0, MAX_KEY) };
}

/** A sample whose fields have each been read once. */
interface OpenSample {
  image: Borrowed;
  others: object;
  size: Size;
}

function open(sample: LabelledImage): OpenSample {
  if (!isObject(sample as unknown)) throw mustBe('sample', 'an object with an image', sample);
  const { image: given, ...others } = fieldsOf(sample);
  const image = borrow('image', given);
  return { image, others, size: coreWasm.call((core) => core.imageSize(image)) };
}

function replay<S>({ image, others, size }: OpenSample, params: SampleParams, keepsGeometry: boolean): Transformed<S> {
  const move = (part: string, tensor: Borrowed) => {
    const moved = new Destination<DType>(tensor.type);
    coreWasm.call((core) => core.transformPart(params, size, part, tensor, moved.allocate));
    return moved.result;
  };
  const mask = (label: unknown, path: string) => move('mask', borrow(path, label as TensorLike));
  const coordinates = (part: string) => (label: unknown, path: string) =>
    isObject(label)
      ? move(part, borrow(path, label as unknown as TensorLike))
      : move(part, borrowNumbers(path, label as ArrayLike<number>)).data;
  const [boxes, points] = [coordinates('boxes'), coordinates('points')];
  const keypoints = (label: unknown, path: string) => points(checkKeypoints(label, path), path);
  const moves = { mask, masks: eachMask(mask), boxes, points, keypoints };
  return {
    image: move('image', image),
    ...moveLabels(others, { size, moves, keepsGeometry, refused: REFUSED }),
  } as Transformed<S>;
}

/** Keypoints may or may not have a visibility, which only a last axis of 2 or 3 shows. */
function checkKeypoints(keypoints: unknown, path: string): unknown {
  const { dims, length } = Object(keypoints);
  if (length === 0 || dims?.[0] === 0 || (dims?.length > 1 && dims.at(-1) <= 3)) return keypoints;
  const rule = 'a tensor whose last axis is x, y or x, y, visibility; pass a flat list of x, y as points';
  throw new TensorprepError('invalid-argument', `${path} must be ${rule}`);
}
