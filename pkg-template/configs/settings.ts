// Typed reads from a config, whose refusals name the key and its value.
import { fieldsOf, isObject } from '../runtime/arguments.js';
import { TensorprepError, describe, mustBe } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import * as limits from '../runtime/limits.js';

/** The range of normal float32 numbers. */
const [TINY, HUGE] = [2 ** -126, 2 ** 127];

/** Whether a value is a length in pixels that a `Spec` can hold. */
export function isLength(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 1 && (value as number) <= limits.SIDE;
}

/** Whether `normalize` can divide by a value. */
export function isDivisor(value: unknown): value is number {
  return isNumber(value) && Math.abs(value) >= TINY;
}

function isNumber(value: unknown): value is number {
  return typeof value === 'number' && Math.abs(value) <= HUGE;
}

/** Python's `round`, for a number that is not negative. */
export function roundHalfEven(value: number): number {
  return value % 2 === 0.5 ? value - 0.5 : Math.round(value);
}

export const A_LENGTH = `a whole number from 1 to ${limits.SIDE}`;

/** Kwargs of a Python call, which override the config's values. */
export interface Overrides {
  values: Record<string, unknown>;
  /** The start of an error message about `key`, which says where the value came from. */
  errorPrefix(key: string): string;
}

/** The kwargs that the caller passed. Error messages put `prefix` before a key. */
export class Kwargs implements Overrides {
  constructor(
    private readonly prefix: string,
    readonly values: Record<string, unknown>,
  ) {}

  errorPrefix(key: string): string {
    return `${this.prefix}${key} is ${formatValue(this.values[key])}`;
  }
}

/**
 * One JSON object of a config, with typed getters that record which keys were read. A key is looked up in the fixed
 * values, the overrides, the config and the defaults, in that order. A `null` does not fall back, as in Python.
 */
export class Settings {
  readonly #path: string;
  readonly #values: Record<string, unknown>;
  readonly #defaults: Record<string, unknown>;
  readonly #fixed: Record<string, unknown>;
  readonly #overrideLayers: readonly Overrides[];
  readonly #readKeys = new Set<string>();

  constructor(
    path: string,
    values: unknown,
    defaults: Record<string, unknown> = {},
    fixed: Record<string, unknown> = {},
    overrideLayers: readonly Overrides[] = [],
  ) {
    if (!isObject(values)) throw mustBe(path, 'an object, as JSON.parse gives it', values);
    this.#path = path;
    this.#values = fieldsOf(values);
    this.#defaults = defaults;
    this.#fixed = fixed;
    this.#overrideLayers = overrideLayers;
  }

