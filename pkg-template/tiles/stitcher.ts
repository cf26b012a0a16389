import type { TensorFilter } from '../outputs/maps.js';
import type { Mosaic } from '../generated/core.js';
import { checkFlag, checkOptions } from '../runtime/arguments.js';
import { coreWasm } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import {
  Destination,
  allocate,
  borrow,
  bytesOf,
  elementCount,
  type DType,
  type TensorResult,
  type TensorLike,
} from '../runtime/tensor.js';

/**
 * What a `Stitcher` holds, and how it blends.
 *
 * @example
 * ```ts
 * const options: StitcherOptions = { channels: 2, blend: 'hann' };
 * console.log(new Stitcher({ width: 64, height: 48 }, options).result().dims); // [2, 48, 64]
 * ```
 */
export interface StitcherOptions {
  /** The channels in each tile. */
  channels: number;
  /**
   * `'hann'` fades each tile towards its edges, which hides seams. Default `'average'`. The fade weights pixel `i` of a
   * window's `n` by `sin²(π(i + 0.5) / n)` on each axis. Tiles that agree give their value back exactly under either
   * blend.
   */
  blend?: 'average' | 'hann';
}

/**
 * How `Stitcher.add` takes a tile whose size is not its window's.
 *
 * @example
 * ```ts
 * const options: AddOptions = { filter: 'bilinear' };
 * const stitcher = new Stitcher({ width: 4, height: 1 }, { channels: 1 });
 * stitcher.add({ x: 0, y: 0, width: 4, height: 1 }, { data: Float32Array.of(0, 8), dims: [1, 1, 2] }, options);
 * console.log(stitcher.result().data); // 0, 2, 6, 8
 * ```
 */
export interface AddOptions {
  /** Resizes the tile to its window first, as `interpolate` does. */
  filter?: TensorFilter;
  /** With `filter`: whether the centres of the corner samples stay in place. Default false. */
  alignCorners?: boolean;
  /** In place of `filter`: the tile was padded below and to the right, and that is dropped. Default false. */
  padded?: boolean;
}

/**
 * What `Stitcher.flush` and `Stitcher.result` give in place of the floats.
 *
 * @example
 * ```ts
 * const options: FlushOptions = { reduce: 'argmax' };
 * const stitcher = new Stitcher({ width: 2, height: 1 }, { channels: 2 });
 * stitcher.add({ x: 0, y: 0, width: 2, height: 1 }, { data: Float32Array.of(1, 5, 3, 2), dims: [2, 1, 2] });
 * console.log(stitcher.result(options).data); // 1, 0
 * ```
 */
export interface FlushOptions {
  /**
   * `'argmax'` gives uint16 labels of `[rows, W]`, and the first of ties wins. `{ above }` gives uint8 0 and 1 for each
   * channel. Pixels that no tile covered are 65535, which is no class, or 0 under `{ above }`.
   */
  reduce?: 'argmax' | { above: number };
}

/** The element type that a `reduce` gives. */
type Reduced<Reduce> = Reduce extends 'argmax' ? 'uint16' : Reduce extends { above: number } ? 'uint8' : 'float32';

/** Rows of a stitcher. `y` is the first of them. */
type Rows<T extends DType> = TensorResult<T> & { y: number };

/**
 * Blends overlapping tiles into one raster. It holds only the rows that have been touched and not yet flushed.
 *
 * @example
 * ```ts
 * const stitcher = new Stitcher({ width: 3, height: 1 }, { channels: 1 });
 * stitcher.add({ x: 0, y: 0, width: 2, height: 1 }, { data: Float32Array.of(10, 10), dims: [1, 1, 2] });
 * stitcher.add({ x: 1, y: 0, width: 2, height: 1 }, { data: Float32Array.of(20, 20), dims: [1, 1, 2] });
 * console.log(stitcher.result().data); // 10, 15, 20
 * ```
 */
export class Stitcher extends Resource {
  /** The whole state. Rust reads and updates it. */
  readonly #mosaic: Mosaic;
  /** The last tile that was resized. The next one reuses its memory. */
  #resized?: TensorResult<DType>;

