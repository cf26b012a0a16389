// One try at a request, which ends if the server falls silent, and the rules for trying again.
import { unlessAborted } from '../runtime/abort.js';

/** How long a server may send nothing. */
const SILENCE_SECONDS = 30;
/** The seconds before each new try at a request that has failed. */
export const RETRY_DELAYS = [0.25, 0.75, 2];

/** A failure of the connection or of the server, which may be over by the next try. */
export class TransientError extends Error {}

export class Attempt {
  readonly #controller = new AbortController();
  #body?: ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>;

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Ends the request, and makes whatever waits for it fail with `reason`. */
  end(reason?: unknown): void {
    this.#controller.abort(reason);
  }

  /** Asks for the bytes from `start` to `end`, or else for all. A status of 416, for bytes past the end, is no failure. */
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

  /** The next bytes of the response, or nothing at its end. */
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
    const silence = () => this.end(new TransientError(`the server sent nothing for ${SILENCE_SECONDS} seconds`));
    const timer = setTimeout(silence, 1000 * SILENCE_SECONDS);
    try {
      // Node 20 may never settle a read whose request was aborted.
      return await unlessAborted(this.signal, action);
    } catch (cause) {
      this.signal.throwIfAborted();
      // Node tells what went wrong only in the cause.
      const { message } = ((cause as Error).cause ?? cause) as Error;
      throw new TransientError(`the connection failed (${message})`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }
}
