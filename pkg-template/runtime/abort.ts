import { mustBe } from './error.js';

/** What a `DataLoader` passes to a dataset's `get`. A dataset that wraps another passes it on. */
export interface ReadContext {
  /** Aborted once the sample is no longer wanted. */
  signal?: AbortSignal;
}

/** @internal Checks `options.signal`, which may be left out. */
export function checkSignal(signal: AbortSignal | undefined): void {
  const methods = ['throwIfAborted', 'addEventListener', 'removeEventListener'] as const;
  if (signal !== undefined && methods.some((method) => typeof signal?.[method] !== 'function')) {
    throw mustBe('options.signal', 'an AbortSignal', signal);
  }
}

/** @internal Rejects as soon as the signal is aborted, even if what `task` gives never settles. */
export function unlessAborted<T>(signal: AbortSignal | undefined, task: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    task()
      .finally(() => signal?.removeEventListener('abort', abort))
      .then(resolve, reject);
  });
}
