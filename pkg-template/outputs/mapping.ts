import { isObject } from '../runtime/arguments.js';
import { framesWasm } from '../runtime/core.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Destination, borrow, type ResultArray, type TensorLike, type TensorResult } from '../runtime/tensor.js';

/**
 * Where a source lies in its tensor: `source = (tensor - offset) / scale`. Source coordinates are those of the whole
 * upright picture, even with a `roi`. Coordinates are continuous, and 0 is the outer edge of the first pixel.
 *
 * @example
 * ```ts
 * const frame = { data: new Uint8Array(1280 * 720 * 4), width: 1280, height: 720 };
 * const mapping: Mapping = new Preprocessor(presets.yolo).runSync(frame).mapping;
 * // The frame is halved to 640 × 360, and centred in 640 × 640.
 * console.log(mapping.scaleY, mapping.offsetY, mapping.content.height); // 0.5, 140, 360
 * ```
 */
export interface Mapping {
  /** Tensor pixels for each source pixel, across. */
  scaleX: number;
  /** Tensor pixels for each source pixel, down. */
  scaleY: number;
  /** Where the source's left edge lies in the tensor. It is negative if that edge was cropped off. */
  offsetX: number;
  /** Where the source's top edge lies in the tensor. It is negative if that edge was cropped off. */
  offsetY: number;
  /** The size of the whole upright source. */
  source: Size;
  /** The tensor's size. */
  size: Size;
  /** The tensor's real pixels, as opposed to padding. For a region, they include any part outside the source. */
  content: Rect;
  /**
   * For a warp, the 6 or 9 numbers that take the source to the tensor, as OpenCV's do. The scales and offsets are then
   * not used.
   */
  transform?: number[];
  /**
   * For a warp that was then resized, the x and y that are added to the result of `transform` for dense maps. A resize
   * aligns the edges of pixels, where a warp aligns their centres.
   */
  mapShift?: number[];
}

/**
 * How `toSource` and `fromSource` read their coordinates.
 *
 * @example
 * ```ts
 * const frame = { data: new Uint8Array(1280 * 720 * 4), width: 1280, height: 720 };
 * const { mapping } = new Preprocessor(presets.yolo).runSync(frame);
 * // Each record is a box's centre, its size and a score.
 * const options: ToSourceOptions = { format: 'cxcywh', stride: 5 };
 * console.log(toSource(mapping, [320, 320, 20, 10, 0.5], options)); // 620, 350, 660, 370, 0.5
 * ```
 */
export interface ToSourceOptions {
  /**
   * What each record starts with: a point, a box's two corners, or its centre and size, which are corners in the
   * source. Default `'xy'`, but a stride above 3 needs one. Under a transform, a box becomes the upright one around it.
   */
  format?: 'xy' | 'cxcywh' | 'xyxy';
  /** The length of a record, whose other numbers are copied. For a tensor it is the last axis. */
  stride?: number;
  /** Whether to clamp to the source or the tensor that they go to. Default true. */
  clip?: boolean;
  /**
   * What the coordinates in the tensor count: its pixels, the default, or fractions of the mapping's `content`, which
   * leaves the padding out.
   */
  units?: 'pixel' | 'fraction';
}

/**
 * Maps points or boxes in a tensor back to its source. They are a flat list, or a tensor with a record in each row.
 *
 * @example
 * ```ts
 * const frame = { data: new Uint8Array(1280 * 720 * 4), width: 1280, height: 720 };
 * const { mapping } = new Preprocessor(presets.yolo).runSync(frame);
 * // The centre of the tensor is the centre of the frame.
 * console.log(toSource(mapping, [320, 320])); // 640, 360
 * ```
 */
export function toSource(
  mapping: Mapping,
  coords: ArrayLike<number> | TensorLike,
  options: ToSourceOptions = {},
): ResultArray<'float32'> {
  return mapCoordinates(mapping, coords, options, true);
}

/**
 * Undoes `toSource`: maps points or corner boxes in a source to its tensor.
 *
 * @example
 * ```ts
 * const frame = { data: new Uint8Array(1280 * 720 * 4), width: 1280, height: 720 };
 * const { mapping } = new Preprocessor(presets.yolo).runSync(frame);
 * console.log(fromSource(mapping, [620, 350, 660, 370], { format: 'cxcywh' })); // 320, 320, 20, 10
 * ```
 */
export function fromSource(
  mapping: Mapping,
  coords: ArrayLike<number> | TensorLike,
  options: ToSourceOptions = {},
): ResultArray<'float32'> {
  return mapCoordinates(mapping, coords, options, false);
}

function mapCoordinates(
  mapping: Mapping,
  coords: ArrayLike<number> | TensorLike,
  options: ToSourceOptions,
  isToSource: boolean,
): ResultArray<'float32'> {
  const tensor = isObject(coords) && 'dims' in coords ? borrow('coords', coords as TensorLike) : undefined;
  return new Float32Array(framesWasm.call((core) => core.mapCoordinates(mapping, tensor, coords, options, isToSource)));
}

/**
 * A `[B, H, W]` mask that is 1 on real pixels and 0 on padding, as DETR takes it.
 *
 * @example
 * ```ts
 * const prep = new Preprocessor({ pad: { width: 3, height: 1, align: 'top-left' } });
 * const { mapping } = prep.runSync({ data: new Uint8Array(2 * 4), width: 2, height: 1 });
 * console.log(pixelMask([mapping]).data); // 1n, 1n, 0n
 * ```
 */
export function pixelMask(mappings: readonly Mapping[]): TensorResult<'int64'> {
  const mask = new Destination('int64');
  framesWasm.call((core) => core.pixelMask(mappings, mask.allocate));
  return mask.result;
}

/** @internal A copy that the caller may keep or change. */
export function copyMapping(mapping: Mapping): Mapping {
  return { ...mapping, source: { ...mapping.source }, size: { ...mapping.size }, content: { ...mapping.content } };
}
