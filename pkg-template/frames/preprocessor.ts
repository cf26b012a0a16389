import { checkOptions } from '../runtime/arguments.js';
import { TensorprepError } from '../runtime/error.js';
import { copyRect, type Rect, type Size } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import { allocate, type OutArray, type TensorResult } from '../runtime/tensor.js';
import { checkPictureOptions, withCaptures, type Capture } from '../sources/capture.js';
import { fromPixels } from '../sources/picture.js';
import type { Pixels, Source, YuvOptions } from '../sources/types.js';
import { copyMapping, type Mapping } from './mapping.js';
import { Planner } from './planner.js';
import type { OutputType, Spec } from './spec.js';

/** Options for one picture. */
export interface RunOptions<T extends OutputType = 'float32'> extends YuvOptions {
  /** An array of the result's exact type and length, to be filled in place of a new one. */
  out?: OutArray<T>;
  /** Whole pixels of the upright source, cut out before all else. */
  roi?: Rect;
}

/** Turns pictures into tensors by one `Spec`. */
export class Preprocessor<T extends OutputType = 'float32'> extends Resource {
  readonly #planner: Planner<T>;

  constructor(spec: Spec<T>) {
    super('Preprocessor');
    this.#planner = new Planner(spec);
  }

  /** Makes a batch of one. The source is captured before this returns; a typed array is borrowed until it settles. */
  async run(source: Source, options?: RunOptions<T>): Promise<TensorResult<T> & { mapping: Mapping }> {
    this.checkLive();
    const { out, roi, ...yuv } = checkPictureOptions(options, ['out', 'roi']);
    const framing = { roi: copyRect(roi) };
    return this.#planner.withPicture(source, yuv, async (picture) => {
      const { dims, mapping } = this.#planner.outline(picture, framing);
      const tensor = allocate(this.#planner.type, dims, out);
      await this.#planner.fill(picture, framing, tensor);
      return { ...tensor, mapping: copyMapping(mapping) };
    });
  }

  /** The same for raw pixels, at once. */
  runSync(pixels: Pixels, options?: Omit<RunOptions<T>, keyof YuvOptions>): TensorResult<T> & { mapping: Mapping } {
    this.checkLive();
    const { out, roi } = checkOptions(options, ['out', 'roi']);
    const [framing, picture] = [{ roi: copyRect(roi) }, fromPixels('pixels', pixels)];
    const { dims, mapping } = this.#planner.outline(picture, framing);
    const tensor = allocate(this.#planner.type, dims, out);
    this.#planner.write(picture, framing, picture.content, tensor);
    return { ...tensor, mapping: copyMapping(mapping) };
  }

  /** Makes one batch of several pictures, whose sizes must agree once padded. */
  async runBatch(
    sources: readonly Source[],
    options?: Omit<RunOptions<T>, 'roi'>,
  ): Promise<TensorResult<T> & { mappings: Mapping[] }> {
    this.checkLive();
    const { out, ...yuv } = checkPictureOptions(options, ['out']);
    return withCaptures('sources', sources, (captures) =>
      this.#planner.queue.add(() => this.#batch(captures, out, yuv)),
    );
  }

  async #batch(
    captures: Capture[],
    out: OutArray<T> | undefined,
    yuv: YuvOptions,
  ): Promise<TensorResult<T> & { mappings: Mapping[] }> {
    const framing = { batch: this.#planner.padsToBatch ? await this.#largest(captures, yuv) : undefined };
    const mappings: Mapping[] = [];
    let tensor: TensorResult<T> | undefined;
    for (const capture of captures) {
      const picture = await capture.picture(yuv);
      const { dims, mapping } = this.#planner.outline(picture, framing);
      const [size, first] = [mapping, mappings[0] ?? mapping].map((m) => `${m.size.width}x${m.size.height}`);
      if (size !== first) {
        const message = `${picture.name} becomes ${size}, but sources[0] becomes ${first}; crop or pad them to one size`;
        throw new TensorprepError('invalid-argument', message);
      }
      tensor ??= allocate(this.#planner.type, [captures.length, ...dims.slice(1)], out);
      await this.#planner.fill(picture, framing, tensor, mappings.length);
      mappings.push(copyMapping(mapping));
      capture.close();
    }
    return { ...tensor!, mappings };
  }

  /** Holding every decoded file until the last is measured would take far more memory than the tensor. */
  async #largest(captures: Capture[], yuv: YuvOptions): Promise<Size> {
    const largest = { width: 0, height: 0 };
    // Backwards, so that the one that stays decoded is the first that the batch needs.
    for (const capture of [...captures].reverse()) {
      const { width, height } = this.#planner.outline(await capture.picture(yuv), {}).unpadded;
      largest.width = Math.max(largest.width, width);
      largest.height = Math.max(largest.height, height);
      if (capture !== captures[0]) capture.release();
    }
    return largest;
  }
}
