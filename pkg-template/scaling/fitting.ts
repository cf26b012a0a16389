// Iterating over the batches of a fit: selection, progress and abort.
import { checkSignal, unlessAborted, withinSignal } from '../runtime/abort.js';
import { checkFunction, checkOptions, isObject } from '../runtime/arguments.js';
import { mustBe } from '../runtime/error.js';
import { TimeSlicer } from '../runtime/time-slicer.js';
import type { TensorLike } from '../runtime/tensor.js';

/**
 * Options for `Scaler.fit`.
 *
 * @example
 * ```ts
 * const batches = [{ audio: { data: Float32Array.of(10, 30), dims: [2] }, label: 'dog' }];
 * const options: FitOptions<(typeof batches)[number]> = { select: (batch) => batch.audio };
 * const scaler = await new Scaler({ axes: [0] }).fit(batches, options);
 * console.log(scaler.stateDict().mean); // [20]
 * ```
 */
export interface FitOptions<Batch = unknown> {
  /** Picks the tensor out of a batch. The default takes the batch if it is one, else `batch.image`, else `batch[0]`. */
  select?: (batch: Batch) => TensorLike | Promise<TensorLike>;
  /**
   * Called after each batch with the number done so far, and with the `length` of the batches if they have one. It is
   * awaited.
   */
  onProgress?: (done: number, total: number | undefined) => unknown;
  /** Aborting rejects the fit with the signal's reason, and leaves the scaler as it was. */
  signal?: AbortSignal;
}

/** @internal What a fit reads. */
export type Batches<Batch> = Iterable<Batch> | AsyncIterable<Batch>;

/** @internal Checks the arguments of a fit. `forEach` passes each tensor to `visit`, and resolves to their count. */
export function batchLoop<Batch>(
  batches: Batches<Batch>,
  options?: FitOptions<Batch>,
): { forEach(visit: (tensor: TensorLike) => void): Promise<number>; total?: number; signal?: AbortSignal } {
  const { select = selectTensor, onProgress, signal } = checkOptions(options, ['select', 'onProgress', 'signal']);
  const source = Object(batches);
  if (ArrayBuffer.isView(source) || typeof (source[Symbol.asyncIterator] ?? source[Symbol.iterator]) !== 'function') {
    throw mustBe('batches', 'an iterable or an async iterable, or a raster', batches);
  }
  checkFunction('options.select', select);
  if (onProgress !== undefined) checkFunction('options.onProgress', onProgress);
  checkSignal(signal);
  signal?.throwIfAborted();
  const total = typeof source.length === 'number' ? source.length : undefined;

  const forEach = async (visit: (tensor: TensorLike) => void) => {
    const slicer = new TimeSlicer();
    let done = 0;
    for await (const batch of batches) {
      signal?.throwIfAborted();
      visit(await select(batch));
      signal?.throwIfAborted();
      done++;
      await onProgress?.(done, total);
      await slicer.yieldIfDue();
      signal?.throwIfAborted();
    }
    return done;
  };
  return { forEach: (visit) => unlessAborted(signal, () => withinSignal(signal, () => forEach(visit))), total, signal };
}

function selectTensor(batch: unknown): TensorLike {
  if (isObject(batch) && 'dims' in batch) return batch as unknown as TensorLike;
  const tensor = ArrayBuffer.isView(batch) ? undefined : (Object(batch).image ?? Object(batch)[0]);
  if (tensor) return tensor;
  throw mustBe('batch', 'a tensor with data and dims, or hold one at `image`, at 0 or where `select` says', batch);
}
