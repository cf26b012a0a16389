// From the `size` of a transformers config to a `Sizing`, by each class's rule.
import type { Sizing, Snap, Spec } from '../frames/spec.js';
import type { Size } from '../runtime/geometry.js';
import type { ResolvedConfig } from './resolve.js';
import type { SizeRule } from './traits.js';
import type { Settings } from './settings.js';
import { readPixelLimits, readHeightWidth, readSize, square, type SizeDict } from './sizes.js';

/** A resize, and the centre crop that some size rules include. */
export interface Resizing {
  sizing: Sizing & Snap;
  crop?: Size;
  rounding?: Spec['rounding'];
}

/**
 * Returns undefined for a form of `size` that the class does not accept. `size` is lazy, since some rules ignore it.
 */
type Rule = (size: () => SizeDict, settings: Settings, resolved: ResolvedConfig) => Resizing | undefined;

function defaultRule(size: SizeDict, multipleOf?: number): Resizing | undefined {
  const { width, height, shortest_edge: shortestEdge, longest_edge: maxLongestEdge, max_width, max_height } = size;
  if (width && height) return { sizing: { width, height } };
  if (max_width && max_height) return { sizing: { fit: { width: max_width, height: max_height } } };
  if (!shortestEdge) return undefined;
  return { sizing: { shortestEdge, ...(maxLongestEdge && { maxLongestEdge }), ...(multipleOf && { multipleOf }) } };
}

function detr(size: SizeDict, multipleOf?: number): Resizing | undefined {
  return size.shortest_edge && !size.longest_edge ? undefined : defaultRule(size, multipleOf);
}

/** Multiplies `shortest_edge` by `factor`, and ignores `longest_edge`. */
function edge({ width, height, shortest_edge: side }: SizeDict, factor = 1): Resizing | undefined {
  return defaultRule(side ? { shortest_edge: Math.trunc(factor * side) } : { width, height });
}

function withSnap(resizing: Resizing | undefined, snap: Snap | false): Resizing | undefined {
  return resizing && { sizing: { ...resizing.sizing, ...snap } };
}

function heightWidthOf({ width, height }: SizeDict): Size | undefined {
  return width && height ? { width, height } : undefined;
}

/** Fits the image inside a square, and rounds both sides half to even, as Python's `round` does. */
function janus(size: SizeDict, settings: Settings): Resizing | undefined {
  const fit = heightWidthOf(size);
  return fit && fit.width === fit.height
    ? { sizing: { fit, minEdge: settings.length('min_size') }, rounding: 'torchvision' }
    : undefined;
}

const DETR_FORMS = '{shortest_edge, longest_edge}, {height, width} or {max_height, max_width}';
const EDGE_FORMS = '{shortest_edge} or {height, width}';

