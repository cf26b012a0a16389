import type { Mosaic, Strips } from '../generated/core.js';
import { call } from '../runtime/core.js';
import { Destination, allocate, bytesOf, type DType, type TensorResult } from '../runtime/tensor.js';

/** The rows that a stitcher holds. Rust blends tiles into them, and `Mosaic` in the crate says what is in a strip. */
export class StripStore implements Strips {
  /** The rows above this one have been handed over. */
  flushed = 0;
  readonly #mosaic: Mosaic;
  readonly #strips = new Map<number, Float32Array>();

  constructor(mosaic: Mosaic) {
    this.#mosaic = mosaic;
  }

  countWith(first: number, end: number): number {
    let count = this.#strips.size;
    for (let index = first; index < end; index++) if (!this.#strips.has(index)) count++;
    return count;
  }

  bytesOf(first: number, end: number): Uint8Array[] {
    const { width, channels, stripRows } = this.#mosaic;
    const blank = () =>
      allocate('float32', [channels + 1, stripRows, width]).data.fill(NaN, 0, channels * stripRows * width);
    const strips = Array.from({ length: end - first }, (_, i) => this.#strips.get(first + i) ?? blank());
    // They are stored only once all exist, so that running out of memory leaves the store unchanged.
    strips.forEach((strip, i) => this.#strips.set(first + i, strip));
    return strips.map(bytesOf);
  }

  find(index: number): Uint8Array | undefined {
    const strip = this.#strips.get(index);
    return strip && bytesOf(strip);
  }

  /** Hands over the remaining rows above `y`, and frees the strips that end there or above. */
  take(y: number, reduce?: unknown): TensorResult<DType> & { y: number } {
    const { height, stripRows } = this.#mosaic;
    const [top, bottom] = [this.flushed, Math.max(this.flushed, y)];
    const rows = reduce === undefined ? this.#means(top, bottom) : this.#labels(bottom, reduce);
    for (let index = Math.floor(top / stripRows); index * stripRows < bottom; index++) {
      if (Math.min(height, (index + 1) * stripRows) <= bottom) this.#strips.delete(index);
    }
    this.flushed = bottom;
    return { ...rows, y: top };
  }

  /** Copied here, since by way of Rust each float would be copied twice. */
  #means(top: number, bottom: number): TensorResult {
    const { width, channels, stripRows } = this.#mosaic;
    const rows = allocate('float32', [channels, bottom - top, width]);
    for (let index = Math.floor(top / stripRows); index * stripRows < bottom; index++) {
      const [strip, stripTop] = [this.#strips.get(index), index * stripRows];
      const first = Math.max(top, stripTop);
      const length = (Math.min(bottom, stripTop + stripRows) - first) * width;
      for (let channel = 0; channel < channels; channel++) {
        const from = (channel * stripRows + first - stripTop) * width;
        const to = (channel * (bottom - top) + first - top) * width;
        if (strip) rows.data.set(strip.subarray(from, from + length), to);
        else rows.data.fill(NaN, to, to + length);
      }
    }
    return rows;
  }

  #labels(bottom: number, reduce: unknown): TensorResult<DType> {
    const labels = new Destination<DType>('uint16');
    call((core) => core.reduceRows(this.#mosaic, this, bottom, reduce, labels.allocate));
    return labels.result;
  }

  clear(): void {
    this.#strips.clear();
  }
}
