import { checkOptions, fieldsOf, isObject } from '../runtime/arguments.js';
import { coreWasm } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { eachMask, moveLabels } from '../runtime/labels.js';
import { Destination, borrow, type Borrowed, type TensorLike, type TensorOf } from '../runtime/tensor.js';

/**
 * An image of `[C, H, W]`, and a mask of the same size that may also be `[H, W]`.
 *
 * @example
 * ```ts
 * const sample: Sample = {
 *   image: { data: new Float32Array(3 * 20 * 30), dims: [3, 20, 30] },
 *   mask: { data: new Uint8Array(20 * 30), dims: [20, 30] },
 * };
 * console.log(padTo(sample, 32).mask?.dims); // [32, 32]
 * ```
 */
export interface Sample {
  /** The pixels, as `[C, H, W]`. */
  image: TensorLike;
  /** The labels, with the image's height and width. */
  mask?: TensorLike;
}

/**
 * What `padTo` pads with.
 *
 * @example
 * ```ts
 * const options: PadOptions = { mode: 'reflect' };
 * const image = { data: Uint8Array.of(1, 2, 3), dims: [1, 1, 3] };
 * console.log(padTo({ image }, { width: 5, height: 1 }, options).image.data); // 1, 2, 3, 2, 1
 * ```
 */
export interface PadOptions {
  /** The image's constant, which its element type must be able to hold. Default 0. */
  imageValue?: number | bigint;
  /** The mask's constant, which its element type must be able to hold. Default 0. */
  maskValue?: number | bigint;
  /** As in `numpy.pad`, for the image and the mask alike. Default `'constant'`. */
  mode?: 'constant' | 'edge' | 'reflect';
}

/** A tensor's type as a result. Any other type stays as it is. */
type Plain<T> = T extends TensorLike ? TensorOf<T> : T;

/**
 * A sample whose image and mask are new tensors of the same types.
 *
 * @example
 * ```ts
 * const sample = { image: { data: Int16Array.of(-3), dims: [1, 1, 1] }, id: 'north-7' };
 * const padded: Padded<typeof sample> = padTo(sample, 2);
 * console.log(padded.image.type, padded.id); // 'int16', 'north-7'
 * ```
 */
export type Padded<S extends Sample> = { [Key in keyof S]: Key extends keyof Sample ? Plain<S[Key]> : S[Key] };

/**
 * Pads an image and its `mask` or `masks`, also in a `target`, at the bottom and the right. It keeps other keys. `size`
 * defaults to 512. A larger image is refused, and so is any other tensor of the image's size.
 *
 * @example
 * ```ts
 * const image = { data: Float32Array.of(0.5, 1), dims: [1, 1, 2] };
 * const mask = { data: Uint8Array.of(0, 1), dims: [1, 2] };
 * const padded = padTo({ image, mask }, { width: 3, height: 1 }, { maskValue: 255 });
 * console.log(padded.image.data); // 0.5, 1, 0
 * console.log(padded.mask.data); // 0, 1, 255
 * ```
 */
export function padTo<S extends Sample>(sample: S, size: number | Size = 512, options?: PadOptions): Padded<S> {
  if (!isObject(sample)) throw mustBe('sample', 'an object with an image', sample);
  const { imageValue, maskValue, mode } = checkOptions(options, ['imageValue', 'maskValue', 'mode']);
  const settings = { imageValue: asNumber(imageValue), maskValue: asNumber(maskValue), mode };

  const { image: given, ...others } = fieldsOf(sample);
  const image = borrow('sample.image', given);
  const sides = isObject(size) ? { width: size.width, height: size.height } : size;
  const pad = (mask?: Borrowed) => {
    const padded = new Destination((mask ?? image).type);
    coreWasm.call((core) => core.padTensor(image, mask, sides, settings, padded.allocate));
    return padded.result;
  };
  const padded = pad();
  const [, height, width] = image.dims;
  const mask = (label: unknown, path: string) => pad(borrow(`sample.${path}`, label as TensorLike));
  const labels = moveLabels(others, { size: { width, height }, moves: { mask, masks: eachMask(mask) } });
  return { image: padded, ...labels } as Padded<S>;
}

/** The value for an int64 mask may be given as a BigInt. One that no number equals is left for Rust to refuse. */
function asNumber(value: unknown): unknown {
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}
