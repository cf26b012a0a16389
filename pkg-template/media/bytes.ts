// Random access to a file in a Blob, in memory or on a server, for mediabunny and for the headers that we parse.
import { BlobSource, CustomSource, type Source } from 'mediabunny';
import { TensorprepError, classOf, describe, mustBe } from '../runtime/error.js';
import { MemoryFile } from './memory-file.js';
import { ServerFile } from './server-file.js';

/** Read-ahead: headers lie close together, so they are read in blocks. The block size doubles on sequential reads. */
const BLOCK_BYTES = { min: 1 << 16, max: 1 << 22 };
/** How far from the end of the last block a read may start, and still count as sequential. */
const NEAR_BYTES = 1 << 13;

/** Bytes that replace the file's own in what mediabunny reads. */
export interface Patch {
  start: number;
  bytes: Uint8Array<ArrayBuffer>;
}

export class FileBytes {
  readonly size: number;
  #block = { start: 0, bytes: new ArrayBuffer(0) };

  private constructor(private readonly file: Blob | MemoryFile | ServerFile) {
    this.size = file.size;
  }

  static async of(file: Blob | Uint8Array | ArrayBuffer | string | URL, signal?: AbortSignal): Promise<FileBytes> {
    const kind = classOf(file);
    if (kind === 'Blob' || kind === 'File') return new FileBytes(file as Blob);
    if (kind === 'Uint8Array' || kind === 'ArrayBuffer')
      return new FileBytes(new MemoryFile(file as ArrayBuffer | Uint8Array));
    if (kind !== 'String' && kind !== 'URL')
      throw mustBe('file', 'a Blob, a Uint8Array, an ArrayBuffer or a URL', file);
    return new FileBytes(await ServerFile.open(checkUrl(String(file)), signal));
  }

  /** Runs a task that reads the file. Aborting `signal` cancels its pending HTTP requests. */
  whileReading<T>(signal: AbortSignal | undefined, task: () => Promise<T>): Promise<T> {
    return this.file instanceof ServerFile ? this.file.whileReading(signal, task) : task();
  }

  /** A few bytes from `start`, or fewer at the end of the file. */
  async read(start: number, length: number): Promise<DataView> {
    const end = Math.min(start + length, this.size);
    if (end <= start) return new DataView(new ArrayBuffer(0));
    const blockEnd = this.#block.start + this.#block.bytes.byteLength;
    if (start < this.#block.start || end > blockEnd) {
      const grown = Math.abs(start - blockEnd) < NEAR_BYTES ? 2 * this.#block.bytes.byteLength : 0;
      const size = Math.min(Math.max(grown, BLOCK_BYTES.min), BLOCK_BYTES.max);
      this.#block = { start, bytes: await this.#slice(start, Math.min(start + size, this.size)) };
    }
    return new DataView(this.#block.bytes.slice(start - this.#block.start, end - this.#block.start));
  }

  async #slice(start: number, end: number): Promise<ArrayBuffer> {
    if (this.file instanceof MemoryFile) return this.file.copy(start, end).buffer;
    if (!(this.file instanceof ServerFile)) return this.file.slice(start, end).arrayBuffer();
    const block = new Uint8Array(end - start);
    await this.file.streamRange(start, end, (bytes, at) => block.set(bytes, at - start));
    return block.buffer;
  }

  /** The file's first `size` bytes as a mediabunny source, with `patches` applied. They must be sorted by offset. */
  source(patches: readonly Patch[] = [], size = this.size): Source {
    const { file } = this;
    if (file instanceof MemoryFile) {
      return new CustomSource({
        getSize: () => size,
        read: (start, end) => applyPatches(file.copy(start, end), start, patches),
        prefetchProfile: 'fileSystem',
        handleUnhandledError: ignore,
      });
    }
    if (!(file instanceof ServerFile)) {
      return new BlobSource(patchedBlob(size < file.size ? file.slice(0, size) : file, patches), {
        handleUnhandledError: ignore,
      });
    }
    return new CustomSource({
      getSize: () => size,
      read: (start, end) => streamOf(file, start, end, patches),
      prefetchProfile: 'network',
      handleUnhandledError: ignore,
    });
  }
}

/** Decodes as Latin-1, so that an index in the text is also a byte offset. */
export function textOf(view: DataView | Uint8Array): string {
  return new TextDecoder('latin1').decode(view);
}

/** Refuses file paths and `file:` URLs, which neither Node nor a page can fetch. */
function checkUrl(url: string): string {
  try {
    if (!/^(file|[a-z]):/i.test(new Request(url).url)) return url;
  } catch {
    // It is refused below.
  }
  const remedy = "for a file on disk pass a File or its bytes, or in Node await openAsBlob(path) of 'node:fs'";
  throw new TensorprepError('invalid-argument', `file is ${describe(url)}, which is no URL to fetch; ${remedy}`);
}

function patchedBlob(blob: Blob, patches: readonly Patch[]): Blob {
  if (patches.length === 0) return blob;
  const ends = [0, ...patches.map(({ start, bytes }) => start + bytes.length)];
  const parts = patches.flatMap(({ start, bytes }, index) => [blob.slice(ends[index], start), bytes]);
  return new Blob([...parts, blob.slice(ends.at(-1))]);
}

/** Overwrites `bytes`, which lie at `offset` in the file, where a patch covers them. */
function applyPatches(bytes: Uint8Array, offset: number, patches: readonly Patch[]): Uint8Array {
  for (const patch of patches) {
    const part = patch.bytes.subarray(
      Math.max(0, offset - patch.start),
      Math.max(0, offset + bytes.length - patch.start),
    );
    if (part.length) bytes.set(part, Math.max(0, patch.start - offset));
  }
  return bytes;
}

function streamOf(file: ServerFile, start: number, end: number, patches: readonly Patch[]): ReadableStream<Uint8Array> {
  const cancelled = new AbortController();
  return new ReadableStream({
    start(controller) {
      const onChunk = (bytes: Uint8Array, at: number) => controller.enqueue(applyPatches(bytes, at, patches));
      file
        .streamRange(start, end, onChunk, cancelled.signal)
        .then(() => controller.close())
        .catch((error) => controller.error(error));
    },
    cancel: () => cancelled.abort(),
  });
}

/** A prefetch may fail while nothing awaits it. If its bytes are needed later, they are requested again. */
function ignore(): void {}
