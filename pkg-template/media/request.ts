// One attempt at an HTTP request, with an idle timeout, and the retry policy.
import { unlessAborted } from '../runtime/abort.js';

/** How long a server may send nothing. */
const IDLE_TIMEOUT_SECONDS = 30;
/** The backoff before each retry, in seconds. */
export const RETRY_DELAYS = [0.25, 0.75, 2];

/** A network or server failure that is worth retrying. */
export class TransientError extends Error {}

export class Attempt {
  readonly #controller = new AbortController();
  #body?: ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>;

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Aborts the request. Whatever awaits it rejects with `reason`. */
  end(reason?: unknown): void {
    this.#controller.abort(reason);
  }

  /** Makes a range request, or a plain one without `range`. Status 416 (Range Not Satisfiable) is not an error. */
  async fetch(url: string, range?: { start: number; end: number }): Promise<Response> {
    const headers = range && { Range: `bytes=${range.start}-${range.end - 1}` };
    const response = await this.#waitFor(() => fetch(url, { headers, signal: this.signal }));
    const { ok, status } = response;
    if (!ok && !(range && status === 416)) {
      const Failure = status >= 500 || status === 408 || status === 429 ? TransientError : Error;
      throw new Failure(`the server answered with status ${status}`);
    }
    this.#body = ok ? response.body?.getReader() : undefined;
    return response;
  }

  /** The next chunk of the body, or undefined at its end. */
  async read(): Promise<Uint8Array<ArrayBuffer> | undefined> {
    const body = this.#body;
    return body && (await this.#waitFor(() => body.read())).value;
  }

  async readAll(): Promise<Blob> {
    const parts: Blob[] = [];
    for (let bytes = await this.read(); bytes; bytes = await this.read()) parts.push(new Blob([bytes]));
    return new Blob(parts);
  }

  async #waitFor<T>(action: () => Promise<T>): Promise<T> {
    const onTimeout = () => this.end(new TransientError(`the server sent nothing for ${IDLE_TIMEOUT_SECONDS} seconds`));
    const timer = setTimeout(onTimeout, 1000 * IDLE_TIMEOUT_SECONDS);
    try {
      // Node 20 may never settle a read whose request was aborted.
      return await unlessAborted(this.signal, action);
    } catch (cause) {
      this.signal.throwIfAborted();
      // Node's `fetch` gives the real reason only in `cause`.
      const { message } = ((cause as Error).cause ?? cause) as Error;
      throw new TransientError(`the connection failed (${message})`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }
}
