// LLaVA-NeXT's AnyRes and similar schemes: the image is letterboxed to the best of a list of resolutions, and then cut
// into tiles.
import { isLength, type Settings } from '../../configs/settings.js';
import { readHeightWidth, readSize } from '../../configs/sizes.js';
import { readMeanColor } from '../../configs/steps.js';
import { Preprocessor } from '../../frames/preprocessor.js';
import type { Convention, Spec } from '../../frames/spec.js';
import type { Size } from '../../runtime/geometry.js';
import { allocate } from '../../runtime/tensor.js';
import { isSameSize, mappingOf, type LazyImage } from '../image.js';
import {
  area,
  checkSameCounts,
  mapSides,
  largest,
  longerSide,
  sizesTensor,
  square,
  stack,
  stackFlat,
  tensorOf,
  type StackItem,
} from '../tensors.js';
import { MAX_TILES, readAllSteps, readResizeSteps, type Family } from './family.js';
import { minBy, splitIntoTiles } from './tile-grids.js';

function readResolutions(settings: Settings, key: string, tile: number): Size[] {
  const given = settings.get(key);
  const isPair = (item: unknown): item is number[] =>
    Array.isArray(item) && item.length === 2 && isLength(item[0]) && isLength(item[1]);
  if (!Array.isArray(given) || given.length < 1 || given.length > MAX_TILES || !Array.from(given).every(isPair)) {
    throw settings.refuse(key, `it must be a list of 1 to ${MAX_TILES} sizes, each [height, width]`);
  }
  const resolutions = (given as number[][]).map(([height, width]) => ({ width, height }));
  if (resolutions.every((canvas) => area(mapSides(canvas, (side) => Math.ceil(side / tile))) <= MAX_TILES))
    return resolutions;
  throw settings.refuse(key, `none may hold more than ${MAX_TILES} tiles`);
}

/**
 * Python's `select_best_resolution`, then a resize and padding to it. The best resolution keeps the most pixels of the
 * image, and a tie goes to the smaller one.
 */
function fitToBestResolution(size: Size, resolutions: Size[], convention: Convention): Spec & { pad: Size } {
  const scaleFor = (canvas: Size) => Math.min(canvas.width / size.width, canvas.height / size.height);
  const pad = minBy(resolutions, (canvas) => {
    const kept = Math.min(area(mapSides(size, (side) => Math.trunc(side * scaleFor(canvas)))), area(size));
    return [-kept, area(canvas)];
  });
  const fitted = (side: keyof Size) => Math.min(Math.ceil(size[side] * scaleFor(pad)), pad[side]);
  return { resize: { width: fitted('width'), height: fitted('height'), ...convention }, pad };
}

export const llavaNext: Family = (resolved) => {
  const { settings } = resolved;
  const { convention, outputSteps } = readResizeSteps(resolved);
  // Each tile then goes through the common steps. With the usual settings, their resize and crop change nothing.
  const steps = readAllSteps(resolved);
  const pads = settings.flag('do_pad');
  const isOnevision = resolved.traits.variant === 'onevision';
  const { shortest_edge: edge } = readSize(resolved);
  const thumbnail = edge ? square(edge) : readHeightWidth(settings, 'size');
  const tile = square((settings.has('crop_size') ? readHeightWidth(settings, 'crop_size') : thumbnail).height);
  const resolutions = readResolutions(settings, 'image_grid_pinpoints', tile.width);
  const keepsSize = (size: Size) =>
    [steps, { resize: steps.resize }].every((spec) => isSameSize(mappingOf(spec, size).size, size));

  const itemsOf = (image: LazyImage): StackItem[] => {
    const fitSteps = fitToBestResolution(image.size, resolutions, convention);
    const first = { image: image.resized(thumbnail, convention), spec: steps };
    const isWholeTiles = fitSteps.pad.width % tile.width === 0 && fitSteps.pad.height % tile.height === 0;
    if (isWholeTiles && keepsSize(tile)) return [first, { image, spec: { ...outputSteps, ...fitSteps }, tile }];
    return [first, ...splitIntoTiles(image.apply(fitSteps), tile).map((part) => ({ image: part, spec: steps }))];
  };
  // OneVision does not tile images that share a prompt: it pads each to a square.
  const squared = (image: LazyImage) => [
    { image: image.apply({ pad: { to: 'square', value: readMeanColor(resolved) } }), spec: steps },
  ];
  return async ({ images, samples, isNested }) => {
    const prompts =
      isOnevision && isNested ? samples.filter(({ length }) => length > 0) : images.map((image) => [image]);
    const { tensor, counts } = await stack(
      prompts.flatMap((prompt) => prompt.map(prompt.length === 1 ? itemsOf : squared)),
    );
    if (!pads) checkSameCounts(counts);
    const lengths = isOnevision && { batch_num_images: tensorOf(prompts.map(({ length }) => length)) };
    return { inputs: { pixel_values: tensor, image_sizes: sizesTensor(images.map(({ size }) => size)), ...lengths } };
  };
};

/** Aria resizes each tile, or the whole image, into the top left of a square, and masks the padding. */
export const aria: Family = (resolved) => {
  const { settings } = resolved;
  const { convention, resizeTo } = readResizeSteps(resolved);
  const side = settings.length('max_image_size');
  const minSide = settings.integer('min_image_size', 1, side);
  const resolutions = settings.flag('split_image') && readResolutions(settings, 'split_resolutions', side);
  const pad = { ...square(side), align: 'top-left' } as const;
  const fitted = (size: Size) => {
    const long = longerSide(size);
    const other = (length: number) => Math.max(Math.trunc(length * (side / long)), minSide);
    return size.width >= size.height
      ? { width: side, height: other(size.height) }
      : { width: other(size.width), height: side };
  };
  return async ({ images }) => {
    const crops = images.map((image) =>
      resolutions
        ? splitIntoTiles(image.apply(fitToBestResolution(image.size, resolutions, convention)), square(side))
        : [image],
    );
    const { tensor, mappings } = await stackFlat(
      crops.flat().map((image) => ({ image, spec: { ...resizeTo(fitted(image.size)), pad } })),
    );
    const mask = allocate('bool', [tensor.dims[0], side, side]);
    for (const [index, { size }] of crops.flat().entries()) {
      // The mask is one pixel of value 1, resized and padded as the crop was.
      const masker = new Preprocessor({ color: 'gray', resize: fitted(size), pad, dtype: 'uint8' });
      masker.runSync(
        { data: Uint8Array.of(1), ...square(1), channels: 1 },
        { out: mask.data.subarray(index * side * side, (index + 1) * side * side) },
      );
    }
    const inputs = {
      pixel_values: tensor,
      pixel_mask: mask,
      num_crops: tensorOf(largest(crops.map(({ length }) => length))),
    };
    return { inputs, mappings: resolutions ? undefined : mappings };
  };
};
