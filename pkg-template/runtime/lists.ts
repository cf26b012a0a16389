// Checks on lists that never reach Rust whole.
import { TensorprepError, mustBe } from './error.js';

/** The most windows, scenes, files or views in a list, as in `src/limits.rs`. */
const MAX_OBJECTS = 2 ** 22;
/** The most pictures in a batch or a clip, and samples in a loader's batch. */
export const MAX_BATCH = 65_536;
/** The most numbers in a list that is held whole. */
export const MAX_NUMBERS = 16_777_216;

/** Refuses a list of this length. */
export function checkLength(name: string, length: number, limit = MAX_OBJECTS): void {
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
