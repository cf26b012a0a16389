import { isObject } from './arguments.js';
import { TensorprepError, causedBy, classOf, mustBe } from './error.js';
import * as limits from './limits.js';
import { checkLength } from './lists.js';

/** The array class for each element type. */
interface Arrays {
  bool: Uint8Array;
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
  uint64: BigUint64Array;
}

/**
 * An element type, named as ONNX Runtime names it.
 *
 * @example
 * ```ts
 * const type: DType = stack([{ data: BigInt64Array.of(7n), dims: [1] }]).type;
 * console.log(type); // 'int64'
 * ```
 */
export type DType = keyof Arrays;

/**
 * The array that holds elements of a type. Float16 is held as its bits, and bool as 0 and 1.
 *
 * @example
 * ```ts
 * const prep = new Preprocessor({ normalize: {}, dtype: 'float16' });
 * const red = { data: Uint8Array.of(255, 0, 0, 255), width: 1, height: 1 };
 * const bits: ArrayOf<'float16'> = prep.runSync(red).data;
 * // 0x3c00 is 1.0 in half precision.
 * console.log(bits); // 0x3c00, 0, 0
 * ```
 */
export type ArrayOf<T extends DType> = Arrays[T];

/**
 * An `ArrayOf<T>` that lies over a plain `ArrayBuffer`, as `Blob` and WebGPU need. It is spelt through `slice`, because
 * `Float32Array<ArrayBuffer>` needs TypeScript 5.7.
 *
 * @example
 * ```ts
 * const data: ResultArray<'float32'> = normalize({ data: Uint8Array.of(0, 255), dims: [2] }).data;
 * console.log(new Blob([data]).size); // 8
 * ```
 */
export type ResultArray<T extends DType> = { [Type in DType]: Arrays[Type] & ReturnType<Arrays[Type]['slice']> }[T];

/**
 * An array to write a result into. Float16 also takes a `Float16Array`, and the result's `data` is then a view of its
 * bits.
 *
 * @example
 * ```ts
 * const out: OutArray<'uint8'> = new Uint8Array(3);
 * new Preprocessor({ dtype: 'uint8' }).runSync({ data: Uint8Array.of(1, 2, 3, 255), width: 1, height: 1 }, { out });
 * console.log(out); // 1, 2, 3
 * ```
 */
export type OutArray<T extends DType> =
  ArrayOf<T> | (T extends 'float16' ? ArrayBufferView & { readonly [Symbol.toStringTag]: 'Float16Array' } : never);

/**
 * A tensor to read. An `ort.Tensor` fits as it is.
 *
 * @example
 * ```ts
 * // Without `type`, these bits would be read as the integers 15360 and 16384.
 * const halves: TensorLike = { type: 'float16', data: Uint16Array.of(0x3c00, 0x4000), dims: [2] };
 * console.log(normalize(halves).data); // 1, 2
 * ```
 */
export interface TensorLike {
  /** A typed array, in row-major order. */
  data: ArrayBufferView | ArrayLike<unknown>;
  /** The length of each axis, outermost first. */
  dims: readonly number[];
  /** How to read `data`. Without it the array's class decides, and a `Uint16Array` is uint16. */
  type?: string;
}

/**
 * A tensor as plain data that JavaScript owns, with nothing to free.
 *
 * @example
 * ```ts
 * const mask: Tensor<'uint8'> = { type: 'uint8', data: Uint8Array.of(0, 1, 1, 0), dims: [2, 2] };
 * console.log(unstack(mask)[1].data); // 1, 0
 * ```
 */
export interface Tensor<T extends DType = 'float32'> {
  /** The element type. */
  type: T;
  /** The elements, in row-major order. */
  data: ArrayOf<T>;
  /** The length of each axis, outermost first. */
  dims: number[];
}

/**
 * A tensor that this package made.
 *
 * @example
 * ```ts
 * const result: TensorResult = normalize({ data: Uint8Array.of(0, 255), dims: [2] });
 * // JavaScript owns the buffer, so it can be transferred, as to a worker.
 * const moved = structuredClone(result, { transfer: [result.data.buffer] });
 * console.log(moved.data, result.data.length); // 0, 1, 0
 * ```
 */
export interface TensorResult<T extends DType = 'float32'> extends Tensor<T> {
  /** The elements, in row-major order, over a plain `ArrayBuffer`. */
  data: ResultArray<T>;
}

/** The types that have an array class of their own. */
type NativeType = Exclude<DType, 'float16' | 'bool'>;

/** The element type that the class of an array implies. */
type Implied<Data> = { [Type in NativeType]: Data extends ArrayOf<Type> ? Type : never }[NativeType];

/**
 * The `TensorResult` with the same element type as the tensor `T`. If that is not known, it is typed as float32.
 *
 * @example
 * ```ts
 * const heights = { data: Int16Array.of(-5, 120), dims: [2, 1] };
 * const rows: TensorOf<typeof heights>[] = unstack(heights);
 * console.log(rows[0].type); // 'int16'
 * ```
 */
