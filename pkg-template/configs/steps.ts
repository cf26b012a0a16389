// The steps that the classes of transformers share, as the stages of a `Spec`.
import type { Convention, Crop, Normalize, Pad, Spec } from '../frames/spec.js';
import type { Size } from '../runtime/geometry.js';
import { readOpenClip } from './open-clip.js';
import type { ResolvedConfig } from './resolve.js';
import type { PadRule } from './traits.js';
import { isDivisor } from './settings.js';
import { readResizing } from './size-rules.js';
import { readHeightWidth, readSize } from './sizes.js';

/** The spec of a class's common steps: RGB conversion, resize, centre crop, padding, rescale and normalisation. */
export function readSpec(resolved: ResolvedConfig): Spec<'float32'> {
  if (resolved.traits.variant === 'open_clip') return readOpenClip(resolved.settings);
  const resizing = resolved.appliesStep('do_resize') ? readResizing(resolved) : undefined;
  const crop = readCrop(resolved, resizing?.crop);
  const pad = readPad(resolved);
  return {
    ...readAlpha(resolved),
    ...(resizing && { resize: { ...resizing.sizing, ...readConvention(resolved) } }),
    ...(crop && { crop }),
    ...(pad && { pad }),
    ...readColorAndNormalize(resolved),
    rounding: resizing?.rounding ?? 'transformers',
  };
}

export function readAlpha(resolved: ResolvedConfig): Pick<Spec, 'alpha'> {
  return resolved.appliesStep('do_convert_rgb') ? { alpha: { over: [255, 255, 255] } } : {};
}

/** The output channels, with the rescale and normalisation. `prefix` goes before `image_mean` and `image_std`. */
export function readColorAndNormalize(resolved: ResolvedConfig, prefix = ''): Pick<Spec, 'color' | 'normalize'> {
  const color = readColor(resolved);
  const normalize = readNormalize(resolved, color === 'gray' || hasOneMean(resolved) ? 1 : 3, prefix);
  if (color === 'bgr' && resolved.traits.flipsChannels === 'after')
    [normalize?.mean, normalize?.std].forEach((list) => list?.reverse());
  return { ...(color && { color }), ...(normalize && { normalize }) };
}

/** Python keeps the input's channels, but a spec must fix them. So it is grey only if the config implies grey input. */
function readColor(resolved: ResolvedConfig): 'gray' | 'bgr' | undefined {
  const { settings, pil, traits } = resolved;
  const flipsChannels =
    traits.flipsChannels && (!resolved.readsKey('do_flip_channel_order') || settings.flag('do_flip_channel_order'));
  const impliedChannels = pil && hasOneMean(resolved) ? 1 : 3;
  const channels = resolved.appliesStep('do_convert_rgb') ? 3 : (settings.get('num_channels') ?? impliedChannels);
  if (channels === 3) return flipsChannels ? 'bgr' : undefined;
  if (channels !== 1) throw settings.refuse('num_channels', 'a picture has 1 or 3 channels');
  if (flipsChannels) throw settings.refuse('do_flip_channel_order', 'one channel has no order to flip');
  return 'gray';
}

/** Whether `image_mean` and `image_std` are lists of length 1. They then stay so, and broadcast to 1 or 3 channels. */
function hasOneMean(resolved: ResolvedConfig): boolean {
  const isListOfOne = (value: unknown) => Array.isArray(value) && value.length === 1;
  return (
    resolved.appliesStep('do_normalize') &&
    ['image_mean', 'image_std'].every((key) => isListOfOne(resolved.settings.get(key)))
  );
}

/** Indexed by the value of `PIL.Image.Resampling`. */
const FILTERS = {
  pillow: ['nearest', 'lanczos', 'bilinear', 'bicubic', 'box', 'hamming'],
  'torch-u8': ['nearest-exact', 'lanczos', 'bilinear', 'bicubic'],
} as const;

