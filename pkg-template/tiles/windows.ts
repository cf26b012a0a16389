import { checkOptions } from '../runtime/arguments.js';
import { checkSeed } from '../runtime/seed.js';
import { coreWasm } from '../runtime/core.js';
import type { Rect, Size } from '../runtime/geometry.js';

/**
 * How `gridWindows` lays its grid.
 *
 * @example
 * ```ts
 * const options: GridOptions = { size: 224, edge: 'pad' };
 * console.log(gridWindows({ width: 500, height: 224 }, options).map(({ x }) => x)); // [0, 224, 448]
 * ```
 */
export interface GridOptions {
  /** The size of each window. One number is a square. */
  size: number | Size;
  /** The step from one window to the next. Default: `size`. */
  stride?: number | Size;
  /** The last window of an axis is moved inward (`'shift'`, the default), overhangs (`'pad'`) or shrinks (`'clip'`). */
  edge?: 'shift' | 'pad' | 'clip';
}

/**
 * What `randomWindows` draws.
 *
 * @example
 * ```ts
 * const options: RandomWindowOptions = { size: { width: 64, height: 32 }, count: 10, seed: 7 };
 * const windows = randomWindows([{ width: 1000, height: 700 }], options);
 * console.log(windows.length, windows[0].height, windows.seed); // 10, 32, 7
 * ```
 */
export interface RandomWindowOptions {
  /** The size of each window. One number is a square. */
  size: number | Size;
  /** The number of windows. */
  count: number;
  /** From 0 to 2³² − 1. Random by default. The returned array has it as `seed`. */
  seed?: number;
}

/**
 * Windows over a raster, row by row. An axis shorter than the window gives a single one, at 0.
 *
 * @example
 * ```ts
 * // The last window moves inward, to end at the edge.
 * console.log(gridWindows({ width: 500, height: 224 }, { size: 224 }).map(({ x }) => x)); // [0, 224, 276]
 * ```
 */
export function gridWindows(raster: Size, options: GridOptions): Rect[] {
  const { columns, rows } = coreWasm.call((core) => core.gridWindows(raster, options));
  const windows: Rect[] = [];
  for (let row = 0; row < rows.length; row += 2) {
    for (let column = 0; column < columns.length; column += 2) {
      windows.push({ x: columns[column], y: rows[row], width: columns[column + 1], height: rows[row + 1] });
    }
  }
  return windows;
}

/**
 * Independent windows: each picks a raster in proportion to its area, then any offset at which it fits.
 *
 * @example
 * ```ts
 * const windows = randomWindows([{ width: 300, height: 256 }], { size: 256, count: 100 });
 * console.log(windows.every(({ raster, x, y }) => raster === 0 && x <= 300 - 256 && y === 0)); // true
 * ```
 */
export function randomWindows(
  rasters: readonly Size[],
  options: RandomWindowOptions,
): (Rect & { raster: number })[] & { readonly seed: number } {
  const settings = checkOptions(options, ['size', 'count', 'seed']);
  const seed = checkSeed('options.seed', settings.seed);
  const { size, raster, x, y } = coreWasm.call((core) =>
    core.randomWindows(rasters, settings.size, settings.count, seed),
  );
  const { width, height } = size;
  const windows = Array.from(raster, (index, i) => ({ x: x[i], y: y[i], width, height, raster: index }));
  // Not enumerable, so that the result still equals a plain array.
  return Object.defineProperty(windows, 'seed', { value: seed }) as typeof windows & { seed: number };
}
