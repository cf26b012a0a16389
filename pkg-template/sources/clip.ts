import { checkInteger, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import * as limits from '../runtime/limits.js';
import { checkLength } from '../runtime/lists.js';
import { borrow, elementCount, type TensorLike } from '../runtime/tensor.js';
import { LazyClip } from './lazy-clip.js';
import type { Source } from './types.js';

/**
 * Frames of one size, a uint8 tensor of `[T, H, W, 3]`, or the `clip` of a video file.
 *
 * @example
 * ```ts
 * const frame = { data: new Uint8Array(64 * 48 * 4), width: 64, height: 48 };
 * const asFrames: Clip = [frame, frame];
 * const asTensor: Clip = { data: new Uint8Array(2 * 48 * 64 * 3), dims: [2, 48, 64, 3] };
 * const transform = new VideoTransform({ cropSize: 32 });
 * console.log((await transform.run(asFrames)).dims); // [3, 2, 32, 32]
 * console.log((await transform.run(asTensor)).dims); // [3, 2, 32, 32]
 * ```
 */
export type Clip = readonly Source[] | TensorLike | LazyClip;

/** Cuts a tensor into its frames. Any other clip stays as it is. */
export function framesOf(name: string, clip: Clip): readonly Source[] | LazyClip {
  if (Array.isArray(clip) || clip instanceof LazyClip) return clip;
  if (!isObject(clip) || !('dims' in clip))
    throw mustBe(name, "an array of frames, a tensor or a video's clip()", clip);
  const { type, dims, bytes } = borrow(name, clip as TensorLike);
  if (type !== 'uint8') throw mustBe(`${name}.type`, "'uint8'", type);
  if (!Array.isArray(dims) || dims.length !== 4) throw mustBe(`${name}.dims`, '[T, H, W, 3]', dims);
  for (const [axis, length] of dims.entries())
    checkInteger(`${name}.dims[${axis}]`, length, 1, Number.MAX_SAFE_INTEGER);
  const [count, height, width, channels] = dims;
  if (channels !== 3) throw mustBe(`${name}.dims[3]`, '3', channels);
  checkLength(name, count, limits.BATCH);
  if (bytes.length !== elementCount(dims)) {
    const message = `${name}.data has ${bytes.length} elements, but dims [${dims.join(', ')}] need ${elementCount(dims)}`;
    throw new TensorprepError('invalid-argument', message);
  }
  const step = bytes.length / count;
  return Array.from({ length: count }, (_, t) => ({
    data: bytes.subarray(t * step, (t + 1) * step),
    width,
    height,
    channels,
  }));
}