  /** A copy with other defaults, and with `fixed` values that nothing can override. */
  withDefaults(defaults: Record<string, unknown>, fixed?: Record<string, unknown>): Settings {
    return new Settings(this.#path, this.#values, defaults, fixed, this.#overrideLayers);
  }

  /** A copy with one more layer of overrides, which takes precedence over the earlier ones. */
  withOverrides(overrides: Overrides): Settings {
    return new Settings(this.#path, this.#values, this.#defaults, this.#fixed, [overrides, ...this.#overrideLayers]);
  }

  /** A copy with some of the config's values replaced. */
  with(values: Record<string, unknown>): Settings {
    return new Settings(this.#path, { ...this.#values, ...values }, this.#defaults, this.#fixed, this.#overrideLayers);
  }

  /** Like `withDefaults`, but a default also replaces null, false, 0 and '', as in timm. Overrides are dropped. */
  withFallbacks(defaults: Record<string, unknown>): Settings {
    const values = Object.fromEntries(Object.entries(this.#values).filter(([, value]) => value || Number.isNaN(value)));
    return new Settings(this.#path, values, defaults);
  }

  /** The object under `key`, if there is one. */
  nested(key: string): Settings | undefined {
    if (!this.has(key)) return undefined;
    if (!isObject(this.get(key))) throw this.refuse(key, 'it must be an object');
    return new Settings(`${this.#path}.${key}`, this.get(key));
  }

  /** The keys that are set in the config or in an override, as opposed to defaults. */
  keys(): string[] {
    const layers = [this.#values, ...this.#overrideLayers.map(({ values }) => values)];
    return layers.flatMap((values) => Object.keys(values).filter((key) => values[key] !== undefined));
  }

  /** The value in the overrides alone, for a key that Python reads from the call and not from the config. */
  kwarg(key: string): unknown {
    this.#readKeys.add(key);
    return this.#overridesWith(key)?.values[key];
  }

  #overridesWith(key: string): Overrides | undefined {
    return this.#overrideLayers.find(({ values }) => Object.hasOwn(values, key) && values[key] !== undefined);
  }

  wasRead(key: string): boolean {
    return this.#readKeys.has(key);
  }

  get(key: string): unknown {
    this.#readKeys.add(key);
    if (Object.hasOwn(this.#fixed, key)) return this.#fixed[key];
    const values = this.#overridesWith(key)?.values ?? this.#values;
    return values[key] === undefined ? this.#defaults[key] : values[key];
  }

  /** Whether `key` is neither missing nor null. */
  has(key: string): boolean {
    return (this.get(key) ?? null) !== null;
  }

  /** Reads a boolean, 0 or 1. Other values are refused, because Python would take even the string `"false"` as true. */
  flag(key: string): boolean {
    const value = this.get(key) ?? false;
    if (typeof value === 'boolean' || value === 0 || value === 1) return Boolean(value);
    throw this.refuse(key, 'it must be true, false or null');
  }

  /** A length in pixels. */
  length(key: string): number {
    return this.integer(key, 1, limits.SIDE);
  }

  integer(key: string, min: number, max: number): number {
    const value = this.get(key) as number;
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw this.refuse(key, `it must be a whole number from ${min} to ${max}`);
  }

  number(key: string): number {
    const value = this.get(key);
    if (isNumber(value)) return value;
    throw this.refuse(key, 'it must be a number');
  }

  nonNegative(key: string): number {
    const value = this.get(key);
    if (isNumber(value) && value >= 0) return value;
    throw this.refuse(key, 'it must be a number from 0 up');
  }

  /** A size, given as one number for a square or as `[height, width]`. */
  sides(key: string): Size {
    const given = this.get(key);
    const [height, width] = Array.isArray(given) && given.length === 2 ? given : [given, given];
    if (isLength(width) && isLength(height)) return { width, height };
    throw this.refuse(key, `it must be a number or [height, width], with each side ${A_LENGTH}`);
  }

  /** An RGB colour, as three integers from 0 to 255. */
  color(key: string): number[] {
    const isLevel = (value: unknown): value is number => isNumber(value) && value === (value & 255);
    return this.#perChannel(key, 3, isLevel, ', each a whole number from 0 to 255');
  }

  divisor(key: string): number {
    const value = this.get(key);
    if (isDivisor(value)) return value;
    throw this.refuse(key, 'it must be a number other than 0');
  }

  /**
   * `floor(length / crop_pct)`: the length to resize to before a centre crop. `key` names the setting with that
   * fraction.
   */
  lengthBeforeCrop(key: string, length: number): number {
    const before = Math.floor(length / this.divisor(key));
    if (isLength(before)) return before;
    throw this.refuse(key, `it would resize to ${before}, which is not ${A_LENGTH}`);
  }

  /** A mean for each channel. */
  means(key: string, channels: number): number[] {
    return this.#perChannel(key, channels, isNumber, '');
  }

  /** A standard deviation for each channel. */
  stds(key: string, channels: number): number[] {
    return this.#perChannel(key, channels, isDivisor, ', other than 0');
  }

  #perChannel(key: string, channels: number, accepts: (value: unknown) => value is number, rule: string): number[] {
    const given = this.get(key);
    const list: unknown[] = Array.isArray(given) ? given : [given];
    const values = Array.from({ length: channels }, (_, channel) => list[list.length === channels ? channel : 0]);
    const isOneValue = list.length === 1 || (list.length === 3 && list.every((value) => value === list[0]));
    if ((isOneValue || list.length === channels) && values.every(accepts)) return values;
    throw this.refuse(key, `it must be a number or a list of ${channels}${rule}`);
  }

  choice<T extends string>(key: string, choices: readonly T[]): T {
    const value = this.get(key) as T;
    if (choices.includes(value)) return value;
    throw this.refuse(key, `it must be one of ${choices.map(describe).join(', ')}`);
  }

  /** The error for a setting that cannot be reproduced. */
  refuse(key: string, reason: string): TensorprepError {
    const errorPrefix =
      this.#overridesWith(key)?.errorPrefix(key) ?? `${this.#path}.${key} is ${formatValue(this.get(key))}`;
    return new TensorprepError('unsupported', `${errorPrefix}, but ${reason}`);
  }
}

/** Formats a value for an error message. Short lists and objects, such as sizes and means, are shown in full. */
export function formatValue(value: unknown): string {
  if (value === undefined) return 'missing';
  const isList = Array.isArray(value);
  if (!(isList || isObject(value)) || Object.keys(value).length > 6) return describe(value);
  const items = Object.entries(value).map(([key, item]) => (isList ? '' : `${key.slice(0, 60)}: `) + describe(item));
  return isList ? `[${items.join(', ')}]` : `{${items.join(', ')}}`;
}
