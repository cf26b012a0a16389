// SigLIP 2, Gemma 4 and LFM2-VL: each picture is its own list of patches, and zeros pad the lists to one length.
import { roundHalfEven } from '../../configs/settings.js';
import type { OutputType } from '../../frames/spec.js';
import { TensorprepError } from '../../runtime/error.js';
import type { Size } from '../../runtime/geometry.js';
import { allocate, type TensorResult } from '../../runtime/tensor.js';
import { mappingOf, type Image } from '../image.js';
import {
  area,
  checkSameCounts,
  eachSide,
  leadingOnes,
  mappingsOf,
  roundUp,
  shorter,
  sizesTensor,
  square,
  tensorOf,
  type Piece,
} from '../tensors.js';
import { MAX_TILES, MAX_TOKENS, readStretch, refuseImage, type Family, type Outputs } from './family.js';
import { gridsOf, nearestShape, partsOf } from './tile-grids.js';

/** Gives `[N, room, patch * patch * 3]`, and the grid of each piece. Without `room`, all must have as many patches. */
async function listPatches(
  pieces: Piece[],
  patch: number,
  room?: number,
): Promise<{ tensor: TensorResult<OutputType>; grids: Size[] }> {
  const grids = pieces.map(({ image, spec }) => {
    const grid = eachSide(mappingOf(spec, image.size).size, (side) => side / patch);
    if (!Number.isInteger(grid.width) || !Number.isInteger(grid.height))
      throw refuseImage(image, `it must be a multiple of ${patch}`);
    if (room && area(grid) > room) {
      const message = `${image.name} gives ${area(grid)} patches, but the config has room for ${room}; is do_resize off?`;
      throw new TensorprepError('unsupported', message);
    }
    return grid;
  });
  if (!room) checkSameCounts(grids.map(area));
  const dims = [pieces.length, room ?? area(grids[0]), 3 * patch * patch];
  const tensor = allocate(pieces[0].spec.dtype ?? 'float32', dims);
  for (const [index, { image, spec }] of pieces.entries()) {
    await image.store({ ...spec, layout: 'nhwc' }, tensor, index * dims[1] * dims[2], { size: square(patch) });
  }
  return { tensor, grids };
}

export const siglip2: Family = (reading) => {
  const { settings } = reading;
  const { to } = readStretch(reading);
  const patch = settings.length('patch_size');
  const room = settings.count('max_num_patches', 1, MAX_TOKENS);
  const resizes = settings.flag('do_resize');
  /** Python's bisection for the largest scale that fits, with its bounds and its tolerance. */
  const fitted = (size: Size) => {
    const at = (scale: number) => eachSide(size, (side) => Math.max(patch, roundUp(side * scale, patch)));
    let [low, high] = [1e-5 / 10, 100];
    while (high - low >= 1e-5) {
      const middle = (low + high) / 2;
      [low, high] = area(at(middle)) <= room * patch * patch ? [middle, high] : [low, middle];
    }
    return at(low);
  };
  return async ({ images }) => {
    const pieces = images.map((image) => ({ image, spec: to(resizes ? fitted(image.size) : image.size) }));
    const { tensor, grids } = await listPatches(pieces, patch, room);
    const mask = leadingOnes('int32', grids.map(area), room);
    return {
      inputs: { pixel_values: tensor, pixel_attention_mask: mask, spatial_shapes: sizesTensor(grids) },
      mappings: mappingsOf(pieces),
    };
  };
};

/** The column and the row of each patch, and then -1. */
function positionsOf(grids: Size[], room: number): TensorResult<'int64'> {
  const positions = allocate('int64', [grids.length, room, 2]);
  positions.data.fill(-1n);
  for (const [index, grid] of grids.entries()) {
    for (let patch = 0; patch < area(grid); patch++) {
      positions.data.set(
        [BigInt(patch % grid.width), BigInt(Math.floor(patch / grid.width))],
        2 * (index * room + patch),
      );
    }
  }
  return positions;
}