export type TensorOf<T> =
  T extends Tensor<infer Type>
    ? TensorResult<Type>
    : T extends { data: infer Data extends ArrayOf<DType> }
      ? TensorResult<Implied<Data>>
      : TensorResult;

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
  uint64: BigUint64Array,
  float16: Uint16Array,
  bool: Uint8Array,
};

/** @internal The element type that an array's class implies. */
export function typeOf(data: unknown): DType | undefined {
  if (!ArrayBuffer.isView(data)) return undefined;
  const name = classOf(data)
    .replace(/^Big|Clamped|Array$/g, '')
    .toLowerCase();
  return name in ARRAYS ? (name as DType) : undefined;
}

/** Whether an array is of a class that holds elements of `type`. */
function canHold(data: unknown, type: unknown): boolean {
  const implied = typeOf(data);
  return type === implied || (type === 'float16' && implied === 'uint16') || (type === 'bool' && implied === 'uint8');
}

/** @internal A view of the same memory, in the array class that results use for `type`. */
export function viewAs<T extends DType>(type: T, data: ArrayBufferView): ResultArray<T> {
  const [{ buffer, byteOffset, length }, Class] = [bytesOf(data), ARRAYS[type]];
  return new Class(buffer as ArrayBuffer, byteOffset, length / Class.BYTES_PER_ELEMENT) as ResultArray<T>;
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

/** @internal A caller's tensor, which errors call `name`. Rust checks its dims. */
export interface Borrowed {
  name: string;
  type: DType;
  dims: readonly number[];
  bytes: Uint8Array;
}

/** @internal Checks a tensor's element type, and takes a view of its bytes. */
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
  if (!canHold(data, type)) {
    throw mustBe(`${name}.type`, `'${implied}' for a ${classOf(data)}`, type);
  }
  const bytes = bytesOf(data as ArrayBufferView);
  if (bytes.length > limits.BYTES) throw tooLarge(name, bytes.length);
  // A list past the limit on rank is left for Rust to refuse.
  return { name, type: type as DType, dims: Array.isArray(dims) && dims.length < 64 ? [...dims] : dims, bytes };
}

/** @internal The same for a flat list of numbers. A plain array is copied, as `type`. */
export function borrowNumbers(
  name: string,
  list: ArrayLike<number>,
  type: 'float32' | 'float64' = 'float32',
): Borrowed {
  if (!Array.isArray(list) && !typeOf(list)) throw mustBe(name, 'an array of numbers', list);
  const dims = [list.length];
  if (!Array.isArray(list)) return borrow(name, { data: list, dims });
  checkLength(name, list.length, limits.NUMBERS);
  const { data } = allocate(type, dims);
  for (let index = 0; index < data.length; index++) {
    const value: unknown = list[index];
    if (typeof value !== 'number') throw mustBe(`${name}[${index}]`, 'a number', value);
    data[index] = value;
  }
  return borrow(name, { data, dims });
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
  if (bytes > limits.BYTES) throw tooLarge(`a ${type} tensor of [${dims.join(', ')}]`, bytes);
}

/** @internal A tensor for a result, in the caller's `out` if there is one. */
export function allocate<T extends DType>(type: T, dims: readonly number[], out?: unknown): TensorResult<T> {
  checkBytes(type, dims);
  const [length, Class] = [elementCount(dims), ARRAYS[type]];
  if (out !== undefined) return { type, data: checkOut(type, length, out as ArrayBufferView), dims: [...dims] };
  try {
    return { type, data: new Class(length) as ResultArray<T>, dims: [...dims] };
  } catch (cause) {
    throw causedBy(cause, 'too-large', `there is no memory for a ${type} tensor of [${dims.join(', ')}]`);
  }
}

/**
 * @internal An output buffer whose dims Rust computes. Rust calls `allocate` with them, and fills the bytes that it
 * gives. It may also choose another element type.
 */
export class Destination<T extends DType> {
  readonly allocate: (dims: number[], type?: string) => Uint8Array;
  /** It is set once the call into Rust has returned. */
  result!: TensorResult<T>;

  constructor(type: T, out?: unknown) {
    this.allocate = (dims, chosen = type) => bytesOf((this.result = allocate(chosen as T, dims, out)).data);
  }
}

/** The caller's `out`, or a view of it where it is of another class that holds the same type. */
function checkOut<T extends DType>(type: T, length: number, out: ArrayBufferView): ResultArray<T> {
  const Class = ARRAYS[type];
  // Bytes are counted, because optimised code in Node 20 can still report the old `length` of a detached array.
  if (!canHold(out, type) || bytesOf(out).length !== length * Class.BYTES_PER_ELEMENT) {
    throw mustBe('out', `a ${Class.name} of ${length}`, out);
  }
  return classOf(out) === Class.name ? (out as ResultArray<T>) : viewAs(type, out);
}

function tooLarge(name: string, bytes: number): TensorprepError {
  return new TensorprepError('too-large', `${name} has ${bytes} bytes, past the limit of ${limits.BYTES}`);
}
