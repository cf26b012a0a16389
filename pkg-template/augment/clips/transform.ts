import type { ClipJob } from '../../generated/core.js';
import { checkSeed } from '../../runtime/seed.js';
import { coreWasm } from '../../runtime/core.js';
import type { Size } from '../../runtime/geometry.js';
import { Queue } from '../../runtime/queue.js';
import { free } from '../../runtime/loader.js';
import { Resource } from '../../runtime/resource.js';
import { copySettings } from '../../runtime/settings.js';
import { allocate, bytesOf, checkApart, type TensorResult } from '../../runtime/tensor.js';
import { checkPictureOptions } from '../../sources/capture.js';
import { framesOf, type Clip } from '../../sources/clip.js';
import { withFrames, type Frames } from '../../sources/frames.js';
import type { LazyClip } from '../../sources/lazy-clip.js';
import { Staging, sizeOf } from '../../sources/picture.js';
import type { Source } from '../../sources/types.js';
import type { ClipOptions, ClipParams, VideoTransformOptions } from './types.js';

/**
 * The training augmentation of V-JEPA 2, Meta's video model: one random transform for all the frames of a clip.
 *
 * @example
 * ```ts
 * const transform = new VideoTransform({ motionShift: true, seed: 1 });
 * const clip = { data: new Uint8Array(4 * 90 * 160 * 3), dims: [4, 90, 160, 3] };
 * console.log((await transform.run(clip)).dims); // [3, 4, 224, 224]
 * ```
 */
export class VideoTransform extends Resource {
  /** With the same seed, the same calls give the same bytes on every platform. */
  readonly seed: number;
  readonly #options: VideoTransformOptions;
  readonly #queue = new Queue();
  readonly #staging = new Staging();
  /** Each random call has an independent RNG stream. This is the index of the next one. */
  #streams = 0;
  /** The stream indices of calls that failed, until they can be reused. */
  readonly #failed = new Set<number>();

  constructor(options: VideoTransformOptions = {}) {
    super('VideoTransform');
    this.#options = copySettings(options);
    coreWasm.call((core) => core.checkClipOptions(this.#options));
    this.seed = checkSeed('options.seed', this.#options.seed);
  }

  /**
   * Draws the parameters for a clip whose frames have this size.
   *
   * @example
   * ```ts
   * // These options leave only one box to choose: the whole frame.
   * const transform = new VideoTransform({ cropScale: [1, 1], cropRatio: [1, 1] });
   * console.log(transform.sample({ width: 256, height: 256 }).crop); // { x: 0, y: 0, width: 256, height: 256 }
   * ```
   */
  sample(size: Size): ClipParams {
    this.checkLive();
    const params = this.#draw(size, this.#streams);
    this.#streams++;
    return params;
  }

  /**
   * Replays `params` on a clip. The result has no batch axis.
   *
   * @example
   * ```ts
   * const transform = new VideoTransform({ cropSize: 32 });
   * const clip = { data: new Uint8Array(4 * 48 * 64 * 3), dims: [4, 48, 64, 3] };
   * // Draw once, and give any number of clips the same crop and flip.
   * const params = transform.sample({ width: 64, height: 48 });
   * console.log((await transform.apply(clip, params)).dims); // [3, 4, 32, 32]
   * ```
   */
  async apply(clip: Clip, params: ClipParams, options?: ClipOptions): Promise<TensorResult> {
    this.checkLive();
    const checked = checkPictureOptions(options, ['out']);
    const kept = copySettings(params);
    return (await this.#transform(framesOf('clip', clip), () => kept, checked)).tensor;
  }

  /**
   * Draws parameters as `sample` does, applies them as `apply` does, and gives them with the result.
   *
   * @example
   * ```ts
   * const transform = new VideoTransform({ cropSize: 32, randAugment: true });
   * const clip = { data: new Uint8Array(2 * 48 * 64 * 3).map((_, i) => i), dims: [2, 48, 64, 3] };
   * const { data, params } = await transform.run(clip);
   * const replayed = await transform.apply(clip, params);
   * console.log(replayed.data.every((value, i) => value === data[i])); // true
   * ```
   */
  async run(clip: Clip, options?: ClipOptions): Promise<TensorResult & { params: ClipParams }> {
    this.checkLive();
    const checked = checkPictureOptions(options, ['out']);
    const [frames, stream] = [framesOf('clip', clip), this.#streams++];
    try {
      const { tensor, params } = await this.#transform(frames, (size) => this.#draw(size, stream), checked);
      return { ...tensor, params };
    } catch (error) {
      // A failed call gives its stream back, unless a later call has taken the next one.
      this.#failed.add(stream);
      while (this.#failed.delete(this.#streams - 1)) this.#streams--;
      throw error;
    }
  }

  #draw(size: Size, stream: number): ClipParams {
    return coreWasm.call((core) => core.drawClip(this.#options, size, this.seed, stream)) as ClipParams;
  }

  #transform(clip: readonly Source[] | LazyClip, choose: (size: Size) => ClipParams, options: ClipOptions) {
    return withFrames('clip', clip, (frames) => this.#queue.add(() => this.#replay(frames, choose, options)));
  }

  async #replay(frames: Frames, choose: (size: Size) => ClipParams, { out, ...yuv }: ClipOptions) {
    // The first frame that comes gives the size, and so all of these.
    let params: ClipParams | undefined;
    let job: ClipJob | undefined;
    let tensor: TensorResult | undefined;
    try {
      await frames.forEach(async (frame, position) => {
        const picture = await frame.picture(yuv);
        if (!job) {
          const size = sizeOf(picture);
          params = choose(size);
          job = coreWasm.call((core) => new core.ClipJob(this.#options, params, size, frames.length));
          tensor = allocate('float32', job.dims(), out);
        }
        const copy = coreWasm.call(() => job!.prepare(position, picture.name, picture.description));
        if (!copy) return;
        const input = await this.#staging.read(picture, copy);
        checkApart(picture.name, input, tensor!.data);
        coreWasm.call(() => job!.run(input, bytesOf(tensor!.data)));
      });
      return { tensor: tensor!, params: params! };
    } finally {
      free(job);
    }
  }
}