/** A token is a square of patches. In the form 'pooled' that square is itself the patch. */
export const gemma4: Family = (reading) => {
  const { settings } = reading;
  const { convention, ending } = readStretch(reading);
  // It hands the filter's number to torchvision itself, where 0 is the older nearest.
  const filter = convention.filter === 'nearest-exact' ? 'nearest' : convention.filter;
  const to = (size: Size) => ({ ...ending, resize: { ...size, ...convention, filter } });
  const tokens = settings.count('max_soft_tokens', 1, MAX_TOKENS);
  const pool = settings.length('pooling_kernel_size');
  const side = settings.length('patch_size') * pool;
  const resizes = settings.flag('do_resize');
  const ofToken = reading.row.form === 'pooled' ? 1 : pool;
  const room = tokens * ofToken ** 2;
  const fitted = (size: Size) => {
    const scale = Math.sqrt((tokens * side * side) / area(size));
    const grid = eachSide(size, (length) => Math.floor((scale * length) / side));
    const short = shorter(size);
    const counts = area(grid) > 0 ? grid : eachSide(size, (length) => Math.min(Math.floor(length / short), tokens));
    return eachSide(counts, (count) => count * side);
  };
  return async ({ images }): Promise<Outputs> => {
    const pieces = images.map((image) => ({ image, spec: to(resizes ? fitted(image.size) : image.size) }));
    const { tensor, grids } = await listPatches(pieces, side / ofToken, room);
    const positions = positionsOf(grids, room);
    const counts = grids.map((grid) => Math.floor(area(grid) / ofToken ** 2));
    const mappings = mappingsOf(pieces);
    if (!reading.isVideo) {
      return {
        inputs: { pixel_values: tensor, image_position_ids: positions, num_soft_tokens_per_image: tensorOf(counts) },
        mappings,
      };
    }
    const lengths = {
      num_frames_per_video: tensorOf([images.length]),
      num_soft_tokens_per_video: tensorOf([counts[0]]),
    };
    return { inputs: { pixel_values_videos: tensor, video_position_ids: positions, ...lengths }, mappings };
  };
};

/** A picture that is far past the budget is cut into tiles, and follows them as a thumbnail. */
export const lfm2: Family = (reading) => {
  const { settings } = reading;
  const { convention, ending, to } = readStretch(reading);
  const [patch, merge, tile] = ['encoder_patch_size', 'downsample_factor', 'tile_size'].map((key) =>
    settings.length(key),
  );
  const [fewest, most] = ['min_image_tokens', 'max_image_tokens'].map((key) => settings.count(key, 1, MAX_TOKENS));
  const [splits, hasThumbnail, pads, tellsGrids] = [
    'do_image_splitting',
    'use_thumbnail',
    'do_pad',
    'return_row_col_info',
  ].map((key) => settings.flag(key));
  const [fewestTiles, mostTiles] = ['min_tiles', 'max_tiles'].map((key) =>
    splits ? settings.count(key, 1, MAX_TILES) : 1,
  );
  const multipleOf = patch * merge;
  const tolerance = settings.amount('max_pixels_tolerance');
  const resize = {
    minArea: fewest * multipleOf ** 2,
    maxArea: most * multipleOf ** 2,
    multipleOf,
    minEdge: multipleOf,
  };
  const room = pads ? Math.max(most * merge ** 2, splits ? Math.floor(tile / patch) ** 2 : 0) : undefined;

  const layOut = (image: Image) => {
    const { size } = mappingOf({ resize }, image.size);
    const rounded = eachSide(image.size, (side) => Math.max(patch, roundHalfEven(side / multipleOf) * multipleOf));
    const whole = { image, spec: to(size) };
    if (mostTiles === 1 || area(rounded) <= resize.maxArea * tolerance)
      return { size, grid: square(1), pieces: [whole] };
    const grid = nearestShape(gridsOf(fewestTiles, mostTiles), image.size, square(tile));
    const tiles = partsOf(
      image.resized(
        eachSide(grid, (count) => count * tile),
        convention,
      ),
      square(tile),
    );
    return {
      size,
      grid,
      pieces: [
        ...tiles.map((part) => ({ image: part, spec: ending })),
        ...(hasThumbnail && area(grid) > 1 ? [whole] : []),
      ],
    };
  };
  return async ({ images }) => {
    const layouts = images.map(layOut);
    const { tensor, grids } = await listPatches(
      layouts.flatMap(({ pieces }) => pieces),
      patch,
      room,
    );
    const sides = (side: keyof Size) => tensorOf(layouts.map(({ grid }) => grid[side]));
    return {
      inputs: {
        pixel_values: tensor,
        ...(room && {
          pixel_attention_mask: leadingOnes('int32', grids.map(area), room),
          spatial_shapes: sizesTensor(grids),
        }),
        ...(tellsGrids && {
          image_rows: sides('height'),
          image_cols: sides('width'),
          image_sizes: sizesTensor(layouts.map(({ size }) => size)),
        }),
      },
    };
  };
};
