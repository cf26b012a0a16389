// Rasters as the batches of a fit.
import type { HeldScaler } from '../generated/core.js';
import { isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import type { Rect } from '../runtime/geometry.js';
import { borrow, type TensorLike } from '../runtime/tensor.js';
import { checkRaster } from '../tiles/raster.js';
import type { Raster } from '../tiles/types.js';
import { gridWindows } from '../tiles/windows.js';

/** About the most values in one read, and the longest side of its window. */
const [WINDOW_VALUES, WINDOW_SIDE] = [2 ** 22, 1024];

/** A statistic for each band of `[1, C, H, W]`. */
const EACH_BAND = [0, 2, 3];

/** @internal A scaler that is not fitted yet, and its batches. */
export interface FitInput {
  held: HeldScaler;
  batches: Iterable<TensorLike> | (AsyncIterable<TensorLike> & { length?: number });
  /** That of the latest batch, if it has one of its own. */
  nodata?: number;
}

/**
 * @internal The input of a fit. A raster, or a list of them, becomes windows that hold each pixel once. The scaler then
 * gets a statistic for each band and the rasters' `nodata`, unless it has its own options for those.
 */
export function fitInput(scaler: HeldScaler, data: FitInput['batches'] | Raster | readonly Raster[]): FitInput {
  const isList = Array.isArray(data);
  if (!isRaster(isList ? data[0] : data)) return { held: scaler, batches: data as FitInput['batches'] };
  const rasters = Array.from((isList ? data : [data]) as Raster[], (raster, index) => {
    const name = isList ? `rasters[${index}]` : 'raster';
    const { width, height, bands, nodata } = checkRaster(name, raster);
    // A power of two, as the tiles of a file are.
    const size = Math.min(WINDOW_SIDE, 2 ** Math.floor(Math.log2(WINDOW_VALUES / bands) / 2));
    return { name, raster, bands, nodata, windows: gridWindows({ width, height }, { size, edge: 'clip' }) };
  });
  async function* read(): AsyncGenerator<TensorLike> {
    for (const { name, raster, bands, nodata, windows } of rasters) {
      input.nodata = nodata;
      for (const window of windows) yield await readBatch(`${name}.read()`, raster, bands, window);
    }
  }
  // One raster's nodata may be a real value of another, which NaN never is.
  const shared = rasters.every(({ nodata }) => Object.is(nodata, rasters[0].nodata)) ? rasters[0].nodata : NaN;
  const length = rasters.reduce((sum, { windows }) => sum + windows.length, 0);
  const held = { ...scaler, axes: axesFor(scaler), nodata: scaler.nodata ?? shared };
  const input: FitInput = { held, batches: { length, [Symbol.asyncIterator]: read } };
  return input;
}

function isRaster(value: unknown): value is Raster {
  return isObject(value) && 'read' in value && 'bands' in value;
}

function axesFor({ axes, along }: HeldScaler): number[] | undefined {
  if (!axes) return along === undefined ? EACH_BAND : undefined;
  if ([2, 3].every((axis) => axes.includes(axis) || axes.includes(axis - 4))) return axes;
  const rule = 'to fit a raster, which is read as [1, C, H, W], options.axes must have 2 and 3';
  throw new TensorprepError('invalid-argument', `${rule}, but is [${axes.join(', ')}]; leave it out to fit each band`);
}

/** A window as `[1, C, h, w]`. Errors call the raster's result `name`. */
async function readBatch(name: string, raster: Raster, bands: number, window: Rect): Promise<TensorLike> {
  const pixels = await raster.read({ ...window });
  const [{ type, dims }, needed] = [borrow(name, pixels), [bands, window.height, window.width]];
  const isPlane = bands === 1 && dims?.length === 2;
  if (String(dims) !== String(needed.slice(isPlane ? 1 : 0)))
    throw mustBe(`${name}.dims`, `[${needed.join(', ')}]`, dims);
  return { type, data: pixels.data, dims: [1, ...needed] };
}
