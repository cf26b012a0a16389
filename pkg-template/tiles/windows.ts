import { checkOptions, checkSeed } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import type { Rect, Size } from '../runtime/geometry.js';

/** How `gridWindows` lays its grid. */
export interface GridOptions {
  /** The size of each window. One number is a square. */
  size: number | Size;
  /** The step from one window to the next. Default: `size`. */
  stride?: number | Size;
  /** The last window of an axis is moved inward (`'shift'`, the default), or overhangs (`'pad'`). */
  edge?: 'shift' | 'pad';
}

/** What `randomWindows` draws. */
export interface RandomWindowOptions {
  /** The size of each window. One number is a square. */
  size: number | Size;
  /** The number of windows. */
  count: number;
  /** Random by default. */
  seed?: number;
}

/** Windows over a raster, row by row. An axis shorter than the window gives one that overhangs, at 0. */
export function gridWindows(raster: Size, options: GridOptions): Rect[] {
  const { size, columns, rows } = call((core) => core.layGrid(raster, options));
  const { width, height } = size;
  const windows: Rect[] = [];
  for (const y of rows) for (const x of columns) windows.push({ x, y, width, height });
  return windows;
}

/** Independent windows: each picks a raster in proportion to its area, then any offset at which it fits. */
export function randomWindows(
  rasters: readonly Size[],
  options: RandomWindowOptions,
): (Rect & { raster: number })[] & { readonly seed: number } {
  const settings = checkOptions(options, ['size', 'count', 'seed']);
  const seed = checkSeed('options.seed', settings.seed);
  const { size, raster, x, y } = call((core) => core.drawWindows(rasters, settings.size, settings.count, seed));
  const { width, height } = size;
  const windows = Array.from(raster, (index, i) => ({ x: x[i], y: y[i], width, height, raster: index }));
  // Not enumerable, so that the result still equals a plain array.
  return Object.defineProperty(windows, 'seed', { value: seed }) as typeof windows & { seed: number };
}
