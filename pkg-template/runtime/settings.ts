// Defensive copies of the caller's settings, so that later changes to them do not reach us.
import { fieldsOf, isObject } from './arguments.js';

/** No valid setting is deeper or longer than this. A value past either limit is not copied, and Rust refuses it. */
const [MAX_DEPTH, MAX_ITEMS] = [3, 64];

/**
 * A deep copy as plain data, with inherited keys and getters. Invalid values are kept, for Rust to refuse. `maxItems` is
 * for settings that may hold longer lists.
 */
export function copySettings<T>(value: T, maxItems = MAX_ITEMS, depth = 0): T {
  if (depth > MAX_DEPTH) return value;
  const copy = (part: unknown) => copySettings(part, maxItems, depth + 1);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const list = value as unknown[];
    const { length } = list;
    return (length <= maxItems ? Array.from({ length }, (_, i) => copy(list[i])) : value) as T;
  }
  if (!isObject(value)) return value;
  const fields = Object.entries(fieldsOf(value));
  return fields.length > MAX_ITEMS
    ? value
    : (Object.fromEntries(fields.map(([key, field]) => [key, copy(field)])) as T);
}

/** Freezes plain data at every depth. */
export function freeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(freeze);
  return Object.freeze(value);
}
