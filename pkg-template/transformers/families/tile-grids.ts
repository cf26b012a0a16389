// Choosing a grid of tiles. A grid is a `Size` that counts columns and rows.
import type { Size } from '../../runtime/geometry.js';
import type { Image } from '../image.js';
import { area, square } from '../tensors.js';

/** Every grid of `fewest` to `most` tiles, by its columns and then its rows. */
export function allGrids(fewest: number, most: number): Size[] {
  const grids = [];
  for (let width = 1; width <= most; width++) {
    for (let height = Math.ceil(fewest / width); width * height <= most; height++) grids.push({ width, height });
  }
  return grids;
}

/** The same, with the smallest first. */
export function gridsOf(fewest: number, most: number): Size[] {
  return allGrids(fewest, most).sort((a, b) => area(a) - area(b));
}

/** The first item whose list of costs is the lowest, comparing the lists from their start. */
export function cheapest<T>(items: T[], costsOf: (item: T) => number[]): T {
  const isBelow = (a: number[], b: number[]) => (a.map((cost, index) => cost - b[index]).find(Boolean) ?? 0) < 0;
  return items
    .map((item) => ({ item, costs: costsOf(item) }))
    .reduce((best, next) => (isBelow(next.costs, best.costs) ? next : best)).item;
}

/** The grid whose shape is nearest to the picture's. Of equals, a larger one wins if the picture fills half of it. */
export function nearestShape(grids: Size[], size: Size, tile: Size): Size {
  let [best, least] = [square(1), Infinity];
  for (const grid of grids) {
    const gap = Math.abs(size.width / size.height - grid.width / grid.height);
    if (gap < least || (gap === least && area(size) > 0.5 * area(tile) * area(grid))) [best, least] = [grid, gap];
  }
  return best;
}

/** The smallest of the grids that enlarge the picture least or, if all shrink it, that shrink it least. */
export function gentlestScale(grids: Size[], size: Size, tile: number): Size {
  return cheapest(grids, (grid) => {
    const scale = Math.min((grid.width * tile) / size.width, (grid.height * tile) / size.height);
    return scale >= 1 ? [0, scale, area(grid)] : [1, -scale, area(grid)];
  });
}

/** The tiles of a picture, in reading order. Those at the right and the bottom may be smaller. */
export function partsOf(image: Image, tile: Size): Image[] {
  const parts = [];
  for (let y = 0; y < image.size.height; y += tile.height) {
    for (let x = 0; x < image.size.width; x += tile.width) parts.push(image.part({ x, y, ...tile }));
  }
  return parts;
}
