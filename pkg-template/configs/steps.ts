// The steps that the classes of transformers share, as the stages of a `Spec`.
import type { Convention, Crop, Normalize, Pad, Spec } from '../frames/spec.js';
import type { Size } from '../runtime/geometry.js';
import { readOpenClip } from './open-clip.js';
import type { Reading } from './reading.js';
import type { PadRule } from './row.js';
import { isDivisor } from './settings.js';
import { readResizing } from './size-rules.js';
import { readBox, readSize } from './sizes.js';

/** All the steps of a class. */
export function readSpec(reading: Reading): Spec<'float32'> {
  if (reading.row.form === 'open_clip') return readOpenClip(reading.settings);
  const resizing = reading.does('do_resize') ? readResizing(reading) : undefined;
  const crop = readCrop(reading, resizing?.crop);
  const pad = readPad(reading);
  return {
    ...readAlpha(reading),
    ...(resizing && { resize: { ...resizing.sizing, ...readConvention(reading) } }),
    ...(crop && { crop }),
    ...(pad && { pad }),
    ...readLevels(reading),
    rounding: resizing?.rounding ?? 'transformers',
  };
}

export function readAlpha(reading: Reading): Pick<Spec, 'alpha'> {
  return reading.does('do_convert_rgb') ? { alpha: { over: [255, 255, 255] } } : {};
}

/** The channels, and what becomes of their levels. `prefix` goes before the keys of the statistics. */
export function readLevels(reading: Reading, prefix = ''): Pick<Spec, 'color' | 'normalize'> {
  const color = readColor(reading);
  const normalize = readNormalize(reading, color === 'gray' || hasOneMean(reading) ? 1 : 3, prefix);
  if (color === 'bgr' && reading.row.flips === 'after')
    [normalize?.mean, normalize?.std].forEach((list) => list?.reverse());
  return { ...(color && { color }), ...(normalize && { normalize }) };
}

/** In Python, the result has the channels of the picture. So only a config that must mean grey pictures gives one. */
function readColor(reading: Reading): 'gray' | 'bgr' | undefined {
  const { settings, pil, row } = reading;
  const flips = row.flips && (!reading.reads('do_flip_channel_order') || settings.flag('do_flip_channel_order'));
  const impliedChannels = pil && hasOneMean(reading) ? 1 : 3;
  const channels = reading.does('do_convert_rgb') ? 3 : (settings.get('num_channels') ?? impliedChannels);
  if (channels === 3) return flips ? 'bgr' : undefined;
  if (channels !== 1) throw settings.refuse('num_channels', 'a picture has 1 or 3 channels');
  if (flips) throw settings.refuse('do_flip_channel_order', 'one channel has no order to flip');
  return 'gray';
}

/** Whether the statistics are lists of one. They then stay so, to fit one channel or three. */
function hasOneMean(reading: Reading): boolean {
  const isListOfOne = (value: unknown) => Array.isArray(value) && value.length === 1;
  return (
    reading.does('do_normalize') && ['image_mean', 'image_std'].every((key) => isListOfOne(reading.settings.get(key)))
  );
}

/** By Pillow's `Resampling` code. */
const FILTERS = {
  pillow: ['nearest', 'lanczos', 'bilinear', 'bicubic', 'box', 'hamming'],
  'torch-u8': ['nearest-exact', 'lanczos', 'bilinear', 'bicubic'],
} as const;

export function readConvention({ settings, pil, row }: Reading, key = 'resample'): Convention {
  if (row.convention?.like === 'torch-f32' && !settings.flag('do_rescale')) {
    throw settings.refuse('do_rescale', 'this class resizes what it has rescaled');
  }
  const [like, code] = [pil ? 'pillow' : 'torch-u8', settings.get(key)] as const;
  const filter = typeof code === 'number' ? FILTERS[like][code] : undefined;
  if (!filter) {
    throw settings.refuse(
      key,
      pil ? 'only 0 to 5 can be reproduced' : "it must be 0 to 3; only the backend 'pil' has 4 and 5",
    );
  }
  const { antialias, alignCorners } = row.convention ?? {};
  if ((antialias === false && filter === 'lanczos') || (alignCorners && code !== 2 && code !== 3)) {
    throw settings.refuse(key, `this class has no ${filter} filter`);
  }
  return { like, filter, ...row.convention };
}

