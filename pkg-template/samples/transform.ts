import { checkInteger, checkOptions, checkSeed, fieldsOf, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import { copySettings } from '../runtime/settings.js';
import { Destination, borrow, borrowNumbers, type DType, type TensorLike } from '../runtime/tensor.js';
import type { LabelledImage, SampleKey, SampleOptions, SampleParams, Transformed } from './types.js';

const PARTS = ['image', 'mask', 'boxes', 'points'] as const;
const MAX_KEY = 2 ** 32 - 1;

/**
 * One random transform for an image, its mask, its boxes and its points, with the results of torchvision v2.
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
    call((core) => core.checkSampleOptions(this.#options));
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
    return replay(sample, sizeOf(sample), copySettings(params));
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
    const size = sizeOf(sample);
    return this.#withDraw(size, key, (params) => ({ ...replay(sample, size, params), params }));
  }

  /** The draw counts as made only if `use` succeeds. */
  #withDraw<T>(size: Size, key: SampleKey | undefined, use: (params: SampleParams) => T): T {
    this.checkLive();
    const { index, epoch } = key === undefined ? { index: this.#draws, epoch: undefined } : checkKey(key);
    const result = use(call((core) => core.drawSample(this.#options, size, this.seed, index, epoch)) as SampleParams);
    if (key === undefined) this.#draws++;
    return result;
  }
}

function checkKey(key: SampleKey): Required<SampleKey> {
  const { epoch = 0, index } = checkOptions(key, ['epoch', 'index'], 'key');
  return { epoch: checkInteger('key.epoch', epoch, 0, MAX_KEY), index: checkInteger('key.index', index, 0, MAX_KEY) };
}

function sizeOf(sample: LabelledImage): Size {
  if (!isObject(sample as unknown)) throw mustBe('sample', 'an object with an image', sample);
  const image = borrow('image', sample.image);
  return call((core) => core.imageSize(image));
}

function replay<S extends LabelledImage>(sample: S, size: Size, params: SampleParams): Transformed<S> {
  const result = fieldsOf(sample) as Record<string, unknown>;
  for (const part of PARTS) {
    const given = result[part];
    if (given === undefined) continue;
    const isList = (part === 'boxes' || part === 'points') && !isObject(given);
    const tensor = isList ? borrowNumbers(part, given as ArrayLike<number>) : borrow(part, given as TensorLike);
    const moved = new Destination<DType>(tensor.type);
    call((core) => core.transformPart(params, size, part, tensor, moved.allocate));
    result[part] = isList ? moved.result.data : moved.result;
  }
  return result as Transformed<S>;
}
