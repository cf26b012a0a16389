import { checkOptions } from '../runtime/arguments.js';
import type { TensorResult, TensorLike } from '../runtime/tensor.js';
import { scaleInto, type OutOptions } from './result.js';

/**
 * Constants for `normalize` and `denormalize`. A spec's `normalize` fits as it is.
 *
 * @example
 * ```ts
 * // Two rows of two features, so the channels are the last axis.
 * const options: NormalizeOptions = { mean: [10, 100], std: [2, 50], axis: -1 };
 * console.log(normalize({ data: Float32Array.of(12, 50, 14, 200), dims: [2, 2] }, options).data); // 1, -1, 2, 2
 * ```
 */
export interface NormalizeOptions extends OutOptions {
  /** The factor from pixel values to 0..1. Default 1/255, but 1 when `normalize` gets a tensor that is not uint8. */
  scale?: number;
  /** One number for all channels, or one for each. Default 0. */
  mean?: number | ArrayLike<number>;
  /** One number for all channels, or one for each. Default 1. It may be negative, but not 0. */
  std?: number | ArrayLike<number>;
  /** The channel axis, counted from the end if negative. Default -3. */
  axis?: number;
}

/**
 * `(tensor * scale - mean) / std`. From uint8 it gives the same bits as a `Preprocessor` and as torchvision.
 *
 * @example
 * ```ts
 * const levels = { data: Uint8Array.of(0, 255), dims: [1, 1, 2] };
 * console.log(normalize(levels, { mean: 0.5, std: 0.5 }).data); // -1, 1
 * ```
 */
export function normalize(tensor: TensorLike, options?: NormalizeOptions): TensorResult {
  return apply(tensor, options, false);
}

/**
 * `(tensor * std + mean) / scale`, neither clamped nor rounded.
 *
 * @example
 * ```ts
 * const output = { data: Float32Array.of(-1, 0, 1), dims: [1, 1, 3] };
 * console.log(denormalize(output, { mean: 0.5, std: 0.5 }).data); // about 0, 127.5, 255
 * ```
 */
export function denormalize(tensor: TensorLike, options?: NormalizeOptions): TensorResult {
  return apply(tensor, options, true);
}

function apply(tensor: TensorLike, options: NormalizeOptions | undefined, inverse: boolean): TensorResult {
  const { out, ...constants } = checkOptions(options, ['scale', 'mean', 'std', 'axis', 'out']);
  const [result] = scaleInto('tensor', tensor, out, (core, input, allocate) =>
    core.normalize(input, constants, inverse, allocate),
  );
  return result;
}
