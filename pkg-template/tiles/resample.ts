import type { TensorFilter } from '../outputs/maps.js';
import type { Resampling } from '../generated/core.js';
import { checkOptions, isObject } from '../runtime/arguments.js';
import { coreWasm } from '../runtime/core.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Destination, allocate, bytesOf, type DType, type TensorResult } from '../runtime/tensor.js';
import { resizedGeoreference } from './georeference.js';
import { checkRead } from './raster.js';
import { builtInRaster, checkRaster, readWindow, type BuiltInRead } from './reads.js';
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
  /**
   * The value of missing pixels, which may be NaN. They are left out of each weighted sum. Default: the raster's. A
   * pixel is missing if it has no valid neighbour, or for `'bicubic'` if those carry under half of the weight.
   */
  nodata?: number;
}

/**
 * A raster over the same ground at another resolution. Each read is computed when it is asked for, and equals that
 * window of `interpolate`. Its `georeference` is scaled to match.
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
    const defaultFilter = isMask ? 'nearest-exact' : 'bilinear';
    return { source, size: sides, options: { filter: filter === undefined ? defaultFilter : filter, nodata } };
  };
  coreWasm.call((core) => core.checkResampling(resamplingFor()));
  const shape = { ...sides, bands: source.bands };

  /** Resamples a window that is small enough to need only one read of the source. */
  const readPart: BuiltInRead = (part, context) => {
    const resampling = resamplingFor(context.isMask);
    const window = coreWasm.call((core) => core.sourceOfPart(resampling, part));
    return readWindow(source, window, context, (pixels, isSubset) => {
      const [bands, output] = [isSubset ? context.bands!.length : source.bands, new Destination<DType>('float32')];
      coreWasm.call((core) => core.resamplePart(resampling, part, bands, pixels, output.allocate));
      return output.result;
    });
  };

  const read: BuiltInRead = async (given, context) => {
    const window = checkRead(shape, given);
    const parts = coreWasm.call((core) => core.resampledParts(resamplingFor(), window));
    return parts.length === 1 ? readPart(window, context) : joinParts(window, parts, (part) => readPart(part, context));
  };
  const georeference = resizedGeoreference(raster.georeference, source, shape);
  const known = { ...(nodata !== undefined && { nodata }), ...(georeference && { georeference }) };
  return builtInRaster({ ...shape, ...known }, read);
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
    const [from, into, elementBytes] = [bytesOf(data), bytesOf(whole.data), data.BYTES_PER_ELEMENT];
    const rowBytes = part.width * elementBytes;
    for (let line = 0; line < dims[0] * part.height; line++) {
      const row = Math.floor(line / part.height) * window.height + part.y - window.y + (line % part.height);
      into.set(
        from.subarray(line * rowBytes, (line + 1) * rowBytes),
        (row * window.width + part.x - window.x) * elementBytes,
      );
    }
  }
  return whole!;
}
