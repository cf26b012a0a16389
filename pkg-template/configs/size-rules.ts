// From the `size` of a transformers config to a `Sizing`, by each class's rule.
import type { Sizing, Snap, Spec } from '../frames/spec.js';
import type { Size } from '../runtime/geometry.js';
import type { Reading } from './reading.js';
import type { SizeRule } from './row.js';
import type { Settings } from './settings.js';
import { readArea, readBox, readSize, square, type Edges } from './sizes.js';

/** A resize, and the crop that is part of it. */
export interface Resizing {
  sizing: Sizing & Snap;
  crop?: Size;
  rounding?: Spec['rounding'];
}

/** A rule gives nothing for a form of `size` that its class does not take. */
type Rule = (size: () => Edges, settings: Settings, reading: Reading) => Resizing | undefined;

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

/** A shortest edge times `factor`, with no regard for a longest one. */
function edge({ width, height, shortest_edge: side }: Edges, factor = 1): Resizing | undefined {
  return shared(side ? { shortest_edge: Math.trunc(factor * side) } : { width, height });
}

function snapped(resizing: Resizing | undefined, snap: Snap | false): Resizing | undefined {
  return resizing && { sizing: { ...resizing.sizing, ...snap } };
}

function boxOf({ width, height }: Edges): Size | undefined {
  return width && height ? { width, height } : undefined;
}

/** The longer side is a square's, and both are rounded as by Python's `round`. */
function janus(size: Edges, settings: Settings): Resizing | undefined {
  const fit = boxOf(size);
  return fit && fit.width === fit.height
    ? { sizing: { fit, minEdge: settings.length('min_size') }, rounding: 'torchvision' }
    : undefined;
}

const DETR_FORMS = '{shortest_edge, longest_edge}, {height, width} or {max_height, max_width}';
const EDGE_FORMS = '{shortest_edge} or {height, width}';

const SIZE_RULES: Record<SizeRule, { takes: string; apply: Rule }> = {
  shared: { takes: 'no longest_edge alone', apply: (size) => shared(size()) },
  base: {
    takes: 'any',
    apply(size, settings) {
      const snap = settings.has('size_divisor') && { roundDownTo: settings.length('size_divisor') };
      if (snap && !settings.has('size')) return { sizing: snap };
      const { shortest_edge: shortest, longest_edge: longestEdge } = size();
      // transformers.js 4.3.2 scales up to a longest edge as well as down, so a shortest edge beside it has no say.
      if (longestEdge) return snapped({ sizing: { longestEdge, truncate: true } }, snap);
      return snapped(shared(size()), Boolean(shortest) && snap);
    },
  },
  edge: { takes: EDGE_FORMS, apply: (size) => edge(size()) },
  levit: { takes: EDGE_FORMS, apply: (size) => edge(size(), 256 / 224) },
  detr: { takes: DETR_FORMS, apply: (size) => detr(size()) },
  yolos: { takes: DETR_FORMS, apply: (size) => detr(size(), 16) },
  maskformer: {
    takes: DETR_FORMS,
    apply: (size, settings) =>
      snapped(detr(size()), settings.get('size_divisor') !== 0 && { roundUpTo: settings.length('size_divisor') }),
  },
  textnet: {
    takes: '{shortest_edge}',
    apply: (size, settings) =>
      snapped(shared({ shortest_edge: size().shortest_edge }), { roundUpTo: settings.length('size_divisor') }),
  },
  glpn: { takes: 'any', apply: (_, settings) => ({ sizing: { roundDownTo: settings.length('size_divisor') } }) },
  janus: { takes: 'a square', apply: (size, settings) => janus(size(), settings) },
  area: {
    takes: 'any',
    apply: (_, settings, reading) => ({
      sizing: { ...readArea(reading, ['min_pixels', 'max_pixels']), multipleOf: settings.length('spatial_factor') },
    }),
  },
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
  poolformer: {
    takes: EDGE_FORMS,
    apply(size, settings) {
      if (!settings.has('crop_pct')) return shared(size());
      const { width, height, shortest_edge: side = width === height ? width : undefined } = size();
      const before = (length?: number) => length && settings.beforeCrop('crop_pct', length);
      return shared(side ? { shortest_edge: before(side) } : { width: before(width), height: before(height) });
    },
  },
  dpt: {
    takes: '{height, width}',
    apply(size, settings) {
      const near = boxOf(size());
      const [keepAspectRatio, multipleOf] = [settings.flag('keep_aspect_ratio'), settings.length('ensure_multiple_of')];
      return near && { sizing: { near, keepAspectRatio, multipleOf } };
    },
  },
  pixtral: {
    takes: '{longest_edge} or {height, width}',
    apply(size, settings) {
      const { longest_edge: side, ...sides } = size();
      const [shrink, patch] = [boxOf(side ? square(side) : sides), readBox(settings, 'patch_size')];
      if (patch.width !== patch.height) throw settings.refuse('patch_size', 'it must be a square');
      return shrink && { sizing: { shrink, roundUpTo: patch.width } };
    },
  },
  pplcnet: {
    takes: 'no longest_edge alone',
    apply(size, settings) {
      if (!settings.has('resize_short')) return shared(size());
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
      if (!settings.flag('do_pad')) return shared(size());
      const fit = boxOf(size());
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
      sizing: { shortestEdge: Math.floor((readBox(settings, 'crop_size').height * 256) / 224) },
    }),
  },
};

/** How a class resizes to the size under `key`. */
export function readResizing(reading: Reading, key = 'size'): Resizing {
  const { takes, apply } = SIZE_RULES[reading.row.sizeRule ?? 'shared'];
  const resizing = apply(() => readSize(reading, key), reading.settings, reading);
  if (!resizing) throw reading.settings.refuse(key, `this class takes ${takes}`);
  return resizing;
}