export function readCrop(reading: Reading, ofResize?: Size): Crop | undefined {
  const { settings, pil } = reading;
  const size = reading.does('do_center_crop')
    ? readBox(settings, 'crop_size', reading.row.form === 'bridgetower')
    : ofResize;
  if (!size) return undefined;
  // Two crops round their offsets twice. That equals one crop only if the second takes an even number of pixels.
  const folds = (side: keyof Size) =>
    !ofResize || (ofResize[side] >= size[side] && (ofResize[side] - size[side]) % 2 === 0);
  if (!folds('width') || !folds('height')) {
    const reason = 'do_center_crop would follow the crop that ends the resize, and the two do not make one centre crop';
    throw settings.refuse('crop_size', reason);
  }
  return { ...size, oddPixel: pil ? 'before' : 'after' };
}

const ZEROS_AFTER = { align: 'top-left', units: 'tensor' } as const;

const PAD_RULES: Record<PadRule, (reading: Reading) => Pad | undefined> = {
  shared: ({ settings }) => ({
    ...(settings.has('pad_size') ? readBox(settings, 'pad_size') : ({ to: 'batch' } as const)),
    ...ZEROS_AFTER,
  }),
  base(reading) {
    const { settings } = reading;
    if (settings.has('pad_size')) return PAD_RULES.shared(reading);
    if (settings.has('size_divisor')) return { multipleOf: settings.length('size_divisor'), ...ZEROS_AFTER };
    const { width, height } = settings.has('size') ? readSize(reading) : {};
    return width && height ? { width, height, ...ZEROS_AFTER } : PAD_RULES.shared(reading);
  },
  batch: () => ({ to: 'batch', ...ZEROS_AFTER }),
  dpt({ settings, pil, row }) {
    const isOptional = pil || row.form === 'prompt-depth';
    return isOptional && !settings.has('size_divisor')
      ? undefined
      : { multipleOf: settings.length('size_divisor'), units: 'tensor' };
  },
  janus: (reading) => ({ to: 'square', value: readMeanColor(reading) }),
  swin2sr: (reading) => ({ pastMultipleOf: readDivisor(reading, 'pad_size'), align: 'top-left', mirror: 'symmetric' }),
  vitmatte: (reading) => ({ multipleOf: readDivisor(reading, 'size_divisibility'), ...ZEROS_AFTER }),
  // The family gives `do_pad` a meaning of its own.
  none: () => undefined,
};

export function readPad(reading: Reading): Pad | undefined {
  return reading.does('do_pad') ? PAD_RULES[reading.row.padRule ?? 'shared'](reading) : undefined;
}

/** Reads `size_divisor`, or the key that older configs have in its place. */
function readDivisor({ settings }: Reading, legacy: string): number {
  return settings.length(settings.has(legacy) && !settings.keys().includes('size_divisor') ? legacy : 'size_divisor');
}

/** The mean as whole levels, which some classes pad with. */
export function readMeanColor({ settings }: Reading, key = 'image_mean'): number[] {
  const levels = settings.means(key, 3).map((mean) => Math.trunc(255 * mean));
  if (levels.every((level) => level >= 0 && level <= 255)) return levels;
  throw settings.refuse(key, 'this class pads with that colour, so it must be from 0 to 1');
}

function readNormalize(
  reading: Reading,
  channels: number,
  prefix: string,
): (Normalize & { mean?: number[]; std?: number[] }) | undefined {
  const { settings } = reading;
  const [rescales, normalizes] = [reading.does('do_rescale'), reading.does('do_normalize')];
  const dividesAgain = reading.isOn('include_top');
  const offset = rescales && (reading.isOn('rescale_offset') || reading.isOn('offset')) ? 1 : 0;
  const scale = rescales ? settings.divisor('rescale_factor') : 1;
  if (!normalizes && !dividesAgain && !offset) return rescales ? { scale } : undefined;

  const all = (value: number) => Array.from({ length: channels }, () => value);
  const mean = (normalizes ? settings.means(`${prefix}image_mean`, channels) : all(0)).map((each) => each + offset);
  const once = normalizes || dividesAgain ? settings.deviations(`${prefix}image_std`, channels) : all(1);
  const std = normalizes && dividesAgain ? once.map((each) => each * each) : once;
  if (!std.every(isDivisor)) throw settings.refuse('image_std', 'include_top squares it, past the range of float32');
  return { scale, mean, std };
}
