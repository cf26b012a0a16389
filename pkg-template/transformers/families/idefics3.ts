// Idefics3 and SmolVLM: a resize to a longest edge, another to whole tiles, and a thumbnail of that.
import type { Reading } from '../../configs/reading.js';
import { readBox, readSize } from '../../configs/sizes.js';
import type { Spec } from '../../frames/spec.js';
import type { Size } from '../../runtime/geometry.js';
import type { Image } from '../image.js';
import {
  area,
  checkSameCounts,
  eachSide,
  leadingOnes,
  longer,
  roundUp,
  square,
  stack,
  sum,
  type Piece,
} from '../tensors.js';
import { MAX_TILES, readStretch, type Family } from './family.js';

/** No first resize goes past this. */
const LARGEST = 4096;

/** Gives the longer side a length, and the other what `round` makes of its truncated share. */
function withLongest({ width, height }: Size, length: number, round = (side: number) => side): Size {
  const other = (side: number) => Math.max(1, round(Math.trunc(side)));
  return width >= height
    ? { width: length, height: other(length / (width / height)) }
    : { width: other(length * (width / height)), height: length };
}

const toEven = (size: Size, length: number) => withLongest(size, length, (side) => roundUp(side, 2));
const toTiles = (size: Size, tile: number) =>
  withLongest(size, roundUp(longer(size), tile), (side) => roundUp(Math.max(side, 1), tile));

function toLongest(size: Size, length: number): Size {
  const even = toEven(size, length);
  return longer(even) > LARGEST ? withLongest(even, LARGEST) : even;
}

function readTile({ settings }: Reading): number {
  const given = settings.nested('max_image_size');
  if (!given) throw settings.refuse('max_image_size', 'it must be {longest_edge}');
  return given.length('longest_edge');
}

/** The first resize. `toLength` follows a longest edge. */
function readFirst(reading: Reading, toLength: (size: Size, length: number) => Size): (size: Size) => Size {
  if (!reading.settings.flag('do_resize')) return (size) => size;
  const length = readSize(reading).longest_edge;
  if (length) return (size) => toLength(size, length);
  const box = readBox(reading.settings, 'size');
  return () => box;
}

export const idefics3: Family = (reading) => {
  const { settings } = reading;
  const stretch = readStretch(reading);
  const tile = readTile(reading);
  const [splits, pads, tellsGrids] = ['do_image_splitting', 'do_pad', 'return_row_col_info'].map((key) =>
    settings.flag(key),
  );
  // UltraVBert shortens the edge, a tile at a time, until the tiles are few enough.
  const most = splits && reading.reads('max_image_tiles') ? settings.count('max_image_tiles', 1, MAX_TILES) : Infinity;
  const first = readFirst(reading, (size, longest) => {
    let length = longest;
    while (length > tile && area(toTiles(toLongest(size, length), tile)) > most * tile * tile) length -= tile;
    return toLongest(size, length);
  });
  const to = (size: Size): Spec => ({ ...stretch.to(size), ...(pads && { dtype: 'float32' }) });

  const layOut = (source: Image): { pieces: Piece[]; grid: Size } => {
    const resized = source.resized(first(source.size), stretch.convention);
    const canvas = splits ? toTiles(resized.size, tile) : square(tile);
    if (longer(canvas) === tile) return { pieces: [{ image: resized, spec: to(canvas) }], grid: square(0) };
    const image = resized.resized(canvas, stretch.convention);
    const pieces = [
      { image, spec: to(canvas), tile: square(tile) },
      { image, spec: to(square(tile)) },
    ];
    return { pieces, grid: eachSide(canvas, (side) => side / tile) };
  };
  return async ({ samples }) => {
    const layouts = samples.map((images) => images.map(layOut));
    if (!pads) checkSameCounts(layouts.map((sample) => sum(sample.map(({ grid }) => area(grid) + 1))));
    const { tensor, counts } = await stack(layouts.map((sample) => sample.flatMap(({ pieces }) => pieces)));
    const sides = (side: keyof Size) => layouts.map((sample) => sample.map(({ grid }) => grid[side]));
    return {
      inputs: {
        pixel_values: tensor,
        ...(pads && { pixel_attention_mask: leadingOnes('int64', counts, tensor.dims[1], [tile, tile]) }),
      },
      ...(tellsGrids && { lists: { rows: sides('height'), cols: sides('width') } }),
    };
  };
};

/** A frame is resized as a picture is, and then to one tile. */
export const smolVlmVideo: Family = (reading) => {
  const { settings } = reading;
  const { convention, to } = readStretch(reading);
  const own = settings.keys().includes('size') ? undefined : settings.nested('video_sampling')?.nested('video_size');
  const toLength = (size: Size, length: number) =>
    toEven(size, Math.min(own?.length('longest_edge') ?? length, LARGEST));
  const first = readFirst(reading, toLength);
  const pads = settings.flag('do_pad');
  const tile = settings.flag('do_resize') ? square(readTile(reading)) : undefined;
  return async ({ images }) => {
    const pieces = images.map((image) => ({
      image: image.resized(first(image.size), convention),
      spec: to(tile ?? image.size),
    }));
    const { tensor, counts, mappings } = await stack([pieces]);
    const mask = pads && { pixel_attention_mask: leadingOnes('int64', counts, images.length, tensor.dims.slice(3)) };
    return { inputs: { pixel_values: tensor, ...mask }, mappings };
  };
};
