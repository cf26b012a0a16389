// Dense maps: resizing them, and taking them between a tensor and its source.
import { checkOptions } from '../runtime/arguments.js';
import { framesWasm, type FramesCore } from '../runtime/core.js';
import type { Size } from '../runtime/geometry.js';
import {
  allocate,
  borrow,
  bytesOf,
  checkApart,
  type Borrowed,
  type DType,
  type OutArray,
  type TensorLike,
  type TensorOf,
  type TensorResult,
} from '../runtime/tensor.js';
import type { Mapping } from './mapping.js';

/**
 * A filter for tensors, named as torch names it. The two nearest ones copy elements, and the others work in float32.
 *
 * @example
 * ```ts
 * const filter: TensorFilter = 'area';
 * console.log(interpolate({ data: Uint8Array.of(1, 2), dims: [1, 2] }, { width: 1, height: 1 }, { filter }).data); // 1.5
 * ```
 */
export type TensorFilter = 'nearest' | 'nearest-exact' | 'bilinear' | 'bicubic' | 'area';

/** The filters that copy elements. */
type Nearest = 'nearest' | 'nearest-exact';
/** The filters that give float32. */
type Smooth = Exclude<TensorFilter, Nearest>;

/**
 * How `interpolate` resizes. The defaults are those of `F.interpolate(mode='bilinear')`.
 *
 * @example
 * ```ts
 * const options: InterpolateOptions = { alignCorners: true };
 * console.log(interpolate({ data: Uint8Array.of(0, 6), dims: [1, 2] }, { width: 4, height: 1 }, options).data); // 0, 2, 4, 6
 * ```
 */
export interface InterpolateOptions {
  /** Whose resize to reproduce. Default `'torch-f32'`; both of the others are `cv2.resize` on float32. */
  like?: 'torch-f32' | 'opencv' | 'opencv-f32';
  /** Default `'bilinear'`. */
  filter?: TensorFilter;
  /** For torch's bilinear and bicubic filters: whether they widen as they shrink. Default false. */
  antialias?: boolean;
  /** For the same: whether the centres of the corner samples stay in place. Default false. */
  alignCorners?: boolean;
  /** An array of the result's exact type and length, to be filled in place of a new one. */
  out?: OutArray<DType>;
}

/**
 * Resizes the last two axes of any tensor. The nearest filters keep its element type, and the others give float32.
 *
 * @example
 * ```ts
 * const row = { data: Int32Array.of(0, 8), dims: [1, 2] };
 * console.log(interpolate(row, { width: 4, height: 1 }).data); // 0, 2, 6, 8
 * console.log(interpolate(row, { width: 4, height: 1 }, { filter: 'nearest' }).type); // 'int32'
 * ```
 */
export function interpolate(
  tensor: TensorLike,
  size: Size,
  options?: InterpolateOptions & { filter?: Smooth },
): TensorResult;
export function interpolate<T extends TensorLike>(
  tensor: T,
  size: Size,
  options: InterpolateOptions & { filter: Nearest },
): TensorOf<T>;
export function interpolate(tensor: TensorLike, size: Size, options?: InterpolateOptions): TensorResult<DType>;
export function interpolate(tensor: TensorLike, size: Size, options?: InterpolateOptions): TensorResult<DType> {
  const { out, ...settings } = checkOptions(options, ['like', 'filter', 'antialias', 'alignCorners', 'out']);
  return resample(tensor, out, (core, input, allocate) => core.interpolate(input, size, settings, allocate));
}

/**
 * How `mapToSource` samples, and what it keeps.
 *
 * @example
 * ```ts
 * const { mapping } = new Preprocessor({}).runSync({ data: new Uint8Array(4 * 4), width: 4, height: 1 });
 * const options: MapToSourceOptions = { reduce: { above: 1 } };
 * console.log(mapToSource(mapping, { data: Float32Array.of(0, 8), dims: [1, 2] }, options).data); // 0, 1, 1, 1
 * ```
 */
export interface MapToSourceOptions {
  /**
   * Default `'bilinear'` for floats or with `reduce`, and `'nearest-exact'` for int32, int64 and bool. Other integers
   * need one. The nearest filters keep the element type.
   */
  filter?: TensorFilter;
  /** Whether the centres of the map's corners are those of the tensor's, as in `F.interpolate`. Default false. */
  alignCorners?: boolean;
  /** The result where the tensor did not see the source. Default 0, or 65535 for labels: an argmax, int32 or int64. */
  fill?: number;
  /**
   * `'argmax'` reduces axis -3, of two classes or more, to uint16 labels. The first of ties wins, and NaN counts as
   * infinity. `{ above }` gives uint8 0 and 1. Neither holds the floats at full size.
   */
  reduce?: 'argmax' | { above: number };
  /** An array of the result's exact type and length, to be filled in place of a new one. */
  out?: OutArray<DType>;
}

