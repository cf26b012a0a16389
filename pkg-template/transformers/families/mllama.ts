// Llama 3.2 Vision: the image goes in the top left of a grid of tiles, and each image is padded to `max_image_tiles`.
import { readHeightWidth } from '../../configs/sizes.js';
import type { Size } from '../../runtime/geometry.js';
import type { LazyImage } from '../image.js';
import { mapSides, largest, paddingMask, stack, tensorOf, type StackItem } from '../tensors.js';
import { MAX_TILES, readResizeSteps, requireOn, type Family } from './family.js';
import { allGrids, leastScaledGrid } from './tile-grids.js';

export const mllama: Family = (resolved) => {
  requireOn(resolved, 'do_resize', 'do_pad');
  const { settings } = resolved;
  const { resizeTo } = readResizeSteps(resolved);
  const tile = readHeightWidth(settings, 'size');
  const maxTiles = settings.integer('max_image_tiles', 1, MAX_TILES);
  if (tile.width !== tile.height) throw settings.refuse('size', 'this class takes a square');
  // A grid's `aspect_ratio_id` is its index in this list plus 1. The list is sorted by rows, and then by columns.
  const grids = allGrids(1, maxTiles).map(({ width, height }) => ({ width: height, height: width }));
  const gridOf = ({ size }: LazyImage) => leastScaledGrid(grids, size, tile.width);

  const itemOf = (image: LazyImage): StackItem => {
    const { size } = image;
    const canvas = mapSides(gridOf(image), (count) => count * tile.width);
    const bound = (side: keyof Size) => Math.min(Math.max(size[side], tile.width), canvas[side]);
    const [byWidth, byHeight] = [bound('width') / size.width, bound('height') / size.height];
    const other = (side: keyof Size) =>
      Math.min(Math.floor(size[side] * Math.min(byWidth, byHeight)) || 1, bound(side));
    const fitted =
      byWidth < byHeight
        ? { width: bound('width'), height: other('height') }
        : { width: other('width'), height: bound('height') };
    return { image, spec: { ...resizeTo(fitted), pad: { ...canvas, align: 'top-left' }, dtype: 'float32' }, tile };
  };
  return async ({ samples }) => {
    const leadingDims = [samples.length, largest(samples.map(({ length }) => length))];
    const slots = samples.map((images) => Array.from({ length: leadingDims[1] }, (_, index) => images.at(index)));
    const { tensor, counts } = await stack(
      slots.flat().map((image) => (image ? [itemOf(image)] : [])),
      maxTiles,
    );
    // The first tile of an empty slot is not masked.
    const mask = paddingMask(
      'int64',
      counts.map((count) => count || 1),
      maxTiles,
    );
    return {
      inputs: {
        pixel_values: { ...tensor, dims: [...leadingDims, ...tensor.dims.slice(1)] },
        aspect_ratio_ids: tensorOf(
          slots.map((images) => images.map((image) => (image ? grids.indexOf(gridOf(image)) + 1 : 0))),
        ),
        aspect_ratio_mask: { ...mask, dims: [...leadingDims, maxTiles] },
      },
      lists: {
        num_tiles: samples.map((images, index) =>
          counts.slice(index * leadingDims[1], index * leadingDims[1] + images.length),
        ),
      },
    };
  };
};
