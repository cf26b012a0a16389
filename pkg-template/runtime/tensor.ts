import { isObject } from './arguments.js';
import { TensorprepError, causedBy, classOf, mustBe } from './error.js';

interface Arrays {
  float16: Uint16Array;
  float32: Float32Array;
  float64: Float64Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
}

/** An element type, named as ONNX Runtime names it. */
export type DType = keyof Arrays;

/** The array that holds elements of a type. Float16 is held as its bits. */
export type ArrayOf<T extends DType> = Arrays[T];

/** A tensor to read. An `ort.Tensor` fits as it is. */
export interface TensorLike {
  /** A typed array, in row-major order. */
  data: ArrayBufferView | ArrayLike<unknown>;
  dims: readonly number[];
  /** How to read `data`. Without it the array's class decides, and a `Uint16Array` is uint16. */
  type?: string;
}

/** A result: plain data that JavaScript owns, with nothing to free. */
export interface Tensor<T extends DType = 'float32'> {
  type: T;
  data: ArrayOf<T>;
  dims: number[];
}

type Implied<Data> = { [Type in Exclude<DType, 'float16'>]: Data extends ArrayOf<Type> ? Type : never }[Exclude<
  DType,
  'float16'
>];

/** The plain tensor that has the element type of `T`. Where that is not known, it reads as float32. */
export type TensorOf<T> =
  T extends Tensor<infer Type>
    ? Tensor<Type>
    : T extends { data: infer Data extends ArrayOf<DType> }
      ? Tensor<Implied<Data>>
      : Tensor;

const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float16: Uint16Array,
};

/** The most bytes in a tensor, as in `src/limits.rs`. */
const MAX_BYTES = 2 ** 31 - 1;

/** @internal The element type that an array's class implies. */
export function typeOf(data: unknown): DType | undefined {
  if (!ArrayBuffer.isView(data)) return undefined;
  const name = classOf(data)
    .replace(/^Big|Clamped|Array$/g, '')
    .toLowerCase();
  return name in ARRAYS ? (name as DType) : undefined;
}

/** @internal The bytes of an array, without a copy. A detached array has none. */
export function bytesOf(data: ArrayBufferView): Uint8Array {
  return data.byteLength ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array();
}

/** @internal Whether two arrays share any byte. */
export function overlap(a: ArrayBufferView, b: ArrayBufferView): boolean {
  const startsBeforeEnd = (x: ArrayBufferView, y: ArrayBufferView) => x.byteOffset < y.byteOffset + y.byteLength;
  return a.buffer === b.buffer && startsBeforeEnd(a, b) && startsBeforeEnd(b, a);
}

/** @internal Refuses an `out` that would overwrite pixels before they are read. */
export function checkApart(name: string, pixels: ArrayBufferView, out: ArrayBufferView): void {
  if (overlap(pixels, out)) throw new TensorprepError('invalid-argument', `out must not overlap ${name}.data`);
}

/** @internal A tensor as `bindings::buffer::tensor` takes it, which checks the dims. */
export interface Borrowed {
  header: { type: DType; dims: number[] };
  bytes: Uint8Array;
}

/** @internal Settles a tensor's type, and borrows its bytes. */
export function borrow(name: string, tensor: TensorLike): Borrowed {
  if (!isObject(tensor)) throw mustBe(name, 'a tensor with data and dims', tensor);
  let data: unknown;
  try {
    data = tensor.data;
  } catch (cause) {
    // ONNX Runtime's tensors throw here once disposed, or while on the GPU.
    throw causedBy(cause, 'invalid-argument', `${name}.data cannot be read`);
  }
  const implied = typeOf(data);
  if (!implied) throw mustBe(`${name}.data`, 'a numeric typed array', data);
  const { type = implied, dims } = tensor;
  if (type !== implied && !(type === 'float16' && implied === 'uint16')) {
    throw mustBe(`${name}.type`, `'${implied}' for a ${classOf(data)}`, type);
  }
  const bytes = bytesOf(data as ArrayBufferView);
  if (bytes.length > MAX_BYTES) throw tooLarge(name, bytes.length);
  // A list past the limit on rank is left for Rust to refuse.
  return { header: { type, dims: Array.isArray(dims) && dims.length < 64 ? [...dims] : (dims as number[]) }, bytes };
}

/** @internal The number of elements in a tensor. */
export function elementCount(dims: readonly number[]): number {
  return dims.reduce((product, length) => product * length, 1);
}

/** @internal The number of bytes in a tensor. */
export function byteCount(type: DType, dims: readonly number[]): number {
  return elementCount(dims) * ARRAYS[type].BYTES_PER_ELEMENT;
}

/** @internal Refuses a tensor that is past the limit. */
export function checkBytes(type: DType, dims: readonly number[]): void {
  const bytes = byteCount(type, dims);
  if (bytes > MAX_BYTES) throw tooLarge(`a ${type} tensor of [${dims.join(', ')}]`, bytes);
}

/** @internal A tensor for a result, in the caller's `out` if there is one. */
export function allocate<T extends DType>(type: T, dims: readonly number[], out?: unknown): Tensor<T> {
  checkBytes(type, dims);
  const [length, Class] = [elementCount(dims), ARRAYS[type]];
  // Not by `length`, which optimised code in Node 20 can still report once the array is detached.
  const fits = (array: ArrayOf<T>) => bytesOf(array).length === length * Class.BYTES_PER_ELEMENT;
  if (out !== undefined && !(typeOf(out) && classOf(out) === Class.name && fits(out as ArrayOf<T>))) {
    throw mustBe('out', `a ${Class.name} of ${length}`, out);
  }
  try {
    return { type, data: (out ?? new Class(length)) as ArrayOf<T>, dims: [...dims] };
  } catch (cause) {
    throw causedBy(cause, 'too-large', `there is no memory for a ${type} tensor of [${dims.join(', ')}]`);
  }
}

function tooLarge(name: string, bytes: number): TensorprepError {
  return new TensorprepError('too-large', `${name} has ${bytes} bytes, past the limit of ${MAX_BYTES}`);
}
