// Classes that cut parts out of a picture, and treat each as a picture.
import { Settings } from '../../configs/settings.js';
import { readResizing } from '../../configs/size-rules.js';
import { readBox, readSize } from '../../configs/sizes.js';
import { readPad } from '../../configs/steps.js';
import { pixelMask } from '../../frames/mapping.js';
import type { Size } from '../../runtime/geometry.js';
import { allocate } from '../../runtime/tensor.js';
import type { Image } from '../image.js';
import { area, checkSameCounts, eachSide, longer, shorter, stack, tensorOf } from '../tensors.js';
import { MAX_TILES, readSteps, readStretch, refuseImage, requireOn, type Family, type Outputs } from './family.js';
import { ofSpec } from './one-spec.js';

/** A part that has all of the shorter side, and `length` of the longer from `start`. */
function along(image: Image, start: number, length: number): Image {
  const { width, height } = image.size;
  return image.part(
    height > width ? { x: 0, y: start, width, height: length } : { x: start, y: 0, width: length, height },
  );
}

/** Perceiver crops first, to the share of the shorter side that `size` is of `crop_size`. */
export const perceiver: Family = (reading) => {
  const { crop, ...rest } = readSteps(reading);
  const run = ofSpec(rest);
  const size = crop && readBox(reading.settings, 'size');
  if (!crop || !size) return run;
  const cropped = (image: Image) => {
    const share = (side: keyof Size) => Math.trunc((size[side] / crop[side]) * shorter(image.size));
    if (!share('width') || !share('height')) throw refuseImage(image, 'its crop would be empty');
    return image.through({ crop: { ...crop, width: share('width'), height: share('height') } });
  };
  return (job) => run({ ...job, images: job.images.map(cropped) });
};

/** Gemma 3 follows a long picture with squarer parts of it. */
export const panAndScan: Family = (reading) => {
  requireOn(reading, 'do_resize');
  const run = ofSpec(readSteps(reading));
  // Published configs have null for all three, and leave them to the outer class.
  const defaults = new Settings('config', reading.row.defaults);
  const holderOf = (key: string) => (reading.settings.has(key) ? reading.settings : defaults);
  const [sizeKey, countKey, ratioKey] = ['min_crop_size', 'max_num_crops', 'min_ratio_to_activate'].map(
    (name) => `pan_and_scan_${name}`,
  );
  const least = holderOf(sizeKey).length(sizeKey);
  const most = holderOf(countKey).count(countKey, 1, MAX_TILES);
  const fromRatio = holderOf(ratioKey).amount(ratioKey);
  const cropsOf = (image: Image) => {
    const short = shorter(image.size);
    const long = longer(image.size);
    const count = Math.min(most, Math.max(2, Math.min(Math.floor(long / least), Math.floor(long / short + 0.5))));
    const length = Math.ceil(long / count);
    if (long / short < fromRatio || Math.min(length, short) < least) return [];
    return Array.from({ length: count }, (_, index) => along(image, index * length, length));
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

/** EoMT covers the resized picture with squares that overlap evenly, or pads it to a least size. */
export const eomt: Family = (reading) => {
  const { settings } = reading;
  const { convention, ending } = readStretch(reading);
  const resize = reading.does('do_resize') ? { ...readResizing(reading).sizing, ...convention } : undefined;
  const splits = settings.flag('do_split_image');
  const pads = settings.flag('do_pad');
  const { shortest_edge: side, longest_edge: longest } = readSize(reading);
  if (!side) throw settings.refuse('size', 'this class takes {shortest_edge} with do_split_image or do_pad');
  const startsOf = (size: Size) => {
    const long = longer(size);
    const count = Math.ceil(long / side);
    const overlap = count > 1 ? (count * side - long) / (count - 1) : 0;
    return Array.from({ length: count }, (_, index) => Math.trunc(index * (side - overlap)));
  };
  const run = ofSpec(({ size: { width, height } }) => ({
    ...ending,
    pad: pads
      ? { width: Math.max(width, longest ?? side), height: Math.max(height, side), align: 'top-left' }
      : undefined,
  }));
  return async (job) => {
    const resized = job.images.map((image) => image.through({ resize }));
    if (!splits) return run({ ...job, images: resized });
    const offsets = resized.flatMap(({ size }, index) => startsOf(size).map((start) => [index, start, start + side]));
    const images = offsets.map(([index, start]) => along(resized[index], start, side));
    return { ...(await run({ ...job, images })), lists: { patch_offsets: offsets } };
  };
};

/** Idefics2 may put the four quarters of a picture before it. */
export const idefics2: Family = (reading) => {
  const { settings } = reading;
  const { to } = readStretch(reading);
  const pad = readPad(reading);
  const splits = settings.flag('do_image_splitting');
  const edges = reading.does('do_resize') && readSize(reading);
  const sizeOf = (size: Size): Size => {
    if (!edges) return size;
    const { shortest_edge: least, longest_edge: most } = edges;
    if (!least || !most) return readBox(settings, 'size');
    const { width, height } = size;
    const ratio = size.width / size.height;
    const fitted = width >= height ? { width: most, height: most / ratio } : { width: most * ratio, height: most };
    return eachSide(longer(size) > most ? fitted : size, (side) => Math.max(Math.trunc(side), least));
  };
  // A `size` of the wrong form is refused now, and not with the first picture.
  sizeOf({ width: 1, height: 1 });
  const withQuarters = (image: Image) => {
    const { width, height } = image.size;
    const half = eachSide(image.size, (side) => side >> 1);
    if (area(half) === 0) throw refuseImage(image, 'it must have 2 pixels a side to be split');
    const columns = [
      { x: 0, width: half.width },
      { x: half.width, width },
    ];
    const rows = [
      { y: 0, height: half.height },
      { y: half.height, height },
    ];
    return [...rows.flatMap((row) => columns.map((column) => image.part({ ...row, ...column }))), image];
  };
  return async ({ samples }): Promise<Outputs> => {
    const parts = samples.map((images) => (splits ? images.flatMap(withQuarters) : images));
    if (!pad) checkSameCounts(parts.map(({ length }) => length));
    const steps = (image: Image) => ({ ...to(sizeOf(image.size)), ...(pad && { pad, dtype: 'float32' as const }) });
    const { tensor, counts, mappings } = await stack(
      parts.map((images) => images.map((image) => ({ image, spec: steps(image) }))),
    );
    if (!pad) return { inputs: { pixel_values: tensor }, mappings };
    const [groups, room, , height, width] = tensor.dims;
    const mask = allocate('int64', [groups, room, height, width]);
    const rest = [...mappings!];
    for (const [group, count] of counts.entries()) {
      if (count > 0) mask.data.set(pixelMask(rest.splice(0, count)).data, group * room * height * width);
    }
    return { inputs: { pixel_values: tensor, pixel_attention_mask: mask }, mappings };
  };
};
