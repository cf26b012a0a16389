import type { Rect, Size } from '../../runtime/geometry.js';
import type { ResultArray, TensorLike, TensorOf, TensorResult } from '../../runtime/tensor.js';

/** An amount, as torchvision's `ColorJitter` takes one, or the least and the largest factor. */
type Jitter = number | readonly [number, number];

/**
 * What a `SampleTransform` draws from. Whatever is left out does not happen.
 *
 * @example
 * ```ts
 * const options: SampleOptions = { crop: { width: 64, height: 64, scale: [0.5, 1] }, flip: 'horizontal', seed: 7 };
 * console.log(new SampleTransform(options).sample({ width: 160, height: 120 }).size); // { width: 64, height: 64 }
 * ```
 */
export interface SampleOptions {
  /**
   * The size of every result. Alone it is torchvision's `RandomCrop`. With `scale`, the share of the image's area, it is
   * `RandomResizedCrop`, whose `ratio` defaults to `[3 / 4, 4 / 3]`.
   */
  crop?: Size & { scale?: readonly [number, number]; ratio?: readonly [number, number] };
  /** The flips that each happen half of the time. */
  flip?: 'horizontal' | 'vertical' | 'both';
  /** Whether to rotate by a random multiple of 90 degrees. Default false. */
  rotate90?: boolean;
  /**
   * torchvision's `ColorJitter`, for 1 or 3 channels of uint8, or of float32 from 0 to 1. Floats that lie over 0.25
   * outside that are refused.
   */
  colorJitter?: { brightness?: Jitter; contrast?: Jitter; saturation?: Jitter; hue?: Jitter };
  /** From 0 to 2³² − 1. Random by default. */
  seed?: number;
}

/**
 * One draw, as plain JSON. Its steps come in the order of these keys, and any may be left out.
 *
 * @example
 * ```ts
 * const params: SampleParams = { crop: { x: 1, y: 0, width: 2, height: 1 }, horizontalFlip: true };
 * const image = { data: Uint8Array.of(1, 2, 3), dims: [1, 1, 3] };
 * console.log(new SampleTransform().apply({ image }, params).image.data); // 3, 2
 * ```
 */
export interface SampleParams {
  /** The part of the image to keep. */
  crop?: Rect;
  /** The size to resize that to. */
  size?: Size;
  /** Whether left and right swap. */
  horizontalFlip?: boolean;
  /** Whether top and bottom swap. */
  verticalFlip?: boolean;
  /** The rotation in steps of 90 degrees anticlockwise, from 0 to 3. */
  quarterTurns?: number;
  /** torchvision's `adjust_` functions and their factors, in order. */
  colorSteps?: { op: 'brightness' | 'contrast' | 'saturation' | 'hue'; factor: number }[];
}

/**
 * Ties a draw to one sample of a dataset in one epoch, so that it does not depend on which reads finish first.
 *
 * @example
 * ```ts
 * const transform = new SampleTransform({ rotate90: true });
 * const key: SampleKey = { epoch: 2, index: 17 };
 * const turns = () => transform.sample({ width: 8, height: 8 }, key).quarterTurns;
 * console.log(turns() === turns()); // true
 * ```
 */
export interface SampleKey {
  /** The epoch, as a loader gives it to `get`. Default 0. */
  epoch?: number;
  /** The sample's index. */
  index: number;
}

/**
 * An image and its labels, which may also be inside a `target`. Other keys are kept, unless they hold coordinates or
 * pixels that would be left behind: those are refused.
 *
 * @example
 * ```ts
 * const sample: LabelledImage = { image: { data: new Uint8Array(3 * 8 * 8), dims: [3, 8, 8] }, boxes: [0, 0, 2, 4] };
 * console.log(new SampleTransform().apply(sample, { horizontalFlip: true }).boxes); // 6, 0, 8, 4
 * ```
 */
export interface LabelledImage {
  /** `[C, H, W]` or `[1, C, H, W]`, of any element type. */
  image: TensorLike;
  /** `[H, W]` or `[N, H, W]`, of any element type. */
  mask?: TensorLike;
  /** The same, or a list of such tensors. */
  masks?: TensorLike | readonly TensorLike[];
  /** `x0, y0, x1, y1` in pixels: a flat list, or a tensor whose rows start with them. */
  boxes?: ArrayLike<number> | TensorLike;
  /** `x, y` in pixels: a flat list, or a tensor whose rows start with them. */
  points?: ArrayLike<number> | TensorLike;
  /** `[..., 2]` of `x, y` in pixels, or `[..., 3]` with a visibility. */
  keypoints?: TensorLike;
}

/** What an image or a mask becomes. */
type MovedPixels<T> = T extends TensorLike ? TensorOf<T> : T extends readonly (infer Each)[] ? TensorOf<Each>[] : T;
/** What boxes or points become. */
type MovedCoordinates<T> = T extends TensorLike
  ? TensorResult
  : T extends ArrayLike<number>
    ? ResultArray<'float32'>
    : T;

/**
 * What a `SampleTransform` makes of a sample. The image and the mask keep their element types. Boxes and points become
 * float32, and stay a list or a tensor.
 *
 * @example
 * ```ts
 * const sample = { image: { data: Uint8Array.of(1, 2), dims: [1, 1, 2] }, name: 'first' };
 * const result: Transformed<typeof sample> = new SampleTransform().apply(sample, { quarterTurns: 1 });
 * console.log(result.image.dims, result.name); // [1, 2, 1], 'first'
 * ```
 */
export type Transformed<S> = {
  [Key in keyof S]: Key extends 'image' | 'mask' | 'masks'
    ? MovedPixels<S[Key]>
    : Key extends 'boxes' | 'points' | 'keypoints'
      ? MovedCoordinates<S[Key]>
      : Key extends 'target' | 'targets'
        ? Transformed<S[Key]>
        : S[Key];
};
