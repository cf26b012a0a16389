// Idefics3 and SmolVLM: resize to `longest_edge`, resize again to a whole number of tiles, and add a thumbnail of that.
import type { ResolvedConfig } from '../../configs/resolve.js';
import { readHeightWidth, readSize } from '../../configs/sizes.js';
import type { Spec } from '../../frames/spec.js';
import { roundUp, type Size } from '../../runtime/geometry.js';
import type { LazyImage } from '../image.js';
import {
  area,
  checkSameCounts,
  mapSides,
  paddingMask,
  longerSide,
  square,
  stack,
  sum,
  type StackItem,
} from '../tensors.js';
import { MAX_TILES, readResizeSteps, type Family } from './family.js';

/** The first resize is capped at this. */
const LONGEST_EDGE_LIMIT = 4096;

/**
 * Scales the longer side to `length`. The other side keeps the aspect ratio, is truncated, and goes through `round`.
 */
function withLongest({ width, height }: Size, length: number, round = (side: number) => side): Size {
  const other = (side: number) => Math.max(1, round(Math.trunc(side)));
  return width >= height
    ? { width: length, height: other(length / (width / height)) }
    : { width: other(length * (width / height)), height: length };
}

const toEven = (size: Size, length: number) => withLongest(size, length, (side) => roundUp(side, 2));
const toTiles = (size: Size, tile: number) =>
  withLongest(size, roundUp(longerSide(size), tile), (side) => roundUp(Math.max(side, 1), tile));

function toLongest(size: Size, length: number): Size {
  const even = toEven(size, length);
  return longerSide(even) > LONGEST_EDGE_LIMIT ? withLongest(even, LONGEST_EDGE_LIMIT) : even;
}

function readTile({ settings }: ResolvedConfig): number {
  const given = settings.nested('max_image_size');
  if (!given) throw settings.refuse('max_image_size', 'it must be {longest_edge}');
  return given.length('longest_edge');
}

/** The size after the first resize. `toLength` computes it when `size` has a `longest_edge`. */
function readFirstResize(
  resolved: ResolvedConfig,
  toLength: (size: Size, length: number) => Size,
): (size: Size) => Size {
  if (!resolved.settings.flag('do_resize')) return (size) => size;
  const length = readSize(resolved).longest_edge;
  if (length) return (size) => toLength(size, length);
  const box = readHeightWidth(resolved.settings, 'size');
  return () => box;
}

export const idefics3: Family = (resolved) => {
  const { settings } = resolved;
  const steps = readResizeSteps(resolved);
  const tile = readTile(resolved);
  const [splits, pads, returnsRowsAndCols] = ['do_image_splitting', 'do_pad', 'return_row_col_info'].map((key) =>
    settings.flag(key),
  );
  // UltraVBert shortens the edge, a tile at a time, until the tiles are few enough.
  const maxTiles =
    splits && resolved.readsKey('max_image_tiles') ? settings.integer('max_image_tiles', 1, MAX_TILES) : Infinity;
  const firstResize = readFirstResize(resolved, (size, longest) => {
    let length = longest;
    while (length > tile && area(toTiles(toLongest(size, length), tile)) > maxTiles * tile * tile) length -= tile;
    return toLongest(size, length);
  });
  const resizeTo = (size: Size): Spec => ({ ...steps.resizeTo(size), ...(pads && { dtype: 'float32' }) });

  const layOut = (source: LazyImage): { items: StackItem[]; grid: Size } => {
    const resized = source.resized(firstResize(source.size), steps.convention);
    const canvas = splits ? toTiles(resized.size, tile) : square(tile);
    if (longerSide(canvas) === tile) return { items: [{ image: resized, spec: resizeTo(canvas) }], grid: square(0) };
    const image = resized.resized(canvas, steps.convention);
    const items = [
      { image, spec: resizeTo(canvas), tile: square(tile) },
      { image, spec: resizeTo(square(tile)) },
    ];
    return { items, grid: mapSides(canvas, (side) => side / tile) };
  };
  return async ({ samples }) => {
    const layouts = samples.map((images) => images.map(layOut));
    if (!pads) checkSameCounts(layouts.map((sample) => sum(sample.map(({ grid }) => area(grid) + 1))));
    const { tensor, counts } = await stack(layouts.map((sample) => sample.flatMap(({ items }) => items)));
    const sides = (side: keyof Size) => layouts.map((sample) => sample.map(({ grid }) => grid[side]));
    return {
      inputs: {
        pixel_values: tensor,
        ...(pads && { pixel_attention_mask: paddingMask('int64', counts, tensor.dims[1], [tile, tile]) }),
      },
      ...(returnsRowsAndCols && { lists: { rows: sides('height'), cols: sides('width') } }),
    };
  };
};

/** A frame is resized as a picture is, and then to one tile. */
export const smolVlmVideo: Family = (resolved) => {
  const { settings } = resolved;
  const { convention, resizeTo } = readResizeSteps(resolved);
  const videoSize = settings.keys().includes('size')
    ? undefined
    : settings.nested('video_sampling')?.nested('video_size');
  const toLength = (size: Size, length: number) =>
    toEven(size, Math.min(videoSize?.length('longest_edge') ?? length, LONGEST_EDGE_LIMIT));
  const firstResize = readFirstResize(resolved, toLength);
  const pads = settings.flag('do_pad');
  const tile = settings.flag('do_resize') ? square(readTile(resolved)) : undefined;
  return async ({ images }) => {
    const items = images.map((image) => ({
      image: image.resized(firstResize(image.size), convention),
      spec: resizeTo(tile ?? image.size),
    }));
    const { tensor, counts, mappings } = await stack([items]);
    const mask = pads && { pixel_attention_mask: paddingMask('int64', counts, images.length, tensor.dims.slice(3)) };
    return { inputs: { pixel_values: tensor, ...mask }, mappings };
  };
};
