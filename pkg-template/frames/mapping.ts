import { callFrames } from '../runtime/core.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Destination, type ResultArray, type TensorResult } from '../runtime/tensor.js';

/**
 * `source = (tensor - offset) / scale`, in the whole upright source. Coordinates are continuous, 0 at a pixel's edge.
 */
export interface Mapping {
  scaleX: number;
  scaleY: number;
  offsetX: number;
  offsetY: number;
  source: Size;
  /** The tensor's size. */
  size: Size;
  /** The tensor's real pixels, as opposed to padding. */
  content: Rect;
}

/** How `toSource` reads its coordinates. */
export interface ToSourceOptions {
  /**
   * `'xy'` (the default) covers points and corner boxes. `'cxcywh'` boxes come back as corners. With a `stride`,
   * `'xyxy'` maps both corners.
   */
  format?: 'xy' | 'cxcywh' | 'xyxy';
  /** The length of a record that starts with one point or box. Its other fields are copied. */
  stride?: number;
  /** Whether to clamp to the source. Default true. */
  clip?: boolean;
}

/** Maps points or boxes in a tensor back to its source. */
export function toSource(
  mapping: Mapping,
  coords: ArrayLike<number>,
  options: ToSourceOptions = {},
): ResultArray<'float32'> {
  return new Float32Array(callFrames((core) => core.toSource(mapping, coords, options)));
}

/** A `[B, H, W]` mask that is 1 on real pixels and 0 on padding, as DETR takes it. */
export function pixelMask(mappings: readonly Mapping[]): TensorResult<'int64'> {
  const mask = new Destination('int64');
  callFrames((core) => core.pixelMask(mappings, mask.allocate));
  return mask.result;
}

/** @internal A copy that the caller may keep or change. */
export function copyMapping(mapping: Mapping): Mapping {
  return { ...mapping, source: { ...mapping.source }, size: { ...mapping.size }, content: { ...mapping.content } };
}
