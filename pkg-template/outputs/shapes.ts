// What a mask shows: its outlines, and its picture.
import { coreWasm } from '../runtime/core.js';
import { allocateImageData } from '../runtime/image-data.js';
import { borrow, bytesOf, type ResultArray, type TensorLike } from '../runtime/tensor.js';

/**
 * Which shapes `findShapes` gives, and how it grows their quads.
 *
 * @example
 * ```ts
 * const options: ShapeOptions = { above: 0.3, expand: 2 };
 * const [{ quad }] = findShapes({ data: new Float32Array(9).fill(0.4), dims: [3, 3] }, options);
 * console.log(quad); // -1, -1, 3, -1, 3, 3, -1, 3
 * ```
 */
export interface ShapeOptions {
  /** The value that a pixel of a shape is above. Default 0.5. */
  above?: number;
  /** The least `area` of a shape that is kept. Default 0. */
  minArea?: number;
  /**
   * The unclip ratio of DB text detectors: each side of the quad moves outwards by this times its area over its
   * perimeter. Default 0. At most 100.
   */
  expand?: number;
  /** Whether shapes first grow by a pixel to the right and downwards, as with RapidOCR's `use_dilation`. */
  dilate?: boolean;
  /**
   * Whether `expand` rounds to whole pixels, as pyclipper does in PaddleOCR and RapidOCR. Without it, corners are
   * within 2 pixels of theirs.
   */
  round?: boolean;
}

/**
 * A connected part of a map, with its holes filled. Coordinates are the indices of the map's pixels.
 *
 * @example
 * ```ts
 * const [shape]: Shape[] = findShapes({ data: Uint8Array.of(0, 1, 1, 1, 0, 1, 1, 1), dims: [2, 4] });
 * console.log(shape.area, shape.score); // 2, 1
 * ```
 */
export interface Shape {
  /** The x, y pairs of its outline, as `cv2.findContours` gives them with `RETR_EXTERNAL` and `CHAIN_APPROX_SIMPLE`. */
  contour: ResultArray<'int32'>;
  /** The corners of its `cv2.minAreaRect`, clockwise from the top of its leftmost side, and grown by `expand`. */
  quad: ResultArray<'float32'>;
  /** Its `cv2.contourArea`. */
  area: number;
  /** The mean of the map over the pixels whose centres are in that rectangle, before it is grown. NaN counts as 0. */
  score: number;
}

/**
 * The shapes of a mask or a map of probabilities that is one plane, `[..., h, w]`. They come in OpenCV's order, which is
 * from the bottom up.
 *
 * @example
 * ```ts
 * const [{ contour }] = findShapes({ data: Uint8Array.of(0, 1, 1, 1, 0, 1, 1, 1), dims: [2, 4] });
 * console.log(contour); // 1, 0, 1, 1, 3, 1, 3, 0
 * ```
 */
export function findShapes(map: TensorLike, options: ShapeOptions = {}): Shape[] {
  const input = borrow('map', map);
  const { points, spans, quads, areas, scores } = coreWasm.call((core) => core.findShapes(input, options));
  return Array.from(areas, (area, i) => ({
    contour: points.slice(2 * spans[2 * i], 2 * spans[2 * i + 1]),
    quad: quads.slice(8 * i, 8 * i + 8),
    area,
    score: scores[i],
  }));
}

/**
 * How `maskToImageData` colours a mask: by one of these.
 *
 * @example
 * ```ts browser
 * const options: MaskImageOptions = { palette: [0, 0, 0, 0, 255, 0, 0, 128] };
 * console.log(maskToImageData({ data: Uint16Array.of(1, 0), dims: [1, 2] }, options).data); // 255, 0, 0, 128, 0, 0, 0, 0
 * ```
 */
export interface MaskImageOptions {
  /**
   * `[r, g, b]` or `[r, g, b, a]`, whose alpha the mask scales. Default white. Floats are clamped to 0 to 1. Integers
   * must be 0, 1 or 65535, for no class, but a uint8 mask with a higher value is taken as levels of 0 to 255.
   */
  color?: ArrayLike<number>;
  /** A flat list of r, g, b and a for each label. Labels that have none are transparent. */
  palette?: ArrayLike<number>;
}

/**
 * A mask, a matte or a map of labels that is one plane, `[..., h, w]`, as a picture to draw. It needs a browser. An
 * empty mask gives transparent pixels.
 *
 * @example
 * ```ts browser
 * const image = maskToImageData({ data: Float32Array.of(0, 0.2), dims: [1, 2] }, { color: [0, 255, 0] });
 * console.log(image.data); // 0, 255, 0, 0, 0, 255, 0, 51
 * ```
 */
export function maskToImageData(mask: TensorLike, options: MaskImageOptions = {}): ImageData {
  const input = borrow('mask', mask);
  let image: ImageData;
  // An `ImageData` cannot be empty, but the mask of a box may be. It becomes transparent pixels.
  const allocate = ([height, width]: number[]) =>
    bytesOf((image = allocateImageData('maskToImageData', width || 1, height || 1)).data);
  coreWasm.call((core) => core.maskToRgba(input, options, allocate));
  return image!;
}
