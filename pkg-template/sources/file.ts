// Picture files, which our own decoders read.
import type { FileDescription } from '../generated/decode.js';
import { decodeWasm } from '../runtime/decoders.js';
import { TensorprepError, causedBy, classOf, mustBe } from '../runtime/error.js';
import type { Rect } from '../runtime/geometry.js';
import * as limits from '../runtime/limits.js';
import type { FileSource } from './types.js';

/** A longer Blob is not read until its first bytes show a picture. For a shorter one, two reads would cost more. */
const READ_AT_ONCE = 32 << 20;
/** More than any format needs to be recognised. */
const START_BYTES = 64;

/** The tag works across realms. workerd's Blob has none before the compatibility date 2024-09-26. */
export function isFile(source: unknown): source is FileSource {
  return /^(Blob|File|Uint8Array|ArrayBuffer)$/.test(classOf(source)) || source instanceof Blob;
}

/** The bytes of a file in one of our formats, with the decoders loaded. For any other file it gives nothing. */
export async function readIfSupported(name: string, file: FileSource): Promise<Uint8Array | undefined> {
  if (!isFile(file)) throw mustBe(name, 'a Blob, a Uint8Array or an ArrayBuffer', file);
  const size = 'size' in file ? file.size : file.byteLength;
  if (size === 0) throw new TensorprepError('decode', `${name} is an empty file`);
  const start = 'size' in file && size > READ_AT_ONCE ? file.slice(0, START_BYTES) : file;
  const [bytes] = await Promise.all([bytesOf(name, start), decodeWasm.load()]);
  if (!decodeWasm.canDecode(bytes)) return undefined;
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

/** A file whose header has been read. It holds no wasm memory, and its rows are decoded when they are asked for. */
export class PictureFile {
  private constructor(
    private readonly name: string,
    private readonly bytes: Uint8Array,
    readonly description: FileDescription,
  ) {}

  /** `bytes` are those that `readIfSupported` gave. */
  static async open(name: string, bytes: Uint8Array): Promise<PictureFile> {
    const description = decodeWasm.withFile(name, bytes, false, ({ call }) => call((decoder) => decoder.description()));
    return new PictureFile(name, bytes, await description);
  }

  /**
   * Decodes the file once. `use` reads stored rectangles as tightly packed RGBA, each below the one before. The rows
   * after the last are decoded only if the file may be damaged.
   */
  decode(use: (read: (rect: Rect, into: Uint8Array) => Promise<void>) => Promise<void>): Promise<void> {
    return decodeWasm.withFile(this.name, this.bytes, false, async ({ inSteps }) => {
      await use(({ x, y, width, height }, into) => inSteps((decoder) => decoder.readRgba(x, y, width, height, into)));
      await inSteps((decoder) => decoder.checkRest());
    });
  }
}
