// State dicts: finding their entries, and nesting flat lists into them.
import type { Entry } from '../generated/core.js';
import { checkOptions, fieldsOf, isObject } from '../runtime/arguments.js';
import { TensorprepError, describe, mustBe } from '../runtime/error.js';
import { borrow, type TensorLike } from '../runtime/tensor.js';

/**
 * What `tensor.tolist()` gives in Python.
 *
 * @example
 * ```ts
 * // Python's `tensor.tolist()`, for a tensor of shape [1, 2].
 * const mean: NestedNumbers = [[10, 20]];
 * const scaler = new Scaler({ normtype: 'mean' }).loadStateDict({ mean, mean_squared: [[101, 401]] });
 * console.log(scaler.transform({ data: Float32Array.of(11, 23), dims: [1, 2] }).data); // 1, 3
 * ```
 */
export type NestedNumbers = number | readonly NestedNumbers[];

/**
 * A PyTorch state dict. It is written as nested arrays, and read as those or as tensors. Other keys are ignored.
 *
 * @example
 * ```ts
 * const state: StateDict = { running_mean: [10], running_var: Float32Array.of(4) };
 * const layer = new BatchNorm2d(1, { eps: 0 }).loadStateDict(state);
 * console.log(layer.forward({ data: Float32Array.of(14), dims: [1, 1, 1] }).data); // 2
 * ```
 */
export type StateDict = Record<string, NestedNumbers | TensorLike | Float32Array | Float64Array>;

/**
 * Options for loading a state dict.
 *
 * @example
 * ```ts
 * const model = { 'conv1.weight': [0.5], 'bn1.running_mean': [10], 'bn1.running_var': [4] };
 * const options: StateDictOptions = { prefix: 'bn1.' };
 * console.log(new BatchNorm2d(1).loadStateDict(model, options).stateDict().running_mean); // [10]
 * ```
 */
export interface StateDictOptions {
  /** What comes before each key in the state dict of a whole model, such as `'bn1.'`. The last dot may be left out. */
  prefix?: string;
}

/** The most keys that an error lists. */
const MAX_LISTED = 12;

/**
 * @internal Finds the `required` entries of a state dict, under the prefix with or without a last dot. It also returns
 * a function that looks up other keys under the same prefix.
 */
export function findEntries(
  state: StateDict,
  options: StateDictOptions | undefined,
  required: string[],
): [entries: Entry[], lookUp: (key: string) => Entry] {
  const { prefix: given = '' } = checkOptions(options, ['prefix']);
  if (typeof given !== 'string') throw mustBe('options.prefix', 'a string', given);
  if (!isObject(state)) throw mustBe('state', 'an object', state);
  const under = (prefix: string) => (key: string) => toEntry(`state.${prefix}${key}`, state[prefix + key]);
  for (const prefix of [given, `${given}.`]) {
    const entries = required.map(under(prefix));
    // Once the first is there, Rust says which of the others is missing.
    if (entries.length === 0 || isGiven(entries[0])) return [entries, under(prefix)];
    if (entries.some(isGiven)) throw missingEntry(state, prefix, required[0]);
  }
  throw missingEntry(state, given, required[0]);
}

/** @internal A tensor is borrowed. Anything else passes through, for Rust to read or refuse. */
export function toEntry(name: string, value: unknown): Entry {
  return isObject(value) ? { name, tensor: borrow(name, value as unknown as TensorLike) } : { name, value };
}

/** @internal */
export function isGiven({ tensor, value }: Entry): boolean {
  return tensor !== undefined || value !== undefined;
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

/** @internal Row-major values as nested arrays. */
export function nest(values: Float64Array, [length, ...inner]: number[]): NestedNumbers {
  if (!inner.length) return Array.from(values);
  const step = values.length / length;
  return Array.from({ length }, (_, index) => nest(values.subarray(index * step, (index + 1) * step), inner));
}
