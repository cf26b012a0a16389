// Copies of the caller's settings, so that later changes to them do not reach us.
import { isObject } from './arguments.js';

/** No valid setting is deeper or longer. What is, is left as it is for Rust to refuse. */
const [MAX_DEPTH, MAX_ITEMS] = [3, 64];

/** Plain data that Rust reads as it reads `value`: inherited keys and getters count, and faults are kept. */
export function copySettings<T>(value: T, depth = 0): T {
  if (depth > MAX_DEPTH) return value;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const list = value as unknown[];
    const { length } = list;
    return (length <= MAX_ITEMS ? Array.from({ length }, (_, i) => copySettings(list[i], depth + 1)) : value) as T;
  }
  if (!isObject(value)) return value;
  const keys = Object.keys(value);
  for (let parent = value; (parent = Object.getPrototypeOf(parent)) && Object.getPrototypeOf(parent);) {
    const members = Object.entries(Object.getOwnPropertyDescriptors(parent));
    keys.push(...members.filter(([, member]) => member.get || typeof member.value !== 'function').map(([key]) => key));
  }
  return keys.length > MAX_ITEMS
    ? value
    : (Object.fromEntries(keys.map((key) => [key, copySettings(value[key], depth + 1)])) as T);
}