/** `takes` describes the accepted forms of `size`, for the error message. */
const SIZE_RULES: Record<SizeRule, { takes: string; apply: Rule }> = {
  default: { takes: 'no longest_edge alone', apply: (size) => defaultRule(size()) },
  transformersJs: {
    takes: 'any',
    apply(size, settings) {
      const snap = settings.has('size_divisor') && { roundDownTo: settings.length('size_divisor') };
      if (snap && !settings.has('size')) return { sizing: snap };
      const { shortest_edge: shortest, longest_edge: longestEdge } = size();
      // transformers.js 4.3.2 scales both up and down to `longest_edge`, so `shortest_edge` then has no effect.
      if (longestEdge) return withSnap({ sizing: { longestEdge, truncate: true } }, snap);
      return withSnap(defaultRule(size()), Boolean(shortest) && snap);
    },
  },
  edge: { takes: EDGE_FORMS, apply: (size) => edge(size()) },
  levit: { takes: EDGE_FORMS, apply: (size) => edge(size(), 256 / 224) },
  detr: { takes: DETR_FORMS, apply: (size) => detr(size()) },
  yolos: { takes: DETR_FORMS, apply: (size) => detr(size(), 16) },
  maskformer: {
    takes: DETR_FORMS,
    apply: (size, settings) =>
      withSnap(detr(size()), settings.get('size_divisor') !== 0 && { roundUpTo: settings.length('size_divisor') }),
  },
  textnet: {
    takes: '{shortest_edge}',
    apply: (size, settings) =>
      withSnap(defaultRule({ shortest_edge: size().shortest_edge }), { roundUpTo: settings.length('size_divisor') }),
  },
  glpn: { takes: 'any', apply: (_, settings) => ({ sizing: { roundDownTo: settings.length('size_divisor') } }) },
  janus: { takes: 'a square', apply: (size, settings) => janus(size(), settings) },
  area: {
    takes: 'any',
    apply: (_, settings, resolved) => ({
      sizing: {
        ...readPixelLimits(resolved, ['min_pixels', 'max_pixels']),
        multipleOf: settings.length('spatial_factor'),
      },
    }),
  },
  convnext: {
    takes: '{shortest_edge}',
    apply(size, settings) {
      const side = size().shortest_edge;
      if (!side) return undefined;
      const box = { width: side, height: side };
      return side < 384
        ? { sizing: { shortestEdge: settings.lengthBeforeCrop('crop_pct', side) }, crop: box }
        : { sizing: box };
    },
  },
  poolformer: {
    takes: EDGE_FORMS,
    apply(size, settings) {
      if (!settings.has('crop_pct')) return defaultRule(size());
      const { width, height, shortest_edge: side = width === height ? width : undefined } = size();
      const uncropped = (length?: number) => length && settings.lengthBeforeCrop('crop_pct', length);
      return defaultRule(
        side ? { shortest_edge: uncropped(side) } : { width: uncropped(width), height: uncropped(height) },
      );
    },
  },
  dpt: {
    takes: '{height, width}',
    apply(size, settings) {
      const near = heightWidthOf(size());
      const [keepAspectRatio, multipleOf] = [settings.flag('keep_aspect_ratio'), settings.length('ensure_multiple_of')];
      return near && { sizing: { near, keepAspectRatio, multipleOf } };
    },
  },
  pixtral: {
    takes: '{longest_edge} or {height, width}',
    apply(size, settings) {
      const { longest_edge: side, ...sides } = size();
      const [shrink, patch] = [heightWidthOf(side ? square(side) : sides), readHeightWidth(settings, 'patch_size')];
      if (patch.width !== patch.height) throw settings.refuse('patch_size', 'it must be a square');
      return shrink && { sizing: { shrink, roundUpTo: patch.width } };
    },
  },
  pplcnet: {
    takes: 'no longest_edge alone',
    apply(size, settings) {
      if (!settings.has('resize_short')) return defaultRule(size());
      const snap = settings.has('size_divisor') && { roundUpTo: settings.length('size_divisor') };
      return { sizing: { shortestEdge: settings.length('resize_short'), halves: 'even', ...snap } };
    },
  },
  sam: {
    takes: '{longest_edge}',
    apply(size) {
      const longestEdge = size().longest_edge;
      return longestEdge ? { sizing: { longestEdge } } : undefined;
    },
  },
  sapiens2: {
    takes: '{height, width} with do_pad',
    apply(size, settings) {
      if (!settings.flag('do_pad')) return defaultRule(size());
      const fit = heightWidthOf(size());
      return fit && { sizing: { fit }, crop: fit };
    },
  },
  vilt: {
    takes: '{shortest_edge}',
    apply(size, settings) {
      const shortestEdge = size().shortest_edge;
      if (!shortestEdge) return undefined;
      const snap = settings.has('size_divisor') && { roundDownTo: settings.length('size_divisor') };
      return {
        sizing: { shortestEdge, maxLongestEdge: Math.trunc((1333 / 800) * shortestEdge), halves: 'up', ...snap },
      };
    },
  },
  vjepa2: {
    takes: 'any',
    apply: (_, settings) => ({
      sizing: { shortestEdge: Math.floor((readHeightWidth(settings, 'crop_size').height * 256) / 224) },
    }),
  },
};

/** How a class resizes to the size under `key`. */
export function readResizing(resolved: ResolvedConfig, key = 'size'): Resizing {
  const { takes, apply } = SIZE_RULES[resolved.traits.sizeRule ?? 'default'];
  const resizing = apply(() => readSize(resolved, key), resolved.settings, resolved);
  if (!resizing) throw resolved.settings.refuse(key, `this class takes ${takes}`);
  return resizing;
}
