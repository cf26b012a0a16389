import { resolveConfig, type HuggingFaceOptions, type ResolvedConfig } from '../configs/resolve.js';
import { Kwargs, type Overrides } from '../configs/settings.js';
import { readAlpha } from '../configs/steps.js';
import { fromTimm } from '../configs/timm.js';
import type { Mapping } from '../outputs/mapping.js';
import type { Spec } from '../frames/spec.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import * as limits from '../runtime/limits.js';
import { checkLength, checkList } from '../runtime/lists.js';
import { Queue } from '../runtime/queue.js';
import { Resource } from '../runtime/resource.js';
import type { DType, TensorResult } from '../runtime/tensor.js';
import { checkPictureOptions, withCaptures, type Capture } from '../sources/capture.js';
import { framesOf, type Clip } from '../sources/clip.js';
import { LazyClip } from '../sources/lazy-clip.js';
import { Staging } from '../sources/picture.js';
import type { Source, YuvOptions } from '../sources/types.js';
import { copyBoxes, copyConfig, flattenImages } from './arguments.js';
import type { Job } from './families/family.js';
import { readFamily } from './families/index.js';
import { specRunner } from './families/one-spec.js';
import { processFile } from './file-frames.js';
import { ImageCache, type LazyImage } from './image.js';
import { pickFrames } from './sampling.js';
import { checkSameSize } from './tensors.js';

/**
 * What some classes take beside their pictures.
 *
 * @example
 * ```ts
 * const processor = new HuggingFaceProcessor({ image_processor_type: 'VitPoseImageProcessor' });
 * const options: ProcessorOptions = { boxes: [[[10, 20, 100, 200]]] };
 * const { inputs } = await processor.run({ data: new Uint8Array(640 * 480 * 4), width: 640, height: 480 }, options);
 * console.log(inputs.pixel_values.dims); // [1, 3, 256, 192]
 * ```
 */
export interface ProcessorOptions extends YuvOptions {
  /** For ViTPose: the people in each picture, as x, y, width and height. */
  boxes?: readonly (readonly ArrayLike<number>[])[];
  /** For ViTMatte: a grey picture for each picture, of its size. Raw pixels of one byte need `channels: 1`. */
  trimaps?: Source | readonly Source[];
  /** The keyword arguments of Python's call, such as `max_num_patches`. They win over the config and its outer class. */
  kwargs?: Record<string, unknown>;
}

/**
 * Options for a clip.
 *
 * @example
 * ```ts
 * const processor = new HuggingFaceProcessor({ video_processor_type: 'Qwen3VLVideoProcessor' });
 * const options: VideoOptions = { fps: 10 };
 * const { frames } = await processor.runVideo({ data: new Uint8Array(40 * 64 * 64 * 3), dims: [40, 64, 64, 3] }, options);
 * console.log(frames); // [0, 6, 11, 17, 22, 28, 33, 39]
 * ```
 */
export interface VideoOptions extends YuvOptions {
  /** The clip's own frames a second, for a config that picks frames by time. The clip of a file knows its own. */
  fps?: number;
  /** The keyword arguments of Python's call, such as `num_frames`. They win over the config and its outer class. */
  kwargs?: Record<string, unknown>;
}

/** A tensor whose `type` tells which array its `data` is. */
type AnyTensor = { [Type in DType]: TensorResult<Type> }[DType];

/**
 * What a processor gives.
 *
 * @example
 * ```ts
 * const processor = new HuggingFaceProcessor({ image_processor_type: 'SamImageProcessor' });
 * const result: ProcessorResult = await processor.run({ data: new Uint8Array(64 * 48 * 4), width: 64, height: 48 });
 * console.log(Object.keys(result.inputs)); // ['pixel_values', 'original_sizes', 'reshaped_input_sizes']
 * ```
 */
export interface ProcessorResult {
  /** Each tensor of Python's result, by its key. */
  inputs: Record<string, AnyTensor>;
  /**
   * Where the source lies in each picture of the result, or in the resized picture that patches were cut from. Tiles
   * and turned pages have none.
   */
  mappings?: Mapping[];
  /** What Python leaves as lists, such as the `rows` and `cols` of Idefics3. */
  lists?: Record<string, number[] | number[][]>;
}

