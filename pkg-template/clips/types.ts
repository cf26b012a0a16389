import type { Normalize } from '../frames/spec.js';
import type { Rect } from '../runtime/geometry.js';
import type { TensorLike } from '../runtime/tensor.js';
import type { Source, YuvOptions } from '../sources/types.js';

/** Frames of one size, or a uint8 tensor of `[T, H, W, 3]`. */
export type Clip = readonly Source[] | TensorLike;

/** Options for one clip. */
export interface ClipOptions extends YuvOptions {
  /** An array of the result's exact length, to be filled in place of a new one. */
  out?: Float32Array;
}

/** One of RandAugment's operations. */
export type ClipOperation =
  | 'autoContrast'
  | 'equalize'
  | 'invert'
  | 'rotate'
  | 'posterize'
  | 'solarize'
  | 'solarizeAdd'
  | 'color'
  | 'contrast'
  | 'brightness'
  | 'sharpness'
  | 'shearX'
  | 'shearY'
  | 'translateX'
  | 'translateY';

/** All that was drawn for one clip, as plain JSON. */
export interface ClipParams {
  /** Run in order on the whole frames. `arg` is Pillow's own argument, and translations are in pixels. */
  ops?: { op: ClipOperation; arg?: number }[];
  crop: Rect;
  /** The last frame's box, if the box moves. */
  cropEnd?: Rect;
  flip?: boolean;
  /** Boxes of the output to cover with noise. */
  erase?: Rect[];
  /** Default 0. */
  noiseSeed?: number;
}

/** The settings of V-JEPA 2's training transform. */
export interface VideoTransformOptions {
  /** The side of the output. Default 224. */
  cropSize?: number;
  /** The crop's share of the frame's area. Default `[0.3, 1]`. */
  cropScale?: readonly [number, number];
  /** The crop's width over its height. Default `[3 / 4, 4 / 3]`. */
  cropRatio?: readonly [number, number];
  /** Default true. */
  randomFlip?: boolean;
  /** Whether the box moves from the first frame to the last. Default false. */
  motionShift?: boolean;
  /** Default 0. */
  eraseProbability?: number;
  /** Default false. `true` is 4 operations at magnitude 7 with a deviation of 0.5. */
  randAugment?: boolean | { ops?: number; magnitude?: number; magnitudeStd?: number };
  /** Default ImageNet's. */
  normalize?: Normalize;
  /** Repeats a shorter clip cyclically, and cuts a longer one off. */
  padFrameCount?: number;
  /** Default `'cthw'`. */
  layout?: 'cthw' | 'tchw';
  /** From 0 to 2³² − 1. Random by default. */
  seed?: number;
}