/**
 * Takes a model's dense output, `[..., h, w]` at any resolution, to `[..., H, W]` at the size of the source. Padding
 * never bleeds in. Each source pixel's centre is sampled with torch's weights. Under a mapping's `transform` it is
 * OpenCV's warp with `BORDER_REPLICATE`, which has no `'area'` and only one nearest filter.
 *
 * @example
 * ```ts
 * const frame = { data: new Uint8Array(1280 * 720 * 4), width: 1280, height: 720 };
 * const { mapping } = new Preprocessor(presets.yolo).runSync(frame);
 * const logits = { data: new Float32Array(19 * 160 * 160), dims: [1, 19, 160, 160] };
 * const { type, dims } = mapToSource(mapping, logits, { reduce: 'argmax' });
 * console.log(type, dims); // 'uint16', [1, 720, 1280]
 * ```
 */
export function mapToSource<T extends TensorLike & ({ data: Int32Array | BigInt64Array } | { type: 'bool' })>(
  mapping: Mapping,
  tensor: T,
  options?: MapToSourceOptions & { filter?: undefined; reduce?: undefined },
): TensorOf<T>;
export function mapToSource(
  mapping: Mapping,
  tensor: TensorLike,
  options?: MapToSourceOptions & { filter?: Smooth; reduce?: undefined },
): TensorResult;
export function mapToSource(
  mapping: Mapping,
  tensor: TensorLike,
  options: MapToSourceOptions & { reduce: 'argmax' },
): TensorResult<'uint16'>;
export function mapToSource(
  mapping: Mapping,
  tensor: TensorLike,
  options: MapToSourceOptions & { reduce: { above: number } },
): TensorResult<'uint8'>;
export function mapToSource<T extends TensorLike>(
  mapping: Mapping,
  tensor: T,
  options: MapToSourceOptions & { filter: Nearest; reduce?: undefined },
): TensorOf<T>;
export function mapToSource(mapping: Mapping, tensor: TensorLike, options?: MapToSourceOptions): TensorResult<DType>;
export function mapToSource(mapping: Mapping, tensor: TensorLike, options?: MapToSourceOptions): TensorResult<DType> {
  const { out, ...settings } = checkOptions(options, ['filter', 'alignCorners', 'fill', 'reduce', 'out']);
  return resample(tensor, out, (core, input, allocate) => core.mapToSource(mapping, input, settings, allocate));
}

/**
 * How `mapFromSource` samples.
 *
 * @example
 * ```ts
 * const prep = new Preprocessor({ pad: { width: 3, height: 1, align: 'top-left' } });
 * const { mapping } = prep.runSync({ data: new Uint8Array(2 * 4), width: 2, height: 1 });
 * const options: MapFromSourceOptions = { dtype: 'int64', fill: -100 };
 * console.log(mapFromSource(mapping, { data: Uint8Array.of(3, 7), dims: [1, 2] }, options).data); // 3n, 7n, -100n
 * ```
 */
export interface MapFromSourceOptions {
  /** Default `'nearest-exact'`. */
  filter?: TensorFilter;
  /** The result on padding, and outside the source. Default 0. */
  fill?: number;
  /** The result's element type, by default the input's. An integer type takes the nearest value that it has. */
  dtype?: DType;
  /** An array of the result's exact type and length, to be filled in place of a new one. */
  out?: OutArray<DType>;
}

/**
 * Takes a label mask or another map, `[..., H, W]` at the size of the source, to the size of the tensor.
 *
 * @example
 * ```ts
 * const prep = new Preprocessor({ resize: { width: 4, height: 1 } });
 * const { mapping } = prep.runSync({ data: new Uint8Array(2 * 4), width: 2, height: 1 });
 * console.log(mapFromSource(mapping, { data: Uint8Array.of(3, 7), dims: [1, 2] }).data); // 3, 3, 7, 7
 * ```
 */
export function mapFromSource<T extends TensorLike>(
  mapping: Mapping,
  tensor: T,
  options?: MapFromSourceOptions & { dtype?: undefined },
): TensorOf<T>;
export function mapFromSource<T extends DType = DType>(
  mapping: Mapping,
  tensor: TensorLike,
  options?: MapFromSourceOptions & { dtype?: T },
): TensorResult<T>;
export function mapFromSource(
  mapping: Mapping,
  tensor: TensorLike,
  options?: MapFromSourceOptions,
): TensorResult<DType> {
  const { out, ...settings } = checkOptions(options, ['filter', 'fill', 'dtype', 'out']);
  return resample(tensor, out, (core, input, allocate) => core.mapFromSource(mapping, input, settings, allocate));
}

/** Runs `action`, which chooses the dims and the element type of its result, and then fills it. */
function resample(
  tensor: TensorLike,
  out: unknown,
  action: (core: FramesCore, input: Borrowed, allocate: (dims: number[], type?: string) => Uint8Array) => void,
): TensorResult<DType> {
  const input = borrow('tensor', tensor);
  let result!: TensorResult<DType>;
  framesWasm.call((core) =>
    action(core, input, (dims, type) => {
      result = allocate(type as DType, dims, out);
      checkApart(input.name, input.bytes, result.data);
      return bytesOf(result.data);
    }),
  );
  return result;
}
