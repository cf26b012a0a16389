import type { TensorFilter } from '../frames/maps.js';
import type { Resampling } from '../generated/core.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Destination, allocate, bytesOf, type Borrowed, type DType, type TensorResult } from '../runtime/tensor.js';
import { resizedGeoreference } from './georeference.js';
import { checkRaster, checkRead } from './raster.js';
import { publicRead, readWindow, type OwnRead } from './reads.js';
import type { Raster } from './types.js';

/**
 * How `resampleRaster` resizes.
 *
 * @example
 * ```ts
 * const options: ResampleOptions = { filter: 'bilinear', nodata: 65535 };
 * const band = rasterFromTensor({ data: Uint16Array.of(8, 65535), dims: [1, 2] });
 * const finer = resampleRaster(band, { width: 4, height: 1 }, options);
 * console.log((await finer.read({ x: 0, y: 0, width: 4, height: 1 })).data); // 8, 8, 8, 65535
 * ```
 */
export interface ResampleOptions {
  /**
   * Default `'bilinear'`, or `'nearest-exact'` when it is read as the mask of a scene. The nearest filters keep the
   * element type, and the others give float32.
   */
  filter?: TensorFilter;
  /** The value of missing pixels, which may be NaN. They are left out of each weighted sum. Default: the raster's. */
  nodata?: number;
}

/**
 * A raster over the same ground at another resolution. Each read is worked out when it is asked for, and equals that
 * window of `interpolate`.
 *
 * @example
 * ```ts
 * const fine = rasterFromTensor({ data: Uint16Array.of(1, 2, 3, 4), dims: [1, 4] });
 * const coarse = rasterFromTensor({ data: Uint16Array.of(0, 8), dims: [1, 2] });
 * const tiles = new TileDataset([{ image: [fine, resampleRaster(coarse, fine)] }], [{ x: 0, y: 0, width: 4, height: 1 }]);
 * console.log((await tiles.get(0)).image.data); // 1, 2, 3, 4, 0, 2, 6, 8
 * ```
 */
export function resampleRaster(raster: Raster, size: Size, options: ResampleOptions = {}): Raster {
  const source = checkRaster('raster', raster);
  // `size` may well be another raster, so only its sides are taken.
  const sides = isObject(size) ? { width: size.width, height: size.height } : size;
  const { filter, nodata = source.nodata } = checkOptions(options, ['filter', 'nodata']);
  const resamplingFor = (isMask?: boolean): Resampling => {
    const byDefault = isMask ? 'nearest-exact' : 'bilinear';
    return { source, size: sides, options: { filter: filter === undefined ? byDefault : filter, nodata } };
  };
  call((core) => core.checkResampling(resamplingFor()));
  const shape = { ...sides, bands: source.bands };

  /** Makes a window that one read of the source serves. */
  const readPart: OwnRead = async (part, { bands, isMask, signal }) => {
    const [resampling, result] = [resamplingFor(isMask), new Destination<DType>('float32')];
    const take = (pixels: Borrowed, isNarrowed?: boolean) => {
      const count = isNarrowed ? bands!.length : source.bands;
      call((core) => core.resamplePart(resampling, part, count, pixels, result.allocate));
    };
    const window = call((core) => core.sourceOfPart(resampling, part));
    await readWindow({ name: 'raster.read()', source: raster, window, bands, isMask, signal, take });
    return result.result;
  };

  const read: OwnRead = async (given, wishes) => {
    const window = checkRead(shape, given);
    const parts = call((core) => core.resampledParts(resamplingFor(), window));
    return parts.length === 1 ? readPart(window, wishes) : joinParts(window, parts, (part) => readPart(part, wishes));
  };
  const georeference = resizedGeoreference(raster.georeference, source, shape);
  const known = { ...(nodata !== undefined && { nodata }), ...(georeference && { georeference }) };
  return { ...shape, ...known, read: publicRead(read, raster) };
}

/** Reads the `parts` of a window one after another, into one tensor. */
async function joinParts(
  window: Rect,
  parts: Rect[],
  readPart: (part: Rect) => Promise<TensorResult<DType>>,
): Promise<TensorResult<DType>> {
  let whole: TensorResult<DType> | undefined;
  for (const part of parts) {
    const { type, data, dims } = await readPart(part);
    whole ??= allocate(type, [dims[0], window.height, window.width]);
    const [from, into, element] = [bytesOf(data), bytesOf(whole.data), data.BYTES_PER_ELEMENT];
    const length = part.width * element;
    for (let line = 0; line < dims[0] * part.height; line++) {
      const row = Math.floor(line / part.height) * window.height + part.y - window.y + (line % part.height);
      into.set(from.subarray(line * length, (line + 1) * length), (row * window.width + part.x - window.x) * element);
    }
  }
  return whole!;
}
