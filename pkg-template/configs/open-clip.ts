import type { Spec } from '../frames/spec.js';
import type { Size } from '../runtime/geometry.js';
import { CLIP } from './presets.js';
import { Settings } from './settings.js';

const DEFAULTS = { mode: 'RGB', ...CLIP, interpolation: 'bicubic', resize_mode: 'shortest', fill_color: 0 };

/**
 * The spec for an `open_clip_config.json`: open_clip's evaluation transform on a PIL image. It needs no `init()`.
 * Throws `'unsupported'`, naming the key, for a setting that cannot be reproduced.
 *
 * @example
 * ```ts
 * const config = { model_cfg: { vision_cfg: { image_size: 256 } }, preprocess_cfg: { resize_mode: 'squash' } };
 * console.log(fromOpenClip(config).resize); // { width: 256, height: 256, like: 'pillow', filter: 'bicubic' }
 * ```
 */
export function fromOpenClip(config: object): Spec<'float32'> {
  const file = new Settings('config', config);
  const [given, model] = [file.nested('preprocess_cfg'), file.nested('model_cfg')];
  if (given || model) {
    // The model's `image_size`, or its default, takes precedence over the `size` in `preprocess_cfg`.
    const size = model && (model.nested('vision_cfg') ?? model).withFallbacks({ image_size: 224 }).sides('image_size');
    return readOpenClip(given ?? new Settings('config.preprocess_cfg', {}), size);
  }
  const foreign = ['image_processor_type', 'image_mean', 'do_resize', 'input_size', 'crop_pct', 'resize_size'].some(
    (key) => file.has(key),
  );
  if (foreign || !['size', ...Object.keys(DEFAULTS)].some((key) => file.has(key))) {
    throw file.refuse('preprocess_cfg', 'a config of open_clip has that; for others use fromHuggingFace or fromTimm');
  }
  if (!file.has('size'))
    throw file.refuse('size', "open_clip then takes the model's: pass all of open_clip_config.json");
  return readOpenClip(file);
}

/** Reads a `preprocess_cfg`. */
export function readOpenClip(given: Settings, modelSize?: Size): Spec<'float32'> {
  const settings = given.withFallbacks({ ...DEFAULTS, size: 224 });
  settings.choice('mode', ['RGB']);
  const size = modelSize ?? settings.sides('size');
  const mode = settings.choice('resize_mode', ['shortest', 'longest', 'squash']);
  // 'random' is for training, and evaluation is then bicubic.
  const filter =
    settings.choice('interpolation', ['bicubic', 'bilinear', 'random']) === 'bilinear' ? 'bilinear' : 'bicubic';
  const shortest = size.width === size.height ? { shortestEdge: size.width } : { cover: size };
  const sizing = { shortest, longest: { fit: size }, squash: size }[mode];
  return {
    resize: { ...sizing, like: 'pillow', filter },
    ...(mode !== 'squash' && { crop: { ...size, ...(mode === 'longest' && { value: settings.color('fill_color') }) } }),
    normalize: { mean: settings.means('mean', 3), std: settings.stds('std', 3) },
    rounding: 'timm',
  };
}
