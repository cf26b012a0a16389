// The labels in a training sample. Those that are aligned with the image get its transform, or the sample is refused.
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
  /** The transform for the label under each key. Errors call the label `path`. */
  moves: Record<string, (label: unknown, path: string) => unknown>;
  /** Whether the geometry is unchanged, so that no other field can become misaligned. */
  keepsGeometry?: boolean;
  /** Other keys that hold coordinates, and what to do about them. */
  refused?: { keys: RegExp; remedy: string };
}

/** Transforms the labels among the fields of a sample, also in its `target`. `fields` must not have the image. */
export function moveLabels(fields: object, rules: LabelRules, prefix = ''): Record<string, unknown> {
  const moved = (key: string, value: unknown): unknown => {
    const path = prefix + key;
    if (value === undefined || value === null) return value;
    if (Object.hasOwn(rules.moves, key)) return rules.moves[key](value, path);
    const isTarget = TARGETS.includes(path) && isObject(value) && !('dims' in value);
    if (isTarget && Object.keys(rules.moves).some((label) => label in value)) {
      return moveLabels(fieldsOf(value), rules, `${path}.`);
    }
    if (!rules.keepsGeometry) checkNotSpatial(path, key, value, rules, 0);
    return value;
  };
  return { ...fields, ...Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, moved(key, value)])) };
}

/** Extends the transform of one mask to a list of masks. */
export function eachMask(move: LabelRules['moves'][string]): LabelRules['moves'][string] {
  return (masks, path) =>
    Array.isArray(masks) ? masks.map((mask, index) => move(mask, `${path}[${index}]`)) : move(masks, path);
}

/** Refuses a value that has no transform but looks spatial: coordinates, or a tensor of the size of the image. */
function checkNotSpatial(path: string, key: string, value: unknown, rules: LabelRules, depth: number): void {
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
    value.forEach((item, index) => checkNotSpatial(`${path}[${index}]`, '', item, rules, depth + 1));
  } else if (isObject(value)) {
    for (const [inner, item] of Object.entries(value)) {
      checkNotSpatial(`${path}.${inner}`, inner, item, rules, depth + 1);
    }
  }
}

/** The axes of a tensor, or of raw pixels. */
function dimsOf(value: object): unknown[] | undefined {
  const { dims, width, height } = value as Record<string, unknown>;
  return Array.isArray(dims) ? dims : 'data' in value && width !== undefined ? [height, width] : undefined;
}
