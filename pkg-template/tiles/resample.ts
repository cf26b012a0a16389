import type { TensorFilter } from '../frames/maps.js';
import type { Resampling } from '../generated/core.js';
import { checkFunction, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { copySettings } from '../runtime/settings.js';
import { Destination, allocate, bytesOf, type Borrowed, type DType, type TensorResult } from '../runtime/tensor.js';
import { resizedGeoreference } from './georeference.js';
import { checkRead } from './raster.js';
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
  /** Default `'bilinear'`. The nearest filters keep the element type, and the others give float32. */
  filter?: TensorFilter;
  /** The stored value of missing pixels, which may be NaN. They are left out of each weighted sum. */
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
  const source = call((core) => core.rasterShape('raster', raster));
  checkFunction('raster.read', raster.read);
  // `size` may well be another raster, so only its sides are taken.
  const sides = isObject(size) ? { width: size.width, height: size.height } : size;
  const resampling: Resampling = { source, size: sides, options: copySettings(options) };
  call((core) => core.checkResampling(resampling));
  const shape = { ...sides, bands: source.bands };

  /** Makes as many of a window's first rows as one read of the source serves. */
  const readPart: OwnRead = async (rows, { bands, signal }) => {
    const { window, source: sourceWindow } = call((core) => core.firstPart(resampling, rows));
    const part = new Destination<DType>('float32');
    const take = (pixels: Borrowed, isNarrowed?: boolean) => {
      const count = isNarrowed ? bands!.length : source.bands;
      call((core) => core.resamplePart(resampling, window, count, pixels, part.allocate));
    };
    await readWindow({ name: 'raster.read()', source: raster, window: sourceWindow, bands, signal, take });
    return part.result;
  };

  const read: OwnRead = async (given, wishes) => {
    const window = checkRead(shape, given);
    return joinParts(window, (rows) => readPart(rows, wishes));
  };
  const georeference = resizedGeoreference(raster.georeference, source, shape);
  return { ...shape, ...(georeference && { georeference }), read: publicRead(read, raster) };
}

/** Asks `readPart` for the rows of a window that are still missing, until it has given them all. */
async function joinParts(
  window: Rect,
  readPart: (rows: Rect) => Promise<TensorResult<DType>>,
): Promise<TensorResult<DType>> {
  let whole: TensorResult<DType> | undefined;
  for (let done = 0; done < window.height;) {
    const part = await readPart({ ...window, y: window.y + done, height: window.height - done });
    const [bands, rows] = part.dims;
    if (rows === window.height) return part;
    whole ??= allocate(part.type, [bands, window.height, window.width]);
    const rowBytes = window.width * whole.data.BYTES_PER_ELEMENT;
    for (let band = 0; band < bands; band++) {
      const plane = bytesOf(part.data).subarray(band * rows * rowBytes, (band + 1) * rows * rowBytes);
      bytesOf(whole.data).set(plane, (band * window.height + done) * rowBytes);
    }
    done += rows;
  }
  return whole!;
}
