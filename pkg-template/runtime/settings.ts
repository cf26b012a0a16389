// Copies of the caller's settings, so that later changes to them do not reach us.
import { fieldsOf, isObject } from './arguments.js';

/** No valid setting is deeper or longer than this. A value past either limit is not copied, and Rust refuses it. */
const [MAX_DEPTH, MAX_ITEMS] = [3, 64];

/** A deep copy as plain data, with inherited keys and getters. Invalid values are kept, for Rust to refuse. */
export function copySettings<T>(value: T, depth = 0): T {
  if (depth > MAX_DEPTH) return value;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const list = value as unknown[];
    const { length } = list;
    return (length <= MAX_ITEMS ? Array.from({ length }, (_, i) => copySettings(list[i], depth + 1)) : value) as T;
  }
  if (!isObject(value)) return value;
  const fields = Object.entries(fieldsOf(value));
  return fields.length > MAX_ITEMS
    ? value
    : (Object.fromEntries(fields.map(([key, field]) => [key, copySettings(field, depth + 1)])) as T);
}
