// A file whose bytes the caller holds. They are borrowed, since a copy of a video may not fit in memory beside them.
import { TensorprepError } from '../runtime/error.js';
import { bytesOf } from '../runtime/tensor.js';

export class MemoryFile {
  readonly size: number;
  /** A plain view, since `slice` of Node's Buffer does not copy. */
  readonly #bytes: Uint8Array;

  constructor(file: Uint8Array | ArrayBuffer) {
    this.size = file.byteLength;
    // No view can be made of a detached buffer, whose length is 0.
    if (this.size === 0) this.#bytes = new Uint8Array();
    else this.#bytes = ArrayBuffer.isView(file) ? bytesOf(file) : new Uint8Array(file);
  }

  /** A range, in memory of its own that may be patched. */
  copy(start: number, end: number): Uint8Array<ArrayBuffer> {
    if (this.#bytes.length >= this.size) return this.#bytes.slice(start, end);
    throw new TensorprepError('invalid-argument', "file's buffer was transferred or shrunk while the file was open");
  }
}
