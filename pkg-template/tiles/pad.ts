import { checkOptions, fieldsOf, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { Destination, borrow, type TensorLike, type TensorOf } from '../runtime/tensor.js';

/** An image of `[C, H, W]`, and a mask of the same size that may also be `[H, W]`. */
export interface Sample {
  image: TensorLike;
  mask?: TensorLike;
}

/** What `padTo` pads with. */
export interface PadOptions {
  /** The image's constant, which its element type must be able to hold. Default 0. */
  imageValue?: number | bigint;
  /** The same for the mask. Default 0. */
  maskValue?: number | bigint;
  /** As in `numpy.pad`, for the image and the mask alike. Default `'constant'`. */
  mode?: 'constant' | 'edge' | 'reflect';
}

type Plain<T> = T extends TensorLike ? TensorOf<T> : T;

/** A sample whose image and mask are new tensors of the same types. */
export type Padded<S extends Sample> = { [Key in keyof S]: Key extends keyof Sample ? Plain<S[Key]> : S[Key] };

/** Pads an image and its mask at the bottom and the right, and keeps the sample's other keys. */
export function padTo<S extends Sample>(sample: S, size: number | Size = 512, options?: PadOptions): Padded<S> {
  if (!isObject(sample)) throw mustBe('sample', 'an object with an image', sample);
  const { imageValue, maskValue, mode } = checkOptions(options, ['imageValue', 'maskValue', 'mode']);
  const settings = { imageValue: asNumber(imageValue), maskValue: asNumber(maskValue), mode };

  const fields = fieldsOf(sample);
  const image = borrow('sample.image', fields.image);
  const mask = fields.mask === undefined ? undefined : borrow('sample.mask', fields.mask);
  const [paddedImage, paddedMask] = [image, mask ?? image].map(({ type }) => new Destination(type));
  call((core) => core.padSample(image, mask, size, settings, paddedImage.allocate, paddedMask.allocate));
  return { ...fields, image: paddedImage.result, ...(mask && { mask: paddedMask.result }) } as Padded<S>;
}

/** Those who hold an int64 mask think in BigInts. One that a number cannot equal is left for Rust to refuse. */
function asNumber(value: unknown): unknown {
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}
