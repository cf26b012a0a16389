// Checks on lists that never reach Rust whole.
import { TensorprepError, mustBe } from './error.js';
import * as limits from './limits.js';

/** Refuses a length that is past the limit. */
export function checkLength(name: string, length: number, limit = limits.OBJECTS): void {
  if (length > limit) {
    throw new TensorprepError('too-large', `${name} has ${length} items, past the limit of ${limit}`);
  }
}

/** Checks for an array of at least `min` items. */
export function checkList(name: string, list: unknown, min: number, limit?: number): void {
  if (!Array.isArray(list) || list.length < min)
    throw mustBe(name, `an array${min ? ` of at least ${min}` : ''}`, list);
  checkLength(name, list.length, limit);
}
