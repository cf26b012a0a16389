// State dicts and JSON, to and from the flat lists that Rust works with.
import { checkOptions, fieldsOf, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { TensorprepError, describe, mustBe } from '../runtime/error.js';
import { borrow, type TensorLike } from '../runtime/tensor.js';

/** What `tensor.tolist()` gives in Python. */
export type NestedNumbers = number | readonly NestedNumbers[];

/** A PyTorch state dict. It is written as nested arrays, and read as those or as tensors. Other keys are ignored. */
export type StateDict = Record<string, NestedNumbers | TensorLike | Float32Array | Float64Array>;

/** Options for loading a state dict. */
export interface StateDictOptions {
  /** What comes before each key in the state dict of a whole model, such as `'bn1.'`. The last dot may be left out. */
  prefix?: string;
}

/** The most keys that an error lists. */
const MAX_LISTED = 12;

/** @internal The entries to load, in the forms that `statistics::Table` reads, and their full prefix. */
export function pickEntries(
  state: StateDict,
  options: StateDictOptions | undefined,
  required: string[],
  optional: string[] = [],
): [entries: object, prefix: string] {
  const { prefix: given = '' } = checkOptions(options, ['prefix']);
  if (typeof given !== 'string') throw mustBe('options.prefix', 'a string', given);
  if (!isObject(state)) throw mustBe('state', 'an object', state);
  const has = (prefix: string) => required.some((key) => state[prefix + key] !== undefined);
  const prefix = !has(given) && has(`${given}.`) ? `${given}.` : given;
  const [first] = required;
  if (first && state[prefix + first] === undefined) throw missingEntry(state, prefix, first);
  const entry = (key: string) => [prefix + key, decode(`state.${prefix}${key}`, state[prefix + key])];
  return [Object.fromEntries([...required, ...optional].map(entry)), prefix];
}

/** Lists the keys that are there, starting with those that another `prefix` would reach. */
function missingEntry(state: StateDict, prefix: string, key: string): TensorprepError {
  const keys = Object.keys(fieldsOf(state));
  const elsewhere = keys.filter((each) => each.endsWith(`.${key}`) || each === key);
  const listed = [...new Set([...elsewhere, ...keys])].slice(0, MAX_LISTED).map(describe);
  if (keys.length > MAX_LISTED) listed.push(`and ${keys.length - MAX_LISTED} more`);
  const found = keys.length ? `state has the keys ${listed.join(', ')}` : 'state has no keys';
  const advice = elsewhere.length ? `; pass a prefix, such as ${describe(elsewhere[0].slice(0, -key.length))}` : '';
  const message = `state.${prefix}${key} must be an array of numbers or a tensor, but is undefined; ${found}${advice}`;
  return new TensorprepError('invalid-argument', message);
}

/** @internal A tensor with its elements as float64. Anything else passes through, for Rust to read or refuse. */
export function decode(name: string, entry: unknown): unknown {
  if (!isObject(entry)) return entry;
  const { header, bytes } = borrow(name, entry as unknown as TensorLike);
  return { dims: header.dims, data: call((core) => core.decodeEntry(name, header, bytes)) };
}

/** @internal Row-major values as nested arrays. */
export function nest(values: Float64Array, [length, ...inner]: number[]): NestedNumbers {
  if (!inner.length) return Array.from(values);
  const step = values.length / length;
  return Array.from({ length }, (_, index) => nest(values.subarray(index * step, (index + 1) * step), inner));
}

/** @internal A copy of one of Rust's results with plain arrays for its typed ones, so that it is JSON. */
export function plain<T>(value: unknown): T {
  if (value instanceof Float64Array) return Array.from(value) as T;
  if (!isObject(value)) return value as T;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, plain(member)])) as T;
}
