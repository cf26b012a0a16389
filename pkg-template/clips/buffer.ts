import { Planner } from '../frames/planner.js';
import type { OutputType, Spec } from '../frames/spec.js';
import { checkInteger, checkOptions } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { MAX_BATCH, checkLength } from '../runtime/lists.js';
import { Resource } from '../runtime/resource.js';
import { allocate, checkBytes, type OutArray, type Tensor, type TensorResult } from '../runtime/tensor.js';
import { checkPictureOptions } from '../sources/capture.js';
import type { Source, YuvOptions } from '../sources/types.js';

/**
 * The shape of a live clip.
 *
 * @example
 * ```ts
 * const options: ClipBufferOptions = { frames: 8, layout: 'ntchw' };
 * const buffer = new ClipBuffer({}, options);
 * await buffer.push({ data: new Uint8Array(64 * 48 * 4), width: 64, height: 48 });
 * console.log(buffer.tensor().dims); // [1, 8, 3, 48, 64]
 * ```
 */
export interface ClipBufferOptions {
  /** How many frames to keep. */
  frames: number;
  /** The order of the axes: channels before time, or after it. Default `'ncthw'`. */
  layout?: 'ncthw' | 'ntchw';
}

/**
 * The last frames of a live stream, each preprocessed once.
 *
 * @example
 * ```ts browser
 * const buffer = new ClipBuffer(presets.vjepa2, { frames: 16 });
 * // Do this for each new frame.
 * await buffer.push(video);
 * console.log(buffer.tensor().dims); // [1, 3, 16, 256, 256]
 * ```
 */
export class ClipBuffer<T extends OutputType = 'float32'> extends Resource {
  readonly #planner: Planner<T>;
  readonly #length: number;
  readonly #channelsFirst: boolean;
  /** Oldest first. `clear` replaces the array, so pushes that were still pending end up in the old one. */
  #frames: Tensor<T>[] = [];
  /** The array of the frame that was dropped last. The next frame is written there, so a failure spoils none kept. */
  #spare?: Tensor<T>;

  constructor(spec: Spec<T>, options: ClipBufferOptions) {
    super('ClipBuffer');
    this.#planner = new Planner(spec);
    if (this.#planner.layout === 'nhwc')
      throw mustBe('spec.layout', "'nchw', since options.layout orders the clip", 'nhwc');
    const { frames, layout = 'ncthw' } = checkOptions(options, ['frames', 'layout']);
    this.#length = checkInteger('options.frames', frames, 1, Number.MAX_SAFE_INTEGER);
    checkLength('a clip of options.frames', this.#length, MAX_BATCH);
    if (layout !== 'ncthw' && layout !== 'ntchw') throw mustBe('options.layout', "one of 'ncthw', 'ntchw'", layout);
    this.#channelsFirst = layout === 'ncthw';
  }

  /**
   * Whether it holds `frames` frames, so that `tensor` repeats none.
   *
   * @example
   * ```ts
   * const [buffer, frame] = [new ClipBuffer({}, { frames: 2 }), { data: new Uint8Array(4), width: 1, height: 1 }];
   * await buffer.push(frame);
   * console.log(buffer.full); // false
   * await buffer.push(frame);
   * console.log(buffer.full); // true
   * ```
   */
  get full(): boolean {
    return this.#frames.length === this.#length;
  }

  /**
   * Adds a frame, and drops the oldest if it was full.
   *
   * @example
   * ```ts
   * const buffer = new ClipBuffer({ color: 'gray' }, { frames: 2 });
   * for (const level of [1, 2, 3]) await buffer.push({ data: Uint8Array.of(level), width: 1, height: 1, channels: 1 });
   * console.log(buffer.tensor().data); // 2, 3
   * ```
   */
  async push(source: Source, options?: YuvOptions): Promise<void> {
    this.checkLive();
    const [frames, yuv] = [this.#frames, checkPictureOptions(options, [])];
    return this.#planner.withPicture(source, yuv, async (picture) => {
      const { dims } = this.#planner.outline(picture, {});
      const [size, kept] = [dims, frames[0]?.dims ?? dims].map((shape) => `${shape[3]}x${shape[2]}`);
      if (size !== kept) {
        const message = `source becomes ${size}, but the frames so far are ${kept}; call clear(), or crop to one size`;
        throw new TensorprepError('invalid-argument', message);
      }
      checkBytes(this.#planner.type, [this.#length, ...dims.slice(1)]);
      const frame = this.#spare?.dims.join() === dims.join() ? this.#spare : allocate(this.#planner.type, dims);
      await this.#planner.fill(picture, {}, frame);
      this.#spare = frames.push(frame) > this.#length ? frames.shift() : undefined;
    });
  }

  /**
   * The clip, oldest frame first. Until it is full, the frames so far repeat cyclically.
   *
   * @example
   * ```ts
   * const buffer = new ClipBuffer({ color: 'gray' }, { frames: 5 });
   * for (const level of [1, 2]) await buffer.push({ data: Uint8Array.of(level), width: 1, height: 1, channels: 1 });
   * console.log(buffer.tensor().data); // 1, 2, 1, 2, 1
   * ```
   */
  tensor(options?: { out?: OutArray<T> }): TensorResult<T> {
    this.checkLive();
    const { out } = checkOptions(options, ['out']);
    const [frames, length] = [this.#frames, this.#length];
    if (frames.length === 0) throw new TensorprepError('not-ready', 'the ClipBuffer is empty; await push() first');
    const [, channels, height, width] = frames[0].dims;
    const axes = this.#channelsFirst ? [channels, length] : [length, channels];
    const [clip, plane] = [allocate(this.#planner.type, [1, ...axes, height, width], out), height * width];
    for (let t = 0; t < length; t++) {
      for (let c = 0; c < channels; c++) {
        const to = this.#channelsFirst ? c * length + t : t * channels + c;
        clip.data.set(frames[t % frames.length].data.subarray(c * plane, (c + 1) * plane), to * plane);
      }
    }
    return clip;
  }

  /**
   * Forgets all frames, those of pending pushes too.
   *
   * @example
   * ```ts
   * const buffer = new ClipBuffer({}, { frames: 1 });
   * await buffer.push({ data: new Uint8Array(4), width: 1, height: 1 });
   * buffer.clear();
   * console.log(buffer.full); // false
   * ```
   */
  clear(): void {
    this.checkLive();
    this.#frames = [];
  }

  override dispose(): void {
    super.dispose();
    this.#frames = [];
    this.#spare = undefined;
  }
}
