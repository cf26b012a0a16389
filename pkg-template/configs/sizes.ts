// From the `size` of a transformers config to a `Sizing`, by each class's rule.
import type { Sizing } from '../frames/spec.js';
import { fieldsOf, isObject } from '../runtime/arguments.js';
import type { Size } from '../runtime/geometry.js';
import type { Processor, SizeRule } from './processors.js';
import { A_LENGTH, isLength, type Settings } from './settings.js';

/** A size in transformers' own terms. */
type Edges = Partial<
  Record<'height' | 'width' | 'shortest_edge' | 'longest_edge' | 'max_height' | 'max_width', number>
>;

const FORMS = ['height width', 'shortest_edge', 'longest_edge shortest_edge', 'longest_edge', 'max_height max_width'];

/** Reads a size in any of its spellings. `fromInteger` says what one number means. */
function readEdges(
  settings: Settings,
  key: string,
  fromInteger: (length: number) => Edges,
  value = settings.get(key),
): Edges {
  if (typeof value === 'number') return fromInteger(settings.length(key));
  const named = Array.isArray(value) && value.length === 2 ? { height: value[0], width: value[1] } : value;
  const given = isObject(named) ? Object.entries(fieldsOf(named)).filter(([, length]) => length !== null) : [];
  const form = given
    .map(([name]) => name)
    .sort()
    .join(' ');
  if (!FORMS.includes(form)) {
    const forms = FORMS.map((each) => `{${each.replace(' ', ', ')}}`).join(', ');
    throw settings.refuse(key, `it must be a number, [height, width] or one of ${forms}`);
  }
  if (!given.every(([, length]) => isLength(length))) throw settings.refuse(key, `each length must be ${A_LENGTH}`);
  return Object.fromEntries(given);
}

const square = (length: number): Edges => ({ height: length, width: length });

/** Reads `crop_size` or `pad_size`. */
export function readBox(settings: Settings, key: string): Size {
  const { width, height } = readEdges(settings, key, square);
  if (width && height) return { width, height };
  throw settings.refuse(key, 'it must give a height and a width');
}

/** Reads `size`, with the legacy keys that bear on it. */
function readSize(settings: Settings, { defaults, reads }: Processor): Edges {
  // CLIP makes a square of its class's default size, not of the size in the config.
  if (reads?.includes('use_square_size') && settings.flag('use_square_size')) {
    return square((defaults.size as Edges).shortest_edge!);
  }
  if (reads?.includes('max_size')) {
    const capped = (length: number) => ({ shortest_edge: length, longest_edge: settings.length('max_size') });
    return readEdges(settings, 'size', capped, settings.get('size') ?? defaults.size);
  }
  const fromInteger = (length: number) =>
    settings.flag('default_to_square') ? square(length) : { shortest_edge: length };
  return readEdges(settings, 'size', fromInteger);
}

/** A resize, and the crop that is part of it. */
export interface Resizing {
  sizing: Sizing;
  crop?: Size;
}

/** A rule gives nothing for a form of `size` that its class does not take. */
type Rule = (size: () => Edges, settings: Settings) => Resizing | undefined;

function shared(size: Edges, multipleOf?: number): Resizing | undefined {
  const { width, height, shortest_edge: shortestEdge, longest_edge: maxLongestEdge, max_width, max_height } = size;
  if (width && height) return { sizing: { width, height } };
  if (max_width && max_height) return { sizing: { fit: { width: max_width, height: max_height } } };
  if (!shortestEdge) return undefined;
  return { sizing: { shortestEdge, ...(maxLongestEdge && { maxLongestEdge }), ...(multipleOf && { multipleOf }) } };
}

function detr(size: Edges, multipleOf?: number): Resizing | undefined {
  return size.shortest_edge && !size.longest_edge ? undefined : shared(size, multipleOf);
}

const DETR_FORMS = '{shortest_edge, longest_edge}, {height, width} or {max_height, max_width}';

const SIZE_RULES: Record<SizeRule, { takes: string; apply: Rule }> = {
  shared: { takes: 'no longest_edge alone', apply: (size) => shared(size()) },
  detr: { takes: DETR_FORMS, apply: (size) => detr(size()) },
  yolos: { takes: DETR_FORMS, apply: (size) => detr(size(), 16) },
  convnext: {
    takes: '{shortest_edge}',
    apply(size, settings) {
      const side = size().shortest_edge;
      if (!side) return undefined;
      const box = { width: side, height: side };
      return side < 384
        ? { sizing: { shortestEdge: settings.beforeCrop('crop_pct', side) }, crop: box }
        : { sizing: box };
    },
  },
  dpt: {
    takes: '{height, width}',
    apply(size, settings) {
      const { width, height } = size();
      if (!width || !height) return undefined;
      const [keepAspectRatio, multipleOf] = [settings.flag('keep_aspect_ratio'), settings.length('ensure_multiple_of')];
      return { sizing: { near: { width, height }, keepAspectRatio, multipleOf } };
    },
  },
  sam: {
    takes: '{longest_edge}',
    apply(size) {
      const longestEdge = size().longest_edge;
      return longestEdge ? { sizing: { longestEdge } } : undefined;
    },
  },
  vjepa2: {
    takes: 'any',
    apply: (_, settings) => ({
      sizing: { shortestEdge: Math.floor((readBox(settings, 'crop_size').height * 256) / 224) },
    }),
  },
};

/** How a class resizes under these settings. */
export function readResizing(settings: Settings, processor: Processor): Resizing {
  const { takes, apply } = SIZE_RULES[processor.sizeRule ?? 'shared'];
  const resizing = apply(() => readSize(settings, processor), settings);
  if (!resizing) throw settings.refuse('size', `this class takes ${takes}`);
  return resizing;
}
