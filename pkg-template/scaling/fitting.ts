// Walking the batches of a fit: selection, progress and abort.
import { checkSignal, unlessAborted } from '../runtime/abort.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { mustBe } from '../runtime/error.js';
import type { TensorLike } from '../runtime/tensor.js';

/** Options for `Scaler.fit`. */
export interface FitOptions<Batch = unknown> {
  /** Picks the tensor out of a batch. The default takes the batch if it is one, else `batch.image`, else `batch[0]`. */
  select?: (batch: Batch) => TensorLike;
  /** Called after each batch with the number done so far, and with the `length` of the batches if they have one. */
  onProgress?: (done: number, total: number | undefined) => void;
  /** Aborting rejects the fit with the signal's reason, and leaves the scaler as it was. */
  signal?: AbortSignal;
}

/** @internal What a fit reads. */
export type Batches<Batch> = Iterable<Batch> | AsyncIterable<Batch>;

/** The longest that batches which are ready at once may keep the event loop from painting or from aborting. */
const SLICE_MS = 30;

/** @internal Checks the arguments of a fit, and gives the function that hands each tensor to `take` and counts them. */
export function walker<Batch>(
  batches: Batches<Batch>,
  options?: FitOptions<Batch>,
): (take: (tensor: TensorLike) => void) => Promise<number> {
  const { select = selectTensor, onProgress, signal } = checkOptions(options, ['select', 'onProgress', 'signal']);
  const source = Object(batches);
  if (ArrayBuffer.isView(source) || typeof (source[Symbol.asyncIterator] ?? source[Symbol.iterator]) !== 'function') {
    throw mustBe('batches', 'an iterable or an async iterable', batches);
  }
  for (const [key, callback] of Object.entries({ select, onProgress })) {
    if (callback !== undefined && typeof callback !== 'function')
      throw mustBe(`options.${key}`, 'a function', callback);
  }
  checkSignal(signal);
  signal?.throwIfAborted();
  const total = typeof source.length === 'number' ? source.length : undefined;

  const walk = async (take: (tensor: TensorLike) => void) => {
    let [done, rested] = [0, performance.now()];
    for await (const batch of batches) {
      signal?.throwIfAborted();
      take(select(batch));
      done++;
      onProgress?.(done, total);
      if (performance.now() - rested > SLICE_MS) {
        await nextTask();
        rested = performance.now();
      }
      signal?.throwIfAborted();
    }
    return done;
  };
  return (take) => unlessAborted(signal, () => walk(take));
}

function selectTensor(batch: unknown): TensorLike {
  if (isObject(batch) && 'dims' in batch) return batch as unknown as TensorLike;
  const tensor = ArrayBuffer.isView(batch) ? undefined : (Object(batch).image ?? Object(batch)[0]);
  if (tensor) return tensor;
  throw mustBe('batch', 'a tensor with data and dims, or hold one at `image`, at 0 or where `select` says', batch);
}

/** Lets the event loop turn. A timer would do, but hidden tabs slow timers to one a second. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
