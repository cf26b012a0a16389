import { framesWasm } from '../runtime/core.js';
import type { Rect } from '../runtime/geometry.js';
import type { OutArray } from '../runtime/tensor.js';
import type { YuvOptions } from '../sources/types.js';
import type { OutputType } from './spec.js';

/**
 * A part of the upright source. A `Rect` is whole pixels, may overhang, and goes through the whole spec. If the spec's
 * resize has a `width` and a `height`, the others take its place:
 *
 * - `box` is x0, y0, x1, y1 inside the source, as in Pillow's `resize(size, box=…)`.
 * - `transform` is 6 or 9 numbers, from source to tensor, as `cv2.warpAffine` and `warpPerspective` take them.
 * - `quad` is 4 corners, clockwise from the top left, which go to (0, 0), (w, 0), (w, h) and (0, h).
 *
 * Under any other size rule, or none, a region is cut out at its own size and then goes through the whole spec. A `box`
 * is rounded to a `Rect`, as in Pillow's `crop`, and a `quad` is warped to the longer of each two opposite sides, as in
 * PaddleOCR. A `transform` has no size of its own, and is refused. The warp to a quad's own size gives 8-bit pixels, by
 * the spec's `filter` or the closest that warps have.
 *
 * As in OpenCV, the order of a quad's corners is not checked, and a warp's whole coordinates are the centres of pixels.
 * A box counts from their edges. Kinds may be mixed, but all must become one size. Other keys, such as a score, are
 * ignored.
 *
 * @example
 * ```ts
 * const regions: Region[] = [{ box: [0.5, 0, 6.25, 4] }, { quad: [1, 0, 7, 1, 6, 5, 0, 4] }];
 * const prep = new Preprocessor({ resize: { width: 32, height: 16 } });
 * const { dims } = await prep.runRegions({ data: new Uint8Array(8 * 8 * 4), width: 8, height: 8 }, regions);
 * console.log(dims); // [2, 3, 16, 32]
 * ```
 */
export type Region = Rect | { box: ArrayLike<number> } | { transform: ArrayLike<number> } | { quad: ArrayLike<number> };

/**
 * Options for `runRegions`.
 *
 * @example
 * ```ts
 * const options: RegionOptions = { value: 114 };
 * const pixel = { data: Uint8Array.of(9), width: 1, height: 1, channels: 1 } as const;
 * const overhanging = { x: -1, y: 0, width: 2, height: 1 };
 * console.log((await new Preprocessor({ color: 'gray' }).runRegions(pixel, [overhanging], options)).data); // 114, 9
 * ```
 */
export interface RegionOptions<T extends OutputType = 'float32'> extends YuvOptions {
  /** What lies outside the source: `'constant'` (the default) is `value`, and `'edge'` is the nearest pixel. */
  border?: 'constant' | 'edge';
  /** A pixel value from 0 to 255, or one for each channel in output order unless the spec is grey. Default 0. */
  value?: number | ArrayLike<number>;
  /** An array of the result's exact type and length, to be filled in place of a new one. */
  out?: OutArray<T>;
}

/**
 * The rotation, scale and shift that take the points `from` closest to the points `to`, as scikit-image's
 * `SimilarityTransform` finds them. Both are x, y pairs, and the result is the 6 numbers of a `transform`.
 *
 * @example
 * ```ts
 * console.log(similarityTransform([0, 0, 1, 0], [5, 5, 7, 5])); // [2, 0, 5, 0, 2, 5]
 * ```
 */
export function similarityTransform(from: ArrayLike<number>, to: ArrayLike<number>): number[] {
  return framesWasm.call((core) => core.similarityTransform(from, to));
}
