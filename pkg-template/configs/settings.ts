// Typed reads from a config, whose refusals name the key and its value.
import { fieldsOf, isObject } from '../runtime/arguments.js';
import { TensorprepError, describe, mustBe } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';

/** The longest side of a tensor, as in `src/limits.rs`. */
export const MAX_SIDE = 32_768;

/** The range of normal float32 numbers. */
const [TINY, HUGE] = [2 ** -126, 2 ** 127];

/** Whether a value is a length in pixels that a `Spec` can hold. */
export function isLength(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 1 && (value as number) <= MAX_SIDE;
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

export const A_LENGTH = `a whole number from 1 to ${MAX_SIDE}`;

/** Settings that Python passes in a call, where they win over the config's. */
export interface Overlay {
  values: Record<string, unknown>;
  /** How an error about `key` begins. */
  subject(key: string): string;
}

/** The overlay of a caller's own values. Errors put `prefix` before a key. */
export class Kwargs implements Overlay {
  constructor(
    private readonly prefix: string,
    readonly values: Record<string, unknown>,
  ) {}

  subject(key: string): string {
    return `${this.prefix}${key} is ${show(this.values[key])}`;
  }
}

/** One object of a config. A missing key takes its default, but `null` stays null, as in Python. */
export class Settings {
  readonly #path: string;
  readonly #values: Record<string, unknown>;
  readonly #defaults: Record<string, unknown>;
  readonly #fixed: Record<string, unknown>;
  readonly #overlays: readonly Overlay[];
  readonly #asked = new Set<string>();

  constructor(
    path: string,
    values: unknown,
    defaults: Record<string, unknown> = {},
    fixed: Record<string, unknown> = {},
    overlays: readonly Overlay[] = [],
  ) {
    if (!isObject(values)) throw mustBe(path, 'an object, as JSON.parse gives it', values);
    this.#path = path;
    this.#values = fieldsOf(values);
    this.#defaults = defaults;
    this.#fixed = fixed;
    this.#overlays = overlays;
  }

  /** The same settings over other defaults, and under values that no config can change. */
  withDefaults(defaults: Record<string, unknown>, fixed?: Record<string, unknown>): Settings {
    return new Settings(this.#path, this.#values, defaults, fixed, this.#overlays);
  }

  /** The same settings under the values of a call. Earlier overlays give way to it. */
  under(overlay: Overlay): Settings {
    return new Settings(this.#path, this.#values, this.#defaults, this.#fixed, [overlay, ...this.#overlays]);
  }

  /** The same settings with some values replaced. */
  with(values: Record<string, unknown>): Settings {
    return new Settings(this.#path, { ...this.#values, ...values }, this.#defaults, this.#fixed, this.#overlays);
  }

  /** The same, where a default also stands in for null, 0 and the empty string, as in timm. */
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

  /** The keys that the config itself has, or a call. */
  keys(): string[] {
    const layers = [this.#values, ...this.#overlays.map(({ values }) => values)];
    return layers.flatMap((values) => Object.keys(values).filter((key) => values[key] !== undefined));
  }

  /** The value that a call gives, for a key that Python does not read from the config. */
  argument(key: string): unknown {
    this.#asked.add(key);
    return this.#overlayWith(key)?.values[key];
  }

  #overlayWith(key: string): Overlay | undefined {
    return this.#overlays.find(({ values }) => Object.hasOwn(values, key) && values[key] !== undefined);
  }

  wasAskedFor(key: string): boolean {
    return this.#asked.has(key);
  }

  get(key: string): unknown {
    this.#asked.add(key);
    if (Object.hasOwn(this.#fixed, key)) return this.#fixed[key];
    const values = this.#overlayWith(key)?.values ?? this.#values;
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

  length(key: string): number {
    return this.count(key, 1, MAX_SIDE);
  }

  count(key: string, min: number, max: number): number {
    const value = this.get(key) as number;
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw this.refuse(key, `it must be a whole number from ${min} to ${max}`);
  }

  number(key: string): number {
    const value = this.get(key);
    if (isNumber(value)) return value;
    throw this.refuse(key, 'it must be a number');
  }

  /** A number that is not negative. */
  amount(key: string): number {
    const value = this.get(key);
    if (isNumber(value) && value >= 0) return value;
    throw this.refuse(key, 'it must be a number from 0 up');
  }

  /** One length for a square, or the height and the width. */
  sides(key: string): Size {
    const given = this.get(key);
    const [height, width] = Array.isArray(given) && given.length === 2 ? given : [given, given];
    if (isLength(width) && isLength(height)) return { width, height };
    throw this.refuse(key, `it must be a number or [height, width], with each side ${A_LENGTH}`);
  }

  /** A level for each of three channels. */
  color(key: string): number[] {
    const isLevel = (value: unknown): value is number => isNumber(value) && value === (value & 255);
    return this.#perChannel(key, 3, isLevel, ', each a whole number from 0 to 255');
  }

  divisor(key: string): number {
    const value = this.get(key);
    if (isDivisor(value)) return value;
    throw this.refuse(key, 'it must be a number other than 0');
  }

  /** The length that leaves `length` once the fraction under `key` is cropped from it. */
  beforeCrop(key: string, length: number): number {
    const before = Math.floor(length / this.divisor(key));
    if (isLength(before)) return before;
    throw this.refuse(key, `it would resize to ${before}, which is not ${A_LENGTH}`);
  }

  /** A mean for each channel. */
  means(key: string, channels: number): number[] {
    return this.#perChannel(key, channels, isNumber, '');
  }

  /** A deviation for each channel. */
  deviations(key: string, channels: number): number[] {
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
    const subject = this.#overlayWith(key)?.subject(key) ?? `${this.#path}.${key} is ${show(this.get(key))}`;
    return new TensorprepError('unsupported', `${subject}, but ${reason}`);
  }
}

/** Shows a value in an error. A size or a list of means is short, so it is shown in full. */
export function show(value: unknown): string {
  if (value === undefined) return 'missing';
  const isList = Array.isArray(value);
  if (!(isList || isObject(value)) || Object.keys(value).length > 6) return describe(value);
  const items = Object.entries(value).map(([key, item]) => (isList ? '' : `${key.slice(0, 60)}: `) + describe(item));
  return isList ? `[${items.join(', ')}]` : `{${items.join(', ')}}`;
}
