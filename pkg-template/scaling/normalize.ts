import { checkOptions } from '../runtime/arguments.js';
import type { TensorResult, TensorLike } from '../runtime/tensor.js';
import { scaleInto, type OutOptions } from './result.js';

/** Constants for `normalize` and `denormalize`. A spec's `normalize` fits as it is. */
export interface NormalizeOptions extends OutOptions {
  /** Default 1/255, but 1 when `normalize` is given other than uint8. */
  scale?: number;
  /** One for all channels, or one for each. Default 0. */
  mean?: number | ArrayLike<number>;
  /** Likewise. Default 1. It may be negative, but not 0. */
  std?: number | ArrayLike<number>;
  /** The channel axis, counted from the end if negative. Default -3. */
  axis?: number;
}

/** `(tensor * scale - mean) / std`. From uint8 it gives the same bits as a `Preprocessor` and as torchvision. */
export function normalize(tensor: TensorLike, options?: NormalizeOptions): TensorResult {
  return apply(tensor, options, false);
}

/** `(tensor * std + mean) / scale`, neither clamped nor rounded. */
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
