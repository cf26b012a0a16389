// Classes that have the common steps, but a size rule that no other model uses and so is not part of `Spec`.
import { roundHalfEven } from '../../configs/settings.js';
import { readResizing } from '../../configs/size-rules.js';
import { readHeightWidth, readSize } from '../../configs/sizes.js';
import { readCrop, readPad } from '../../configs/steps.js';
import type { Size } from '../../runtime/geometry.js';
import { mapSides, longerSide, shorterSide, sizesTensor } from '../tensors.js';
import { readAllSteps, readResizeSteps, requireOn, type Family } from './family.js';
import { specRunner } from './one-spec.js';

/** The base class of transformers.js 4.3.2 rounds a scaled side to two decimals before it truncates it. */
export const baseClass: Family = (resolved) => {
  const spec = readAllSteps(resolved);
  const { shortest_edge: shortest, longest_edge: longest } =
    spec.resize && resolved.settings.has('size') ? readSize(resolved) : {};
  if (!shortest && !longest) return specRunner(spec);
  const { convention } = readResizeSteps(resolved);
  const multiple = spec.resize?.roundDownTo ?? 1;
  const roundSide = (side: number) => Math.max(1, Math.floor(Number(side.toFixed(2)) / multiple)) * multiple;
  return specRunner(({ size }) => {
    const grown = mapSides(size, (side) => (shortest ? side * (shortest / shorterSide(size)) : side));
    const scale = longest ? longest / longerSide(grown) : 1;
    return { ...spec, resize: { ...mapSides(grown, (side) => roundSide(side * scale)), ...convention } };
  });
};

/** PaddleOCR's text detector limits one side, and rounds both to a multiple of 32. */
export const textDetection: Family = (resolved) => {
  requireOn(resolved, 'do_resize');
  const { settings } = resolved;
  const { resizeTo } = readResizeSteps(resolved);
  const limit = settings.length('limit_side_len');
  const type = settings.choice('limit_type', ['max', 'min', 'resize_long']);
  const maxSide = settings.has('max_side_limit') ? settings.length('max_side_limit') : Infinity;
  const scaled = (size: Size, ratio: number) => mapSides(size, (side) => Math.trunc(side * ratio));
  const run = specRunner(({ size }) => {
    const toLong = limit / longerSide(size);
    const ratio = {
      max: Math.min(toLong, 1),
      min: Math.max(limit / shorterSide(size), 1),
      resize_long: toLong,
    }[type];
    const limited = scaled(size, ratio);
    return resizeTo(
      mapSides(
        scaled(limited, Math.min(maxSide / longerSide(limited), 1)),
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

/** PaddleOCR's text recognisers resize every line to a size that follows from the widest image in the batch. */
export const textLines: Family = (resolved) => {
  requireOn(resolved, 'do_resize');
  const { settings } = resolved;
  const { resizeTo } = readResizeSteps(resolved);
  const baseSize = readHeightWidth(settings, 'size');
  const maxWidth = settings.length('max_image_width');
  const crop = readCrop(resolved);
  const pad = readPad(resolved);
  const padWidth = pad ? readHeightWidth(settings, 'pad_size').width : 0;
  return (job) => {
    const { size } = job.images.reduce((widest, image) => (image.size.width > widest.size.width ? image : widest));
    const ratio = size.width / size.height;
    const batchWidth = Math.trunc(baseSize.height * Math.max(ratio, baseSize.width / baseSize.height));
    const width = batchWidth > maxWidth ? maxWidth : Math.min(batchWidth, Math.ceil(baseSize.height * ratio));
    return specRunner({
      ...resizeTo({ width, height: baseSize.height }),
      crop,
      pad: width < padWidth ? pad : undefined,
    })(job);
  };
};

/** TVP scales the longer side to `longest_edge`, and truncates the other. */
export const tvp: Family = (resolved) => {
  const { settings } = resolved;
  const { convention, outputSteps, resizeTo } = readResizeSteps(resolved);
  const resizes = resolved.appliesStep('do_resize');
  const crop = readCrop(resolved);
  const zeros = readPad(resolved);
  if (zeros) settings.choice('pad_mode', ['constant']);
  const steps = { crop, pad: zeros && { ...zeros, value: settings.nonNegative('constant_values') } };
  const longest = resizes && readSize(resolved).longest_edge;
  if (!longest) {
    return specRunner(
      { ...outputSteps, ...steps, resize: resizes ? { ...readResizing(resolved).sizing, ...convention } : undefined },
      resolved.traits,
    );
  }
  const fitted = (size: Size) => mapSides(size, (side) => Math.max(1, Math.trunc(longest * (side / longerSide(size)))));
  return specRunner(({ size }) => ({ ...resizeTo(fitted(size)), ...steps }), resolved.traits);
};
