import { checkOptions } from '../runtime/arguments.js';
import { TensorprepError } from '../runtime/error.js';
import { copyRect, type Rect, type Size } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import { allocate, elementCount, type ArrayOf, type Tensor } from '../runtime/tensor.js';
import { checkPictureOptions, withCaptures, type Capture } from '../sources/capture.js';
import { fromPixels } from '../sources/picture.js';
import type { Matrix, Pixels, Source } from '../sources/types.js';
import { copyMapping, type Mapping } from './mapping.js';
import { Pass } from './pass.js';
import type { OutputType, Spec } from './spec.js';

/** Options for one picture. */
export interface RunOptions<T extends OutputType = 'float32'> {
  /** An array of the result's exact type and length, to be filled in place of a new one. */
  out?: ArrayOf<T>;
  /** Whole pixels of the upright source, cut out before all else. */
  roi?: Rect;
  /** Overrides a YUV frame's own. Browsers guess BT.709 for untagged video, where Python's readers take BT.601. */
  matrix?: Matrix;
}

/** Turns pictures into tensors by one `Spec`. */
export class Preprocessor<T extends OutputType = 'float32'> extends Resource {
  readonly #pass: Pass<T>;

  constructor(spec: Spec<T>) {
    super('Preprocessor');
    this.#pass = new Pass(spec);
  }

  /** Makes a batch of one. The source is captured before this returns; a typed array is borrowed until it settles. */
  async run(source: Source, options?: RunOptions<T>): Promise<Tensor<T> & { mapping: Mapping }> {
    this.checkLive();
    const { out, roi, matrix } = checkPictureOptions(options, ['out', 'roi']);
    const framing = { roi: copyRect(roi) };
    return this.#pass.withPicture(source, matrix, async (picture) => {
      const { dims, mapping } = this.#pass.outline(picture, framing);
      const tensor = allocate(this.#pass.type, dims, out);
      await this.#pass.fill(picture, framing, tensor);
      return { ...tensor, mapping: copyMapping(mapping) };
    });
  }

  /** The same for raw pixels, at once. */
  runSync(pixels: Pixels, options?: Omit<RunOptions<T>, 'matrix'>): Tensor<T> & { mapping: Mapping } {
    this.checkLive();
    const { out, roi } = checkOptions(options, ['out', 'roi']);
    const [framing, picture] = [{ roi: copyRect(roi) }, fromPixels('pixels', pixels)];
    const { dims, mapping } = this.#pass.outline(picture, framing);
    const tensor = allocate(this.#pass.type, dims, out);
    this.#pass.write(picture, framing, picture.content, tensor);
    return { ...tensor, mapping: copyMapping(mapping) };
  }

  /** Makes one batch of several pictures, whose sizes must agree once padded. */
  async runBatch(
    sources: readonly Source[],
    options?: Omit<RunOptions<T>, 'roi'>,
  ): Promise<Tensor<T> & { mappings: Mapping[] }> {
    this.checkLive();
    const { out, matrix } = checkPictureOptions(options, ['out']);
    return withCaptures('sources', sources, (captures) =>
      this.#pass.queue.add(() => this.#batch(captures, out, matrix)),
    );
  }

  async #batch(captures: Capture[], out?: ArrayOf<T>, matrix?: Matrix): Promise<Tensor<T> & { mappings: Mapping[] }> {
    const framing = { batch: this.#pass.padsToBatch ? await this.#largest(captures) : undefined };
    const mappings: Mapping[] = [];
    let tensor: Tensor<T> | undefined;
    for (const capture of captures) {
      const picture = await capture.picture(matrix);
      const { dims, mapping } = this.#pass.outline(picture, framing);
      const [size, first] = [mapping, mappings[0] ?? mapping].map((m) => `${m.size.width}x${m.size.height}`);
      if (size !== first) {
        const message = `${picture.name} becomes ${size}, but sources[0] becomes ${first}; crop or pad them to one size`;
        throw new TensorprepError('invalid-argument', message);
      }
      tensor ??= allocate(this.#pass.type, [captures.length, ...dims.slice(1)], out);
      await this.#pass.fill(picture, framing, tensor, mappings.length * elementCount(dims));
      mappings.push(copyMapping(mapping));
      capture.close();
    }
    return { ...tensor!, mappings };
  }

  async #largest(captures: Capture[]): Promise<Size> {
    const largest = { width: 0, height: 0 };
    for (const capture of captures) {
      const { width, height } = this.#pass.outline(await capture.picture(), {}).unpadded;
      largest.width = Math.max(largest.width, width);
      largest.height = Math.max(largest.height, height);
    }
    return largest;
  }
}
