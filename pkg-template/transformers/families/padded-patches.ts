// SigLIP 2 (NaFlex), Gemma 4 and LFM2-VL: each image becomes a sequence of patches, zero-padded to one length.
import { roundHalfEven } from '../../configs/settings.js';
import type { OutputType } from '../../frames/spec.js';
import { TensorprepError } from '../../runtime/error.js';
import { roundUp, type Size } from '../../runtime/geometry.js';
import { allocate, type TensorResult } from '../../runtime/tensor.js';
import { mappingOf, type LazyImage } from '../image.js';
import {
  area,
  checkSameCounts,
  mapSides,
  paddingMask,
  mappingsOf,
  shorterSide,
  sizesTensor,
  square,
  tensorOf,
  type StackItem,
} from '../tensors.js';
import { MAX_TILES, MAX_TOKENS, readResizeSteps, refuseImage, type Family, type Outputs } from './family.js';
import { gridsByArea, closestAspectRatio, splitIntoTiles } from './tile-grids.js';

/**
 * Returns `[N, maxPatches, patch * patch * 3]`, and each item's grid of patches. Without `maxPatches` nothing is
 * padded, so all items must have the same number of patches.
 */
async function patchify(
  items: StackItem[],
  patch: number,
  maxPatches?: number,
): Promise<{ tensor: TensorResult<OutputType>; grids: Size[] }> {
  const grids = items.map(({ image, spec }) => {
    const grid = mapSides(mappingOf(spec, image.size).size, (side) => side / patch);
    if (!Number.isInteger(grid.width) || !Number.isInteger(grid.height))
      throw refuseImage(image, `it must be a multiple of ${patch}`);
    if (maxPatches && area(grid) > maxPatches) {
      const message = `${image.name} gives ${area(grid)} patches, but the config has room for ${maxPatches}; is do_resize off?`;
      throw new TensorprepError('unsupported', message);
    }
    return grid;
  });
  if (!maxPatches) checkSameCounts(grids.map(area));
  const dims = [items.length, maxPatches ?? area(grids[0]), 3 * patch * patch];
  const tensor = allocate(items[0].spec.dtype ?? 'float32', dims);
  for (const [index, { image, spec }] of items.entries()) {
    await image.writeTo({ ...spec, layout: 'nhwc' }, tensor, index * dims[1] * dims[2], { size: square(patch) });
  }
  return { tensor, grids };
}

export const siglip2: Family = (resolved) => {
  const { settings } = resolved;
  const { resizeTo } = readResizeSteps(resolved);
  const patch = settings.length('patch_size');
  const maxPatches = settings.integer('max_num_patches', 1, MAX_TOKENS);
  const resizes = settings.flag('do_resize');
  /** Python's `get_image_size_for_max_num_patches`: a binary search for the largest scale that fits. */
  const fitted = (size: Size) => {
    const at = (scale: number) => mapSides(size, (side) => Math.max(patch, roundUp(side * scale, patch)));
    let [low, high] = [1e-5 / 10, 100];
    while (high - low >= 1e-5) {
      const middle = (low + high) / 2;
      [low, high] = area(at(middle)) <= maxPatches * patch * patch ? [middle, high] : [low, middle];
    }
    return at(low);
  };
  return async ({ images }) => {
    const items = images.map((image) => ({ image, spec: resizeTo(resizes ? fitted(image.size) : image.size) }));
    const { tensor, grids } = await patchify(items, patch, maxPatches);
    const mask = paddingMask('int32', grids.map(area), maxPatches);
    return {
      inputs: { pixel_values: tensor, pixel_attention_mask: mask, spatial_shapes: sizesTensor(grids) },
      mappings: mappingsOf(items),
    };
  };
};

/** The column and the row of each patch, padded with -1. */
function positionIds(grids: Size[], maxPatches: number): TensorResult<'int64'> {
  const positions = allocate('int64', [grids.length, maxPatches, 2]);
  positions.data.fill(-1n);
  for (const [index, grid] of grids.entries()) {
    for (let patch = 0; patch < area(grid); patch++) {
      positions.data.set(
        [BigInt(patch % grid.width), BigInt(Math.floor(patch / grid.width))],
        2 * (index * maxPatches + patch),
      );
    }
  }
  return positions;
}

