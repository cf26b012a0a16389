// Classes that pad a picture before they resize it.
import { roundHalfEven } from '../../configs/settings.js';
import { readResizing } from '../../configs/size-rules.js';
import { readHeightWidth } from '../../configs/sizes.js';
import { readConvention, readMeanColor } from '../../configs/steps.js';
import type { Pad, Spec } from '../../frames/spec.js';
import type { Size } from '../../runtime/geometry.js';
import type { LazyImage } from '../image.js';
import { mapSides } from '../tensors.js';
import { readOutputSteps, readAllSteps, readResizeSteps, requireOn, type Family } from './family.js';
import { specRunner } from './one-spec.js';

/** LLaVA and OWLv2 pad the image to a square. */
export const squareFirst: Family = (resolved) => {
  const spec = readAllSteps(resolved);
  const isOwl = resolved.traits.variant === 'owlv2';
  const pad: Pad = isOwl ? { to: 'square', align: 'top-left' } : { to: 'square', value: readMeanColor(resolved) };
  if (isOwl && spec.resize) {
    requireOn(resolved, 'do_rescale');
    // The PIL class of transformers 5.27 passes `resample` as its anti-aliasing flag, so 0 turns the blur off.
    if (resolved.pil && resolved.settings.get('resample') === 0)
      throw resolved.settings.refuse('resample', 'that turns the blur off');
    const blur = resolved.pil ? 'scipy' : 'torchvision';
    spec.resize = { ...readHeightWidth(resolved.settings, 'size'), like: 'torch-f32', antialias: false, blur };
  }
  const pads = resolved.appliesStep('do_pad');
  const run = specRunner(spec);
  return pads ? (job) => run({ ...job, images: job.images.map((image) => image.apply({ pad })) }) : run;
};

/** DeepSeek-VL Hybrid makes a high-resolution square, and resizes that to the low-resolution one. */
export const twoSizes: Family = (resolved) => {
  requireOn(resolved, 'do_resize', 'do_pad');
  const small = readAllSteps(resolved);
  const outputSteps = readOutputSteps(resolved, 'high_res_');
  const { sizing, rounding } = readResizing(resolved, 'high_res_size');
  // transformers 5.27's PIL class treats a `high_res_resample` of 0 as unset.
  const filter = resolved.pil && resolved.settings.get('high_res_resample') === 0 ? 'resample' : 'high_res_resample';
  const pad: Pad = { to: 'square', value: readMeanColor(resolved, 'high_res_image_mean') };
  const large: Spec = { resize: { ...sizing, ...readConvention(resolved, filter) }, pad, rounding };
  return async (job) => {
    const squares = { ...job, images: job.images.map((image) => image.apply(large)) };
    const { inputs, mappings } = await specRunner(small)(squares);
    const high = await specRunner(outputSteps)(squares);
    return { inputs: { ...inputs, high_res_pixel_values: high.inputs.pixel_values }, mappings };
  };
};

/** ZoeDepth adds reflection padding, which grows with the square root of the size. */
export const zoeDepth: Family = (resolved) => {
  const { settings } = resolved;
  const { resizeTo } = readResizeSteps(resolved);
  const pads = resolved.appliesStep('do_pad');
  const resizes = resolved.appliesStep('do_resize');
  const target = readHeightWidth(settings, 'size');
  const keepsRatio = settings.flag('keep_aspect_ratio');
  // This is DPT's rule, except that the multiple may be a fraction, as its default of 1/32 is.
  const multiple = settings.divisor('ensure_multiple_of');
  const near = ({ width, height }: Size) => {
    const [x, y] = [target.width / width, target.height / height];
    const nearer = Math.abs(1 - x) < Math.abs(1 - y) ? x : y;
    const scaled = keepsRatio
      ? { width: nearer * width, height: nearer * height }
      : { width: x * width, height: y * height };
    return mapSides(scaled, (side) => Math.max(1, Math.trunc(roundHalfEven(side / multiple) * multiple)));
  };
  const withMargin = (image: LazyImage) =>
    image.apply({
      pad: { ...mapSides(image.size, (side) => side + 2 * Math.trunc(Math.sqrt(side / 2) * 3)), mirror: 'reflect' },
    });
  const run = specRunner(({ size }) => resizeTo(resizes ? near(size) : size));
  return pads ? (job) => run({ ...job, images: job.images.map(withMargin) }) : run;
};
