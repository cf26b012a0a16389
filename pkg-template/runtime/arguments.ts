// Checks on arguments that never reach Rust. Their messages read like those of `src/formats/field.rs`.
import { TensorprepError, mustBe } from './error.js';

/** Whether a value is an object, and not an array. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

/**
 * A plain copy of an object's fields. Unlike a spread, it also has those that are inherited, non-enumerable or getters,
 * as in an instance of a class. Of those it leaves out methods, and framework internals, such as Vue's `__ob__`.
 */
export function fieldsOf<T extends object>(object: T): T {
  const fields = { ...object };
  for (let owner = object; owner && !Object.hasOwn(owner, 'isPrototypeOf'); owner = Object.getPrototypeOf(owner)) {
    for (const key of Object.getOwnPropertyNames(owner) as (keyof T & string)[]) {
      if (Object.hasOwn(fields, key) || !/^[a-z]/i.test(key)) continue;
      if (typeof Object.getOwnPropertyDescriptor(owner, key)!.value !== 'function') fields[key] = object[key];
    }
  }
  return fields;
}

/** Checks an option object, which may be left out, for unknown keys, and reads each known one once. */
export function checkOptions<T extends object>(
  options: T | undefined,
  known: (keyof T & string)[],
  name = 'options',
): Partial<T> {
  if (options === undefined) return {};
  if (!isObject(options)) throw mustBe(name, 'an object', options);
  for (const key of Object.keys(options)) {
    if (!(known as string[]).includes(key) && options[key] !== undefined) {
      const message = `${name} has an unknown key '${key.slice(0, 60)}'; it takes ${known.join(', ')}`;
      throw new TensorprepError('invalid-argument', message);
    }
  }
  const read: Partial<T> = {};
  for (const key of known) read[key] = options[key];
  return read;
}

/** Checks for a whole number from `min` to `max`. */
export function checkInteger(name: string, value: unknown, min: number, max: number): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return value;
  throw mustBe(name, `a whole number from ${min} to ${max}`, value);
}

/** Checks for a boolean. */
export function checkFlag(name: string, value: unknown): asserts value is boolean {
  if (typeof value !== 'boolean') throw mustBe(name, 'true or false', value);
}

/** Checks for a function. */
export function checkFunction(name: string, value: unknown): void {
  if (typeof value !== 'function') throw mustBe(name, 'a function', value);
}
