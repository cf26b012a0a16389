import { fieldsOf, isObject } from '../runtime/arguments.js';
import { coreWasm } from '../runtime/core.js';
import { TensorprepError, classOf, mustBe } from '../runtime/error.js';
import { checkLength, checkList } from '../runtime/lists.js';
import {
  allocate,
  borrow,
  bytesOf,
  viewAs,
  type DType,
  type Tensor,
  type TensorLike,
  type TensorOf,
} from '../runtime/tensor.js';

/** What one key of the samples becomes in a batch: a stacked tensor, or else an array of the values. */
type Column<T> = [NonNullable<T>] extends [TensorLike] ? TensorOf<NonNullable<T>> : T[];

/**
 * What `stack` makes of samples of type `T`.
 *
 * @example
 * ```ts
 * type Labelled = { image: Tensor; label: string };
 * const sample: Labelled = { image: { type: 'float32', data: new Float32Array(4), dims: [1, 2, 2] }, label: 'cat' };
 * const batch: Batch<Labelled> = stack([sample, sample]);
 * console.log(batch.image.dims, batch.label); // [2, 1, 2, 2], ['cat', 'cat']
 * ```
 */
export type Batch<T> = [T] extends [TensorLike | Blob | ArrayBufferView]
  ? Column<T>
  : [T] extends [object]
    ? { -readonly [Key in keyof T]: Column<T[Key]> }
    : T[];

/**
 * Makes one batch of tensors, or of objects or tuples key by key. Tensors gain a first axis; the rest become arrays.
 *
 * @example
 * ```ts
 * const { data, dims } = stack([Uint8Array.of(1, 2), Uint8Array.of(3, 4)].map((data) => ({ data, dims: [2] })));
 * console.log(dims, data); // [2, 2], 1, 2, 3, 4
 * ```
 */
export function stack<T>(samples: readonly T[]): Batch<T> {
  checkList('samples', samples, 1);
  const all = Array.from(samples);
  const [first] = all;
  if (!isRecord(first)) return column(all, '') as Batch<T>;
  const firstRecord = recordOf(first);
  const keys = Object.keys(firstRecord);
  const records = all.map((sample, index) => {
    if (!isRecord(sample)) throw mustBe(`samples[${index}]`, 'a sample like samples[0]', sample);
    const record = index === 0 ? firstRecord : recordOf(sample);
    const own = Object.keys(record);
    if (own.length !== keys.length || !keys.every((key) => Object.hasOwn(record, key))) {
      throw mismatchError(`samples[${index}]`, `have the keys [${keys.join(', ')}]`, `has [${own.join(', ')}]`);
    }
    return record;
  });
  const isTuple = Array.isArray(first);
  const columns = keys.map((key) => {
    const values = records.map((record) => record[key]);
    return column(values, isTuple ? `[${key}]` : `.${key}`);
  });
  return (isTuple ? columns : Object.fromEntries(keys.map((key, i) => [key, columns[i]]))) as Batch<T>;
}

/**
 * The tensors along the first axis. They are views: they share the memory of `tensor`.
 *
 * @example
 * ```ts
 * const logits = { data: Float32Array.of(1, 2, 3, 4, 5, 6), dims: [2, 3] };
 * const [, second] = unstack(logits);
 * console.log(second.dims, second.data); // [3], 4, 5, 6
 * ```
 */
export function unstack<T extends TensorLike>(tensor: T): TensorOf<T>[] {
  const { type, data, dims } = plainTensor('tensor', tensor);
  if (dims.length === 0) throw mustBe('tensor.dims', 'an array of at least 1', dims);
  checkLength("tensor's first axis", dims[0]);
  const stride = data.length / dims[0];
  const view = (index: number) => ({
    type,
    data: data.subarray(index * stride, (index + 1) * stride),
    dims: dims.slice(1),
  });
  return Array.from({ length: dims[0] }, (_, index) => view(index) as TensorOf<T>);
}

/** @internal A checked tensor over the same memory, in the array class that our results use for its type. */
export function plainTensor(name: string, tensor: TensorLike): Tensor<DType> {
  const borrowed = borrow(name, tensor);
  const dims = coreWasm.call((core) => core.checkDims(borrowed));
  return { type: borrowed.type, data: viewAs(borrowed.type, borrowed.bytes), dims };
}

function isTensor(value: unknown): value is TensorLike {
  return isObject(value) && 'data' in value && 'dims' in value;
}

/** Whether a sample is stacked key by key. A `Blob` or a `Date` is one value. */
function isRecord(sample: unknown): sample is object {
  return Array.isArray(sample) || (classOf(sample) === 'Object' && !isTensor(sample));
}

function recordOf(sample: object): Record<string, unknown> {
  return (Array.isArray(sample) ? sample : fieldsOf(sample)) as Record<string, unknown>;
}

const COLLATE_HINT = "a loader's options.collate can batch such samples";

/** Collates the values that the samples have at `path`. */
function column(values: unknown[], path: string): unknown {
  if (!values.some(isTensor)) return values;
  const tensors = values.map((value, index) => plainTensor(`samples[${index}]${path}`, value as TensorLike));
  const shapes = tensors.map(({ type, dims }) => `${type} [${dims.join(', ')}]`);
  const mismatch = shapes.findIndex((shape) => shape !== shapes[0]);
  if (mismatch >= 0)
    throw mismatchError(`samples[${mismatch}]${path}`, `be ${shapes[0]}`, `is ${shapes[mismatch]}; ${COLLATE_HINT}`);
  const batch = allocate(tensors[0].type, [tensors.length, ...tensors[0].dims]);
  const into = bytesOf(batch.data);
  tensors.forEach(({ data }, index) => into.set(bytesOf(data), index * data.byteLength));
  return batch;
}

function mismatchError(name: string, rule: string, fact: string): TensorprepError {
  return new TensorprepError('invalid-argument', `${name} must ${rule} like the first, but ${fact}`);
}
