import { call } from '../runtime/core.js';
import { TensorprepError } from '../runtime/error.js';
import {
  allocate,
  borrow,
  bytesOf,
  overlap,
  type Borrowed,
  type TensorResult,
  type TensorLike,
} from '../runtime/tensor.js';

/** Where a result goes. */
export interface OutOptions {
  /** An array of the result's exact length, to be filled in place of a new one. It may be the input's own. */
  out?: Float32Array;
}

/** @internal Borrows a tensor, and makes the float32 result of its shape. `output` is that result's bytes. */
export function prepare(
  name: string,
  tensor: TensorLike,
  out?: unknown,
): Borrowed & { result: TensorResult; output: Uint8Array } {
  const { header, bytes } = borrow(name, tensor);
  call((core) => core.checkScaled(name, header, bytes));
  const result = allocate('float32', Array.from(header.dims), out);
  const output = bytesOf(result.data);
  // Each piece is read before it is written, which is enough only if every element keeps its place.
  if (overlap(bytes, output) && (bytes.byteOffset !== output.byteOffset || bytes.length !== output.length)) {
    throw new TensorprepError('invalid-argument', `out must be ${name}.data or apart from it, but they partly overlap`);
  }
  return { header, bytes, result, output };
}
