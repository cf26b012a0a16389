import { coreWasm, type Core } from '../runtime/core.js';
import { TensorprepError } from '../runtime/error.js';
import { Destination, borrow, overlap, type Borrowed, type TensorLike, type TensorResult } from '../runtime/tensor.js';

/**
 * Where a result goes.
 *
 * @example
 * ```ts
 * const tensor = { data: Float32Array.of(1, 3), dims: [2] };
 * const inPlace: OutOptions = { out: tensor.data };
 * new Scaler({ statistic: 'instance', normtype: 'mean', axes: [0] }).transform(tensor, inPlace);
 * console.log(tensor.data); // -1, 1
 * ```
 */
export interface OutOptions {
  /** An array of the result's exact length, to be filled in place of a new one. It may be the input's own. */
  out?: Float32Array;
}

/**
 * @internal Runs `action`, which fills a float32 result in the shape of `tensor`. Gives that result, and what `action`
 * returned.
 */
export function scaleInto<T>(
  name: string,
  tensor: TensorLike,
  out: unknown,
  action: (core: Core, input: Borrowed, allocate: Destination<'float32'>['allocate']) => T,
): [result: TensorResult, returned: T] {
  const [input, destination] = [borrow(name, tensor), new Destination('float32', out)];
  const allocate = (dims: number[]) => {
    const [from, to] = [input.bytes, destination.allocate(dims)];
    // Each chunk is read before it is written, so aliasing is safe only if it is exact.
    if (overlap(from, to) && (from.byteOffset !== to.byteOffset || from.length !== to.length)) {
      throw new TensorprepError(
        'invalid-argument',
        `out must be ${name}.data or apart from it, but they partly overlap`,
      );
    }
    return to;
  };
  const returned = coreWasm.call((core) => action(core, input, allocate));
  return [destination.result, returned];
}
