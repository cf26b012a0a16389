import type { Size } from '../runtime/geometry.js';

/** The element types that a picture can become. */
export type OutputType = 'float32' | 'float16' | 'uint8';

/** One number for all channels, or one for each in output channel order. */
type PerChannel = number | readonly number[];

/** The rule for the resized size. No side falls below 1. */
export type Sizing =
  /** Stretch to this size. */
  | Size
  /** Give the shorter side a length, truncating the longer. `multipleOf` then rounds both down, as YOLOS does. */
  | { shortestEdge: number; maxLongestEdge?: number; multipleOf?: number }
  /** Give the longer side a length, rounding halves up, as SAM does. */
  | { longestEdge: number }
  /** The largest size inside `fit`. `upscale` defaults to true. */
  | { fit: Size; upscale?: boolean }
  /** The smallest size that covers `cover`. */
  | { cover: Size }
  /** DPT's rule: the multiples nearest to `near`. `keepAspectRatio` gives both axes the scale that is nearer to 1. */
  | { near: Size; keepAspectRatio?: boolean; multipleOf?: number };

/** Whose resize to reproduce. */
export interface Convention {
  /** Default `'pillow'`, which is Pillow 13.0. `'pillow-12'` always resizes horizontally first. */
  like?: 'pillow' | 'pillow-12' | 'torch-u8' | 'torch-f32' | 'opencv';
  /** Default `'bilinear'`. A filter that the library lacks is refused. */
  filter?: 'nearest' | 'nearest-exact' | 'box' | 'bilinear' | 'hamming' | 'bicubic' | 'lanczos' | 'area';
  /** For torch only. Default true. */
  antialias?: boolean;
}

/** A centre crop. */
export interface Crop extends Size {
  /** The level of the pixels that a smaller picture gains. Default 0. */
  value?: PerChannel;
  /** Where an odd one of those goes. Default `'before'` with the rounding `'transformers'`, else `'after'`. */
  oddPixel?: 'before' | 'after';
}

/** Padding: to a size, to a multiple, or to the largest sides in the batch. */
export type Pad = (Size | { multipleOf: number } | { to: 'batch'; multipleOf?: number }) & {
  /** Default `'center'`, with the smaller half before. */
  align?: 'center' | 'top-left';
  /** Default 0. */
  value?: PerChannel;
  /** Whether `value` is put in before normalising (`'pixel'`, the default) or after. */
  units?: 'pixel' | 'tensor';
};

/** `(v * scale - mean) / std`. */
export interface Normalize {
  /** Default 1/255. */
  scale?: number;
  /** Default 0. */
  mean?: PerChannel;
  /** Default 1. It may be negative, but not 0. */
  std?: PerChannel;
}

/** What to do to a picture, as plain JSON. The stages run in this order, and each may be left out. */
export interface Spec<T extends OutputType = OutputType> {
  /** Drop alpha (the default), or composite over an RGB colour. */
  alpha?: 'drop' | { over: readonly [number, number, number] };
  /** Default `'rgb'`. `'gray'` is Pillow's `L`. */
  color?: 'rgb' | 'bgr' | 'gray';
  resize?: Sizing & Convention;
  crop?: Crop;
  pad?: Pad;
  /** Without it values stay 0..255, and `{}` gives 0..1. */
  normalize?: Normalize;
  /** Default `'nchw'`. */
  layout?: 'nchw' | 'nhwc';
  /** Default `'float32'`. `'uint8'` refuses `normalize`. */
  dtype?: T;
  /** Whose rounding of sizes and crop offsets to follow. Default `'torchvision'`. */
  rounding?: 'torchvision' | 'transformers' | 'timm';
}
