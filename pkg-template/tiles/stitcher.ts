import type { Mosaic } from '../generated/core.js';
import { checkInteger, checkOptions } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import { borrow, type TensorResult, type TensorLike } from '../runtime/tensor.js';
import { StripStore } from './strips.js';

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
  /** `'hann'` fades each tile towards its edges, which hides seams. Default `'average'`. */
  blend?: 'average' | 'hann';
}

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
  readonly #mosaic: Mosaic;
  readonly #strips: StripStore;

  constructor(size: Size, options: StitcherOptions) {
    super('Stitcher');
    const { channels, blend } = checkOptions(options, ['channels', 'blend']);
    this.#mosaic = call((core) => core.mosaicNew(size, channels, blend));
    this.#strips = new StripStore(this.#mosaic);
  }

  /**
   * Adds `[C, h, w]` or `[1, C, h, w]` at the window's top left. What overhangs the window or raster is dropped.
   *
   * @example
   * ```ts
   * const stitcher = new Stitcher({ width: 2, height: 1 }, { channels: 1 });
   * // The 9 falls outside the raster.
   * stitcher.add({ x: 0, y: 0, width: 3, height: 1 }, { data: Float32Array.of(7, 8, 9), dims: [1, 1, 1, 3] });
   * console.log(stitcher.result().data); // 7, 8
   * ```
   */
  add(window: Rect, tile: TensorLike): void {
    this.checkLive();
    const borrowed = borrow('tile', tile);
    call((core) => core.stitch(this.#mosaic, this.#strips, window, borrowed));
  }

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
  flush(y: number): TensorResult & { y: number } {
    this.checkLive();
    return this.#strips.take(checkInteger('y', y, 0, this.#mosaic.height));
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
  result(): TensorResult & { y: number } {
    return this.flush(this.#mosaic.height);
  }

  override dispose(): void {
    super.dispose();
    this.#strips.clear();
  }
}
