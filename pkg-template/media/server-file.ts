// A file on a server, read in ranges. mediabunny 1.66's UrlSource would take a capped range for the whole file, splice
// two versions of a file, and keep waiting on a stalled response.
import { onAbort, unlessAborted } from '../runtime/abort.js';
import { TensorprepError, causedBy } from '../runtime/error.js';
import { Attempt, RETRY_DELAYS, TransientError } from './request.js';

/** The first request asks for this much, which holds the headers of most files and the whole of small ones. */
const HEAD_BYTES = 1 << 16;
/** How much of the start is compared again where a server does not say which version of a file it sends. */
const WITNESS_BYTES = 1 << 12;
const PARTIAL_CONTENT = 206;

/** Is given some bytes, and where they lie in the file. */
type Take = (bytes: Uint8Array, start: number) => void;

/** Ends the requests that were under way when a call was aborted. */
class Interruption extends Error {}

export class ServerFile {
  size = 0;
  /** The first bytes, or all of them once the server has sent them in one response. */
  #held = new Blob();
  /** What the first response said of the file's version. Another origin hides the ETag unless it exposes it. */
  #version?: (string | undefined)[];
  readonly #attempts = new Set<Attempt>();
  #readers = 0;

  private constructor(private readonly url: string) {}

  static async open(url: string, signal?: AbortSignal): Promise<ServerFile> {
    const file = new ServerFile(url);
    await file.reading(signal, () => unlessAborted(signal, () => file.#readHead()));
    return file;
  }

  /** Runs a call that reads the file. Its abort ends all requests, and those that another call needs are made again. */
  async reading<T>(signal: AbortSignal | undefined, task: () => Promise<T>): Promise<T> {
    let isReading = true;
    const leave = () => {
      if (isReading) this.#readers--;
      isReading = false;
    };
    this.#readers++;
    const stopListening =
      signal &&
      onAbort(signal, () => {
        leave();
        for (const attempt of this.#attempts) attempt.end(new Interruption('the call was aborted'));
      });
    try {
      return await task();
    } finally {
      stopListening?.();
      leave();
    }
  }

  /** Hands over the bytes from `start` to `end` in order, as they arrive. */
  async send(start: number, end: number, take: Take, signal?: AbortSignal): Promise<void> {
    let at = start;
    const add = (bytes: Uint8Array) => {
      const wanted = bytes.subarray(0, end - at);
      if (wanted.length) take(wanted, at);
      at += wanted.length;
    };
    const readRest = async (attempt: Attempt) => {
      if (at < end) await this.#readRange(attempt, at, end, add);
    };
    // A server may send less than it is asked for, and a new try goes on from where the last one broke off.
    while (at < end) {
      if (at < this.#held.size) add(new Uint8Array(await this.#held.slice(at, end).arrayBuffer()));
      else await this.#retry(readRest, signal, () => at);
    }
  }

  async #readHead(): Promise<void> {
    const size = await this.#retry(async (attempt, isLast) => {
      // A server on another origin may allow plain requests alone.
      const range = isLast && !this.#version ? undefined : { start: 0, end: HEAD_BYTES };
      const response = await attempt.fetch(this.url, range);
      this.#version = versionOf(response);
      this.#held = await attempt.readAll();
      if (response.status !== PARTIAL_CONTENT) return this.#held.size;
      return sizeInRange(response, 0);
    });
    this.size = size ?? (await this.#findSize());
  }

  /** Another origin hides Content-Range unless it exposes it. The length of a plain response always shows. */
  async #findSize(): Promise<number> {
    const length = await this.#retry(async (attempt) =>
      Number((await this.#fetchWhole(attempt)).headers.get('Content-Length')),
    );
    // It could be that of a compressed body, so it counts only if the file ends there.
    const endsThere = async (attempt: Attempt) => {
      const { status } = await attempt.fetch(this.url, { start: length - 1, end: length + 1 });
      return status === PARTIAL_CONTENT && (await attempt.readAll()).size === 1;
    };
    if (length > 0 && (await this.#retry(endsThere))) return length;
    this.#held = await this.#retry((attempt) => this.#fetchWhole(attempt).then(() => attempt.readAll()));
    return this.#held.size;
  }

  async #fetchWhole(attempt: Attempt): Promise<Response> {
    const response = await attempt.fetch(this.url);
    if (response.status !== PARTIAL_CONTENT) return response;
    const remedy = 'send the size in Content-Range, and list that in Access-Control-Expose-Headers';
    throw new Error(`the server sends only parts of the file, and does not tell its size; it must ${remedy}`);
  }

  async #readRange(attempt: Attempt, start: number, end: number, add: (bytes: Uint8Array) => void): Promise<void> {
    const response = await attempt.fetch(this.url, { start, end });
    // The ETag decides if both have one, since copies of one file on several servers may differ in their dates.
    const [tag, earlier] =
      versionOf(response)
        .map((each, index) => [each, this.#version![index]])
        .find((pair) => pair.every(Boolean)) ?? [];
    if (!response.ok || tag !== earlier) throw changed();
    if (response.status !== PARTIAL_CONTENT) {
      const whole = await attempt.readAll();
      if (whole.size !== this.size) throw changed();
      await this.#checkStart(whole);
      this.#held = whole;
      return;
    }
    if ((sizeInRange(response, start) ?? this.size) !== this.size) throw changed();
    if (!tag) {
      const fetchStart = (other: Attempt) => other.fetch(this.url, { start: 0, end: WITNESS_BYTES });
      const witness = (other: Attempt) => fetchStart(other).then(() => other.readAll());
      await this.#checkStart(await this.#retry(witness, attempt.signal));
    }
    let bytes = await attempt.read();
    if (!bytes) throw new TransientError('the server sent an empty range');
    for (; bytes; bytes = await attempt.read()) add(bytes);
  }

  async #checkStart(start: Blob): Promise<void> {
    const read = async (blob: Blob) => new Uint8Array(await blob.slice(0, WITNESS_BYTES).arrayBuffer());
    const [before, now] = [await read(this.#held), await read(start)];
    if (now.subarray(0, before.length).some((byte, index) => byte !== before[index])) throw changed();
  }

  /** Failures are counted afresh whenever `progress` has moved. */
  async #retry<T>(
    task: (attempt: Attempt, isLast: boolean) => Promise<T>,
    signal?: AbortSignal,
    progress = () => 0,
  ): Promise<T> {
    for (let failures = 0; ;) {
      signal?.throwIfAborted();
      const [attempt, before] = [new Attempt(), progress()];
      const stopListening = signal && onAbort(signal, () => attempt.end(signal.reason));
      this.#attempts.add(attempt);
      try {
        if (failures) await pause(RETRY_DELAYS[failures - 1], attempt.signal);
        return await task(attempt, failures === RETRY_DELAYS.length);
      } catch (cause) {
        if (cause instanceof Interruption) {
          if (this.#readers === 0) throw cause;
          continue;
        }
        if (progress() !== before) failures = 0;
        if (!(cause instanceof TransientError) || ++failures > RETRY_DELAYS.length) throw this.#failure(cause);
      } finally {
        stopListening?.();
        this.#attempts.delete(attempt);
        attempt.end();
      }
    }
  }

  #failure(cause: unknown): TensorprepError {
    if (cause instanceof TensorprepError) return cause;
    // A browser tells a page nothing of why a request failed, but CORS is no cause once a response has come through.
    const mayBeCors = (cause as Error).cause instanceof TypeError && !this.#version && isOnOtherOrigin(this.url);
    const hint = mayBeCors ? ' (a server on another origin must allow that by CORS)' : '';
    return causedBy(cause, 'decode', `file could not be fetched from '${this.url.slice(0, 200)}'${hint}`);
  }
}

function versionOf({ headers }: Response): (string | undefined)[] {
  return ['ETag', 'Last-Modified'].map((name) => headers.get(name)?.replace(/^W\//, ''));
}

/** Checks the Content-Range of a response, if it shows, and gives the file's size from it. */
function sizeInRange({ headers }: Response, start: number): number | undefined {
  const [, first = start, size] = /(\d+)-\d+\/(\d+)?/.exec(headers.get('Content-Range') ?? '') ?? [];
  if (Number(first) !== start) throw new Error(`the server sent the bytes from ${first}, but was asked from ${start}`);
  return size ? Number(size) : undefined;
}

function changed(): TensorprepError {
  const remedy = 'open it again or, if the server only varies its ETag or its date, fetch the file and pass its Blob';
  return new TensorprepError('decode', `file has changed on its server since it was opened; ${remedy}`);
}

function isOnOtherOrigin(url: string): boolean {
  const here = globalThis.location?.origin;
  return here !== undefined && new URL(new Request(url).url).origin !== here;
}

function pause(seconds: number, signal: AbortSignal): Promise<void> {
  let timer: number;
  const wait = () => new Promise<void>((resolve) => (timer = setTimeout(resolve, 1000 * seconds)));
  return unlessAborted(signal, wait).finally(() => clearTimeout(timer));
}
