// The many spellings of a size in a transformers config.
import { fieldsOf, isObject } from '../runtime/arguments.js';
import type { Size } from '../runtime/geometry.js';
import type { Reading } from './reading.js';
import { A_LENGTH, isLength, type Settings } from './settings.js';

/** A size in transformers' own terms. */
export type Edges = Partial<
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

export const square = (length: number): Edges => ({ height: length, width: length });

/** Reads `crop_size`, `pad_size` or their like. BridgeTower's is a square that is written as a shortest edge. */
export function readBox(settings: Settings, key: string, byShortestEdge = false): Size {
  const edges = readEdges(settings, key, square);
  const { width, height } = byShortestEdge ? square(edges.shortest_edge ?? 0) : edges;
  if (width && height) return { width, height };
  throw settings.refuse(key, byShortestEdge ? 'this class takes {shortest_edge}' : 'it must give a height and a width');
}

/** Reads `size` or its like, with the legacy keys that bear on it. */
export function readSize(reading: Reading, key = 'size'): Edges {
  const { settings, row } = reading;
  const ofClass = row.defaults.size as Edges;
  // CLIP makes a square of its class's default size, not of the size in the config.
  if (reading.isOn('use_square_size')) return square(ofClass.shortest_edge!);
  if (reading.reads('image_size') && settings.has('image_size')) return square(settings.length('image_size'));
  if (reading.reads('max_size')) {
    const longest = () => ({ longest_edge: settings.length('max_size') });
    const isOwn = settings.keys().includes('size') && settings.has('size');
    if (!isOwn)
      return row.sizeRule === 'maskformer' && settings.has('max_size') ? { ...ofClass, ...longest() } : ofClass;
    return readEdges(settings, key, (length) => ({ shortest_edge: length, ...longest() }));
  }
  if (row.sizeRule === 'base') {
    const longest = (length: number) => (settings.has('max_size') ? settings.length('max_size') : length);
    return readEdges(settings, key, (length) => ({ shortest_edge: length, longest_edge: longest(length) }));
  }
  const fromInteger = (length: number) =>
    settings.flag('default_to_square') ? square(length) : { shortest_edge: length };
  return readEdges(settings, key, fromInteger);
}

/** The most pixels that a budget may name, as in `src/limits.rs`. */
export const MAX_AREA = 2 ** 31 - 1;

/** Reads a budget of pixels. It is in `size`, under `names`, unless the class has keys of its own for it. */
export function readArea(
  reading: Reading,
  names = ['shortest_edge', 'longest_edge'],
): { minArea: number; maxArea: number } {
  const { settings, row } = reading;
  const given = settings.get('size');
  const size = isObject(given) ? fieldsOf(given) : (row.defaults.size as Record<string, unknown> | undefined);
  // MiniMax's published config has [672, 672] there, which its class passes over.
  const isPassedOver = Array.isArray(given) && given.length === 2 && given.every((side) => side === 672);
  const isKnown = isObject(given) || !settings.has('size') || isPassedOver;
  const [minArea, maxArea] = ['min_pixels', 'max_pixels'].map((key, index) => {
    if (reading.reads(key) && settings.has(key)) return settings.count(key, 1, MAX_AREA);
    const pixels = size?.[names[index]] as number;
    if (isKnown && Number.isInteger(pixels) && pixels >= 1 && pixels <= MAX_AREA) return pixels;
    throw settings.refuse('size', `this class takes {${names.join(', ')}}, each a count of pixels up to ${MAX_AREA}`);
  });
  return { minArea, maxArea };
}
