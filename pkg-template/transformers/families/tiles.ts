// GOT-OCR 2, InternVL and similar classes: the image is resized to fill a grid of tiles, and a thumbnail is added.
import type { ResolvedConfig } from '../../configs/resolve.js';
import { readHeightWidth } from '../../configs/sizes.js';
import type { Spec } from '../../frames/spec.js';
import type { Size } from '../../runtime/geometry.js';
import type { LazyImage } from '../image.js';
import { area, paddingMask, longerSide, square, stack, stackFlat, tensorOf, type StackItem } from '../tensors.js';
import { MAX_TILES, readResizeSteps, type Family } from './family.js';
import { minBy, leastScaledGrid, gridsByArea, closestAspectRatio } from './tile-grids.js';

const canvasSize = (grid: Size, tile: Size): Size => ({
  width: grid.width * tile.width,
  height: grid.height * tile.height,
});

/**
 * Ovis2's `get_min_tile_covering_grid`: the smallest grid whose cells, shrunk to fit a tile, keep 90% of the pixels.
 */
function coveringGrid(grids: Size[], size: Size, tile: number): Size {
  /** The last cell takes the remainder. */
  const cellLength = (length: number, count: number, index: number) =>
    Math.floor(length / count) + (index === count - 1 ? length % count : 0);
  const kept = (a: number, b: number) =>
    Math.max(a, b) > tile ? tile * ((Math.min(a, b) / Math.max(a, b)) * tile) : a * b;
  return minBy(grids, (grid) => {
    let pixels = 0;
    // transformers 5.27 scores each grid with its rows and columns swapped, and then uses it unswapped.
    for (let row = 0; row < grid.width; row++) {
      for (let column = 0; column < grid.height; column++) {
        pixels += kept(cellLength(size.width, grid.height, column), cellLength(size.height, grid.width, row));
      }
    }
    const coverage = pixels / area(size);
    return coverage > 0.9 ? [0, area(grid), -coverage] : [1, -coverage, area(grid)];
  });
}

/** Granite Docling has at most 16 tiles a side, and a separate tile limit for pages that it considers dense. */
function readDocling(
  { settings }: ResolvedConfig,
  tile: Size,
  minTiles: number,
  maxTiles: number,
): (size: Size) => Size {
  const choose = (size: Size, limit: number) =>
    closestAspectRatio(
      gridsByArea(Math.min(minTiles, limit), limit).filter(({ width, height }) => width <= 16 && height <= 16),
      size,
      tile,
    );
  const dense = settings.integer('dense_max_patches', 0, MAX_TILES);
  const [scale, narrowest, widest] = ['dense_max_scale', 'dense_min_aspect', 'dense_max_aspect'].map((key) =>
    settings.nonNegative(key),
  );
  if (!settings.flag('crop_to_patches') || maxTiles === 1) return () => square(1);
  return (size) => {
    const usual = choose(size, maxTiles);
    const ratio = size.width / size.height;
    const isShrunk = !scale || (usual.width * tile.width) / size.width < scale;
    return dense && (scale || narrowest) && ratio > narrowest && (!widest || ratio <= widest) && isShrunk
      ? choose(size, dense)
      : usual;
  };
}

function readGridChooser(resolved: ResolvedConfig, tile: Size): (size: Size) => Size {
  const { settings, traits } = resolved;
  const [minTiles, maxTiles] = [
    settings.integer('min_patches', 1, MAX_TILES),
    settings.integer('max_patches', 1, MAX_TILES),
  ];
  if (traits.variant === 'granite') return readDocling(resolved, tile, minTiles, maxTiles);
  const [all, allowed] = [gridsByArea(1, maxTiles), gridsByArea(minTiles, maxTiles)];
  if (traits.variant === 'cohere') return (size) => leastScaledGrid(all, size, tile.height);
  return resolved.isExtraFlagOn('use_covering_area_grid')
    ? (size) => coveringGrid(all, size, tile.height)
    : (size) => closestAspectRatio(allowed, size, tile);
}

