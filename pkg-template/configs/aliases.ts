// Class names that only transformers.js 4.3.2 has, and the Python behaviour that each maps to.
import { CLIP } from './presets.js';
import type { ClassTraits } from './traits.js';
import type { Settings } from './settings.js';

const ALIASES: Record<string, string> = {
  Lfm3VlImageProcessor: 'Qwen2VLImageProcessor',
  MobileNetV3ImageProcessor: 'MobileNetV2ImageProcessor',
  MobileNetV4ImageProcessor: 'MobileNetV2ImageProcessor',
  SapiensImageProcessor: 'Sapiens2ImageProcessor',
};

/** The traits for such a name, and the config translated to that class's keys. `name` ends in `ImageProcessor`. */
export function resolveAlias(
  name: string,
  config: Settings,
  known: Record<string, ClassTraits>,
): { name: string; traits: ClassTraits; config: Settings } | undefined {
  if (Object.hasOwn(ALIASES, name)) return { name: ALIASES[name], traits: known[ALIASES[name]], config };
  switch (name) {
    // The base class of transformers.js. It has no default size, mean or std, so a config without them skips those
    // steps. The second name is `ImageFeatureExtractor` after `resolveConfig` has replaced its suffix.
    case 'ImageProcessor':
    case 'ImageImageProcessor': {
      const [size, image_mean, image_std] = [
        ['size', 'image_size'],
        ['image_mean', 'mean'],
        ['image_std', 'std'],
      ].map(([key, other]) => config.get(key) ?? config.get(other));
      const defaults = { do_resize: size !== undefined, size, resample: 2, do_normalize: false, image_mean, image_std };
      const reason = "that is a step of transformers.js's own";
      const unsupportedFlags = { do_thumbnail: reason, do_crop_margin: reason, keep_aspect_ratio: reason };
      const traits: ClassTraits = {
        defaults,
        unsupportedFlags,
        family: 'baseClass',
        hasSpec: true,
        sizeRule: 'transformersJs',
        padRule: 'transformersJs',
        flipsChannels: 'after',
        extraKeys: ['do_flip_channel_order'],
      };
      return {
        name: 'ImageProcessor',
        traits,
        config: config.with({ size_divisor: config.get('size_divisibility') ?? config.get('size_divisor') }),
      };
    }
    case 'VLMImageProcessor': {
      const size = config.has('image_size') && { size: config.length('image_size') };
      return { name: 'JanusImageProcessor', traits: known.JanusImageProcessor, config: config.with({ ...size }) };
    }
    // These two are remote code in their models' repositories, and are not in transformers.
    case 'JinaCLIPImageProcessor':
      return {
        name,
        traits: { defaults: {}, variant: 'open_clip', ignoredFlags: ['do_center_crop', 'do_pad'] },
        config,
      };
    case 'Phi3VImageProcessor': {
      const defaults = { num_crops: 1, image_mean: CLIP.mean, image_std: CLIP.std, do_convert_rgb: true };
      const steps = { do_resize: true, do_rescale: true, do_normalize: true, do_pad: true };
      const fixed = { ...steps, resample: 2, rescale_factor: 1 / 255 };
      return {
        name,
        traits: { defaults, fixed, backend: 'pil', family: 'phi3', ignoredFlags: ['do_center_crop'] },
        config,
      };
    }
  }
  return undefined;
}
