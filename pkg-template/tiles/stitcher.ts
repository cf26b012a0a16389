import type { Mosaic } from '../generated/core.js';
import { checkInteger, checkOptions } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import { borrow, type TensorResult, type TensorLike } from '../runtime/tensor.js';
import { StripStore } from './strips.js';

/** What a `Stitcher` holds, and how it blends. */
export interface StitcherOptions {
  /** The channels in each tile. */
  channels: number;
  /** `'hann'` fades each tile towards its edges, which hides seams. Default `'average'`. */
  blend?: 'average' | 'hann';
}

/** Blends overlapping tiles into one raster. It holds only the rows that have been touched and not yet flushed. */
export class Stitcher extends Resource {
  readonly #mosaic: Mosaic;
  readonly #strips: StripStore;

  constructor(size: Size, options: StitcherOptions) {
    super('Stitcher');
    const { channels, blend } = checkOptions(options, ['channels', 'blend']);
    this.#mosaic = call((core) => core.mosaicNew(size, channels, blend));
    this.#strips = new StripStore(this.#mosaic);
  }

  /** Adds `[C, h, w]` or `[1, C, h, w]` at the window's top left. What overhangs the window or raster is dropped. */
  add(window: Rect, tile: TensorLike): void {
    this.checkLive();
    const borrowed = borrow('tile', tile);
    call((core) => core.stitch(this.#mosaic, this.#strips, window, borrowed));
  }

  /**
   * Hands over and frees the remaining rows above `y`, with NaN where no tile lay. The result's `y` is its first row.
   */
  flush(y: number): TensorResult & { y: number } {
    this.checkLive();
    return this.#strips.take(checkInteger('y', y, 0, this.#mosaic.height));
  }

  /** Hands over all the remaining rows. */
  result(): TensorResult & { y: number } {
    return this.flush(this.#mosaic.height);
  }

  override dispose(): void {
    super.dispose();
    this.#strips.clear();
  }
}