export const tiles: Family = (resolved) => {
  const { variant } = resolved.traits;
  const { resizeTo } = readResizeSteps(resolved);
  const tile = readHeightWidth(resolved.settings, 'size');
  const choose = readGridChooser(resolved, tile);
  const withDtype = (spec: Spec): Spec =>
    variant === 'granite' && resolved.pil ? { ...spec, dtype: 'float32' } : spec;
  const itemsOf = (image: LazyImage, grid: Size): StackItem[] => {
    const tiled = { image, spec: withDtype(resizeTo(canvasSize(grid, tile))), tile };
    const thumbnail = { image, spec: withDtype(resizeTo(tile)) };
    return area(grid) === 1 ? [thumbnail] : variant === 'ovis' ? [thumbnail, tiled] : [tiled, thumbnail];
  };
  return async ({ images, samples }) => {
    const grids = new Map(images.map((image) => [image, choose(image.size)]));
    const tileAll = (list: LazyImage[]) => list.flatMap((image) => itemsOf(image, grids.get(image)!));
    if (variant === 'granite') {
      const { tensor, counts } = await stack(samples.map(tileAll));
      const sides = (side: keyof Size) => samples.map((sample) => sample.map((image) => grids.get(image)![side]));
      const inputs = { pixel_values: tensor, pixel_attention_mask: paddingMask('bool', counts, tensor.dims[1]) };
      return { inputs, lists: { rows: sides('height'), cols: sides('width') } };
    }
    const { tensor } = await stackFlat(tileAll(images));
    const chosen = [...grids.values()];
    const [key, values] =
      variant === 'ovis'
        ? ['grids', chosen.map(({ width, height }) => [height, width])]
        : ['num_patches', chosen.map((grid) => (area(grid) > 1 ? area(grid) + 1 : 1))];
    return { inputs: { pixel_values: tensor, [key]: tensorOf(values) } };
  };
};

/** DeepSeek-OCR 2 keeps its tiles in a tensor of their own, and pads its thumbnail to a square. */
export const localAndGlobal: Family = (resolved) => {
  const { settings } = resolved;
  const { convention, outputSteps, resizeTo } = readResizeSteps(resolved);
  const cropsToPatches = settings.flag('crop_to_patches');
  const tile = square(settings.length('tile_size'));
  const size = readHeightWidth(settings, 'size');
  const choose = readGridChooser(resolved, tile);
  const isUnlimited = resolved.traits.variant === 'unlimited';
  if (!Array.isArray(settings.get('background_color')))
    throw settings.refuse('background_color', 'it must be a list of 3');
  const fit = isUnlimited ? square(longerSide(size)) : cropsToPatches ? square(size.height) : tile;
  const padded: Spec = {
    ...outputSteps,
    resize: { fit, ...convention },
    pad: { ...fit, value: settings.color('background_color') },
    rounding: 'torchvision',
  };
  const globalView =
    isUnlimited && !cropsToPatches && fit.width <= settings.nonNegative('maximum_pad_value') ? resizeTo(fit) : padded;
  return async ({ images }) => {
    const grids = images.map(({ size: imageSize }) =>
      cropsToPatches && longerSide(imageSize) > tile.width ? choose(imageSize) : undefined,
    );
    const { tensor, mappings } = await stackFlat(images.map((image) => ({ image, spec: globalView })));
    const items = grids.flatMap((grid, index) =>
      grid ? { image: images[index], spec: resizeTo(canvasSize(grid, tile)), tile } : [],
    );
    const inputs = {
      pixel_values: tensor,
      ...(items.length > 0 && { pixel_values_local: (await stackFlat(items)).tensor }),
    };
    const counts = grids.map((grid) => (grid ? area(grid) : 0));
    if (!isUnlimited) return { inputs: { ...inputs, num_local_patches: tensorOf(counts) }, mappings };
    const shapes = grids.map((grid = square(1)) => [grid.width, grid.height]);
    return { inputs, mappings, lists: { num_local_patches: counts, patches_grid: shapes } };
  };
};
