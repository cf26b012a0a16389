// Parses the forms that a size can have in a transformers config, as Python's `get_size_dict` does.
import { fieldsOf, isObject } from '../runtime/arguments.js';
import type { Size } from '../runtime/geometry.js';
import * as limits from '../runtime/limits.js';
import type { ResolvedConfig } from './resolve.js';
import { A_LENGTH, isLength, type Settings } from './settings.js';

/** The `SizeDict` of transformers. */
export type SizeDict = Partial<
  Record<'height' | 'width' | 'shortest_edge' | 'longest_edge' | 'max_height' | 'max_width', number>
>;

const FORMS = ['height width', 'shortest_edge', 'longest_edge shortest_edge', 'longest_edge', 'max_height max_width'];

/** Reads a size in any form. `fromInteger` says what a bare number means. */
function readSizeDict(
  settings: Settings,
  key: string,
  fromInteger: (length: number) => SizeDict,
  value = settings.get(key),
): SizeDict {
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

export const square = (length: number): SizeDict => ({ height: length, width: length });

/**
 * Reads a size that must have both sides, such as `crop_size`. BridgeTower writes its square as `{ shortest_edge }`.
 */
export function readHeightWidth(settings: Settings, key: string, byShortestEdge = false): Size {
  const edges = readSizeDict(settings, key, square);
  const { width, height } = byShortestEdge ? square(edges.shortest_edge ?? 0) : edges;
  if (width && height) return { width, height };
  throw settings.refuse(key, byShortestEdge ? 'this class takes {shortest_edge}' : 'it must give a height and a width');
}

/** Reads `size` or a similar key, taking into account the legacy keys that override it. */
export function readSize(resolved: ResolvedConfig, key = 'size'): SizeDict {
  const { settings, traits } = resolved;
  const classDefault = traits.defaults.size as SizeDict;
  // CLIP makes a square of its class's default size, not of the size in the config.
  if (resolved.isExtraFlagOn('use_square_size')) return square(classDefault.shortest_edge!);
  if (resolved.readsKey('image_size') && settings.has('image_size')) return square(settings.length('image_size'));
  if (resolved.readsKey('max_size')) {
    const longest = () => ({ longest_edge: settings.length('max_size') });
    const isInConfig = settings.keys().includes('size') && settings.has('size');
    if (!isInConfig)
      return traits.sizeRule === 'maskformer' && settings.has('max_size')
        ? { ...classDefault, ...longest() }
        : classDefault;
    return readSizeDict(settings, key, (length) => ({ shortest_edge: length, ...longest() }));
  }
  if (traits.sizeRule === 'transformersJs') {
    const longest = (length: number) => (settings.has('max_size') ? settings.length('max_size') : length);
    return readSizeDict(settings, key, (length) => ({ shortest_edge: length, longest_edge: longest(length) }));
  }
  const fromInteger = (length: number) =>
    settings.flag('default_to_square') ? square(length) : { shortest_edge: length };
  return readSizeDict(settings, key, fromInteger);
}

/**
 * Reads the minimum and maximum pixel count: `min_pixels` and `max_pixels` if the class reads those keys, or else the
 * fields `names` of `size`.
 */
export function readPixelLimits(
  resolved: ResolvedConfig,
  names = ['shortest_edge', 'longest_edge'],
): { minArea: number; maxArea: number } {
  const { settings, traits } = resolved;
  const given = settings.get('size');
  const size = isObject(given) ? fieldsOf(given) : (traits.defaults.size as Record<string, unknown> | undefined);
  // MiniMax's published config has `size: [672, 672]`, which its class ignores.
  const isIgnored = Array.isArray(given) && given.length === 2 && given.every((side) => side === 672);
  const isKnown = isObject(given) || !settings.has('size') || isIgnored;
  const [minArea, maxArea] = ['min_pixels', 'max_pixels'].map((key, index) => {
    if (resolved.readsKey(key) && settings.has(key)) return settings.integer(key, 1, limits.BYTES);
    const pixels = size?.[names[index]] as number;
    if (isKnown && Number.isInteger(pixels) && pixels >= 1 && pixels <= limits.BYTES) return pixels;
    throw settings.refuse(
      'size',
      `this class takes {${names.join(', ')}}, each a count of pixels up to ${limits.BYTES}`,
    );
  });
  return { minArea, maxArea };
}
