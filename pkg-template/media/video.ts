import { checkSignal } from '../runtime/abort.js';
import { checkFunction, checkOptions } from '../runtime/arguments.js';
import type { Size } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import type { LazyClip } from '../sources/lazy-clip.js';
import { FileClip, type VideoTrack } from './clip.js';
import { readStreamHeader } from './codecs/index.js';
import { firstTrack, openFile } from './file.js';
import { readFrameFormat, type FrameFormat } from './frame-format.js';
import { readPick, type DecodeOptions, type FramePick } from './pick.js';
import { overrideDecoderConfig } from './sink.js';
import { readTimeline } from './timeline.js';

/**
 * An open video file. It holds no frame and no decoder between calls.
 *
 * @example
 * ```ts browser
 * const movie: Video = await openVideo('video.mp4');
 * console.log(movie.width, movie.height, movie.frameCount, movie.fps); // 64, 48, 24, 10
 * ```
 */
export class Video extends Resource implements Size {
  /** The width of an upright frame, in the pixels that are stored. */
  readonly width: number;
  /** Its height. */
  readonly height: number;
  /** How many frames are shown. */
  readonly frameCount: number;
  /** The seconds from the start of the first frame to the end of the last. */
  readonly duration: number;
  /** Frames a second. It is their average if the rate varies. */
  readonly fps: number;
  /** When each frame is shown, in seconds. The first need not be 0. */
  readonly timestamps: Float64Array;
  readonly #video: VideoTrack;
  /** A reference count: the calls that are reading the file, and this object until it is disposed. */
  readonly #users = new Set<object>([this]);

  /** @internal */
  constructor(video: Omit<VideoTrack, 'keepOpen'>) {
    super('Video');
    this.width = video.size.width;
    this.height = video.size.height;
    this.frameCount = video.timestamps.length;
    this.duration = video.duration;
    this.fps = video.fps;
    this.timestamps = video.timestamps;
    this.#video = { ...video, keepOpen: (task) => this.#keepOpen(task) };
  }

  /**
   * Picks frames, by default all, for `runBatch`, `VideoTransform` or `runVideo`. Nothing is decoded until then.
   *
   * @example
   * ```ts browser
   * const movie = await openVideo('video.mp4');
   * const { dims } = await new Preprocessor(presets.vjepa2).runBatch(movie.clip({ count: 16 }));
   * console.log(dims); // [16, 3, 256, 256]
   * ```
   */
  clip(pick?: FramePick, options?: DecodeOptions): LazyClip {
    this.checkLive();
    const { signal, onProgress } = checkOptions(options, ['signal', 'onProgress']);
    checkSignal(signal);
    if (onProgress !== undefined) checkFunction('options.onProgress', onProgress);
    return new FileClip(this.#video, readPick(pick, this.#video.packetTimestamps.length), { signal, onProgress });
  }

  /**
   * Closes the file once pending calls have finished. Its clips then fail as `'disposed'`. Calling it is optional, and
   * frees up to 8 MB of cached bytes.
   *
   * @example
   * ```ts browser
   * const movie = await openVideo('video.mp4');
   * const pending = new Preprocessor({}).runBatch(movie.clip([0]));
   * movie.dispose();
   * console.log((await pending).dims); // [1, 3, 48, 64]
   * ```
   */
  override dispose(): void {
    super.dispose();
    this.#release(this);
  }

  async #keepOpen<T>(task: () => Promise<T>): Promise<T> {
    this.checkLive();
    this.#users.add(task);
    try {
      return await task();
    } finally {
      this.#release(task);
    }
  }

  #release(user: object): void {
    if (this.#users.delete(user) && this.#users.size === 0) this.#video.track.input.dispose();
  }
}

/**
 * Opens a video file, and lists the frames of its first video track, which are those that PyAV decodes. A URL is read
 * in ranges, if its server allows that. The `signal` is for the opening alone.
 *
 * WebM, MPEG-TS and fragmented MP4 have no index of their frames, so they are read to their end. Bytes are not copied,
 * so do not change or transfer them while the file is in use.
 *
 * @example
 * ```ts browser
 * const movie = await openVideo('video.mp4');
 * console.log(movie.duration, movie.timestamps[5]); // 2.4, 0.5
 * ```
 */
export async function openVideo(
  file: Blob | Uint8Array | ArrayBuffer | string | URL,
  options?: { signal?: AbortSignal },
): Promise<Video> {
  const { signal } = checkOptions(options, ['signal']);
  checkSignal(signal);
  return openFile(file, signal, async (input, headers, bytes) => {
    const track = await firstTrack(input, 'video', await input.getVideoTracks());
    const stream = await readStreamHeader(track);
    const timeline = await readTimeline(track, await headers.playedRange?.(track), stream.reordering);
    const frameFormat = await overrideDecoderConfig(track, await readFrameFormat(track, headers, stream));
    return new Video({ ...timeline, bytes, track, frameFormat, size: uprightSize(frameFormat) });
  });
}

function uprightSize({ stored: { width, height }, turns }: FrameFormat): Size {
  return turns % 2 ? { width: height, height: width } : { width, height };
}
