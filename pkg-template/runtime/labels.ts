// The labels in a training sample. Whatever lies on the image's pixels must follow them, or the sample is refused.
import { fieldsOf, isObject } from './arguments.js';
import { TensorprepError } from './error.js';
import type { Size } from './geometry.js';

/** Where detection datasets keep their labels. */
const TARGETS = ['target', 'targets'];
/** How many objects and lists deep a sample is searched. */
const MAX_DEPTH = 4;

/** What an operation on an image does with its labels. */
export interface LabelRules {
  /** The image's size. */
  size: Size;
  /** By key, what makes the new label from the old one, which errors call `path`. */
  moves: Record<string, (label: unknown, path: string) => unknown>;
  /** Whether the pixels stay in place, so that nothing can be left behind. */
  isStill?: boolean;
  /** Other keys that hold coordinates, and what to do about them. */
  refused?: { keys: RegExp; remedy: string };
}

/** The fields of a sample but its image, with the labels among them and in its `target` moved. */
export function moveLabels(fields: object, rules: LabelRules, prefix = ''): Record<string, unknown> {
  const moved = (key: string, value: unknown): unknown => {
    const path = prefix + key;
    if (value === undefined || value === null) return value;
    if (Object.hasOwn(rules.moves, key)) return rules.moves[key](value, path);
    const isTarget = TARGETS.includes(path) && isObject(value) && !('dims' in value);
    if (isTarget && Object.keys(rules.moves).some((label) => label in value)) {
      return moveLabels(fieldsOf(value), rules, `${path}.`);
    }
    if (!rules.isStill) checkNotLeftBehind(path, key, value, rules, 0);
    return value;
  };
  return { ...fields, ...Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, moved(key, value)])) };
}

/** Moves a tensor of masks, or each of a list. */
export function eachMask(move: LabelRules['moves'][string]): LabelRules['moves'][string] {
  return (masks, path) =>
    Array.isArray(masks) ? masks.map((mask, index) => move(mask, `${path}[${index}]`)) : move(masks, path);
}

function checkNotLeftBehind(path: string, key: string, value: unknown, rules: LabelRules, depth: number): void {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return;
  const { size, refused } = rules;
  const refuse = (remedy: string) =>
    new TensorprepError('invalid-argument', `${path} would be left behind as the image changes; ${remedy}`);
  if (refused?.keys.test(key) && (value as unknown[]).length !== 0) throw refuse(refused.remedy);
  const dims = dimsOf(value);
  if (dims) {
    if (!dims.some((length, axis) => length === size.height && dims[axis + 1] === size.width)) return;
    throw refuse('pass it in masks, or join it to the channels of the image, or add it to the result afterwards');
  }
  if (Array.isArray(value)) {
    if (typeof value[0] !== 'object') return;
    value.forEach((item, index) => checkNotLeftBehind(`${path}[${index}]`, '', item, rules, depth + 1));
  } else if (isObject(value)) {
    for (const [inner, item] of Object.entries(value)) {
      checkNotLeftBehind(`${path}.${inner}`, inner, item, rules, depth + 1);
    }
  }
}

/** The axes of a tensor, or of raw pixels. */
function dimsOf(value: object): unknown[] | undefined {
  const { dims, width, height } = value as Record<string, unknown>;
  return Array.isArray(dims) ? dims : 'data' in value && width !== undefined ? [height, width] : undefined;
}
