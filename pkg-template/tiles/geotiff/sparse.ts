// The blocks that a sparse file leaves out. GDAL reads them as `nodata`, where geotiff.js often gives other values.
import type { Rect, Size } from '../../runtime/geometry.js';
import type { Storage, Tags } from './tags.js';

/** Overwrites what lies in missing blocks. `values` are `[bands, height, width]`, for `window` of a raster of `size`. */
export async function fillMissingBlocks(
  values: ArrayBufferView,
  window: Rect,
  size: Size,
  tags: Tags,
  { bands, interleaved }: Storage,
): Promise<void> {
  const [blockWidth, blockHeight] = [tags.image.getTileWidth(), tags.image.getTileHeight()];
  const [across, down] = [Math.ceil(size.width / blockWidth), Math.ceil(size.height / blockHeight)];
  const [columns, nodata] = [spans(window.x, window.width, blockWidth), nodataOf(tags)];
  for (const { block: row, start: top, end: bottom } of spans(window.y, window.height, blockHeight)) {
    for (const { block: column, start: left, end: right } of columns) {
      for (let band = 0; band < bands; band++) {
        if (await tags.blockBytes(((interleaved ? 0 : band) * down + row) * across + column)) continue;
        for (let y = top; y < bottom; y++) {
          const line = (band * window.height + y) * window.width;
          (values as Float32Array).fill(nodata, line + left, line + right);
        }
      }
    }
  }
}

/** The blocks under a window along one axis, and the part of the window that each covers. */
function spans(offset: number, length: number, blockLength: number): { block: number; start: number; end: number }[] {
  const first = Math.floor(offset / blockLength);
  return Array.from({ length: Math.ceil((offset + length) / blockLength) - first }, (_, i) => {
    const start = (first + i) * blockLength - offset;
    return { block: first + i, start: Math.max(0, start), end: Math.min(length, start + blockLength) };
  });
}

/** The tag is text, as C prints it. */
function nodataOf(tags: Tags): number {
  return Number.parseFloat(String(tags.get('GDAL_NODATA') ?? 0).replace(/inf/i, 'Infinity'));
}
