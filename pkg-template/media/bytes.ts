// A file's bytes, from a Blob or from a server: for mediabunny, and for the few headers that we read ourselves.
import { BlobSource, UrlSource, type Source } from 'mediabunny';
import { unlessAborted } from '../runtime/abort.js';
import { causedBy, classOf, mustBe } from '../runtime/error.js';

/** Headers lie close together, so they are read in blocks. */
const BLOCK_BYTES = 1 << 16;
/** The most that is cached of a file on a server. It is mediabunny's default for a Blob. */
const CACHE_BYTES = 8 << 20;
/** The seconds before each new try at a failed request. mediabunny would otherwise try for ever. */
const RETRY_DELAYS = [0.5, 2];

export class FileBytes {
  #block = { start: 0, bytes: new ArrayBuffer(0) };

  private constructor(
    readonly source: Source,
    readonly size: number,
    private readonly slice: (start: number, end: number) => Promise<Blob> | Blob,
  ) {}

  static async of(file: Blob | string | URL, signal?: AbortSignal): Promise<FileBytes> {
    const kind = classOf(file);
    if (kind === 'Blob' || kind === 'File') return FileBytes.ofBlob(file as Blob);
    if (kind !== 'String' && kind !== 'URL') throw mustBe('file', 'a Blob, a File or a URL', file);
    const url = String(file);
    try {
      return await FileBytes.ofUrl(url, signal);
    } catch (cause) {
      signal?.throwIfAborted();
      const hint = cause instanceof TypeError ? ' (a server on another origin must allow that by CORS)' : '';
      throw causedBy(cause, 'decode', `file could not be fetched from '${url.slice(0, 200)}'${hint}`);
    }
  }

  private static async ofUrl(url: string, signal?: AbortSignal): Promise<FileBytes> {
    const first = await fetchRange(url, 0, BLOCK_BYTES, signal);
    const head = await first.blob();
    // A server that takes no ranges has sent it all.
    if (first.status !== 206) return FileBytes.ofBlob(head);

    const slice = async (start: number, end: number): Promise<Blob> => {
      const part = end <= head.size ? head.slice(start, end) : await (await fetchRange(url, start, end, signal)).blob();
      // A server may send less than it was asked for.
      return part.size && part.size < end - start ? new Blob([part, await slice(start + part.size, end)]) : part;
    };
    const source = new UrlSource(url, {
      maxCacheSize: CACHE_BYTES,
      getRetryDelay: (failures) => RETRY_DELAYS[failures - 1] ?? null,
      handleUnhandledError: ignore,
    });
    try {
      return new FileBytes(source, await unlessAborted(signal, () => source.getSize()), slice);
    } catch (error) {
      // Freeing its only reference ends its requests.
      source.ref().free();
      throw error;
    }
  }

  private static ofBlob(blob: Blob): FileBytes {
    const source = new BlobSource(blob, { handleUnhandledError: ignore });
    return new FileBytes(source, blob.size, (start, end) => blob.slice(start, end));
  }

  /** A few bytes from `start`, or fewer at the end of the file. */
  async read(start: number, length: number): Promise<DataView> {
    const end = Math.min(start + length, this.size);
    if (end <= start) return new DataView(new ArrayBuffer(0));
    if (start < this.#block.start || end > this.#block.start + this.#block.bytes.byteLength) {
      const blob = await this.slice(start, Math.min(start + BLOCK_BYTES, this.size));
      this.#block = { start, bytes: await blob.arrayBuffer() };
    }
    return new DataView(this.#block.bytes.slice(start - this.#block.start, end - this.#block.start));
  }
}

/** One character for each byte, so that a position in the text is one in the bytes. */
export function textOf(view: DataView): string {
  return new TextDecoder('latin1').decode(view);
}

async function fetchRange(url: string, start: number, end: number, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(url, { headers: { Range: `bytes=${start}-${end - 1}` }, signal });
  if (!response.ok) throw new Error(`the server answered with status ${response.status}`);
  return response;
}

/** A read ahead may fail when nobody waits for it. If its bytes are needed later, that read fails too. */
function ignore(): void {}
