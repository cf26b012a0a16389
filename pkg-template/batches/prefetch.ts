import { unlessAborted } from '../runtime/abort.js';
import type { TimeSlicer } from '../runtime/time-slicer.js';

/**
 * Yields `read(0)` up to `read(count - 1)` in order, and keeps `ahead` further reads in flight.
 *
 * Reads start only inside `next()`, so a loop that is left starts no more, and there is nothing to cancel.
 */
export async function* prefetched<T>(
  read: (index: number) => Promise<T>,
  count: number,
  ahead: number,
  slicer: TimeSlicer,
  signal?: AbortSignal,
): AsyncGenerator<T, void, undefined> {
  const pending: Promise<T>[] = [];
  let [started, failed] = [0, false];
  while (true) {
    signal?.throwIfAborted();
    while (!failed && started < count && pending.length <= ahead) {
      const result = read(started++);
      // This marks the rejection as handled. It is thrown when the loop reaches it, or never if the loop ends first.
      result.catch(() => (failed = true));
      pending.push(result);
    }
    const next = pending.shift();
    if (!next) return;
    await slicer.yieldIfDue();
    yield await unlessAborted(signal, () => next);
  }
}
