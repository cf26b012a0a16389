import type { Normalize } from '../../frames/spec.js';
import type { Rect } from '../../runtime/geometry.js';
import type { YuvOptions } from '../../sources/types.js';

/**
 * Options for one clip.
 *
 * @example
 * ```ts
 * const options: ClipOptions = { out: new Float32Array(3 * 4 * 32 * 32) };
 * const clip = { data: new Uint8Array(4 * 48 * 64 * 3), dims: [4, 48, 64, 3] };
 * const { data } = await new VideoTransform({ cropSize: 32 }).run(clip, options);
 * console.log(data === options.out); // true
 * ```
 */
export interface ClipOptions extends YuvOptions {
  /** An array of the result's exact length, to be filled in place of a new one. */
  out?: Float32Array;
}

/**
 * One of RandAugment's operations. Its `arg` is:
 *
 * - Nothing for `autoContrast`, `equalize` and `invert`.
 * - The bits to keep for `posterize`, from 0 to 8.
 * - The threshold for `solarize`, from 0 to 256, and the amount for `solarizeAdd`, from 0 to 255.
 * - A factor within ±1000 for `color`, `contrast`, `brightness` and `sharpness`, where 1 changes nothing.
 * - Degrees anticlockwise for `rotate`, and the slope for a shear, anchored at the top left.
 * - Pixels for a translation, where a positive number moves the picture left or up.
 *
 * @example
 * ```ts
 * const op: ClipOperation = 'invert';
 * const clip = { data: Uint8Array.of(0, 55, 255), dims: [1, 1, 1, 3] };
 * const transform = new VideoTransform({ cropSize: 1, normalize: { scale: 1 } });
 * const { data } = await transform.apply(clip, { ops: [{ op }], crop: { x: 0, y: 0, width: 1, height: 1 } });
 * console.log(data); // 255, 200, 0
 * ```
 */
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

/**
 * All the random choices for one clip, as plain JSON.
 *
 * @example
 * ```ts
 * const params: ClipParams = { crop: { x: 0, y: 0, width: 2, height: 2 }, flip: true };
 * const frame: Pixels = { data: Uint8Array.of(1, 2, 3, 4), width: 2, height: 2, channels: 1 };
 * const { data } = await new VideoTransform({ cropSize: 2, normalize: { scale: 1 } }).apply([frame], params);
 * console.log(data.subarray(0, 4)); // 2, 1, 4, 3
 * ```
 */
export interface ClipParams {
  /** Run in order on the whole frames. `arg` is Pillow's own argument, and translations are in pixels. */
  ops?: { op: ClipOperation; arg?: number }[];
  /** The box that is cut from each frame and resized to the output. With `cropEnd`, it is the first frame's. */
  crop: Rect;
  /** The last frame's box, if the box moves. */
  cropEnd?: Rect;
  /** Whether to mirror the frames from left to right. Default false. */
  flip?: boolean;
  /** Boxes of the output to cover with noise. */
  erase?: Rect[];
  /** The seed of the noise in `erase`. Default 0. */
  noiseSeed?: number;
}

/**
 * The settings of V-JEPA 2's training transform.
 *
 * @example
 * ```ts
 * const options: VideoTransformOptions = { cropSize: 32, randAugment: true, padFrameCount: 8, layout: 'tchw' };
 * const clip = { data: new Uint8Array(5 * 48 * 64 * 3), dims: [5, 48, 64, 3] };
 * console.log((await new VideoTransform(options).run(clip)).dims); // [8, 3, 32, 32]
 * ```
 */
export interface VideoTransformOptions {
  /** The side of the output. Default 224. */
  cropSize?: number;
  /** The crop's share of the frame's area. Default `[0.3, 1]`. */
  cropScale?: readonly [number, number];
  /**
   * The crop's width over its height. Default `[3 / 4, 4 / 3]`. If ten draws do not fit, the crop is the largest
   * centred box of an allowed shape.
   */
  cropRatio?: readonly [number, number];
  /** Whether to mirror half of the clips from left to right. Default true. */
  randomFlip?: boolean;
  /** Whether the box moves from the first frame to the last. Default false. */
  motionShift?: boolean;
  /** The chance that a box of 2% to 33% of the output is covered with normal noise, new in each frame. Default 0. */
  eraseProbability?: number;
  /**
   * Whether to run RandAugment. Default false. `true` is 4 operations at magnitude 7 with a deviation of 0.5. Each
   * operation runs half of the time.
   */
  randAugment?: boolean | { ops?: number; magnitude?: number; magnitudeStd?: number };
  /** As in a `Spec`. The default has ImageNet's mean and deviation. */
  normalize?: Normalize;
  /** The number of frames to give. A shorter clip repeats cyclically, and a longer one is cut off. */
  padFrameCount?: number;
  /** The order of the axes: channels or time first. Default `'cthw'`. */
  layout?: 'cthw' | 'tchw';
  /** From 0 to 2³² − 1. Random by default. */
  seed?: number;
}
