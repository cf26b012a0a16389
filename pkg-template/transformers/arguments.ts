// Copies of a processor's arguments. They are made when it is called, since the work is queued and the caller may
// change them meanwhile.
import { fieldsOf, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import * as limits from '../runtime/limits.js';
import { checkLength, checkList } from '../runtime/lists.js';
import type { Source } from '../sources/types.js';
import type { Box } from './families/family.js';

/** Deeper than any setting lies: a length, in a pair, in a list, in a section. */
const MAX_DEPTH = 5;
/** More than any setting has. Longer lists, such as an alphabet, are never read. */
const MAX_ITEMS = 4096;
const MAX_VALUES = 2 ** 20;

/** A deep copy of a config. Its video settings are not read until the first `runVideo`. */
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

/** Flattens `images`. For a nested list it also returns the length of each inner list. */
export function flattenImages(images: unknown): { sources: Source[]; lengths?: number[] } {
  if (!Array.isArray(images)) return { sources: [images as Source] };
  checkList('images', images, 1, limits.BATCH);
  if (!Array.isArray(images[0])) return { sources: images as Source[] };
  let total = 0;
  const lengths = Array.from(images, (list: Source[], index) => {
    checkList(`images[${index}]`, list, 0, limits.BATCH);
    checkLength('images', (total += list.length), limits.BATCH);
    return list.length;
  });
  return { sources: (images as Source[][]).flatMap((list) => [...list]), lengths };
}

/** The boxes of each picture. Rust checks their numbers. */
export function copyBoxes(boxes: unknown, pictures: number): Box[][] {
  if (!Array.isArray(boxes) || boxes.length !== pictures) {
    throw mustBe('options.boxes', `an array of ${pictures}, with a list of boxes for each picture`, boxes);
  }
  let total = 0;
  return Array.from(boxes, (list: ArrayLike<number>[], picture) => {
    checkList(`options.boxes[${picture}]`, list, 0, limits.BATCH);
    checkLength('options.boxes', (total += list.length), limits.BATCH);
    return Array.from(list, (box, index): Box => {
      const name = `options.boxes[${picture}][${index}]`;
      if (box?.length !== 4) throw mustBe(name, '[x, y, width, height]', box);
      return { name, values: Array.from(box) };
    });
  });
}
