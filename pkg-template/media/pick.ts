// Turns the argument of `Video.clip` into frame indices.
import { checkInteger, checkOptions, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import * as limits from '../runtime/limits.js';
import { checkList } from '../runtime/lists.js';

/**
 * Which frames of a video to take, counted in the order in which they are shown. A list may repeat indices, and have
 * them in any order. A `count` alone is spread evenly, as by `num_frames` of transformers' `load_video` with PyAV. With
 * a `start` (by default 0) or a `step` (by default 1), it is that many frames from there on. An even spread takes the
 * frames at `floor(i * frameCount / count)`.
 *
 * @example
 * ```ts browser
 * const movie = await openVideo('video.mp4');
 * const picks: FramePick[] = [[7, 0, 0], { count: 8 }, { count: 4, start: 10, step: 2 }];
 * console.log(picks.map((pick) => movie.clip(pick).length)); // [3, 8, 4]
 * ```
 */
export type FramePick = readonly number[] | { count: number; step?: number; start?: number };

/**
 * Options for each call that decodes a clip.
 *
 * @example
 * ```ts browser
 * const progress: number[] = [];
 * const options: DecodeOptions = { signal: AbortSignal.timeout(60_000), onProgress: (done) => progress.push(done) };
 * await new Preprocessor(presets.vjepa2).runBatch((await openVideo('video.mp4')).clip({ count: 3 }, options));
 * console.log(progress); // [1, 2, 3]
 * ```
 */
export interface DecodeOptions {
  /** Makes the call close its frames, and reject with the signal's reason. */
  signal?: AbortSignal;
  /**
   * Is told of each frame that the call has finished with. The call waits for a promise that it returns, so that must
   * not wait for a later call on the same object.
   */
  onProgress?: (done: number, total: number) => unknown;
}

/** @internal The frame indices of a clip, computed on demand unless the caller gave a list. */
export interface FrameSelection {
  length: number;
  indexAt(position: number): number;
  /** The stride between frame indices, if it is constant. */
  step?: number;
  /** Whether all frames are taken because no pick was given. */
  isDefault?: boolean;
}

/** @internal Checks a pick from `total` frames. Without one, all are taken. */
export function readPick(pick: FramePick | undefined, total: number): FrameSelection {
  if (pick === undefined) return { length: total, indexAt: (position) => position, step: 1, isDefault: true };
  if (Array.isArray(pick)) return readList(pick, total);
  if (!isObject(pick)) throw mustBe('pick', 'an array of indices, or { count }', pick);
  const given = checkOptions(pick as Exclude<FramePick, readonly number[]>, ['count', 'step', 'start'], 'pick');
  const length = checkInteger('pick.count', given.count, 1, Number.MAX_SAFE_INTEGER);
  const { start = 0, step = 1 } = given;
  checkInteger('pick.start', start, 0, total - 1);
  checkInteger('pick.step', step, 1, Number.MAX_SAFE_INTEGER);
  const needed = start + (length - 1) * step + 1;
  if (needed > total) {
    const advice = 'to repeat frames, pass a list of indices';
    throw new TensorprepError('invalid-argument', `pick needs ${needed} frames, but the video has ${total}; ${advice}`);
  }
  if (given.start === undefined && given.step === undefined) {
    return { length, indexAt: (position) => Math.floor((position * total) / length), step: total / length };
  }
  return { length, indexAt: (position) => start + position * step, step };
}

function readList(list: readonly number[], total: number): FrameSelection {
  checkList('pick', list, 1, limits.BATCH);
  const indices = Array.from(list, (index, position) => checkInteger(`pick[${position}]`, index, 0, total - 1));
  const step = indices.length > 1 ? indices[1] - indices[0] : 1;
  const isEven = step > 0 && indices.every((index, position) => index === indices[0] + position * step);
  return { length: indices.length, indexAt: (position) => indices[position], step: isEven ? step : undefined };
}
