import type { Size } from '../runtime/geometry.js';
import type { PictureSource } from './picture.js';

/** @internal Receives a frame and its position in the clip. The frame stays valid until the promise settles. */
export type Visit = (frame: PictureSource, position: number) => Promise<void>;

/** @internal Visits the frames at some `positions` of a clip, in the order that is cheapest. */
export type ReadFrames = (name: string, positions: readonly number[], visit: Visit) => Promise<void>;

/**
 * Frames of a video file, as `clip` of a `Video` picks them. They are decoded anew by each call that is given the clip.
 *
 * @example
 * ```ts browser
 * const clip: LazyClip = (await openVideo('video.mp4')).clip({ count: 4, step: 2 });
 * console.log(clip.length, clip.fps); // 4, 5
 * ```
 */
export abstract class LazyClip {
  /** A brand, so that other objects with the same fields do not type-check as a `LazyClip`. */
  declare protected readonly isLazyClip: true;
  /** The number of frames. */
  abstract readonly length: number;
  /** The upright size of a frame. */
  abstract readonly size: Size;
  /** The clip's own frames a second, if its frames are evenly spaced. */
  abstract readonly fps: number | undefined;
  /** @internal Whether the caller chose its frames, so that it is not the whole video. */
  abstract readonly isPicked: boolean;

  /** @internal Keeps the file open while `use` runs, even if its video is disposed. */
  abstract open<T>(use: (read: ReadFrames) => Promise<T>): Promise<T>;
}
