import { fieldsOf, isObject } from '../runtime/arguments.js';
import { TensorprepError } from '../runtime/error.js';

/** Deeper than any setting lies: a length, in a pair, in a list, in a section. */
const MAX_DEPTH = 5;
/** More than any setting has. Longer lists, such as an alphabet, are never read. */
const MAX_ITEMS = 4096;
const MAX_VALUES = 2 ** 20;

/** A copy of a config, since parts of it are read only once a clip arrives. */
export function copyConfig(config: object): object {
  let count = 0;
  const copy = (value: unknown, depth: number): unknown => {
    if (++count > MAX_VALUES)
      throw new TensorprepError('too-large', `config is past the limit of ${MAX_VALUES} values`);
    if (depth > MAX_DEPTH) return value;
    if (Array.isArray(value))
      return value.length > MAX_ITEMS ? value : Array.from(value, (item) => copy(item, depth + 1));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(fieldsOf(value)).map(([key, field]) => [key, copy(field, depth + 1)]));
  };
  return copy(config, 0) as object;
}
