// Llama 3.2 Vision: the picture goes in the corner of a grid of tiles, and every picture has room for the largest grid.
import { readBox } from '../../configs/sizes.js';
import type { Size } from '../../runtime/geometry.js';
import type { Image } from '../image.js';
import { eachSide, largest, leadingOnes, stack, tensorOf, type Piece } from '../tensors.js';
import { MAX_TILES, readStretch, requireOn, type Family } from './family.js';
import { allGrids, gentlestScale } from './tile-grids.js';

export const mllama: Family = (reading) => {
  requireOn(reading, 'do_resize', 'do_pad');
  const { settings } = reading;
  const { to } = readStretch(reading);
  const tile = readBox(settings, 'size');
  const most = settings.count('max_image_tiles', 1, MAX_TILES);
  if (tile.width !== tile.height) throw settings.refuse('size', 'this class takes a square');
  // A grid's id is its place in this list, which goes by rows first.
  const grids = allGrids(1, most).map(({ width, height }) => ({ width: height, height: width }));
  const gridOf = ({ size }: Image) => gentlestScale(grids, size, tile.width);

  const pieceOf = (image: Image): Piece => {
    const { size } = image;
    const canvas = eachSide(gridOf(image), (count) => count * tile.width);
    const bound = (side: keyof Size) => Math.min(Math.max(size[side], tile.width), canvas[side]);
    const [byWidth, byHeight] = [bound('width') / size.width, bound('height') / size.height];
    const other = (side: keyof Size) =>
      Math.min(Math.floor(size[side] * Math.min(byWidth, byHeight)) || 1, bound(side));
    const fitted =
      byWidth < byHeight
        ? { width: bound('width'), height: other('height') }
        : { width: other('width'), height: bound('height') };
    return { image, spec: { ...to(fitted), pad: { ...canvas, align: 'top-left' }, dtype: 'float32' }, tile };
  };
  return async ({ samples }) => {
    const lead = [samples.length, largest(samples.map(({ length }) => length))];
    const slots = samples.map((images) => Array.from({ length: lead[1] }, (_, index) => images.at(index)));
    const { tensor, counts } = await stack(
      slots.flat().map((image) => (image ? [pieceOf(image)] : [])),
      most,
    );
    // The first tile of an empty slot is not masked.
    const mask = leadingOnes(
      'int64',
      counts.map((count) => count || 1),
      most,
    );
    return {
      inputs: {
        pixel_values: { ...tensor, dims: [...lead, ...tensor.dims.slice(1)] },
        aspect_ratio_ids: tensorOf(
          slots.map((images) => images.map((image) => (image ? grids.indexOf(gridOf(image)) + 1 : 0))),
        ),
        aspect_ratio_mask: { ...mask, dims: [...lead, most] },
      },
      lists: {
        num_tiles: samples.map((images, index) => counts.slice(index * lead[1], index * lead[1] + images.length)),
      },
    };
  };
};
