import { forget } from './contents.js';
import { Reusable } from './reusable.js';

/** Where one call's tensor goes: to the caller's buffer, or to one of ours. */
export type Target = { out: GPUBuffer } | { own: Reusable<GPUBuffer> };

/** A preprocessor's own output buffers. Calls that overlap get one each, and a later call uses the first that is free. */
export class Outputs {
  readonly #all: Reusable<GPUBuffer>[] = [];
  readonly #lent = new Set<Reusable<GPUBuffer>>();

  /** Runs `task` at once. Without an `out`, it has one of our buffers to itself until it ends. */
  async lend<T>(out: GPUBuffer | undefined, task: (target: Target) => Promise<T>): Promise<T> {
    if (out !== undefined) return task({ out });
    let own = this.#all.find((each) => !this.#lent.has(each));
    // Replacing a buffer counts as a run into it.
    if (!own) this.#all.push((own = new Reusable<GPUBuffer>(forget)));
    this.#lent.add(own);
    try {
      return await task({ own });
    } finally {
      this.#lent.delete(own);
    }
  }

  destroy(): void {
    for (const own of this.#all) own.destroy();
  }
}
