import { unlessAborted } from '../runtime/abort.js';
import type { Pace } from '../runtime/pace.js';

/**
 * Yields `read(0)` up to `read(count - 1)` in order, with `ahead` more under way than have been asked for.
 *
 * Reads start only inside `next()`, so a loop that is left starts no more, and there is nothing to cancel.
 */
export async function* prefetched<T>(
  read: (index: number) => Promise<T>,
  count: number,
  ahead: number,
  pace: Pace,
  signal?: AbortSignal,
): AsyncGenerator<T, void, undefined> {
  const pending: Promise<T>[] = [];
  let [started, failed] = [0, false];
  while (true) {
    signal?.throwIfAborted();
    while (!failed && started < count && pending.length <= ahead) {
      const result = read(started++);
      // The loop meets this failure in its turn, or never if it is left before then.
      result.catch(() => (failed = true));
      pending.push(result);
    }
    const next = pending.shift();
    if (!next) return;
    await pace.rest();
    yield await unlessAborted(signal, () => next);
  }
}
