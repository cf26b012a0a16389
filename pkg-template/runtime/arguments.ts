// Checks on arguments that never reach Rust. Their messages read like those of `src/data/field.rs`.
import { call } from './core.js';
import { TensorprepError, mustBe } from './error.js';

/** Whether a value is an object, and not an array. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

/** Checks an option object, which may be left out, for unknown keys. */
export function checkOptions<T extends object>(options: T | undefined, known: (keyof T & string)[]): Partial<T> {
  if (options === undefined) return {};
  if (!isObject(options)) throw mustBe('options', 'an object', options);
  for (const key of Object.keys(options)) {
    if (!(known as string[]).includes(key) && options[key] !== undefined) {
      const message = `options has an unknown key '${key.slice(0, 60)}'; it takes ${known.join(', ')}`;
      throw new TensorprepError('invalid-argument', message);
    }
  }
  return options;
}

/** Checks for a whole number from `min` to `max`. */
export function checkInteger(name: string, value: unknown, min: number, max: number): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return value;
  throw mustBe(name, `a whole number from ${min} to ${max}`, value);
}

/** The most pictures in a batch or a clip, as in `src/limits.rs`. */
const MAX_BATCH = 65_536;

/** Refuses more pictures than one call takes. */
export function checkCount(name: string, count: number): void {
  if (count > MAX_BATCH) {
    throw new TensorprepError('too-large', `${name} has ${count} pictures, past the limit of ${MAX_BATCH}`);
  }
}

/** Checks a signal, which may be left out, by the methods that we call. */
export function checkSignal(signal: AbortSignal | undefined): void {
  const methods = ['throwIfAborted', 'addEventListener', 'removeEventListener'] as const;
  if (signal !== undefined && methods.some((method) => typeof signal?.[method] !== 'function')) {
    throw mustBe('options.signal', 'an AbortSignal', signal);
  }
}

/** Checks a seed, or draws one if none is given. */
export function checkSeed(name: string, seed: unknown): number {
  if (seed !== undefined) return checkInteger(name, seed, 0, 2 ** 32 - 1);
  const drawn = call((core) => core.randomSeed());
  if (drawn === undefined) throw new TensorprepError('unsupported', `${name} is needed where crypto is missing`);
  return drawn;
}

/**
 * Runs `check` on settings, and gives as JSON just what it read, so that the caller's later changes do not reach us.
 * `JSON.stringify` alone would drop inherited members, and obey a `toJSON`.
 */
export function snapshot(settings: unknown, check: (settings: unknown) => void): string {
  const watched = (value: unknown, copy: Record<string, unknown>, key: string): unknown => {
    if (!isObject(value)) {
      // No list in settings is longer than 3, or holds anything but numbers.
      const list = value as ArrayLike<unknown>;
      copy[key] =
        typeof value === 'object' && list?.length <= 3 ? Array.from({ length: list.length }, (_, i) => list[i]) : value;
      return value;
    }
    const members = (copy[key] ??= Object.create(null)) as Record<string, unknown>;
    return new Proxy(members, {
      get: (_, member: string) => watched(value[member], members, member),
      ownKeys: () => Object.keys(value),
      getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true }),
    });
  };
  const root: Record<string, unknown> = {};
  check(watched(settings, root, 'settings'));
  return JSON.stringify(root.settings);
}