  constructor(size: Size, options: StitcherOptions) {
    super('Stitcher');
    const { channels, blend } = checkOptions(options, ['channels', 'blend']);
    this.#mosaic = coreWasm.call((core) => core.mosaicNew(size, channels, blend));
  }

  /**
   * Adds `[C, h, w]` or `[1, C, h, w]` at its window. What overhangs the raster is dropped. A tile of another size than
   * its window needs a `filter`, as most logits do, or `padded`.
   *
   * @example
   * ```ts
   * const stitcher = new Stitcher({ width: 2, height: 1 }, { channels: 1 });
   * // The 9 falls outside the raster.
   * stitcher.add({ x: 0, y: 0, width: 3, height: 1 }, { data: Float32Array.of(7, 8, 9), dims: [1, 1, 1, 3] });
   * console.log(stitcher.result().data); // 7, 8
   * ```
   */
  add(window: Rect, tile: TensorLike, options?: AddOptions): void {
    this.checkLive();
    const given = borrow('tile', tile);
    const { padded = false, ...resize } = checkOptions(options, ['filter', 'alignCorners', 'padded']);
    checkFlag('options.padded', padded);
    const isResized = resize.filter !== undefined || resize.alignCorners !== undefined;
    if (isResized && padded)
      throw mustBe('options.padded', 'false with a filter, which resizes the whole tile', padded);
    const allocateStrip = new Destination('float32').allocate;
    coreWasm.call((core) =>
      isResized
        ? core.mosaicAddResized(this.#mosaic, window, given, resize, allocateStrip, this.#allocateResized)
        : core.mosaicAdd(this.#mosaic, window, given, padded, allocateStrip),
    );
  }

  readonly #allocateResized = (dims: number[], type?: string): Uint8Array => {
    const last = this.#resized;
    const fits = last && last.type === type && last.data.length === elementCount(dims);
    this.#resized = fits ? last : allocate(type as DType, dims);
    return bytesOf(this.#resized.data);
  };

  /**
   * Returns the rows above `y` that have not been returned yet, and frees them. Pixels that no tile covered are NaN.
   * The result's `y` is its first row.
   *
   * @example
   * ```ts
   * const stitcher = new Stitcher({ width: 1, height: 3 }, { channels: 1 });
   * stitcher.add({ x: 0, y: 0, width: 1, height: 3 }, { data: Float32Array.of(7, 8, 9), dims: [1, 3, 1] });
   * console.log(stitcher.flush(2).data); // 7, 8
   * const { y, data } = stitcher.flush(3);
   * console.log(y, data); // 2, 9
   * ```
   */
  flush<Reduce extends FlushOptions['reduce'] = undefined>(
    y: number,
    options: { reduce?: Reduce } | undefined,
  ): Rows<Reduced<Reduce>>;
  flush(y: number): Rows<'float32'>;
  flush(y: number, options?: FlushOptions): Rows<DType> {
    this.checkLive();
    const { reduce } = checkOptions(options, ['reduce']);
    const rows = new Destination<DType>('float32');
    const top = coreWasm.call((core) => core.mosaicFlush(this.#mosaic, y, reduce, rows.allocate));
    return { ...rows.result, y: top };
  }

  /**
   * Returns all the rows that have not been flushed, as `[C, rows, W]`.
   *
   * @example
   * ```ts
   * const stitcher = new Stitcher({ width: 2, height: 1 }, { channels: 1 });
   * stitcher.add({ x: 0, y: 0, width: 1, height: 1 }, { data: Float32Array.of(7), dims: [1, 1, 1] });
   * // No tile covered the second pixel.
   * console.log(stitcher.result().data); // 7, NaN
   * ```
   */
  result<Reduce extends FlushOptions['reduce'] = undefined>(
    options: { reduce?: Reduce } | undefined,
  ): Rows<Reduced<Reduce>>;
  result(): Rows<'float32'>;
  result(options?: FlushOptions): Rows<DType> {
    return this.flush(this.#mosaic.height, options);
  }

  override dispose(): void {
    super.dispose();
    this.#mosaic.strips.clear();
    this.#resized = undefined;
  }
}
