import { checkInteger, checkOptions } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Resource } from '../runtime/resource.js';
import { allocate, borrow, bytesOf, elementCount, type TensorResult, type TensorLike } from '../runtime/tensor.js';

/** What a `Stitcher` holds, and how it blends. */
export interface StitcherOptions {
  /** The channels in each tile. */
  channels: number;
  /** `'hann'` fades each tile towards its edges, which hides seams. Default `'average'`. */
  blend?: 'average' | 'hann';
}

/** The most bytes in the rows that have been touched and not flushed. It lets `result()` reach the largest tensor. */
const MAX_HELD_BYTES = 2 ** 32;

/** Blends overlapping tiles into one raster. It holds only the rows that have been touched and not yet flushed. */
export class Stitcher extends Resource {
  readonly #canvas: Int32Array;
  /** The `Strips` of `src/tile/stitch.rs`, by index. */
  readonly #strips = new Map<number, Float32Array>();
  #flushed = 0;

  constructor(size: Size, options: StitcherOptions) {
    super('Stitcher');
    const known = checkOptions(options, ['channels', 'blend']);
    this.#canvas = call((core) => core.canvas(size, known));
  }

  /** Adds `[C, h, w]` or `[1, C, h, w]` at the window's top left. What overhangs the window or raster is dropped. */
  add(window: Rect, tile: TensorLike): void {
    this.checkLive();
    const [width, height, channels, stripRows] = this.#canvas;
    const clipped = call((core) => core.clip('window', window, width, height));
    const { header, bytes } = borrow('tile', tile);
    // Before any row is allocated for it.
    call((core) => core.checkTile(this.#canvas, clipped, header, bytes));
    const [, y, , rows] = clipped;
    if (y < this.#flushed) throw mustBe('window.y', `at least ${this.#flushed}, as the rows above are flushed`, y);

    const indices = this.#stripsOf(y, y + rows);
    const dims = [channels + 1, stripRows, width];
    const count = this.#strips.size + indices.filter((index) => !this.#strips.has(index)).length;
    const held = count * elementCount(dims) * Float32Array.BYTES_PER_ELEMENT;
    if (held > MAX_HELD_BYTES) {
      const message = `the rows not yet flushed would take ${held} bytes, past the limit of ${MAX_HELD_BYTES}`;
      throw new TensorprepError('too-large', message);
    }
    const blank = () => allocate('float32', dims).data.fill(NaN, 0, channels * stripRows * width);
    const strips = indices.map((index) => this.#strips.get(index) ?? blank());
    call((core) => core.stitch(this.#canvas, clipped, header, bytes, strips.map(bytesOf)));
    indices.forEach((index, i) => this.#strips.set(index, strips[i]));
  }

  /**
   * Hands over and frees the remaining rows above `y`, with NaN where no tile lay. The result's `y` is its first row.
   */
  flush(y: number): TensorResult & { y: number } {
    this.checkLive();
    const [width, height, channels, stripRows] = this.#canvas;
    const top = this.#flushed;
    const bottom = Math.max(top, checkInteger('y', y, 0, height));
    const rows = allocate('float32', [channels, bottom - top, width]);
    for (const index of this.#stripsOf(top, bottom)) {
      const [strip, stripTop] = [this.#strips.get(index), index * stripRows];
      const stripBottom = Math.min(height, stripTop + stripRows);
      const first = Math.max(top, stripTop);
      const length = (Math.min(bottom, stripBottom) - first) * width;
      for (let channel = 0; channel < channels; channel++) {
        const from = (channel * stripRows + first - stripTop) * width;
        const to = (channel * (bottom - top) + first - top) * width;
        if (strip) rows.data.set(strip.subarray(from, from + length), to);
        else rows.data.fill(NaN, to, to + length);
      }
      if (stripBottom <= bottom) this.#strips.delete(index);
    }
    this.#flushed = bottom;
    return { ...rows, y: top };
  }

  /** Hands over all the remaining rows. */
  result(): TensorResult & { y: number } {
    const [, height] = this.#canvas;
    return this.flush(height);
  }

  override dispose(): void {
    super.dispose();
    this.#strips.clear();
  }

  /** The indices of the strips that hold the rows from `top` up to `bottom`. */
  #stripsOf(top: number, bottom: number): number[] {
    const [, , , stripRows] = this.#canvas;
    const first = Math.floor(top / stripRows);
    return Array.from({ length: Math.ceil(bottom / stripRows) - first }, (_, i) => first + i);
  }
}