/** A token is a square block of patches. In the variant 'pooled', that block is output as one large patch. */
export const gemma4: Family = (resolved) => {
  const { settings } = resolved;
  const { convention, outputSteps } = readResizeSteps(resolved);
  // transformers 5.27 passes `resample` straight to torchvision here, where 0 is 'nearest' and not 'nearest-exact'.
  const filter = convention.filter === 'nearest-exact' ? 'nearest' : convention.filter;
  const resizeTo = (size: Size) => ({ ...outputSteps, resize: { ...size, ...convention, filter } });
  const tokens = settings.integer('max_soft_tokens', 1, MAX_TOKENS);
  const pool = settings.length('pooling_kernel_size');
  const side = settings.length('patch_size') * pool;
  const resizes = settings.flag('do_resize');
  const patchesPerTokenSide = resolved.traits.variant === 'pooled' ? 1 : pool;
  const maxPatches = tokens * patchesPerTokenSide ** 2;
  const fitted = (size: Size) => {
    const scale = Math.sqrt((tokens * side * side) / area(size));
    const grid = mapSides(size, (length) => Math.floor((scale * length) / side));
    const short = shorterSide(size);
    const counts = area(grid) > 0 ? grid : mapSides(size, (length) => Math.min(Math.floor(length / short), tokens));
    return mapSides(counts, (count) => count * side);
  };
  return async ({ images }): Promise<Outputs> => {
    const items = images.map((image) => ({ image, spec: resizeTo(resizes ? fitted(image.size) : image.size) }));
    const { tensor, grids } = await patchify(items, side / patchesPerTokenSide, maxPatches);
    const positions = positionIds(grids, maxPatches);
    const counts = grids.map((grid) => Math.floor(area(grid) / patchesPerTokenSide ** 2));
    const mappings = mappingsOf(items);
    if (!resolved.isVideo) {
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

/** LFM2-VL tiles an image that exceeds its pixel limit by more than the tolerance, and may append a thumbnail. */
export const lfm2: Family = (resolved) => {
  const { settings } = resolved;
  const { convention, outputSteps, resizeTo } = readResizeSteps(resolved);
  const [patch, merge, tile] = ['encoder_patch_size', 'downsample_factor', 'tile_size'].map((key) =>
    settings.length(key),
  );
  const [minTokens, maxTokens] = ['min_image_tokens', 'max_image_tokens'].map((key) =>
    settings.integer(key, 1, MAX_TOKENS),
  );
  const [splits, hasThumbnail, pads, returnsRowsAndCols] = [
    'do_image_splitting',
    'use_thumbnail',
    'do_pad',
    'return_row_col_info',
  ].map((key) => settings.flag(key));
  const [minTiles, maxTiles] = ['min_tiles', 'max_tiles'].map((key) =>
    splits ? settings.integer(key, 1, MAX_TILES) : 1,
  );
  const multipleOf = patch * merge;
  const tolerance = settings.nonNegative('max_pixels_tolerance');
  const resize = {
    minArea: minTokens * multipleOf ** 2,
    maxArea: maxTokens * multipleOf ** 2,
    multipleOf,
    minEdge: multipleOf,
  };
  const maxPatches = pads ? Math.max(maxTokens * merge ** 2, splits ? Math.floor(tile / patch) ** 2 : 0) : undefined;

  const layOut = (image: LazyImage) => {
    const { size } = mappingOf({ resize }, image.size);
    const rounded = mapSides(image.size, (side) => Math.max(patch, roundHalfEven(side / multipleOf) * multipleOf));
    const whole = { image, spec: resizeTo(size) };
    if (maxTiles === 1 || area(rounded) <= resize.maxArea * tolerance) return { size, grid: square(1), items: [whole] };
    const grid = closestAspectRatio(gridsByArea(minTiles, maxTiles), image.size, square(tile));
    const tiles = splitIntoTiles(
      image.resized(
        mapSides(grid, (count) => count * tile),
        convention,
      ),
      square(tile),
    );
    return {
      size,
      grid,
      items: [
        ...tiles.map((part) => ({ image: part, spec: outputSteps })),
        ...(hasThumbnail && area(grid) > 1 ? [whole] : []),
      ],
    };
  };
  return async ({ images }) => {
    const layouts = images.map(layOut);
    const { tensor, grids } = await patchify(
      layouts.flatMap(({ items }) => items),
      patch,
      maxPatches,
    );
    const sides = (side: keyof Size) => tensorOf(layouts.map(({ grid }) => grid[side]));
    return {
      inputs: {
        pixel_values: tensor,
        ...(maxPatches && {
          pixel_attention_mask: paddingMask('int32', grids.map(area), maxPatches),
          spatial_shapes: sizesTensor(grids),
        }),
        ...(returnsRowsAndCols && {
          image_rows: sides('height'),
          image_cols: sides('width'),
          image_sizes: sizesTensor(layouts.map(({ size }) => size)),
        }),
      },
    };
  };
};
