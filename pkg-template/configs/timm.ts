import type { Sizing, Spec } from '../frames/spec.js';
import type { Size } from '../runtime/geometry.js';
import { IMAGENET } from './presets.js';
import { A_LENGTH, Settings, isLength } from './settings.js';

const FILTERS = ['nearest', 'bilinear', 'bicubic', 'box', 'hamming', 'lanczos'] as const;

/** How each `crop_mode` resizes to a box. */
const MODES = {
  center: (box: Size): Sizing => (box.width === box.height ? { shortestEdge: box.width } : { cover: box }),
  squash: (box: Size): Sizing => box,
  border: (box: Size): Sizing => ({ fit: box }),
};

/** A config of transformers can have `crop_pct` too, and would be misread in silence. */
const OF_TRANSFORMERS = ['image_processor_type', 'feature_extractor_type', 'image_mean', 'do_resize', 'size'];

/**
 * The spec of timm's evaluation transform, from a model's `config.json` or its `pretrained_cfg`. It needs no `init()`.
 * Throws `'unsupported'`, naming the key, for a setting that cannot be reproduced.
 */
export function fromTimm(config: object): Spec<'float32'> {
  const settings = readSettings(config);
  const { channels, ...size } = readInputSize(settings);
  const mode = settings.choice('crop_mode', ['center', 'squash', 'border']);
  const [width, height] = [size.width, size.height].map((side) => settings.beforeCrop('crop_pct', side));
  const [mean, std] = [settings.means('mean', channels), settings.deviations('std', channels)];
  return {
    ...(channels === 1 && { color: 'gray' }),
    resize: { ...MODES[mode]({ width, height }), like: 'pillow', filter: settings.choice('interpolation', FILTERS) },
    crop: { ...size, ...(mode === 'border' && { value: borderLevels(settings, mean) }) },
    normalize: { mean, std },
    rounding: 'timm',
  };
}

function readSettings(config: object): Settings {
  const file = new Settings('config', config);
  const given = file.nested('pretrained_cfg') ?? file;
  const defaults = {
    input_size: [3, 224, 224],
    interpolation: 'bicubic',
    crop_pct: 0.875,
    crop_mode: 'center',
    ...IMAGENET,
  };
  const foreign = OF_TRANSFORMERS.find((key) => given.has(key));
  if (foreign) throw given.refuse(foreign, 'that is a key of transformers, not of timm: use fromHuggingFace');
  if (!Object.keys(defaults).some((key) => given.has(key))) {
    throw given.refuse('input_size', "a config of timm has that, or holds it in 'pretrained_cfg'");
  }
  if (given.get('crop_border_pixels'))
    throw given.refuse('crop_border_pixels', 'a spec cannot trim a border: pass a roi');
  return given.withFallbacks(defaults);
}

function readInputSize(settings: Settings): Size & { channels: number } {
  const shape = settings.get('input_size');
  const [channels, height, width] = Array.isArray(shape) && shape.length === 3 ? shape : [];
  if ((channels === 1 || channels === 3) && isLength(width) && isLength(height)) return { channels, width, height };
  throw settings.refuse(
    'input_size',
    `it must be [channels, height, width], with 1 or 3 channels and each side ${A_LENGTH}`,
  );
}

/** The mean as whole levels. Python rounds halves to even. */
function borderLevels(settings: Settings, mean: number[]): number[] {
  if (mean.some((each) => each < 0 || each > 1))
    throw settings.refuse('mean', "the crop_mode 'border' needs it from 0 to 1");
  return mean.map((each) => 255 * each).map((level) => (level % 2 === 0.5 ? level - 0.5 : Math.round(level)));
}
