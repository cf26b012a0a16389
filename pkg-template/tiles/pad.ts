import { checkOptions, fieldsOf, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { allocate, borrow, bytesOf, type TensorLike, type TensorOf } from '../runtime/tensor.js';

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

  const pad = (name: string, tensor: TensorLike, image?: Size) => {
    const { header, bytes } = borrow(name, tensor);
    const [height, width] = call((core) => core.pad(name, header, bytes, { size, image }, settings));
    const dims = [...header.dims];
    const from = dims.splice(-2, 2, height, width);
    const padded = allocate(header.type, dims);
    const sizes = { size: { width, height }, image };
    call((core) => core.pad(name, header, bytes, sizes, settings, bytesOf(padded.data)));
    return { padded, from: { width: from[1], height: from[0] } };
  };

  const fields = fieldsOf(sample);
  const { padded: image, from } = pad('sample.image', sample.image);
  const mask = sample.mask === undefined ? {} : { mask: pad('sample.mask', sample.mask, from).padded };
  return { ...fields, image, ...mask } as Padded<S>;
}

/** Those who hold an int64 mask think in BigInts. One that a number cannot equal is left for Rust to refuse. */
function asNumber(value: unknown): unknown {
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}
