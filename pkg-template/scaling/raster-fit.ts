// A raster as the batches of a fit.
import type { HeldScaler } from '../generated/core.js';
import { isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { borrow, type TensorLike } from '../runtime/tensor.js';
import { checkRaster } from '../tiles/raster.js';
import type { Raster } from '../tiles/types.js';
import { gridWindows } from '../tiles/windows.js';

/** About the most values in one read, and the longest side of its window. */
const [WINDOW_VALUES, WINDOW_SIDE] = [2 ** 22, 1024];

/** A statistic for each band of `[1, C, H, W]`. */
const EACH_BAND = [0, 2, 3];

/** @internal */
export function isRaster(value: unknown): value is Raster {
  return isObject(value) && typeof value.read === 'function' && 'bands' in value;
}

/** @internal A scaler that is not fitted yet, its batches, and their own `nodata` if they have one. */
export interface FitInput {
  held: HeldScaler;
  batches: Iterable<TensorLike> | (AsyncIterable<TensorLike> & { length?: number });
  nodata?: number;
}

/**
 * @internal Windows that hold each pixel once, as `[1, C, h, w]`. The scaler gets the raster's `nodata` and a statistic
 * for each band, unless it has its own options for those.
 */
export function rasterFit(scaler: HeldScaler, raster: Raster): FitInput {
  const { width, height, bands, nodata } = checkRaster('raster', raster);
  const axes = scaler.axes ?? (scaler.along === undefined ? EACH_BAND : undefined);
  if (axes && ![2, 3].every((axis) => axes.includes(axis) || axes.includes(axis - 4))) {
    const rule = 'to fit a raster, which is read as [1, C, H, W], options.axes must have 2 and 3';
    throw new TensorprepError(
      'invalid-argument',
      `${rule}, but is [${axes.join(', ')}]; leave it out to fit each band`,
    );
  }
  // A power of two, as the tiles of a file are.
  const size = Math.min(WINDOW_SIDE, 2 ** Math.floor(Math.log2(WINDOW_VALUES / bands) / 2));
  const windows = gridWindows({ width, height }, { size, edge: 'clip' });
  async function* read(): AsyncGenerator<TensorLike> {
    for (const window of windows) {
      const pixels = await raster.read({ ...window });
      const { type, dims } = borrow('raster.read()', pixels);
      const needed = [bands, window.height, window.width];
      if (String(dims) !== String(needed.slice(bands === 1 && dims?.length === 2 ? 1 : 0))) {
        throw mustBe('raster.read().dims', `[${needed.join(', ')}]`, dims);
      }
      yield { type, data: pixels.data, dims: [1, ...needed] };
    }
  }
  const held = { ...scaler, axes, nodata: scaler.nodata ?? nodata };
  return { held, batches: { length: windows.length, [Symbol.asyncIterator]: read }, nodata };
}
