// The loop that frames and sound share.
import { onAbort } from '../runtime/abort.js';

/** A live source that is open. */
export interface Reader<T> {
  /** Waits for the next item. It gives `undefined` once the source has ended, or this reader is closed. */
  read(): Promise<T | undefined>;
  /** Releases all that the reader made, and ends a pending `read`. Safe to repeat. */
  close(): void;
}

/** For a track that has already ended. */
export const ENDED = { dropped: 0, read: async () => undefined, close() {} };

/** Opens a reader, and closes it however the loop ends. Each item goes to `release` when its turn is over. */
export function readAll<T>(
  open: () => Reader<T>,
  signal: AbortSignal | undefined,
  release?: (item: T) => void,
): AsyncIterableIterator<T> {
  let reader: Reader<T> | undefined;
  const close = () => reader?.close();

  async function* turns(): AsyncGenerator<T, void, undefined> {
    signal?.throwIfAborted();
    reader = open();
    const stopListening = signal && onAbort(signal, close);
    try {
      for (;;) {
        const item = await reader.read();
        try {
          signal?.throwIfAborted();
          if (!item) return;
          yield item;
        } finally {
          if (item) release?.(item);
        }
      }
    } finally {
      stopListening?.();
      close();
    }
  }

  const generator = turns();
  const finish = generator.return.bind(generator);
  // A generator's `return` waits for a pending `next`, which a still source would never answer.
  generator.return = () => {
    close();
    return finish();
  };
  return generator;
}

/** Lets one pending `read` sleep until an event may have changed its answer. */
export class Waiter {
  #resolve?: () => void;

  sleep(): Promise<void> {
    return new Promise((resolve) => (this.#resolve = resolve));
  }

  wake(): void {
    this.#resolve?.();
  }
}
