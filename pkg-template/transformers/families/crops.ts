// Classes that take crops of an image, and process each crop as an image.
import { Settings } from '../../configs/settings.js';
import { readResizing } from '../../configs/size-rules.js';
import { readHeightWidth, readSize } from '../../configs/sizes.js';
import { readPad } from '../../configs/steps.js';
import { pixelMask } from '../../outputs/mapping.js';
import type { Size } from '../../runtime/geometry.js';
import { allocate } from '../../runtime/tensor.js';
import type { LazyImage } from '../image.js';
import { area, checkSameCounts, mapSides, longerSide, shorterSide, stack, tensorOf } from '../tensors.js';
import {
  MAX_TILES,
  readAllSteps,
  readResizeSteps,
  refuseImage,
  requireOn,
  type Family,
  type Outputs,
} from './family.js';
import { specRunner } from './one-spec.js';

/** The crop that spans the whole shorter side, and `length` pixels of the longer side from `start`. */
function sliceLongSide(image: LazyImage, start: number, length: number): LazyImage {
  const { width, height } = image.size;
  return image.crop(
    height > width ? { x: 0, y: start, width, height: length } : { x: start, y: 0, width: length, height },
  );
}

/** Perceiver crops before it resizes. The crop is `size / crop_size` times the shorter side. */
export const perceiver: Family = (resolved) => {
  const { crop, ...rest } = readAllSteps(resolved);
  const run = specRunner(rest);
  const size = crop && readHeightWidth(resolved.settings, 'size');
  if (!crop || !size) return run;
  const cropped = (image: LazyImage) => {
    const share = (side: keyof Size) => Math.trunc((size[side] / crop[side]) * shorterSide(image.size));
    if (!share('width') || !share('height')) throw refuseImage(image, 'its crop would be empty');
    return image.apply({ crop: { ...crop, width: share('width'), height: share('height') } });
  };
  return (job) => run({ ...job, images: job.images.map(cropped) });
};

/** Gemma 3's pan and scan: an elongated image is followed by crops along its longer side. */
export const panAndScan: Family = (resolved) => {
  requireOn(resolved, 'do_resize');
  const run = specRunner(readAllSteps(resolved));
  // Published configs have null for all three settings, and rely on the outer class's defaults.
  const defaults = new Settings('config', resolved.traits.defaults);
  const settingsFor = (key: string) => (resolved.settings.has(key) ? resolved.settings : defaults);
  const [sizeKey, countKey, ratioKey] = ['min_crop_size', 'max_num_crops', 'min_ratio_to_activate'].map(
    (name) => `pan_and_scan_${name}`,
  );
  const minCropSize = settingsFor(sizeKey).length(sizeKey);
  const maxCrops = settingsFor(countKey).integer(countKey, 1, MAX_TILES);
  const minRatio = settingsFor(ratioKey).nonNegative(ratioKey);
  const cropsOf = (image: LazyImage) => {
    const short = shorterSide(image.size);
    const long = longerSide(image.size);
    const count = Math.min(
      maxCrops,
      Math.max(2, Math.min(Math.floor(long / minCropSize), Math.floor(long / short + 0.5))),
    );
    const length = Math.ceil(long / count);
    if (long / short < minRatio || Math.min(length, short) < minCropSize) return [];
    return Array.from({ length: count }, (_, index) => sliceLongSide(image, index * length, length));
  };
  return async (job) => {
    const crops = job.images.map(cropsOf);
    const { inputs, mappings } = await run({
      ...job,
      images: job.images.flatMap((image, index) => [image, ...crops[index]]),
    });
    return { inputs: { ...inputs, num_crops: tensorOf(crops.map(({ length }) => length)) }, mappings };
  };
};

