import { checkOptions } from '../runtime/arguments.js';
import { copyRect, type Rect } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import { allocate, type OutArray, type TensorResult } from '../runtime/tensor.js';
import { checkPictureOptions } from '../sources/capture.js';
import type { Clip } from '../sources/clip.js';
import { fromPixels } from '../sources/picture.js';
import type { Pixels, Source, YuvOptions } from '../sources/types.js';
import { withBatch, type Batch } from './batch.js';
import { copyMapping, type Mapping } from '../outputs/mapping.js';
import { Planner } from './planner.js';
import type { Region, RegionOptions } from './regions.js';
import type { OutputType, Spec } from './spec.js';

/**
 * Options for one picture.
 *
 * @example
 * ```ts
 * const options: RunOptions = { out: new Float32Array(3 * 2 * 2), roi: { x: 4, y: 4, width: 2, height: 2 } };
 * const frame = { data: new Uint8Array(8 * 8 * 4), width: 8, height: 8 };
 * const { data, dims } = await new Preprocessor({}).run(frame, options);
 * console.log(dims, data === options.out); // [1, 3, 2, 2], true
 * ```
 */
export interface RunOptions<T extends OutputType = 'float32'> extends YuvOptions {
  /** An array of the result's exact type and length, to be filled in place of a new one. */
  out?: OutArray<T>;
  /** The region to use, in whole pixels of the upright source. It is cut out before any other stage. */
  roi?: Rect;
}

/**
 * Turns pictures into tensors, as one `Spec` describes.
 *
 * @example
 * ```ts
 * const prep = new Preprocessor(presets.imagenet);
 * const { type, dims } = await prep.run({ data: new Uint8Array(640 * 480 * 4), width: 640, height: 480 });
 * console.log(type, dims); // 'float32', [1, 3, 224, 224]
 * ```
 */
export class Preprocessor<T extends OutputType = 'float32'> extends Resource {
  readonly #planner: Planner<T>;

  constructor(spec: Spec<T>) {
    super('Preprocessor');
    this.#planner = new Planner(spec);
  }

  /**
   * Turns one picture into a batch of one. A frame, an element or a bitmap is captured before this returns, so it may
   * change or be closed at once. Raw pixels are not copied: leave them unchanged until the promise settles.
   *
   * @example
   * ```ts browser
   * const prep = new Preprocessor(presets.imagenet);
   * // In a frame loop, fill the same array each time.
   * const out = new Float32Array(3 * 224 * 224);
   * const { dims } = await prep.run(video, { out });
   * console.log(dims); // [1, 3, 224, 224]
   * ```
   */
  async run(source: Source, options?: RunOptions<T>): Promise<TensorResult<T> & { mapping: Mapping }> {
    this.checkLive();
    const { out, roi, ...yuv } = checkPictureOptions(options, ['out', 'roi']);
    const planOptions = { roi: copyRect(roi) };
    return this.#planner.withPicture(source, yuv, async (picture) => {
      const { dims, mapping } = this.#planner.info(picture, planOptions);
      const tensor = allocate(this.#planner.type, dims, out);
      await this.#planner.fill(picture, planOptions, tensor);
      return { ...tensor, mapping: copyMapping(mapping) };
    });
  }

  /**
   * Does what `run` does, synchronously. It takes only raw pixels.
   *
   * @example
   * ```ts
   * const redThenBlue = { data: Uint8Array.of(255, 0, 0, 255, 0, 0, 255, 255), width: 2, height: 1 };
   * // The red plane comes first, then the green and the blue.
   * console.log(new Preprocessor({ normalize: {} }).runSync(redThenBlue).data); // 1, 0, 0, 0, 0, 1
   * ```
   */
  runSync(pixels: Pixels, options?: Omit<RunOptions<T>, keyof YuvOptions>): TensorResult<T> & { mapping: Mapping } {
    this.checkLive();
    const { out, roi } = checkOptions(options, ['out', 'roi']);
    const [planOptions, picture] = [{ roi: copyRect(roi) }, fromPixels('pixels', pixels)];
    const { dims, mapping } = this.#planner.info(picture, planOptions);
    const tensor = allocate(this.#planner.type, dims, out);
    this.#planner.write(picture, planOptions, picture.content, tensor);
    return { ...tensor, mapping: copyMapping(mapping) };
  }

  /**
   * Makes one batch of several pictures or of a clip's frames, whose sizes must agree once padded.
   *
   * @example
   * ```ts
   * const wide = { data: new Uint8Array(4 * 2 * 4), width: 4, height: 2 };
   * const tall = { data: new Uint8Array(2 * 6 * 4), width: 2, height: 6 };
   * const { dims, mappings } = await new Preprocessor({ pad: { to: 'batch' } }).runBatch([wide, tall]);
   * console.log(dims, mappings[1].content); // [2, 3, 6, 4], { x: 1, y: 0, width: 2, height: 6 }
   * ```
   */
  async runBatch(
    sources: readonly Source[] | Clip,
    options?: Omit<RunOptions<T>, 'roi'>,
  ): Promise<TensorResult<T> & { mappings: Mapping[] }> {
    this.checkLive();
    const { out, ...yuv } = checkPictureOptions(options, ['out']);
    return withBatch(this.#planner, sources, yuv, (batch) => this.#batch(batch, out, yuv));
  }

  /**
   * Makes one batch of regions of a picture, which is captured and decoded once. No regions give a batch of 0.
   *
   * @example
   * ```ts
   * const frame = { data: new Uint8Array(640 * 480 * 4), width: 640, height: 480 };
   * const prep = new Preprocessor({ resize: { width: 112, height: 112 }, normalize: {} });
   * const { dims, mappings } = await prep.runRegions(frame, [{ box: [100.5, 80, 156.5, 136] }]);
   * console.log(dims, toSource(mappings[0], [56, 56])); // [1, 3, 112, 112], 128.5, 108
   * ```
   */
  async runRegions(
    source: Source,
    regions: readonly Region[],
    options?: RegionOptions<T>,
  ): Promise<TensorResult<T> & { mappings: Mapping[] }> {
    this.checkLive();
    return this.#planner.regions(source, regions, checkPictureOptions(options, ['border', 'value', 'out']));
  }

  async #batch(batch: Batch, out: OutArray<T> | undefined, yuv: YuvOptions): Promise<TensorResult<T>> {
    let tensor: TensorResult<T> | undefined;
    await batch.frames.forEach(async (frame, position) => {
      const picture = await frame.picture(yuv);
      const dims = batch.add(picture.name, position, this.#planner.info(picture, batch.planOptions));
      tensor ??= allocate(this.#planner.type, dims, out);
      await this.#planner.fill(picture, batch.planOptions, tensor, position);
    });
    return tensor!;
  }
}
