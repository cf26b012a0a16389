import { forget } from './last-writer.js';
import { CachedResource } from './cached-resource.js';

/** Where one call's tensor goes: to the caller's buffer, or to one of ours. */
export type Target = { out: GPUBuffer } | { own: CachedResource<GPUBuffer> };

/**
 * A preprocessor's pool of output buffers. Concurrent calls get one each, and a later call reuses the first free one.
 */
export class OutputPool {
  readonly #all: CachedResource<GPUBuffer>[] = [];
  readonly #inUse = new Set<CachedResource<GPUBuffer>>();

  /** Starts `task` synchronously. Without an `out`, it has exclusive use of a pooled buffer until it ends. */
  async withTarget<T>(out: GPUBuffer | undefined, task: (target: Target) => Promise<T>): Promise<T> {
    if (out !== undefined) return task({ out });
    let own = this.#all.find((each) => !this.#inUse.has(each));
    // Once a buffer is replaced, `read()` must reject for the run that last wrote it.
    if (!own) this.#all.push((own = new CachedResource<GPUBuffer>(forget)));
    this.#inUse.add(own);
    try {
      return await task({ own });
    } finally {
      this.#inUse.delete(own);
    }
  }

  destroy(): void {
    for (const own of this.#all) own.destroy();
  }
}
