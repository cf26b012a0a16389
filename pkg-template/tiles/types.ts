import type { Rect, Size } from '../runtime/geometry.js';
import type { TensorLike } from '../runtime/tensor.js';
import type { Georeference } from './georeference.js';

/**
 * Pixels that are read a window at a time.
 *
 * @example
 * ```ts
 * // Each pixel's value is its column, computed when it is asked for.
 * const columns = ({ x, width, height }: Rect) => new Float32Array(width * height).map((_, i) => x + (i % width));
 * const read = async (window: Rect) => ({ data: columns(window), dims: [1, window.height, window.width] });
 * const ramp: Raster = { width: 10_000, height: 10_000, bands: 1, concurrent: true, read };
 * const tiles = new TileDataset([{ image: ramp }], [{ x: 5000, y: 0, width: 2, height: 1 }]);
 * console.log((await tiles.get(0)).image.data); // 5000, 5001
 * ```
 */
export interface Raster extends Size {
  /** The number of bands, or channels. */
  bands: number;
  /** The value that marks a missing pixel, which may be NaN. Resampling, datasets and fits use it. */
  nodata?: number;
  /** Where it lies. A dataset checks that the rasters of a scene agree. */
  georeference?: Georeference;
  /**
   * Whether `read` may be called again while earlier calls are pending. It must then never overwrite an array that it
   * has returned. Default false: windows are read one at a time, and `read` may reuse one array. It is true for the
   * package's own rasters, but `{ ...raster, read }` must set it again. If a read that was aborted ends after all, the
   * one that it overlapped is repeated, so it must not write to a reused array for longer than that one takes.
   */
  concurrent?: boolean;
  /** Gives `[bands, height, width]` for a window, which is always inside the raster. */
  read(window: Rect): Promise<TensorLike>;
}