/** A class whose config has been read, ready to run. A timm config has no `resolved`. */
interface Prepared {
  resolved?: ResolvedConfig;
  alpha: Pick<Spec, 'alpha'>;
  run(job: Job): Promise<ProcessorResult>;
}

/**
 * An image or video processor of transformers, with all of its tensors.
 *
 * @example
 * ```ts
 * const processor = new HuggingFaceProcessor({ image_processor_type: 'Qwen2VLImageProcessor' });
 * const { inputs } = await processor.run({ data: new Uint8Array(640 * 480 * 4), width: 640, height: 480 });
 * console.log(inputs.pixel_values.dims, inputs.image_grid_thw.data); // [1564, 1176], 1n, 34n, 46n
 * ```
 */
export class HuggingFaceProcessor extends Resource {
  readonly #config: object;
  readonly #options: HuggingFaceOptions;
  readonly #main: Prepared;
  #video?: Prepared;
  readonly #queue = new Queue();
  readonly #staging = new Staging();

  /** Takes what `fromHuggingFace` takes. Throws `'unsupported'`, naming the key, for what cannot be reproduced. */
  constructor(config: object, options?: HuggingFaceOptions) {
    super('HuggingFaceProcessor');
    [this.#config, this.#options] = [copyConfig(config), checkOptions(options, ['backend', 'processor'])];
    this.#main = this.#read();
  }

  /**
   * Does what `processor(images, return_tensors='pt')` does. The pictures may differ in size. A list of lists is a
   * batch of prompts, pairs or clips, as it is in Python. A plain list is one prompt to `Idefics3` or `Mllama`, and one
   * clip to `VideoMAE`.
   *
   * @example
   * ```ts
   * const processor = new HuggingFaceProcessor({ image_processor_type: 'GroundingDinoImageProcessor' });
   * const black = (width: number, height: number) => ({ data: new Uint8Array(width * height * 4), width, height });
   * const { inputs } = await processor.run([black(192, 108), black(64, 48)]);
   * console.log(inputs.pixel_mask.dims); // [2, 800, 1333]
   * ```
   */
  async run(
    images: Source | readonly Source[] | readonly (readonly Source[])[],
    options?: ProcessorOptions,
  ): Promise<ProcessorResult> {
    this.checkLive();
    const { boxes, trimaps, kwargs, ...yuv } = checkPictureOptions(options, ['boxes', 'trimaps', 'kwargs']);
    const call = readKwargs(kwargs);
    const { resolved, alpha, run } = call ? this.#read(undefined, call) : this.#main;
    if (resolved?.isVideo) throw resolved.refuseClass('that class takes clips: call runVideo');
    if (call) resolved?.checkKwargsUsed(call);
    for (const [key, given, family, owner] of [
      ['boxes', boxes, 'pose', 'ViTPose'],
      ['trimaps', trimaps, 'matting', 'ViTMatte'],
    ] as const) {
      if (given !== undefined && resolved?.family !== family) {
        throw new TensorprepError('unsupported', `options.${key} is given, but only ${owner} takes it here`);
      }
    }
    const { sources, lengths } = flattenImages(images);
    const copiedBoxes = boxes === undefined ? undefined : copyBoxes(boxes, sources.length);
    const process = (captures: Capture[], trimapCaptures?: Capture[]) =>
      this.#queue.add(async () => {
        const open = (list: Capture[], over = alpha) => openAll(list, new ImageCache(over, yuv, this.#staging));
        const opened = await open(captures);
        const openedTrimaps = trimapCaptures && (await open(trimapCaptures, {}));
        let start = 0;
        const samples = (lengths ?? [opened.length]).map((length) => opened.slice(start, (start += length)));
        return run({
          images: opened,
          samples,
          isNested: lengths !== undefined,
          boxes: copiedBoxes,
          trimaps: openedTrimaps,
        });
      });
    return withCaptures('images', sources, (captures) =>
      trimaps === undefined
        ? process(captures)
        : withCaptures('options.trimaps', [trimaps].flat(), (more) => process(captures, more)),
    );
  }

  /**
   * Does the same for one clip, by the config's video processor. `frames` are the indices of the frames that it took. A
   * file's clip whose frames were picked is taken as it is, unless `kwargs` has `do_sample_frames: true`. An image
   * processor's config is read by the video class that Python would choose, which refuses its `size` if it needs that
   * of a whole clip.
   *
   * @example
   * ```ts
   * const processor = new HuggingFaceProcessor({ image_processor_type: 'Qwen2VLImageProcessor' });
   * const frame = { data: new Uint8Array(640 * 480 * 4), width: 640, height: 480 };
   * const { inputs } = await processor.runVideo([frame, frame, frame, frame]);
   * console.log(inputs.video_grid_thw.data); // 2n, 34n, 46n
   * ```
   */
  async runVideo(clip: Clip, options?: VideoOptions): Promise<ProcessorResult & { frames: number[] }> {
    this.checkLive();
    const { fps, kwargs, ...yuv } = checkPictureOptions(options, ['fps', 'kwargs']);
    if (fps !== undefined && !(Number.isFinite(fps) && fps > 0)) throw mustBe('options.fps', 'a number above 0', fps);
    const call = readKwargs(kwargs);
    const { resolved, alpha, run } = call ? this.#read('video', call) : (this.#video ??= this.#read('video'));
    if (!resolved?.isVideo && !resolved?.traits.isClip) {
      const reason = 'that class has no video processor that can be reproduced; to treat frames as pictures, call run';
      throw resolved?.refuseClass(reason) ?? new TensorprepError('unsupported', `config is of timm, and ${reason}`);
    }
    const all = framesOf('clip', clip);
    const cache = new ImageCache(alpha, yuv, this.#staging);
    const pick = (rate?: number, isPicked?: boolean) => {
      const frames = pickFrames(resolved, { total: all.length, fps: rate, isPicked });
      if (call) resolved.checkKwargsUsed(call);
      return frames;
    };
    const process = async (images: LazyImage[], frames: number[]) => {
      for (const image of images) checkSameSize(image, image.size, images[0], images[0].size);
      return { ...(await run({ images, samples: [images], isNested: false })), frames };
    };
    if (all instanceof LazyClip) {
      const positions = pick(fps ?? all.fps, all.isPicked);
      // A longer clip is fine if few enough of its frames are picked.
      if (positions.length > limits.BATCH) checkLength('clip', all.length, limits.BATCH);
      return all.open((read) =>
        this.#queue.add(() =>
          processFile({ read, size: all.size, positions }, cache, (images) => process(images, positions)),
        ),
      );
    }
    checkList('clip', all, 1, limits.BATCH);
    const frames = pick(fps);
    const picked = frames.map((index) => all[index]);
    const enqueue = (captures: Capture[]) =>
      this.#queue.add(async () => process(await openAll(captures, cache), frames));
    return withCaptures('clip', picked, enqueue, frames);
  }

  #read(kind?: 'video', call?: Overrides): Prepared {
    const resolved = resolveConfig(this.#config, this.#options, kind, call);
    if (!resolved && call) throw new TensorprepError('unsupported', 'options.kwargs is given, but config is of timm');
    if (!resolved) return { alpha: {}, run: specRunner(fromTimm(this.#config)) as Prepared['run'] };
    const prepared = { resolved, alpha: readAlpha(resolved), run: readFamily(resolved) as Prepared['run'] };
    resolved.checkAnyKeyRead();
    return prepared;
  }
}

function readKwargs(kwargs: unknown): Overrides | undefined {
  // `attach` passes a `Kwargs` of its own, whose error messages name the processor's fields.
  if (kwargs === undefined || kwargs instanceof Kwargs) return kwargs;
  if (!isObject(kwargs)) throw mustBe('options.kwargs', 'an object', kwargs);
  return new Kwargs('options.kwargs.', copyConfig(kwargs) as Record<string, unknown>);
}

/** Opens them in reverse, so that the image left in the cache is the first one that is needed. */
async function openAll(captures: Capture[], cache: ImageCache): Promise<LazyImage[]> {
  const images = [];
  for (const capture of [...captures].reverse()) images.push(await cache.open(capture));
  return images.reverse();
}
