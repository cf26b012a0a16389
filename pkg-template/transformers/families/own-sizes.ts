// Classes that have the shared steps, but a size rule which no other model uses.
import { roundHalfEven } from '../../configs/settings.js';
import { readResizing } from '../../configs/size-rules.js';
import { readBox, readSize } from '../../configs/sizes.js';
import { readCrop, readPad } from '../../configs/steps.js';
import type { Size } from '../../runtime/geometry.js';
import { eachSide, longer, shorter, sizesTensor } from '../tensors.js';
import { readSteps, readStretch, requireOn, type Family } from './family.js';
import { ofSpec } from './one-spec.js';

/** The base class of transformers.js rounds a scaled side to two decimals before it truncates it. */
export const baseClass: Family = (reading) => {
  const spec = readSteps(reading);
  const { shortest_edge: shortest, longest_edge: longest } =
    spec.resize && reading.settings.has('size') ? readSize(reading) : {};
  if (!shortest && !longest) return ofSpec(spec);
  const { convention } = readStretch(reading);
  const multiple = spec.resize?.roundDownTo ?? 1;
  const whole = (side: number) => Math.max(1, Math.floor(Number(side.toFixed(2)) / multiple)) * multiple;
  return ofSpec(({ size }) => {
    const grown = eachSide(size, (side) => (shortest ? side * (shortest / shorter(size)) : side));
    const scale = longest ? longest / longer(grown) : 1;
    return { ...spec, resize: { ...eachSide(grown, (side) => whole(side * scale)), ...convention } };
  });
};

/** PaddleOCR's detector limits one side, and rounds both to 32. */
export const textDetection: Family = (reading) => {
  requireOn(reading, 'do_resize');
  const { settings } = reading;
  const { to } = readStretch(reading);
  const limit = settings.length('limit_side_len');
  const type = settings.choice('limit_type', ['max', 'min', 'resize_long']);
  const most = settings.has('max_side_limit') ? settings.length('max_side_limit') : Infinity;
  const scaled = (size: Size, ratio: number) => eachSide(size, (side) => Math.trunc(side * ratio));
  const run = ofSpec(({ size }) => {
    const toLong = limit / longer(size);
    const ratio = {
      max: Math.min(toLong, 1),
      min: Math.max(limit / shorter(size), 1),
      resize_long: toLong,
    }[type];
    const limited = scaled(size, ratio);
    return to(
      eachSide(
        scaled(limited, Math.min(most / longer(limited), 1)),
        (side) => Math.max(roundHalfEven(side / 32), 1) * 32,
      ),
    );
  });
  return async (job) => {
    const { inputs, mappings } = await run(job);
    return {
      inputs: {
        ...inputs,
        target_sizes: sizesTensor(
          job.images.map(({ size }) => size),
          'float32',
        ),
      },
      mappings,
    };
  };
};

/** PaddleOCR's readers stretch every line to the shape of the widest in the batch. */
export const textLines: Family = (reading) => {
  requireOn(reading, 'do_resize');
  const { settings } = reading;
  const { to } = readStretch(reading);
  const usual = readBox(settings, 'size');
  const most = settings.length('max_image_width');
  const crop = readCrop(reading);
  const pad = readPad(reading);
  const padsBelow = pad ? readBox(settings, 'pad_size').width : 0;
  return (job) => {
    const { size } = job.images.reduce((widest, image) => (image.size.width > widest.size.width ? image : widest));
    const ratio = size.width / size.height;
    const room = Math.trunc(usual.height * Math.max(ratio, usual.width / usual.height));
    const width = room > most ? most : Math.min(room, Math.ceil(usual.height * ratio));
    return ofSpec({ ...to({ width, height: usual.height }), crop, pad: width < padsBelow ? pad : undefined })(job);
  };
};

/** TVP gives the longer side a length, and truncates the other. */
export const tvp: Family = (reading) => {
  const { settings } = reading;
  const { convention, ending, to } = readStretch(reading);
  const resizes = reading.does('do_resize');
  const crop = readCrop(reading);
  const zeros = readPad(reading);
  if (zeros) settings.choice('pad_mode', ['constant']);
  const steps = { crop, pad: zeros && { ...zeros, value: settings.amount('constant_values') } };
  const longest = resizes && readSize(reading).longest_edge;
  if (!longest) {
    return ofSpec(
      { ...ending, ...steps, resize: resizes ? { ...readResizing(reading).sizing, ...convention } : undefined },
      reading.row,
    );
  }
  const fitted = (size: Size) => eachSide(size, (side) => Math.max(1, Math.trunc(longest * (side / longer(size)))));
  return ofSpec(({ size }) => ({ ...to(fitted(size)), ...steps }), reading.row);
};
