import type { Sizing, Spec } from '../frames/spec.js';
import type { Size } from '../runtime/geometry.js';
import { checkIsTimm } from './kinds.js';
import { IMAGENET } from './presets.js';
import { A_LENGTH, Settings, isLength, roundHalfEven } from './settings.js';

const FILTERS = ['nearest', 'bilinear', 'bicubic', 'box', 'hamming', 'lanczos'] as const;

/** How each `crop_mode` resizes to a box. */
const MODES = {
  center: (box: Size): Sizing => (box.width === box.height ? { shortestEdge: box.width } : { cover: box }),
  squash: (box: Size): Sizing => box,
  border: (box: Size): Sizing => ({ fit: box }),
};

/**
 * The spec of timm's evaluation transform, from a model's `config.json` or its `pretrained_cfg`. It needs no `init()`.
 * Throws `'unsupported'`, naming the key, for a setting that cannot be reproduced.
 *
 * The `in_chans` and `img_size` of `model_args` override `pretrained_cfg`, but a model that takes any size keeps its
 * `input_size`. One channel gives a grey spec, for which three means are averaged.
 *
 * @example
 * ```ts
 * const spec = fromTimm({ input_size: [3, 224, 224], crop_pct: 0.875, interpolation: 'bicubic' });
 * // The shorter side becomes 224 / 0.875 before the crop.
 * console.log(spec.resize); // { shortestEdge: 256, like: 'pillow', filter: 'bicubic' }
 * ```
 */
export function fromTimm(config: object): Spec<'float32'> {
  const file = new Settings('config', config);
  const [given, model] = [file.nested('pretrained_cfg') ?? file, file.nested('model_args')];
  const settings = readSettings(given);
  const stored = readInputSize(settings);
  const channels = model?.has('in_chans') ? readChannels(model) : stored.channels;
  const size = model && overridesInputSize(model, given) ? model.sides('img_size') : stored.size;
  const mode = settings.choice('crop_mode', ['center', 'squash', 'border']);
  const [width, height] = [size.width, size.height].map((side) => settings.lengthBeforeCrop('crop_pct', side));
  // timm averages an RGB mean and std for a model that was built with one input channel.
  const isReduced = channels === 1 && model?.has('in_chans');
  const forModel = (read: (count: number) => number[]) => (isReduced ? [average(read(3))] : read(channels));
  const [mean, std] = [
    forModel((count) => settings.means('mean', count)),
    forModel((count) => settings.stds('std', count)),
  ];
  return {
    ...(channels === 1 && { color: 'gray' }),
    resize: { ...MODES[mode]({ width, height }), like: 'pillow', filter: settings.choice('interpolation', FILTERS) },
    crop: { ...size, ...(mode === 'border' && { value: borderColor(settings, mean) }) },
    normalize: { mean, std },
    rounding: 'timm',
  };
}

function readSettings(given: Settings): Settings {
  const defaults = {
    input_size: [3, 224, 224],
    interpolation: 'bicubic',
    crop_pct: 0.875,
    crop_mode: 'center',
    ...IMAGENET,
  };
  checkIsTimm(given, Object.keys(defaults));
  if (given.get('crop_border_pixels'))
    throw given.refuse('crop_border_pixels', 'a spec cannot trim a border: pass a roi');
  return given.withFallbacks(defaults);
}

function readInputSize(settings: Settings): { channels: number; size: Size } {
  const shape = settings.get('input_size');
  const [channels, height, width] = Array.isArray(shape) && shape.length === 3 ? shape : [];
  if ((channels === 1 || channels === 3) && isLength(width) && isLength(height))
    return { channels, size: { width, height } };
  throw settings.refuse(
    'input_size',
    `it must be [channels, height, width], with 1 or 3 channels and each side ${A_LENGTH}`,
  );
}

function readChannels(model: Settings): number {
  const channels = model.get('in_chans');
  if (channels === 1 || channels === 3) return channels;
  throw model.refuse('in_chans', 'a picture has 1 or 3 channels');
}

/** Whether the model's `img_size` applies. A model with a dynamic input size is evaluated at `input_size` instead. */
function overridesInputSize(model: Settings, pretrained: Settings): boolean {
  const isFlexible =
    model.flag('dynamic_img_size') || model.flag('use_naflex') || model.get('strict_img_size') === false;
  return (
    model.has('img_size') && !isFlexible && (!pretrained.has('fixed_input_size') || pretrained.flag('fixed_input_size'))
  );
}

function average([a, b, c]: number[]): number {
  return a === b && b === c ? a : (a + b + c) / 3;
}

/** The mean as a colour from 0 to 255. */
function borderColor(settings: Settings, mean: number[]): number[] {
  if (mean.some((each) => each < 0 || each > 1))
    throw settings.refuse('mean', "the crop_mode 'border' needs it from 0 to 1");
  return mean.map((each) => roundHalfEven(255 * each));
}
