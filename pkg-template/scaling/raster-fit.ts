// Rasters as the batches of a fit.
import type { ScalerState } from '../generated/core.js';
import { isObject } from '../runtime/arguments.js';
import { TensorprepError } from '../runtime/error.js';
import type { Rect } from '../runtime/geometry.js';
import { viewAs, type TensorLike } from '../runtime/tensor.js';
import { checkRaster, readWindow, sharedQueue, type CheckedRaster, type ReadContext } from '../tiles/reads.js';
import type { Raster } from '../tiles/types.js';
import { gridWindows } from '../tiles/windows.js';

/** About the most values in one read, and the longest side of its window. */
const [WINDOW_VALUES, WINDOW_SIDE] = [2 ** 22, 1024];

/** The axes to reduce over, for one statistic per band of `[1, C, H, W]`. */
const EACH_BAND = [0, 2, 3];

/** @internal A scaler that is not fitted yet, and its batches. */
export interface FitInput {
  state: ScalerState;
  batches: Iterable<TensorLike> | (AsyncIterable<TensorLike> & { length?: number });
  /** The `nodata` of the raster that the latest batch came from. */
  nodata?: number;
}

/**
 * @internal The input of a fit. A raster, or a list of them, becomes windows that hold each pixel once. The scaler then
 * gets a statistic for each band and the rasters' `nodata`, unless it has its own options for those.
 */
export function fitInput(scaler: ScalerState, data: FitInput['batches'] | Raster | readonly Raster[]): FitInput {
  const isList = Array.isArray(data);
  if (!isRaster(isList ? data[0] : data)) return { state: scaler, batches: data as FitInput['batches'] };
  const rasters = Array.from((isList ? data : [data]) as Raster[], (source, index) => {
    const raster = checkRaster(isList ? `rasters[${index}]` : 'raster', source);
    // A power of two, so that windows line up with the tiles of a file.
    const size = Math.min(WINDOW_SIDE, 2 ** Math.floor(Math.log2(WINDOW_VALUES / raster.bands) / 2));
    return { ...raster, windows: gridWindows(raster, { size, edge: 'clip' }) };
  });
  const context = { queue: sharedQueue() };
  async function* read(): AsyncGenerator<TensorLike> {
    for (const raster of rasters) {
      input.nodata = raster.nodata;
      for (const window of raster.windows) yield await readBatch(raster, window, context);
    }
  }
  // One raster's nodata may be a real value of another, which NaN never is.
  const shared = rasters.every(({ nodata }) => Object.is(nodata, rasters[0].nodata)) ? rasters[0].nodata : NaN;
  const length = rasters.reduce((sum, { windows }) => sum + windows.length, 0);
  const state = { ...scaler, axes: axesFor(scaler), nodata: scaler.nodata ?? shared };
  const input: FitInput = { state, batches: { length, [Symbol.asyncIterator]: read } };
  return input;
}

function isRaster(value: unknown): value is Raster {
  return isObject(value) && 'read' in value && 'bands' in value;
}

function axesFor({ axes, along }: ScalerState): number[] | undefined {
  if (!axes) return along === undefined ? EACH_BAND : undefined;
  if ([2, 3].every((axis) => axes.includes(axis) || axes.includes(axis - 4))) return axes;
  const rule = 'to fit a raster, which is read as [1, C, H, W], options.axes must have 2 and 3';
  throw new TensorprepError('invalid-argument', `${rule}, but is [${axes.join(', ')}]; leave it out to fit each band`);
}

/** A window as `[1, C, h, w]`. A fit awaits while it holds a batch, so an array that may be reused is copied. */
function readBatch(raster: CheckedRaster, window: Rect, context: ReadContext): Promise<TensorLike> {
  return readWindow(raster, window, context, ({ type, bytes }) => ({
    type,
    data: viewAs(type, raster.concurrent ? bytes : bytes.slice()),
    dims: [1, raster.bands, window.height, window.width],
  }));
}
