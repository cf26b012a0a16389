import { Queue } from '../runtime/queue.js';
import type { Raster } from './types.js';

/** Reads that overlap in time, directly or through others, and the memory that their results lie in. */
export class Burst {
  /** How many reads have started. */
  reads = 0;
  /** Whether a read has failed or been given up on, so that what it wrote to is not known. */
  hasLostRead = false;
  #open = 0;
  readonly #ends = new Queue();
  readonly #ranges = new WeakMap<ArrayBufferLike, { start: number; end: number }[]>();
  readonly #results = new Map<Raster, { count: number; lengths: Set<number> }>();

  /** Whether no read is under way. */
  get isIdle(): boolean {
    return this.#open === 0;
  }

  /** Counts a read until `end` tells whether it gave a result. */
  addRead(end: Promise<boolean>): void {
    this.reads++;
    this.#open++;
    const counted = end.then((succeeded) => {
      this.#open--;
      this.hasLostRead ||= !succeeded;
    });
    void this.#ends.add(() => counted);
  }

  /** Resolves once the reads that have started so far have ended. */
  over(): Promise<void> {
    return this.#ends.add(() => {});
  }

  /** Records a result, and tells whether it shares memory with an earlier one. */
  addResult(source: Raster, { buffer, byteOffset: start, length }: Uint8Array): boolean {
    const { count, lengths } = this.#results.get(source) ?? { count: 0, lengths: new Set<number>() };
    this.#results.set(source, { count: count + 1, lengths: lengths.add(length) });
    const [ranges, end] = [this.#ranges.get(buffer) ?? [], start + length];
    const isShared = ranges.some((range) => range.start < end && start < range.end);
    ranges.push({ start, end });
    this.#ranges.set(buffer, ranges);
    return isShared;
  }

  /**
   * Whether a raster gave several results, all of one length. Results of different lengths prove nothing, because even
   * a raster that reuses its array must make a new one when the length changes.
   */
  showsNewArrays(source: Raster): boolean {
    const results = this.#results.get(source);
    return results !== undefined && results.count > 1 && results.lengths.size === 1;
  }
}
