// Reading the caller's rasters side by side, although some hand over one array again and again. Their results show it:
// a result can have been overwritten only by a read that ran at the same time and gave the same memory.
import { settledOrAborted, unlessAborted } from '../runtime/abort.js';
import type { Rect } from '../runtime/geometry.js';
import { Queue } from '../runtime/queue.js';
import { borrow, type Borrowed, type DType, type TensorResult } from '../runtime/tensor.js';
import { Burst } from './burst.js';
import type { Raster } from './types.js';

/** How long a read that may have hung is waited for. */
const PATIENCE_MS = 250;

/** One window of one raster. */
export interface Request {
  /** What errors call the result. */
  name: string;
  source: Raster;
  window: Rect;
  /** The bands that are needed, in rising order, unless all are. Only our own rasters can leave the others out. */
  bands?: number[];
  /** Whether they are labels, which our own rasters do not blend unless told to. */
  isMask?: boolean;
  /** Once it is aborted, other reads stop waiting for this one. */
  signal?: AbortSignal;
  /**
   * Copies the pixels out, at once. It is called again if they turn out to have been overwritten. `isNarrowed` says
   * that they have only the needed `bands`.
   */
  take(pixels: Borrowed, isNarrowed?: boolean): void;
}

/** How one of our own rasters reads. It gives all bands or just the needed ones, and always in a new array. */
export type OwnRead = (
  window: Rect,
  wishes: Pick<Request, 'bands' | 'isMask' | 'signal'>,
) => Promise<TensorResult<DType>>;

/** By the `read` that users see. `base` is the raster that it reads in its turn. */
const ownReads = new WeakMap<Raster['read'], { read: OwnRead; base?: Raster }>();
const watches = new WeakMap<Raster, Watch>();

/** Makes the `read` of one of our own rasters. */
export function publicRead(read: OwnRead, base?: Raster): Raster['read'] {
  const readAllBands = (window: Rect) => read(window, {});
  ownReads.set(readAllBands, { read, base });
  return readAllBands;
}

/** Puts rasters that may share an array under one watch. A raster that another dataset has stays under its first. */
export function watchTogether(rasters: Raster[]): void {
  const watch = new Watch();
  for (const outermost of rasters) {
    for (let raster: Raster | undefined = outermost; raster; raster = ownReads.get(raster.read)?.base) {
      if (!watches.has(raster)) watches.set(raster, watch);
    }
  }
}

/** Reads a window of any raster. */
export async function readWindow(request: Request): Promise<void> {
  const { name, source, window, bands, take } = request;
  const own = ownReads.get(source.read);
  if (own) {
    const pixels = await own.read(window, request);
    return take(borrow(name, pixels), pixels.dims[0] === bands?.length);
  }
  if (!watches.has(source)) watchTogether([source]);
  await watches.get(source)!.read(request);
}

/**
 * Lets reads run side by side until two of them return the same memory. Those two are then repeated, and from then on
 * reads run one at a time.
 */
class Watch {
  /** The rasters that have shown that they give new arrays, whose results need not wait for others. */
  readonly #trusted = new WeakSet<Raster>();
  readonly #turns = new Queue();
  #burst = new Burst();
  #takesTurns = false;

  async read(request: Request): Promise<void> {
    if (!this.#takesTurns && (await this.#readAlongside(request))) return;
    const { signal } = request;
    await this.#turns.add(async () => {
      do await unlessAborted(signal, () => this.#burst.over());
      while (!(await unlessAborted(signal, () => this.#attempt(request))).wasAlone);
    });
  }

  /** Reads at once, and tells whether the result can be relied on. */
  async #readAlongside(request: Request): Promise<boolean> {
    const { source, take } = request;
    let copy: Uint8Array | undefined;
    const { burst, wasAlone } = await this.#attempt(request, (pixels, itsBurst) => {
      take(pixels);
      if (itsBurst.addResult(source, pixels.bytes)) this.#takesTurns = true;
      if (!this.#trusted.has(source)) copy = pixels.bytes.slice();
    });
    if (wasAlone) return true;
    if (copy && !this.#takesTurns) {
      const hasHeardAll = (await succeedsInTime(burst.over())) && !burst.hasLostRead;
      // With results missing, only reading again can show whether this one was overwritten.
      if (!hasHeardAll && !this.#takesTurns) {
        await this.#attempt(request, ({ bytes }) => (this.#takesTurns ||= bytes.some((byte, i) => byte !== copy![i])));
      }
      if (burst.showsNewArrays(source)) this.#trusted.add(source);
    }
    return !this.#takesTurns;
  }

  /** Reads once, as part of the burst that is under way, and hands the result to `use` at once. */
  async #attempt(
    { name, source, window, signal, take }: Request,
    use: (pixels: Borrowed, burst: Burst) => void = (pixels) => take(pixels),
  ): Promise<{ burst: Burst; wasAlone: boolean }> {
    if (this.#burst.isIdle) this.#burst = new Burst();
    const burst = this.#burst;
    const read = (async () => use(borrow(name, await source.read({ ...window })), burst))();
    burst.addRead(settledOrAborted(signal, read).then(() => succeedsInTime(read)));
    await read;
    // A read that was given up on may have run beside those of later bursts.
    return { burst, wasAlone: burst.reads === 1 && burst === this.#burst };
  }
}

/** Whether a promise is fulfilled within `PATIENCE_MS`. */
function succeedsInTime(promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, false);
    const end = (fulfilled: boolean) => {
      clearTimeout(timer);
      resolve(fulfilled);
    };
    promise.then(
      () => end(true),
      () => end(false),
    );
  });
}
