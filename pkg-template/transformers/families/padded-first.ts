// Classes that pad a picture before they resize it.
import { roundHalfEven } from '../../configs/settings.js';
import { readResizing } from '../../configs/size-rules.js';
import { readBox } from '../../configs/sizes.js';
import { readConvention, readMeanColor } from '../../configs/steps.js';
import type { Pad, Spec } from '../../frames/spec.js';
import type { Size } from '../../runtime/geometry.js';
import type { Image } from '../image.js';
import { eachSide } from '../tensors.js';
import { readEnding, readSteps, readStretch, requireOn, type Family } from './family.js';
import { ofSpec } from './one-spec.js';

/** LLaVA and OWLv2 make the picture square. */
export const squareFirst: Family = (reading) => {
  const spec = readSteps(reading);
  const isOwl = reading.row.form === 'owlv2';
  const pad: Pad = isOwl ? { to: 'square', align: 'top-left' } : { to: 'square', value: readMeanColor(reading) };
  if (isOwl && spec.resize) {
    requireOn(reading, 'do_rescale');
    // The PIL class passes its filter on as the switch for the blur.
    if (reading.pil && reading.settings.get('resample') === 0)
      throw reading.settings.refuse('resample', 'that turns the blur off');
    const blur = reading.pil ? 'scipy' : 'torchvision';
    spec.resize = { ...readBox(reading.settings, 'size'), like: 'torch-f32', antialias: false, blur };
  }
  const pads = reading.does('do_pad');
  const run = ofSpec(spec);
  return pads ? (job) => run({ ...job, images: job.images.map((image) => image.through({ pad })) }) : run;
};

/** DeepSeek-VL's hybrid makes a large square, and a small one from that. */
export const twoSizes: Family = (reading) => {
  requireOn(reading, 'do_resize', 'do_pad');
  const small = readSteps(reading);
  const ending = readEnding(reading, 'high_res_');
  const { sizing, rounding } = readResizing(reading, 'high_res_size');
  // Python takes a filter of 0 for none.
  const filter = reading.pil && reading.settings.get('high_res_resample') === 0 ? 'resample' : 'high_res_resample';
  const pad: Pad = { to: 'square', value: readMeanColor(reading, 'high_res_image_mean') };
  const large: Spec = { resize: { ...sizing, ...readConvention(reading, filter) }, pad, rounding };
  return async (job) => {
    const squares = { ...job, images: job.images.map((image) => image.through(large)) };
    const { inputs, mappings } = await ofSpec(small)(squares);
    const high = await ofSpec(ending)(squares);
    return { inputs: { ...inputs, high_res_pixel_values: high.inputs.pixel_values }, mappings };
  };
};

/** ZoeDepth adds a mirrored margin, which grows with the root of the size. */
export const zoeDepth: Family = (reading) => {
  const { settings } = reading;
  const { to } = readStretch(reading);
  const pads = reading.does('do_pad');
  const resizes = reading.does('do_resize');
  const target = readBox(settings, 'size');
  const keepsRatio = settings.flag('keep_aspect_ratio');
  // This is DPT's rule, but that the multiple may be a fraction, and is one by default.
  const multiple = settings.divisor('ensure_multiple_of');
  const near = ({ width, height }: Size) => {
    const [x, y] = [target.width / width, target.height / height];
    const nearer = Math.abs(1 - x) < Math.abs(1 - y) ? x : y;
    const scaled = keepsRatio
      ? { width: nearer * width, height: nearer * height }
      : { width: x * width, height: y * height };
    return eachSide(scaled, (side) => Math.max(1, Math.trunc(roundHalfEven(side / multiple) * multiple)));
  };
  const withMargin = (image: Image) =>
    image.through({
      pad: { ...eachSide(image.size, (side) => side + 2 * Math.trunc(Math.sqrt(side / 2) * 3)), mirror: 'reflect' },
    });
  const run = ofSpec(({ size }) => to(resizes ? near(size) : size));
  return pads ? (job) => run({ ...job, images: job.images.map(withMargin) }) : run;
};
