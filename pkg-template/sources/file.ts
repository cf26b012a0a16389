// Picture files, which our own decoders read.
import type { FileDescription, ImageDecoder } from '../generated/decode.js';
import { decodeWasm } from '../runtime/decoders.js';
import { TensorprepError, causedBy, classOf, mustBe } from '../runtime/error.js';
import type { Rect } from '../runtime/geometry.js';
import * as limits from '../runtime/limits.js';
import { TimeSlicer } from '../runtime/time-slicer.js';
import type { FileSource } from './types.js';

/** A longer Blob is not read until its first bytes show a picture. For a shorter one, two reads would cost more. */
const READ_AT_ONCE = 32 << 20;
const SIGNATURE_BYTES = 16;

/** One for all files, so that a batch of small ones yields too. The slice is short enough for a page to keep painting. */
const slicer = /* @__PURE__ */ new TimeSlicer(10);

/** The tag works across realms. workerd's Blob has none before the compatibility date 2024-09-26. */
export function isFile(source: unknown): source is FileSource {
  return /^(Blob|File|Uint8Array|ArrayBuffer)$/.test(classOf(source)) || source instanceof Blob;
}

/** The bytes of a file in one of our formats, with the decoders loaded. For any other file it gives nothing. */
export async function readIfSupported(name: string, file: FileSource): Promise<Uint8Array | undefined> {
  if (!isFile(file)) throw mustBe(name, 'a Blob, a Uint8Array or an ArrayBuffer', file);
  const size = 'size' in file ? file.size : file.byteLength;
  if (size === 0) throw new TensorprepError('decode', `${name} is an empty file`);
  const start = 'size' in file && size > READ_AT_ONCE ? file.slice(0, SIGNATURE_BYTES) : file;
  const [bytes] = await Promise.all([bytesOf(name, start), decodeWasm.load()]);
  if (!decodeWasm.call((decoders) => decoders.canDecode(bytes))) return undefined;
  if (size > limits.BYTES)
    throw new TensorprepError('too-large', `${name} has ${size} bytes, past the limit of ${limits.BYTES}`);
  return start === file ? bytes : bytesOf(name, file);
}

async function bytesOf(name: string, file: FileSource): Promise<Uint8Array> {
  if (ArrayBuffer.isView(file)) return file;
  try {
    return new Uint8Array('size' in file ? await file.arrayBuffer() : file);
  } catch (cause) {
    throw causedBy(cause, 'decode', `${name} could not be read`);
  }
}

/** Repeats a step of a decoder until it has finished, and yields to the page in between. */
export async function inSteps(step: () => boolean): Promise<void> {
  for (let isDone = false; !isDone; await slicer.yieldIfDue()) isDone = decodeWasm.call(step);
}

/** A file whose header has been read. Its rows are decoded when they are asked for. */
export class PictureFile {
  readonly description: FileDescription;
  readonly #name: string;
  readonly #bytes: Uint8Array;
  /** The decoder that read the header, until it is used. */
  #decoder?: ImageDecoder;

  /** `bytes` are those that `readIfSupported` gave. */
  constructor(name: string, bytes: Uint8Array) {
    [this.#name, this.#bytes] = [name, bytes];
    const decoder = (this.#decoder = decodeWasm.open(name, bytes));
    this.description = decodeWasm.call(() => decoder.description());
  }

  /**
   * Decodes the file once. `use` reads stored rectangles as tightly packed RGBA, each below the one before. The rows
   * after the last are decoded only if the file may be cut off.
   */
  async decode(use: (read: (rect: Rect, into: Uint8Array) => Promise<void>) => Promise<void>): Promise<void> {
    const decoder = this.#decoder ?? decodeWasm.open(this.#name, this.#bytes);
    this.#decoder = undefined;
    try {
      await use(({ x, y, width, height }, into) => inSteps(() => decoder.readRgba(x, y, width, height, into)));
      await inSteps(() => decoder.checkRest());
    } finally {
      decodeWasm.close(decoder);
    }
  }

  close(): void {
    if (this.#decoder) decodeWasm.close(this.#decoder);
    this.#decoder = undefined;
  }
}
