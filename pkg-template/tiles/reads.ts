// Reading rasters side by side, although some hand over one array again and again.
import { unlessAborted } from '../runtime/abort.js';
import { Queue } from '../runtime/queue.js';
import type { Rect } from '../runtime/geometry.js';
import { borrow, type Borrowed } from '../runtime/tensor.js';
import type { Raster } from './raster.js';

/** How long a result waits for the reads that overlapped it, before it is read again instead. */
const PATIENCE_MS = 250;

const knownToBeSafe = new WeakSet<Raster['read']>();
const watches = new WeakMap<Raster, Reads>();

/** Marks one of our own `read` functions, whose results never share memory. */
export function givesNewArrays(read: Raster['read']): Raster['read'] {
  knownToBeSafe.add(read);
  return read;
}

/** One window of one raster. */
export interface Request {
  /** What errors call the result. */
  name: string;
  source: Raster;
  window: Rect;
  signal?: AbortSignal;
  /** Copies the pixels out, at once. It is called again if they turn out to have been overwritten. */
  take(pixels: Borrowed): void;
}

/**
 * The reads of a group of rasters. They run side by side until one buffer has been handed over twice. From then on they
 * take turns, and those that overlapped another are done again.
 */
export class Reads {
  readonly #buffers = new WeakSet<ArrayBufferLike>();
  readonly #results = new WeakMap<Raster, number>();
  /** The rasters that have given several buffers and none twice, whose results need not wait for others. */
  readonly #trusted = new WeakSet<Raster>();
  readonly #underWay = new Queue();
  readonly #turns = new Queue();
  #reusesArrays = false;
  #running = 0;
  /** Counts each start and each end of a read. */
  #events = 0;

  /** Datasets that have a raster in common must take the same turns. */
  static of(rasters: Raster[]): Reads {
    const reads = rasters.map((raster) => watches.get(raster)).find(Boolean) ?? new Reads();
    for (const raster of rasters) watches.set(raster, reads);
    return reads;
  }

  async read(request: Request): Promise<void> {
    const { name, source, window, signal, take } = request;
    if (knownToBeSafe.has(source.read)) return take(borrow(name, await source.read(window)));
    if (!this.#reusesArrays && ((await this.#attempt(request)) || (await this.#wasSpared(request)))) return;
    await this.#turns.add(async () => {
      do await unlessAborted(signal, () => this.#allBack());
      while (!(await this.#attempt(request)));
    });
  }

  /** Reads once, and tells whether no other read overlapped. An aborted read is not waited for by later ones. */
  async #attempt({ name, source, window, signal, take }: Request): Promise<boolean> {
    const [startedAlone, start] = [this.#running++ === 0, ++this.#events];
    const read = unlessAborted(signal, async () => {
      const result = await source.read({ ...window });
      const endedAlone = this.#events++ === start;
      const pixels = borrow(name, result);
      take(pixels);
      this.#reusesArrays ||= this.#buffers.has(pixels.bytes.buffer);
      this.#buffers.add(pixels.bytes.buffer);
      this.#results.set(source, (this.#results.get(source) ?? 0) + 1);
      return startedAlone && endedAlone;
    }).finally(() => this.#running--);
    this.#underWay.add(() => read).catch(() => {});
    return read;
  }

  /** Whether a result that other reads overlapped had a buffer of its own. Only their results can tell. */
  async #wasSpared(request: Request): Promise<boolean> {
    const { source } = request;
    if (!this.#trusted.has(source)) {
      const gaveSeveral = () => this.#results.get(source)! > 1;
      if (!(await settlesWithin(this.#allBack(), PATIENCE_MS)) && !gaveSeveral()) await this.#attempt(request);
      if (gaveSeveral()) this.#trusted.add(source);
    }
    return !this.#reusesArrays;
  }

  /** Resolves once all reads that have been started so far are over. */
  #allBack(): Promise<void> {
    return this.#underWay.add(() => {});
  }
}

function settlesWithin(promise: Promise<void>, milliseconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    promise.then(() => (clearTimeout(timer), resolve(true)));
  });
}
