// GOT-OCR 2 and its kin: the picture is stretched over a grid of tiles, and comes once more as a thumbnail.
import type { Reading } from '../../configs/reading.js';
import { readBox } from '../../configs/sizes.js';
import type { Spec } from '../../frames/spec.js';
import type { Size } from '../../runtime/geometry.js';
import type { Image } from '../image.js';
import { area, leadingOnes, longer, square, stack, stackFlat, tensorOf, type Piece } from '../tensors.js';
import { MAX_TILES, readStretch, type Family } from './family.js';
import { cheapest, gentlestScale, gridsOf, nearestShape } from './tile-grids.js';

const over = (grid: Size, tile: Size): Size => ({ width: grid.width * tile.width, height: grid.height * tile.height });

/** Ovis2 takes the smallest grid whose cells, shrunk to fit a tile, keep nine tenths of the pixels. */
function covering(grids: Size[], size: Size, tile: number): Size {
  /** The last cell takes what does not divide. */
  const cut = (length: number, count: number, index: number) =>
    Math.floor(length / count) + (index === count - 1 ? length % count : 0);
  const kept = (a: number, b: number) =>
    Math.max(a, b) > tile ? tile * ((Math.min(a, b) / Math.max(a, b)) * tile) : a * b;
  return cheapest(grids, (grid) => {
    let pixels = 0;
    // Python measures each grid on its side, and then uses it upright.
    for (let row = 0; row < grid.width; row++) {
      for (let column = 0; column < grid.height; column++) {
        pixels += kept(cut(size.width, grid.height, column), cut(size.height, grid.width, row));
      }
    }
    const share = pixels / area(size);
    return share > 0.9 ? [0, area(grid), -share] : [1, -share, area(grid)];
  });
}

/** Granite Docling has at most 16 tiles a side, and another limit for pages that it takes to be dense. */
function readDocling({ settings }: Reading, tile: Size, fewest: number, most: number): (size: Size) => Size {
  const choose = (size: Size, limit: number) =>
    nearestShape(
      gridsOf(Math.min(fewest, limit), limit).filter(({ width, height }) => width <= 16 && height <= 16),
      size,
      tile,
    );
  const dense = settings.count('dense_max_patches', 0, MAX_TILES);
  const [scale, narrowest, widest] = ['dense_max_scale', 'dense_min_aspect', 'dense_max_aspect'].map((key) =>
    settings.amount(key),
  );
  if (!settings.flag('crop_to_patches') || most === 1) return () => square(1);
  return (size) => {
    const usual = choose(size, most);
    const ratio = size.width / size.height;
    const isShrunk = !scale || (usual.width * tile.width) / size.width < scale;
    return dense && (scale || narrowest) && ratio > narrowest && (!widest || ratio <= widest) && isShrunk
      ? choose(size, dense)
      : usual;
  };
}

function readChoice(reading: Reading, tile: Size): (size: Size) => Size {
  const { settings, row } = reading;
  const [fewest, most] = [settings.count('min_patches', 1, MAX_TILES), settings.count('max_patches', 1, MAX_TILES)];
  if (row.form === 'granite') return readDocling(reading, tile, fewest, most);
  const [all, allowed] = [gridsOf(1, most), gridsOf(fewest, most)];
  if (row.form === 'cohere') return (size) => gentlestScale(all, size, tile.height);
  return reading.isOn('use_covering_area_grid')
    ? (size) => covering(all, size, tile.height)
    : (size) => nearestShape(allowed, size, tile);
}

export const tiles: Family = (reading) => {
  const { form } = reading.row;
  const { to } = readStretch(reading);
  const tile = readBox(reading.settings, 'size');
  const choose = readChoice(reading, tile);
  const typed = (spec: Spec): Spec => (form === 'granite' && reading.pil ? { ...spec, dtype: 'float32' } : spec);
  const piecesOf = (image: Image, grid: Size): Piece[] => {
    const cut = { image, spec: typed(to(over(grid, tile))), tile };
    const thumbnail = { image, spec: typed(to(tile)) };
    return area(grid) === 1 ? [thumbnail] : form === 'ovis' ? [thumbnail, cut] : [cut, thumbnail];
  };
  return async ({ images, samples }) => {
    const grids = new Map(images.map((image) => [image, choose(image.size)]));
    const cutUp = (list: Image[]) => list.flatMap((image) => piecesOf(image, grids.get(image)!));
    if (form === 'granite') {
      const { tensor, counts } = await stack(samples.map(cutUp));
      const sides = (side: keyof Size) => samples.map((sample) => sample.map((image) => grids.get(image)![side]));
      const inputs = { pixel_values: tensor, pixel_attention_mask: leadingOnes('bool', counts, tensor.dims[1]) };
      return { inputs, lists: { rows: sides('height'), cols: sides('width') } };
    }
    const { tensor } = await stackFlat(cutUp(images));
    const chosen = [...grids.values()];
    const [key, values] =
      form === 'ovis'
        ? ['grids', chosen.map(({ width, height }) => [height, width])]
        : ['num_patches', chosen.map((grid) => (area(grid) > 1 ? area(grid) + 1 : 1))];
    return { inputs: { pixel_values: tensor, [key]: tensorOf(values) } };
  };
};

/** DeepSeek-OCR 2 keeps its tiles in a tensor of their own, and pads its thumbnail to a square. */
export const localAndGlobal: Family = (reading) => {
  const { settings } = reading;
  const { convention, ending, to } = readStretch(reading);
  const cuts = settings.flag('crop_to_patches');
  const tile = square(settings.length('tile_size'));
  const size = readBox(settings, 'size');
  const choose = readChoice(reading, tile);
  const isUnlimited = reading.row.form === 'unlimited';
  if (!Array.isArray(settings.get('background_color')))
    throw settings.refuse('background_color', 'it must be a list of 3');
  const fit = isUnlimited ? square(longer(size)) : cuts ? square(size.height) : tile;
  const padded: Spec = {
    ...ending,
    resize: { fit, ...convention },
    pad: { ...fit, value: settings.color('background_color') },
    rounding: 'torchvision',
  };
  const whole = isUnlimited && !cuts && fit.width <= settings.amount('maximum_pad_value') ? to(fit) : padded;
  return async ({ images }) => {
    const grids = images.map(({ size: own }) => (cuts && longer(own) > tile.width ? choose(own) : undefined));
    const { tensor, mappings } = await stackFlat(images.map((image) => ({ image, spec: whole })));
    const pieces = grids.flatMap((grid, index) =>
      grid ? { image: images[index], spec: to(over(grid, tile)), tile } : [],
    );
    const inputs = {
      pixel_values: tensor,
      ...(pieces.length > 0 && { pixel_values_local: (await stackFlat(pieces)).tensor }),
    };
    const counts = grids.map((grid) => (grid ? area(grid) : 0));
    if (!isUnlimited) return { inputs: { ...inputs, num_local_patches: tensorOf(counts) }, mappings };
    const shapes = grids.map((grid = square(1)) => [grid.width, grid.height]);
    return { inputs, mappings, lists: { num_local_patches: counts, patches_grid: shapes } };
  };
};
