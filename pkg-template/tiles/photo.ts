import { Preprocessor } from '../frames/preprocessor.js';
import type { Source } from '../sources/types.js';
import { rasterFromTensor } from './raster.js';
import type { Raster } from './types.js';

/**
 * A raster over a photo or a frame, which is decoded once. It is upright, and has red, green and blue as uint8.
 *
 * @example
 * ```ts
 * // A Blob, an <img> or a VideoFrame is passed in the same way.
 * const photo = await rasterFromSource({ data: Uint8Array.of(1, 2, 3, 255, 4, 5, 6, 255), width: 2, height: 1 });
 * console.log((await photo.read({ x: 1, y: 0, width: 1, height: 1 })).data); // 4, 5, 6
 * ```
 */
export async function rasterFromSource(source: Source): Promise<Raster> {
  const preprocessor = new Preprocessor({ dtype: 'uint8' });
  try {
    const { data, dims } = await preprocessor.run(source);
    return rasterFromTensor({ data, dims: dims.slice(1) });
  } finally {
    preprocessor.dispose();
  }
}
