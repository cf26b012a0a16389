// The blocks that a sparse file leaves out. GDAL reads them as `nodata`, where geotiff.js often gives other values.
import type { Rect, Size } from '../../runtime/geometry.js';
import { FLOAT, SIGNED, type Storage, type Tags } from './tags.js';

/**
 * The runs of elements that lie in missing blocks, in a tensor of `[bands, height, width]` for `window`. It has all of
 * the file's bands, or just the `picked` ones.
 */
export async function findHoles(
  window: Rect,
  size: Size,
  tags: Tags,
  { bands, interleaved }: Storage,
  picked?: number[],
): Promise<[start: number, end: number][]> {
  const [blockWidth, blockHeight] = [tags.image.getTileWidth(), tags.image.getTileHeight()];
  const [blocksAcross, blocksDown] = [Math.ceil(size.width / blockWidth), Math.ceil(size.height / blockHeight)];
  const holes: [number, number][] = [];
  for (const { block: row, start: top, end: bottom } of spans(window.y, window.height, blockHeight)) {
    for (const { block: column, start: left, end: right } of spans(window.x, window.width, blockWidth)) {
      let isMissing = false;
      for (let plane = 0; plane < (picked?.length ?? bands); plane++) {
        const band = interleaved ? 0 : (picked?.[plane] ?? plane);
        if (plane === 0 || !interleaved)
          isMissing = !(await tags.blockBytes((band * blocksDown + row) * blocksAcross + column));
        for (let y = top; isMissing && y < bottom; y++) {
          const rowStart = (plane * window.height + y) * window.width;
          holes.push([rowStart + left, rowStart + right]);
        }
      }
    }
  }
  return holes;
}

/** The blocks under a window along one axis, and the part of the window that each covers. */
function spans(offset: number, length: number, blockLength: number): { block: number; start: number; end: number }[] {
  const first = Math.floor(offset / blockLength);
  return Array.from({ length: Math.ceil((offset + length) / blockLength) - first }, (_, i) => {
    const start = (first + i) * blockLength - offset;
    return { block: first + i, start: Math.max(0, start), end: Math.min(length, start + blockLength) };
  });
}

/** What a missing block holds: `nodata`, rounded and clamped to the sample type. */
export function valueOfHoles(tags: Tags, { format, bits }: Storage): number {
  const nodata = tags.nodata() ?? 0;
  if (format === FLOAT) return nodata;
  const lowest = format === SIGNED ? -(2 ** (bits - 1)) : 0;
  return Math.min(Math.max(Math.round(nodata), lowest), lowest + 2 ** bits - 1);
}