/** EoMT splits the resized image into evenly overlapping squares, or pads it to a minimum size. */
export const eomt: Family = (resolved) => {
  const { settings } = resolved;
  const { convention, outputSteps } = readResizeSteps(resolved);
  const resize = resolved.appliesStep('do_resize') ? { ...readResizing(resolved).sizing, ...convention } : undefined;
  const splits = settings.flag('do_split_image');
  const pads = settings.flag('do_pad');
  const { shortest_edge: side, longest_edge: longest } = readSize(resolved);
  if (!side) throw settings.refuse('size', 'this class takes {shortest_edge} with do_split_image or do_pad');
  const startsOf = (size: Size) => {
    const long = longerSide(size);
    const count = Math.ceil(long / side);
    const overlap = count > 1 ? (count * side - long) / (count - 1) : 0;
    return Array.from({ length: count }, (_, index) => Math.trunc(index * (side - overlap)));
  };
  const run = specRunner(({ size: { width, height } }) => ({
    ...outputSteps,
    pad: pads
      ? { width: Math.max(width, longest ?? side), height: Math.max(height, side), align: 'top-left' }
      : undefined,
  }));
  return async (job) => {
    const resized = job.images.map((image) => image.apply({ resize }));
    if (!splits) return run({ ...job, images: resized });
    const offsets = resized.flatMap(({ size }, index) => startsOf(size).map((start) => [index, start, start + side]));
    const images = offsets.map(([index, start]) => sliceLongSide(resized[index], start, side));
    return { ...(await run({ ...job, images })), lists: { patch_offsets: offsets } };
  };
};

/** With `do_image_splitting`, Idefics2 puts the four quadrants of an image before the whole image. */
export const idefics2: Family = (resolved) => {
  const { settings } = resolved;
  const { resizeTo } = readResizeSteps(resolved);
  const pad = readPad(resolved);
  const splits = settings.flag('do_image_splitting');
  const edges = resolved.appliesStep('do_resize') && readSize(resolved);
  const sizeOf = (size: Size): Size => {
    if (!edges) return size;
    const { shortest_edge: minEdge, longest_edge: maxEdge } = edges;
    if (!minEdge || !maxEdge) return readHeightWidth(settings, 'size');
    const { width, height } = size;
    const ratio = size.width / size.height;
    const fitted =
      width >= height ? { width: maxEdge, height: maxEdge / ratio } : { width: maxEdge * ratio, height: maxEdge };
    return mapSides(longerSide(size) > maxEdge ? fitted : size, (side) => Math.max(Math.trunc(side), minEdge));
  };
  // A `size` of the wrong form is refused now, and not with the first picture.
  sizeOf({ width: 1, height: 1 });
  const withQuarters = (image: LazyImage) => {
    const { width, height } = image.size;
    const half = mapSides(image.size, (side) => side >> 1);
    if (area(half) === 0) throw refuseImage(image, 'it must have 2 pixels a side to be split');
    const columns = [
      { x: 0, width: half.width },
      { x: half.width, width },
    ];
    const rows = [
      { y: 0, height: half.height },
      { y: half.height, height },
    ];
    return [...rows.flatMap((row) => columns.map((column) => image.crop({ ...row, ...column }))), image];
  };
  return async ({ samples }): Promise<Outputs> => {
    const parts = samples.map((images) => (splits ? images.flatMap(withQuarters) : images));
    if (!pad) checkSameCounts(parts.map(({ length }) => length));
    const steps = (image: LazyImage) => ({
      ...resizeTo(sizeOf(image.size)),
      ...(pad && { pad, dtype: 'float32' as const }),
    });
    const { tensor, counts, mappings } = await stack(
      parts.map((images) => images.map((image) => ({ image, spec: steps(image) }))),
    );
    if (!pad) return { inputs: { pixel_values: tensor }, mappings };
    const [groups, maxImages, , height, width] = tensor.dims;
    const mask = allocate('int64', [groups, maxImages, height, width]);
    const rest = [...mappings!];
    for (const [group, count] of counts.entries()) {
      if (count > 0) mask.data.set(pixelMask(rest.splice(0, count)).data, group * maxImages * height * width);
    }
    return { inputs: { pixel_values: tensor, pixel_attention_mask: mask }, mappings };
  };
};
