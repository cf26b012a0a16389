// A file on a server, read by HTTP range requests. It replaces mediabunny 1.66's UrlSource, which mistakes a range that
// the server capped for the whole file, mixes bytes from two versions of a file, and waits forever on a stalled
// response.
import { onAbort, unlessAborted } from '../runtime/abort.js';
import { TensorprepError, causedBy } from '../runtime/error.js';
import { Attempt, RETRY_DELAYS, TransientError } from './request.js';

/** The first request asks for this much, which holds the headers of most files and the whole of small ones. */
const HEAD_BYTES = 1 << 16;
/** Without an ETag or Last-Modified, this much of the start is fetched again and compared, to detect a changed file. */
const COMPARED_BYTES = 1 << 12;
const PARTIAL_CONTENT = 206;

/** Receives a chunk and its offset in the file. */
type OnChunk = (bytes: Uint8Array, start: number) => void;

/** The reason with which in-flight requests are cancelled when a call is aborted. */
class Interruption extends Error {}

export class ServerFile {
  size = 0;
  /** The start of the file, or all of it if the server ignored a range. */
  #cached = new Blob();
  /** The first response's ETag and Last-Modified. Cross-origin, the ETag is hidden unless CORS exposes it. */
  #validators?: (string | undefined)[];
  readonly #attempts = new Set<Attempt>();
  #readers = 0;

  private constructor(private readonly url: string) {}

  static async open(url: string, signal?: AbortSignal): Promise<ServerFile> {
    const file = new ServerFile(url);
    await file.whileReading(signal, () => unlessAborted(signal, () => file.#readHead()));
    return file;
  }

  /** Runs a task that reads the file. Aborting it cancels all requests; those that another task needs are retried. */
  async whileReading<T>(signal: AbortSignal | undefined, task: () => Promise<T>): Promise<T> {
    let isReading = true;
    const release = () => {
      if (isReading) this.#readers--;
      isReading = false;
    };
    this.#readers++;
    const stopListening =
      signal &&
      onAbort(signal, () => {
        release();
        for (const attempt of this.#attempts) attempt.end(new Interruption('the call was aborted'));
      });
    try {
      return await task();
    } finally {
      stopListening?.();
      release();
    }
  }

  /** Passes the bytes from `start` to `end` to `onChunk` in order, as they arrive. */
  async streamRange(start: number, end: number, onChunk: OnChunk, signal?: AbortSignal): Promise<void> {
    let at = start;
    const add = (bytes: Uint8Array) => {
      const wanted = bytes.subarray(0, end - at);
      if (wanted.length) onChunk(wanted, at);
      at += wanted.length;
    };
    const readRest = async (attempt: Attempt) => {
      if (at < end) await this.#readRange(attempt, at, end, add);
    };
    // A server may send less than the range, and a retry resumes where the last attempt stopped.
    while (at < end) {
      if (at < this.#cached.size) add(new Uint8Array(await this.#cached.slice(at, end).arrayBuffer()));
      else await this.#retry(readRest, signal, () => at);
    }
  }

  async #readHead(): Promise<void> {
    const size = await this.#retry(async (attempt, isLast) => {
      // A cross-origin server may refuse the Range header, so the last attempt goes without it.
      const range = isLast && !this.#validators ? undefined : { start: 0, end: HEAD_BYTES };
      const response = await attempt.fetch(this.url, range);
      this.#validators = validatorsOf(response);
      this.#cached = await attempt.readAll();
      if (response.status !== PARTIAL_CONTENT) return this.#cached.size;
      return sizeInRange(response, 0);
    });
    this.size = size ?? (await this.#findSize());
  }

  /** For when CORS hides Content-Range. The Content-Length of a plain response is always visible. */
  async #findSize(): Promise<number> {
    const length = await this.#retry(async (attempt) =>
      Number((await this.#fetchWhole(attempt)).headers.get('Content-Length')),
    );
    // That may be the length of a compressed body, so check that the file really ends there.
    const endsThere = async (attempt: Attempt) => {
      const { status } = await attempt.fetch(this.url, { start: length - 1, end: length + 1 });
      return status === PARTIAL_CONTENT && (await attempt.readAll()).size === 1;
    };
    if (length > 0 && (await this.#retry(endsThere))) return length;
    this.#cached = await this.#retry((attempt) => this.#fetchWhole(attempt).then(() => attempt.readAll()));
    return this.#cached.size;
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
      validatorsOf(response)
        .map((each, index) => [each, this.#validators![index]])
        .find((pair) => pair.every(Boolean)) ?? [];
    if (!response.ok || tag !== earlier) throw fileChangedError();
    if (response.status !== PARTIAL_CONTENT) {
      const whole = await attempt.readAll();
      if (whole.size !== this.size) throw fileChangedError();
      await this.#checkStart(whole);
      this.#cached = whole;
      return;
    }
    if ((sizeInRange(response, start) ?? this.size) !== this.size) throw fileChangedError();
    if (!tag) {
      const fetchStart = (other: Attempt) => other.fetch(this.url, { start: 0, end: COMPARED_BYTES });
      const refetchStart = (other: Attempt) => fetchStart(other).then(() => other.readAll());
      await this.#checkStart(await this.#retry(refetchStart, attempt.signal));
    }
    let bytes = await attempt.read();
    if (!bytes) throw new TransientError('the server sent an empty range');
    for (; bytes; bytes = await attempt.read()) add(bytes);
  }

  async #checkStart(start: Blob): Promise<void> {
    const read = async (blob: Blob) => new Uint8Array(await blob.slice(0, COMPARED_BYTES).arrayBuffer());
    const [before, now] = [await read(this.#cached), await read(start)];
    if (now.subarray(0, before.length).some((byte, index) => byte !== before[index])) throw fileChangedError();
  }

  /** Retries `task` with backoff on transient errors. The failure count is reset whenever `progress` has advanced. */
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
    // Browsers do not say why a fetch failed. CORS is a possible cause only until one response has arrived.
    const mayBeCors = (cause as Error).cause instanceof TypeError && !this.#validators && isOnOtherOrigin(this.url);
    const hint = mayBeCors ? ' (a server on another origin must allow that by CORS)' : '';
    return causedBy(cause, 'decode', `file could not be fetched from '${this.url.slice(0, 200)}'${hint}`);
  }
}

function validatorsOf({ headers }: Response): (string | undefined)[] {
  return ['ETag', 'Last-Modified'].map((name) => headers.get(name)?.replace(/^W\//, ''));
}

/** Checks a response's Content-Range, if it is visible, and returns the file size in it. */
function sizeInRange({ headers }: Response, start: number): number | undefined {
  const [, first = start, size] = /(\d+)-\d+\/(\d+)?/.exec(headers.get('Content-Range') ?? '') ?? [];
  if (Number(first) !== start) throw new Error(`the server sent the bytes from ${first}, but was asked from ${start}`);
  return size ? Number(size) : undefined;
}

function fileChangedError(): TensorprepError {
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
