// Reading windows of rasters. A raster that is not `concurrent` may refill an array that it has returned before, even
// one that another raster returned. So such reads run one at a time, and each result is copied before the next starts.
import { unlessAborted } from '../runtime/abort.js';
import { checkFlag, checkFunction } from '../runtime/arguments.js';
import { coreWasm } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Queue } from '../runtime/queue.js';
import { borrow, type Borrowed, type DType, type TensorLike, type TensorResult } from '../runtime/tensor.js';
import type { Raster } from './types.js';

/** A raster, with its fields checked and read once. */
export interface CheckedRaster extends Size {
  /** What errors call it. */
  name: string;
  source: Raster;
  bands: number;
  nodata?: number;
  concurrent: boolean;
}

/** What a dataset or a fit knows about a read, beside its window. */
export interface ReadContext {
  /** The bands that are needed, in ascending order, unless all are. Only built-in rasters can skip the others. */
  bands?: number[];
  /** Whether the values are labels, which built-in rasters do not interpolate by default. */
  isMask?: boolean;
  /** Once it is aborted, the read gives up its turn, or does not start if it is still queued. */
  signal?: AbortSignal;
  /** From `sharedQueue`. A direct call of a built-in `read` has none, as its caller may be holding that queue. */
  queue?: Queue;
}

/** The `read` of a raster that this package made. It returns a new array, of all bands or of just the needed ones. */
export type BuiltInRead = (window: Rect, context: ReadContext) => Promise<TensorResult<DType>>;

/** By the public `read`, which a spread copy of the raster has too. */
const builtInReads = new WeakMap<Raster['read'], BuiltInRead>();
const rasterQueues = new WeakMap<object, Queue>();
let currentQueue = /* @__PURE__ */ new Queue();
let abortedReadsEnded = 0;

/** Makes a raster from its `read`. It is `concurrent` only while it has that one, and a spread copy must say so anew. */
export function builtInRaster(fields: Omit<Raster, 'read'>, builtInRead: BuiltInRead): Raster {
  const read = (window: Rect) => builtInRead(window, {});
  builtInReads.set(read, builtInRead);
  return Object.defineProperty({ ...fields, read }, 'concurrent', {
    get(this: Raster) {
      return this.read === read;
    },
    set(this: Raster, value: unknown) {
      Object.defineProperty(this, 'concurrent', { value, writable: true, enumerable: true, configurable: true });
    },
    configurable: true,
  });
}

/** Checks a raster that errors call `name`. */
export function checkRaster(name: string, source: Raster): CheckedRaster {
  const shape = coreWasm.call((core) => core.rasterShape(name, source));
  const { read, concurrent = false } = source;
  checkFunction(`${name}.read`, read);
  checkFlag(`${name}.concurrent`, concurrent);
  // geotiff.js gives null for a file that has none.
  const nodata: unknown = source.nodata ?? undefined;
  if (nodata !== undefined && typeof nodata !== 'number') throw mustBe(`${name}.nodata`, 'a number', nodata);
  return { ...shape, name, source, nodata, concurrent: concurrent || builtInReads.has(read) };
}

/** The queue that all datasets and fits share, so that it covers any two rasters. */
export function sharedQueue(): Queue {
  return currentQueue;
}

/**
 * Reads a window, checks the result's dims, and passes it to `consume`. Unless the raster is `concurrent`, the pixels
 * are valid only until that returns. `isSubset` says that they have only `context.bands`.
 */
export async function readWindow<T>(
  { name, source, bands, concurrent }: CheckedRaster,
  window: Rect,
  context: ReadContext,
  consume: (pixels: Borrowed, isSubset: boolean) => T,
): Promise<T> {
  const finish = (result: TensorLike, isSubset = false) => {
    const pixels = borrow(`${name}.read()`, result);
    coreWasm.call((core) => core.checkPixels(pixels, isSubset ? context.bands!.length : bands, window));
    return consume(pixels, isSubset);
  };
  const builtInRead = builtInReads.get(source.read);
  if (builtInRead) {
    const result = await builtInRead({ ...window }, context);
    return finish(result, result.dims[0] === context.bands?.length);
  }
  if (concurrent) return finish(await source.read({ ...window }));

  // An abort releases the queues, since the read that is running may never settle.
  const { signal } = context;
  const readInTurn = () =>
    queueOf(source).add(() => unlessAborted(signal, () => readAlone(source, window, signal, finish)));
  return context.queue ? context.queue.add(readInTurn) : readInTurn();
}

/** Reads for the holder of the queues. It reads again if an aborted read ends meanwhile, as that may have written. */
async function readAlone<T>(
  source: Raster,
  window: Rect,
  signal: AbortSignal | undefined,
  finish: (result: TensorLike) => T,
): Promise<T> {
  for (;;) {
    const before = abortedReadsEnded;
    let result;
    try {
      result = await withNestedQueue(() => source.read({ ...window }));
    } finally {
      if (signal?.aborted) abortedReadsEnded++;
    }
    signal?.throwIfAborted();
    if (abortedReadsEnded === before) return finish(result);
  }
}

/** The queue of one raster. Spread copies share it, but not the instances of a class that share a `read` method. */
function queueOf(raster: Raster): Queue {
  const key = Object.hasOwn(raster, 'read') ? raster.read : raster;
  if (!rasterQueues.has(key)) rasterQueues.set(key, new Queue());
  return rasterQueues.get(key)!;
}

/** Gives a new queue to the datasets and fits that `read` calls synchronously. The outer one would deadlock. */
function withNestedQueue<T>(read: () => T): T {
  const outer = currentQueue;
  currentQueue = new Queue();
  try {
    return read();
  } finally {
    currentQueue = outer;
  }
}
