// Telling the kinds of config apart. They share keys, so one of another kind would be half read, and the rest of its
// settings would fall back to defaults.
import type { Settings } from './settings.js';

/** Keys that give a kind away, and what to do with a config of that kind. */
type Kind = [keys: string, advice: string];

const OPEN_CLIP: Kind = [
  'preprocess_cfg resize_mode fill_color model_cfg',
  "open_clip's config: write its Spec by hand",
];
const TORCHVISION: Kind = ['resize_size', "torchvision's preset: write its Spec by hand"];

const NOT_TIMM: Kind[] = [
  OPEN_CLIP,
  TORCHVISION,
  [
    'image_processor_type feature_extractor_type video_processor_type image_processor image_mean image_std do_resize size crop_size resample',
    'transformers, not of timm: use fromHuggingFace',
  ],
];

const NOT_A_PROCESSOR: Kind[] = [
  OPEN_CLIP,
  TORCHVISION,
  ['pretrained_cfg input_size crop_mode', "timm's config: use fromTimm"],
  ['architectures model_type vision_config hidden_size', "a model's config.json: pass its preprocessor_config.json"],
  ['sampling_rate feature_size', 'a processor of sound, not of pictures'],
  ['tokenizer_class', "a tokenizer's config: pass preprocessor_config.json"],
  ['mean std interpolation', 'the configs of timm and open_clip, which transformers does not read'],
];

/** Keys that only a processor of pictures has. One that has them may carry any other key too, as it may in Python. */
const OF_A_PROCESSOR =
  /^(do_(resize|normalize|rescale|center_crop)|image_(mean|std)|resample|(image|video)_processor_type)$/;

/** All the other keys that the classes take. */
const MAYBE_OF_A_PROCESSOR =
  /^(do_\w+|(crop_|pad_|max_|use_square_)?size|size_divisor|crop_pct|rescale_(factor|offset)|default_to_square|keep_aspect_ratio|ensure_multiple_of|include_top|pad_and_return_pixel_mask|num_channels|feature_extractor_type)$/;

/** Refuses a config of any other library, and one with none of `timmKeys`. */
export function checkIsTimm(config: Settings, timmKeys: string[]): void {
  checkNoneOf(NOT_TIMM, config);
  if (!timmKeys.some((key) => config.has(key))) {
    throw config.refuse('input_size', "a config of timm has that, or holds it in 'pretrained_cfg'");
  }
}

/** Refuses what is no config of a processor of pictures. An empty one stands for the defaults of a class. */
export function checkIsProcessor(config: Settings): void {
  const keys = config.keys();
  if (keys.some((key) => OF_A_PROCESSOR.test(key) && config.has(key))) return;
  checkNoneOf(NOT_A_PROCESSOR, config);
  if (keys.length > 0 && !keys.some((key) => MAYBE_OF_A_PROCESSOR.test(key))) {
    const advice = "pass preprocessor_config.json, or {} for the class's defaults";
    throw config.refuse(keys[0], `neither that nor any other key is a setting of an image processor: ${advice}`);
  }
}

function checkNoneOf(kinds: Kind[], config: Settings): void {
  for (const [keys, advice] of kinds) {
    const key = keys.split(' ').find((each) => config.has(each));
    if (key) throw config.refuse(key, `that is a key of ${advice}`);
  }
}
