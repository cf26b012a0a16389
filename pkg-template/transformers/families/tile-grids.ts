// Choosing a grid of tiles. A grid is a `Size` that counts columns and rows.
import type { Size } from '../../runtime/geometry.js';
import type { LazyImage } from '../image.js';
import { area, square } from '../tensors.js';

/** Every grid of `minTiles` to `maxTiles` tiles, sorted by columns and then by rows. */
export function allGrids(minTiles: number, maxTiles: number): Size[] {
  const grids = [];
  for (let width = 1; width <= maxTiles; width++) {
    for (let height = Math.ceil(minTiles / width); width * height <= maxTiles; height++) grids.push({ width, height });
  }
  return grids;
}

/** The same grids, sorted by their number of tiles. */
export function gridsByArea(minTiles: number, maxTiles: number): Size[] {
  return allGrids(minTiles, maxTiles).sort((a, b) => area(a) - area(b));
}

/** Like Python's `min(items, key=costsOf)`: costs are compared lexicographically, and the first of a tie wins. */
export function minBy<T>(items: T[], costsOf: (item: T) => number[]): T {
  const isBelow = (a: number[], b: number[]) => (a.map((cost, index) => cost - b[index]).find(Boolean) ?? 0) < 0;
  return items
    .map((item) => ({ item, costs: costsOf(item) }))
    .reduce((best, next) => (isBelow(next.costs, best.costs) ? next : best)).item;
}

/** The grid with the closest aspect ratio. In a tie, the later grid wins if the image has over half of its area. */
export function closestAspectRatio(grids: Size[], size: Size, tile: Size): Size {
  let [best, smallestGap] = [square(1), Infinity];
  for (const grid of grids) {
    const gap = Math.abs(size.width / size.height - grid.width / grid.height);
    if (gap < smallestGap || (gap === smallestGap && area(size) > 0.5 * area(tile) * area(grid)))
      [best, smallestGap] = [grid, gap];
  }
  return best;
}

/**
 * The grid that needs the least upscaling or, if all need downscaling, the least of that. The smaller wins a tie. It is
 * `get_optimal_tiled_canvas` of Mllama and Cohere.
 */
export function leastScaledGrid(grids: Size[], size: Size, tile: number): Size {
  return minBy(grids, (grid) => {
    const scale = Math.min((grid.width * tile) / size.width, (grid.height * tile) / size.height);
    return scale >= 1 ? [0, scale, area(grid)] : [1, -scale, area(grid)];
  });
}

/** The tiles of an image, in row-major order. Those at the right and the bottom may be smaller. */
export function splitIntoTiles(image: LazyImage, tile: Size): LazyImage[] {
  const parts = [];
  for (let y = 0; y < image.size.height; y += tile.height) {
    for (let x = 0; x < image.size.width; x += tile.width) parts.push(image.crop({ x, y, ...tile }));
  }
  return parts;
}
