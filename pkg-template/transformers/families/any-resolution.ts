// LLaVA-NeXT and its kin: the picture is centred on the best of a list of canvases, which is cut into tiles.
import { isLength, type Settings } from '../../configs/settings.js';
import { readBox, readSize } from '../../configs/sizes.js';
import { readMeanColor } from '../../configs/steps.js';
import { Preprocessor } from '../../frames/preprocessor.js';
import type { Convention, Spec } from '../../frames/spec.js';
import type { Size } from '../../runtime/geometry.js';
import { allocate } from '../../runtime/tensor.js';
import { isSame, mappingOf, type Image } from '../image.js';
import {
  area,
  checkSameCounts,
  eachSide,
  largest,
  longer,
  sizesTensor,
  square,
  stack,
  stackFlat,
  tensorOf,
  type Piece,
} from '../tensors.js';
import { MAX_TILES, readSteps, readStretch, type Family } from './family.js';
import { cheapest, partsOf } from './tile-grids.js';

function readCanvases(settings: Settings, key: string, tile: number): Size[] {
  const given = settings.get(key);
  const isPair = (item: unknown): item is number[] =>
    Array.isArray(item) && item.length === 2 && isLength(item[0]) && isLength(item[1]);
  if (!Array.isArray(given) || given.length < 1 || given.length > MAX_TILES || !Array.from(given).every(isPair)) {
    throw settings.refuse(key, `it must be a list of 1 to ${MAX_TILES} sizes, each [height, width]`);
  }
  const canvases = (given as number[][]).map(([height, width]) => ({ width, height }));
  if (canvases.every((canvas) => area(eachSide(canvas, (side) => Math.ceil(side / tile))) <= MAX_TILES))
    return canvases;
  throw settings.refuse(key, `none may hold more than ${MAX_TILES} tiles`);
}

/** The steps that put a picture on the canvas which keeps most of its pixels, and then wastes fewest. */
function ontoCanvas(size: Size, canvases: Size[], convention: Convention): Spec & { pad: Size } {
  const scaleFor = (canvas: Size) => Math.min(canvas.width / size.width, canvas.height / size.height);
  const pad = cheapest(canvases, (canvas) => {
    const kept = Math.min(area(eachSide(size, (side) => Math.trunc(side * scaleFor(canvas)))), area(size));
    return [-kept, area(canvas)];
  });
  const fitted = (side: keyof Size) => Math.min(Math.ceil(size[side] * scaleFor(pad)), pad[side]);
  return { resize: { width: fitted('width'), height: fitted('height'), ...convention }, pad };
}

export const llavaNext: Family = (reading) => {
  const { settings } = reading;
  const { convention, ending } = readStretch(reading);
  // Each tile then takes the shared steps, though with the usual settings they change nothing.
  const steps = readSteps(reading);
  const pads = settings.flag('do_pad');
  const isOnevision = reading.row.form === 'onevision';
  const { shortest_edge: edge } = readSize(reading);
  const thumbnail = edge ? square(edge) : readBox(settings, 'size');
  const tile = square((settings.has('crop_size') ? readBox(settings, 'crop_size') : thumbnail).height);
  const canvases = readCanvases(settings, 'image_grid_pinpoints', tile.width);
  const leavesAlone = (size: Size) =>
    [steps, { resize: steps.resize }].every((spec) => isSame(mappingOf(spec, size).size, size));

  const piecesOf = (image: Image): Piece[] => {
    const onto = ontoCanvas(image.size, canvases, convention);
    const first = { image: image.resized(thumbnail, convention), spec: steps };
    const isWhole = onto.pad.width % tile.width === 0 && onto.pad.height % tile.height === 0;
    if (isWhole && leavesAlone(tile)) return [first, { image, spec: { ...ending, ...onto }, tile }];
    return [first, ...partsOf(image.through(onto), tile).map((part) => ({ image: part, spec: steps }))];
  };
  // OneVision does not cut up pictures that share a prompt.
  const squared = (image: Image) => [
    { image: image.through({ pad: { to: 'square', value: readMeanColor(reading) } }), spec: steps },
  ];
  return async ({ images, samples, isNested }) => {
    const prompts =
      isOnevision && isNested ? samples.filter(({ length }) => length > 0) : images.map((image) => [image]);
    const { tensor, counts } = await stack(
      prompts.flatMap((prompt) => prompt.map(prompt.length === 1 ? piecesOf : squared)),
    );
    if (!pads) checkSameCounts(counts);
    const lengths = isOnevision && { batch_num_images: tensorOf(prompts.map(({ length }) => length)) };
    return { inputs: { pixel_values: tensor, image_sizes: sizesTensor(images.map(({ size }) => size)), ...lengths } };
  };
};

/** Aria fits each tile, or the whole picture, into the corner of a square, and masks the rest. */
export const aria: Family = (reading) => {
  const { settings } = reading;
  const { convention, to } = readStretch(reading);
  const side = settings.length('max_image_size');
  const least = settings.count('min_image_size', 1, side);
  const canvases = settings.flag('split_image') && readCanvases(settings, 'split_resolutions', side);
  const pad = { ...square(side), align: 'top-left' } as const;
  const fitted = (size: Size) => {
    const long = longer(size);
    const other = (length: number) => Math.max(Math.trunc(length * (side / long)), least);
    return size.width >= size.height
      ? { width: side, height: other(size.height) }
      : { width: other(size.width), height: side };
  };
  return async ({ images }) => {
    const crops = images.map((image) =>
      canvases ? partsOf(image.through(ontoCanvas(image.size, canvases, convention)), square(side)) : [image],
    );
    const { tensor, mappings } = await stackFlat(
      crops.flat().map((image) => ({ image, spec: { ...to(fitted(image.size)), pad } })),
    );
    const mask = allocate('bool', [tensor.dims[0], side, side]);
    for (const [index, { size }] of crops.flat().entries()) {
      // The mask is a picture of level 1 that is fitted as the crop was.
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
    return { inputs, mappings: canvases ? undefined : mappings };
  };
};