export function readConvention({ settings, pil, traits }: ResolvedConfig, key = 'resample'): Convention {
  if (traits.convention?.like === 'torch-f32' && !settings.flag('do_rescale')) {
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
  const { antialias, alignCorners } = traits.convention ?? {};
  if ((antialias === false && filter === 'lanczos') || (alignCorners && code !== 2 && code !== 3)) {
    throw settings.refuse(key, `this class has no ${filter} filter`);
  }
  return { like, filter, ...traits.convention };
}

export function readCrop(resolved: ResolvedConfig, resizeCrop?: Size): Crop | undefined {
  const { settings, pil } = resolved;
  const size = resolved.appliesStep('do_center_crop')
    ? readHeightWidth(settings, 'crop_size', resolved.traits.variant === 'bridgetower')
    : resizeCrop;
  if (!size) return undefined;
  // Two centre crops round their offsets twice. That equals one crop only if the second removes an even number of
  // pixels.
  const canMerge = (side: keyof Size) =>
    !resizeCrop || (resizeCrop[side] >= size[side] && (resizeCrop[side] - size[side]) % 2 === 0);
  if (!canMerge('width') || !canMerge('height')) {
    const reason = 'do_center_crop would follow the crop that ends the resize, and the two do not make one centre crop';
    throw settings.refuse('crop_size', reason);
  }
  return { ...size, oddPixel: pil ? 'before' : 'after' };
}

const ZERO_PAD_BOTTOM_RIGHT = { align: 'top-left', units: 'tensor' } as const;

const PAD_RULES: Record<PadRule, (resolved: ResolvedConfig) => Pad | undefined> = {
  default: ({ settings }) => ({
    ...(settings.has('pad_size') ? readHeightWidth(settings, 'pad_size') : ({ to: 'batch' } as const)),
    ...ZERO_PAD_BOTTOM_RIGHT,
  }),
  transformersJs(resolved) {
    const { settings } = resolved;
    if (settings.has('pad_size')) return PAD_RULES.default(resolved);
    if (settings.has('size_divisor')) return { multipleOf: settings.length('size_divisor'), ...ZERO_PAD_BOTTOM_RIGHT };
    const { width, height } = settings.has('size') ? readSize(resolved) : {};
    return width && height ? { width, height, ...ZERO_PAD_BOTTOM_RIGHT } : PAD_RULES.default(resolved);
  },
  batch: () => ({ to: 'batch', ...ZERO_PAD_BOTTOM_RIGHT }),
  dpt({ settings, pil, traits }) {
    const isOptional = pil || traits.variant === 'prompt-depth';
    return isOptional && !settings.has('size_divisor')
      ? undefined
      : { multipleOf: settings.length('size_divisor'), units: 'tensor' };
  },
  janus: (resolved) => ({ to: 'square', value: readMeanColor(resolved) }),
  swin2sr: (resolved) => ({
    pastMultipleOf: readDivisor(resolved, 'pad_size'),
    align: 'top-left',
    mirror: 'symmetric',
  }),
  vitmatte: (resolved) => ({ multipleOf: readDivisor(resolved, 'size_divisibility'), ...ZERO_PAD_BOTTOM_RIGHT }),
  // The family gives `do_pad` a meaning of its own.
  none: () => undefined,
};

export function readPad(resolved: ResolvedConfig): Pad | undefined {
  return resolved.appliesStep('do_pad') ? PAD_RULES[resolved.traits.padRule ?? 'default'](resolved) : undefined;
}

/** Reads `size_divisor`, or the key that older configs have in its place. */
function readDivisor({ settings }: ResolvedConfig, legacy: string): number {
  return settings.length(settings.has(legacy) && !settings.keys().includes('size_divisor') ? legacy : 'size_divisor');
}

/** The mean as a colour from 0 to 255, which some classes pad with. */
export function readMeanColor({ settings }: ResolvedConfig, key = 'image_mean'): number[] {
  const levels = settings.means(key, 3).map((mean) => Math.trunc(255 * mean));
  if (levels.every((level) => level >= 0 && level <= 255)) return levels;
  throw settings.refuse(key, 'this class pads with that colour, so it must be from 0 to 1');
}

function readNormalize(
  resolved: ResolvedConfig,
  channels: number,
  prefix: string,
): (Normalize & { mean?: number[]; std?: number[] }) | undefined {
  const { settings } = resolved;
  const [rescales, normalizes] = [resolved.appliesStep('do_rescale'), resolved.appliesStep('do_normalize')];
  // EfficientNet's `include_top` divides by `image_std` a second time.
  const dividesAgain = resolved.isExtraFlagOn('include_top');
  const offset = rescales && (resolved.isExtraFlagOn('rescale_offset') || resolved.isExtraFlagOn('offset')) ? 1 : 0;
  const scale = rescales ? settings.divisor('rescale_factor') : 1;
  if (!normalizes && !dividesAgain && !offset) return rescales ? { scale } : undefined;

  const all = (value: number) => Array.from({ length: channels }, () => value);
  const mean = (normalizes ? settings.means(`${prefix}image_mean`, channels) : all(0)).map((each) => each + offset);
  const once = normalizes || dividesAgain ? settings.stds(`${prefix}image_std`, channels) : all(1);
  const std = normalizes && dividesAgain ? once.map((each) => each * each) : once;
  if (!std.every(isDivisor)) throw settings.refuse('image_std', 'include_top squares it, past the range of float32');
  return { scale, mean, std };
}
