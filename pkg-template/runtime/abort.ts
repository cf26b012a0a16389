import { mustBe } from './error.js';

/** Checks `options.signal`, which may be left out. */
export function checkSignal(signal: AbortSignal | undefined): void {
  const methods = ['throwIfAborted', 'addEventListener', 'removeEventListener'] as const;
  if (signal !== undefined && methods.some((method) => typeof signal?.[method] !== 'function')) {
    throw mustBe('options.signal', 'an AbortSignal', signal);
  }
}

/** Rejects as soon as the signal is aborted, even if what `task` gives never settles. */
export function unlessAborted<T>(signal: AbortSignal | undefined, task: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stopListening = signal && onAbort(signal, () => reject(signal.reason));
    task().finally(stopListening).then(resolve, reject);
  });
}

/** Resolves once `promise` has settled either way, or the signal is aborted. */
export function settledOrAborted(signal: AbortSignal | undefined, promise: Promise<unknown>): Promise<unknown> {
  const settled = promise.catch(() => {});
  return unlessAborted(signal, () => settled).catch(() => {});
}

/** All callbacks on a signal share one listener, because Node warns of a leak past ten. */
const listeners = new WeakMap<AbortSignal, EventListenerObject & { callbacks: Set<() => void> }>();

/** Calls back on an abort, until the returned function is called. */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  const callbacks = listeners.get(signal)?.callbacks ?? new Set();
  const listener = listeners.get(signal) ?? { callbacks, handleEvent: () => callbacks.forEach((each) => each()) };
  listeners.set(signal, listener);
  if (callbacks.add(callback).size === 1) signal.addEventListener('abort', listener);
  return () => {
    callbacks.delete(callback);
    if (callbacks.size === 0) signal.removeEventListener('abort', listener);
  };
}

let enclosing: AbortSignal | undefined;

/**
 * Makes `signal` the ambient one for the synchronous part of `action`. That is how a loader's abort reaches a
 * `TileDataset` through the caller's own wrappers, which pass on only an index.
 */
export function withinSignal<T>(signal: AbortSignal | undefined, action: () => T): T {
  const outer = enclosing;
  enclosing = signal ?? outer;
  try {
    return action();
  } finally {
    enclosing = outer;
  }
}

/** The signal of the loader or the fit that is making this call, if it has one. */
export function enclosingSignal(): AbortSignal | undefined {
  return enclosing;
}
