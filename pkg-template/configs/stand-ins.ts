// The names that only transformers.js has, and the Python that each stands for.
import { CLIP } from './presets.js';
import type { Row } from './row.js';
import type { Settings } from './settings.js';

const SAME_AS: Record<string, string> = {
  Lfm3VlImageProcessor: 'Qwen2VLImageProcessor',
  MobileNetV3ImageProcessor: 'MobileNetV2ImageProcessor',
  MobileNetV4ImageProcessor: 'MobileNetV2ImageProcessor',
  SapiensImageProcessor: 'Sapiens2ImageProcessor',
};

/** The row for such a name, and the config in that row's terms. `name` ends in `ImageProcessor`. */
export function standIn(
  name: string,
  config: Settings,
  known: Record<string, Row>,
): { name: string; row: Row; config: Settings } | undefined {
  if (Object.hasOwn(SAME_AS, name)) return { name: SAME_AS[name], row: known[SAME_AS[name]], config };
  switch (name) {
    // The base class. It has no size or statistics of its own, so a config that gives none leaves those steps out.
    // The second name is what `ImageFeatureExtractor` has become.
    case 'ImageProcessor':
    case 'ImageImageProcessor': {
      const [size, image_mean, image_std] = [
        ['size', 'image_size'],
        ['image_mean', 'mean'],
        ['image_std', 'std'],
      ].map(([key, other]) => config.get(key) ?? config.get(other));
      const defaults = { do_resize: size !== undefined, size, resample: 2, do_normalize: false, image_mean, image_std };
      const own = "that is a step of transformers.js's own";
      const refuses = { do_thumbnail: own, do_crop_margin: own, keep_aspect_ratio: own };
      const row: Row = {
        defaults,
        refuses,
        family: 'baseClass',
        hasSpec: true,
        sizeRule: 'base',
        padRule: 'base',
        flips: 'after',
        reads: ['do_flip_channel_order'],
      };
      return {
        name: 'ImageProcessor',
        row,
        config: config.with({ size_divisor: config.get('size_divisibility') ?? config.get('size_divisor') }),
      };
    }
    case 'VLMImageProcessor': {
      const size = config.has('image_size') && { size: config.length('image_size') };
      return { name: 'JanusImageProcessor', row: known.JanusImageProcessor, config: config.with({ ...size }) };
    }
    // These two come with their models, not with transformers.
    case 'JinaCLIPImageProcessor':
      return { name, row: { defaults: {}, form: 'open_clip', ignores: ['do_center_crop', 'do_pad'] }, config };
    case 'Phi3VImageProcessor': {
      const defaults = { num_crops: 1, image_mean: CLIP.mean, image_std: CLIP.std, do_convert_rgb: true };
      const steps = { do_resize: true, do_rescale: true, do_normalize: true, do_pad: true };
      const fixed = { ...steps, resample: 2, rescale_factor: 1 / 255 };
      return { name, row: { defaults, fixed, backend: 'pil', family: 'phi3', ignores: ['do_center_crop'] }, config };
    }
  }
  return undefined;
}
