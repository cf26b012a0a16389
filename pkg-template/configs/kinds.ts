// Detects a config of the wrong library. The formats share keys, so such a config would be partly read, and the rest of
// its settings would silently fall back to defaults.
import type { Settings } from './settings.js';

/** The keys that identify each kind of config, and the advice to give for that kind. */
type Kind = [keys: string, advice: string];

const OPEN_CLIP: Kind = ['preprocess_cfg resize_mode fill_color model_cfg', "open_clip's config: use fromOpenClip"];
const TORCHVISION: Kind = ['resize_size', "torchvision's preset: write its Spec by hand"];

const TRANSFORMERS = 'transformers, not of timm: use fromHuggingFace';

export const AUDIO_ADVICE = "a processor of sound: use the fromHuggingFace of 'tensorprep/audio'";

const NOT_TIMM: Kind[] = [
  OPEN_CLIP,
  TORCHVISION,
  ['image_processor_type feature_extractor_type video_processor_type image_processor', TRANSFORMERS],
  ['image_mean image_std do_resize size crop_size resample', TRANSFORMERS],
];

const NOT_A_PROCESSOR: Kind[] = [
  OPEN_CLIP,
  TORCHVISION,
  ['pretrained_cfg input_size crop_mode', "timm's config: use fromTimm"],
  [
    'architectures model_type vision_config hidden_size image_size',
    "a model's config.json: pass its preprocessor_config.json",
  ],
  ['sampling_rate feature_size', AUDIO_ADVICE],
  ['tokenizer_class', "a tokenizer's config: pass preprocessor_config.json"],
  ['mean std interpolation', 'the configs of timm and open_clip, which transformers does not read'],
];

/**
 * Keys that only an image or video processor's config has. With one of them, any other key is allowed, as in Python.
 */
const IMAGE_PROCESSOR_KEYS = ['do_resize', 'resample', 'image_processor_type', 'video_processor_type'];

/** Refuses a config of any other library, and one with none of `timmKeys`. */
export function checkIsTimm(config: Settings, timmKeys: string[]): void {
  checkNoneOf(NOT_TIMM, config);
  if (!timmKeys.some((key) => config.has(key))) {
    throw config.refuse('input_size', "a config of timm has that, or holds it in 'pretrained_cfg'");
  }
}

/** Refuses a config whose keys show that it is not an image or video processor's. */
export function checkIsProcessor(config: Settings): void {
  if (!IMAGE_PROCESSOR_KEYS.some((key) => config.has(key))) checkNoneOf(NOT_A_PROCESSOR, config);
}

/** Refuses a config that has keys, none of which was read. An empty config is fine: it means the class's defaults. */
export function checkAnyKeyRead(settings: Settings): void {
  const keys = settings.keys();
  if (keys.length > 0 && !keys.some((key) => settings.wasRead(key))) {
    const advice = "pass preprocessor_config.json, or {} for the class's defaults";
    throw settings.refuse(keys[0], `this class reads neither that nor any other of the keys: ${advice}`);
  }
}

function checkNoneOf(kinds: Kind[], config: Settings): void {
  for (const [keys, advice] of kinds) {
    const key = keys.split(' ').find((each) => config.has(each));
    if (key) throw config.refuse(key, `that is a key of ${advice}`);
  }
}
