// Resolves a transformers config: finds its processor class, and merges the class's defaults, the config and any
// kwargs.
import { checkOptions, fieldsOf, isObject } from '../runtime/arguments.js';
import { TensorprepError, describe, mustBe } from '../runtime/error.js';
import { classes } from './classes.js';
import { AUDIO_ADVICE, checkIsProcessor, checkAnyKeyRead } from './kinds.js';
import { Outer, outerTraits } from './outer.js';
import { BASE_DEFAULTS, type ClassTraits } from './traits.js';
import { Settings, type Overrides } from './settings.js';
import { resolveAlias } from './aliases.js';

/**
 * Choices that a transformers config leaves open.
 *
 * A class name may end in `Fast`, or in `FeatureExtractor` for `ImageProcessor`. The names that only transformers.js
 * has follow these:
 *
 * - `MobileNetV3` and `MobileNetV4` follow `MobileNetV2`, `Sapiens` follows `Sapiens2`, `VLM` follows `Janus`, and
 *   `Lfm3Vl` follows `Qwen2VL`.
 * - `JinaCLIP` follows open_clip, and `Phi3V` the model's own code.
 * - `ImageProcessor` and `ImageFeatureExtractor` follow transformers.js's base class, where a `size` of one number is
 *   the longer side, and a step without its setting is off.
 *
 * @example
 * ```ts
 * const options: HuggingFaceOptions = { processor: 'ViTImageProcessor', backend: 'pil' };
 * console.log(fromHuggingFace({ size: 384 }, options).resize?.like); // 'pillow'
 * ```
 */
export interface HuggingFaceOptions {
  /** Whose arithmetic to follow. Default `'torchvision'`, as in transformers. Some classes have only one. */
  backend?: 'torchvision' | 'pil';
  /**
   * The class, such as `'ViTImageProcessor'`. It is needed if the config names none, and overrides one that it names.
   */
  processor?: string;
}

/** In the order that transformers looks for them. */
const CLASS_KEYS = ['image_processor_type', 'feature_extractor_type', 'video_processor_type'];

/** Legacy forms of `size`. Python's constructors convert them to `size`, so a `size` kwarg overrides them too. */
const FOLDED_INTO_SIZE = ['min_pixels', 'max_pixels', 'use_square_size'];

/** For each common setting, the `do_*` flag of the step that uses it. */
const FLAG_OF_SETTING: Record<string, string> = {
  size: 'do_resize',
  resample: 'do_resize',
  min_pixels: 'do_resize',
  max_pixels: 'do_resize',
  crop_size: 'do_center_crop',
  rescale_factor: 'do_rescale',
  image_mean: 'do_normalize',
  image_std: 'do_normalize',
  pad_size: 'do_pad',
};

/** Flags that a caller may set to false for any class. A class that lacks the step satisfies that already. */
const STEP_FLAGS = [
  ...Object.values(FLAG_OF_SETTING),
  ...['do_convert_rgb', 'do_crop_margin', 'do_flip_channel_order', 'do_image_splitting', 'do_thumbnail'],
];

/** A class name, and the error to throw about the config key or option that gave it. */
interface NamedClass {
  name: string;
  refuse(reason: string): TensorprepError;
  /** Whether this is a video class that was given only an image class's config. */
  usesImageConfig?: boolean;
}

/** A processor class together with its effective settings. */
export class ResolvedConfig {
  /** The class's name in today's transformers, with aliases and legacy names resolved. */
  readonly name: string;
  readonly traits: ClassTraits;
  readonly settings: Settings;
  /** Whether the backend is PIL rather than torchvision. */
  readonly pil: boolean;
  /** The error for a class that cannot do what is asked. */
  readonly refuseClass: NamedClass['refuse'];
  /** Whether this is a video class that was given only an image class's config. */
  readonly usesImageConfig: boolean;

  constructor(
    { name, refuse, usesImageConfig = false }: NamedClass,
    traits: ClassTraits,
    config: Settings,
    backend: string,
  ) {
    [this.name, this.traits, this.refuseClass, this.usesImageConfig] = [name, traits, refuse, usesImageConfig];
    this.pil = (traits.backend ?? backend) === 'pil';
    const legacyPad =
      this.readsKey('pad_and_return_pixel_mask') && config.get('pad_and_return_pixel_mask') !== undefined;
    const legacy = legacyPad && { do_pad: config.flag('pad_and_return_pixel_mask') };
    this.settings = config.withDefaults({ ...BASE_DEFAULTS, ...traits.defaults, ...legacy }, traits.fixed);
    if (this.readsKey('rescale') && config.get('rescale') !== undefined) {
      this.settings = this.settings.with({ do_rescale: config.flag('rescale') });
    }
    if (config.kwarg('size') !== undefined) {
      const folded = FOLDED_INTO_SIZE.filter((key) => traits.extraKeys?.includes(key));
      this.settings = this.settings.with(Object.fromEntries(folded.map((key) => [key, undefined])));
    }
    for (const [key, reason] of Object.entries(traits.unsupportedFlags ?? {})) {
      if (this.settings.flag(key)) throw this.settings.refuse(key, reason);
    }
  }

  get isVideo(): boolean {
    return this.name.endsWith('VideoProcessor');
  }

  /** The key in `FAMILIES` of the code that runs the class with these settings. Undefined if one `Spec` is enough. */
  get family(): string | undefined {
    const { family, familyIf } = this.traits;
    return !familyIf || familyIf.some((key) => this.settings.flag(key)) ? family : undefined;
  }

  /** Whether the class reads a class-specific key: one that is in its defaults or in its `extraKeys`. */
  readsKey(key: string): boolean {
    return Object.hasOwn(this.traits.defaults, key) || (this.traits.extraKeys?.includes(key) ?? false);
  }

  /** Whether a class-specific flag is true. It counts as false for a class that does not read it. */
  isExtraFlagOn(key: string): boolean {
    return this.readsKey(key) && this.settings.flag(key);
  }

  /** Whether a common step, such as `do_resize`, runs: its flag is true, and the class does not ignore that flag. */
  appliesStep(key: string): boolean {
    const { ignoredFlags = [], pilIgnoredFlags = [], fixed = {} } = this.traits;
    const isIgnored = !(key in fixed) && (ignoredFlags.includes(key) || (this.pil && pilIgnoredFlags.includes(key)));
    return !isIgnored && this.settings.flag(key);
  }

  /**
   * Refuses a kwarg that was never read, or that contradicts a fixed setting. A config may have keys that the class
   * ignores, but a caller means each kwarg. Call this after all settings have been read.
   */
  checkKwargsUsed({ values }: Overrides): void {
    const { settings, traits } = this;
    const unread = Object.keys(values).filter((key) => values[key] !== undefined && !settings.wasRead(key));
    const hasNoEffect = (key: string) =>
      Object.hasOwn(FLAG_OF_SETTING, key)
        ? !settings.flag(FLAG_OF_SETTING[key])
        : STEP_FLAGS.includes(key) && !values[key];
    const contradictsFixed = ([key, value]: [string, unknown]) => values[key] !== undefined && values[key] !== value;
    const key =
      unread.find((each) => !hasNoEffect(each)) ?? Object.entries(traits.fixed ?? {}).find(contradictsFixed)?.[0];
    if (key) throw settings.refuse(key, `${this.name} does not follow that setting`);
  }

  /**
   * Refuses a config that names no class and none of whose keys was read. Call this after all settings have been read.
   */
  checkAnyKeyRead(): void {
    const names = [...CLASS_KEYS, ...(this.traits.extraKeys ?? [])];
    if (!this.settings.keys().some((key) => names.includes(key))) checkAnyKeyRead(this.settings);
  }
}

/**
 * Finds a config's class and merges its settings. Returns undefined for a timm config.
 *
 * `kind` picks the video section of a file that has both. If there is none, Python takes the video class that matches
 * the image class's name. `call` is the kwargs of Python's call.
 */
export function resolveConfig(
  file: object,
  options: HuggingFaceOptions | undefined,
  kind?: 'video',
  call?: Overrides,
): ResolvedConfig | undefined {
  const root = new Settings('config', file);
  const { backend = 'torchvision', processor } = checkOptions(options, ['backend', 'processor']);
  if (backend !== 'torchvision' && backend !== 'pil') {
    throw mustBe('options.backend', "one of 'torchvision', 'pil'", backend);
  }
  if (processor !== undefined && typeof processor !== 'string') {
    throw mustBe('options.processor', 'the name of a class', processor);
  }
  const isVideo = kind === 'video' || processor?.includes('VideoProcessor');
  const sections = ['image_processor', 'video_processor'];
  const [first, second] = isVideo ? sections.reverse() : sections;
  const config = root.nested(first) ?? root.nested(second) ?? root;
  // An image class in `options.processor` does not override a video class that the config names.
  const isOverridden = kind !== 'video' || processor?.includes('VideoProcessor') || !config.has('video_processor_type');
  const named = findName(config, isOverridden ? processor : undefined, isVideo);
  if (!named) return undefined;

  const known = classes();
  const current = named.name.replace(/Fast$/, '').replace('FeatureExtractor', 'ImageProcessor');
  const outer = new Outer(root, config);
  const settingsFor = (name: string) => {
    const settings = config.withOverrides(outer.overrides(name.endsWith('VideoProcessor') ? 'videos' : 'images'));
    return call ? settings.withOverrides(call) : settings;
  };
  const alias = resolveAlias(current, settingsFor(current), known);
  if (alias) return new ResolvedConfig({ ...named, name: alias.name }, alias.traits, alias.config, backend);
  if (processor === undefined) checkNoRemoteCode(config);
  const names = [...(kind === 'video' ? videoNames(named.name, current, outer) : []), current, classOfModel(current)];
  const name = names.find((each) => Object.hasOwn(known, each));
  if (!name) {
    if (config.has('sampling_rate')) throw named.refuse(`that is ${AUDIO_ADVICE}`);
    throw named.refuse(
      "that class cannot be reproduced; if it equals a known one, such as 'ViTImageProcessor', pass that as `processor`",
    );
  }
  if (processor !== undefined) checkIsProcessor(config);
  const usesImageConfig = name.endsWith('VideoProcessor') && !current.endsWith('VideoProcessor');
  return new ResolvedConfig({ ...named, name, usesImageConfig }, known[name], settingsFor(name), backend);
}

/**
 * For a name that is not a class, such as the old `Qwen2_5_VLImageProcessor`, Python looks up the class by
 * `model_type`. We do not have the model's config, so the prefix of the name identifies the model instead.
 */
function classOfModel(name: string): string {
  const [, model, kind] = /^(\w+)(Image|Video)Processor$/.exec(name) ?? [];
  return outerTraits(`${model}Processor`)[kind === 'Image' ? 'imageClass' : 'videoClass'] ?? name;
}

/**
 * The video classes that a name may mean, most likely first. If the name as written gives none, Python looks up the
 * class by `model_type`; here `processor_class` identifies the model instead.
 */
function videoNames(written: string, current: string, outer: Outer): string[] {
  const forVideo = (name: string) => name.replace('ImageProcessor', 'VideoProcessor');
  const ofOuter = outer.name.replace(/Processor$/, 'VideoProcessor');
  return [forVideo(written), classOfModel(ofOuter), forVideo(current), classOfModel(forVideo(current))];
}

function findName(config: Settings, processor: string | undefined, isVideo?: boolean): NamedClass | undefined {
  if (processor !== undefined) {
    const message = (reason: string) => `options.processor is ${describe(processor)}, but ${reason}`;
    return { name: processor, refuse: (reason) => new TensorprepError('unsupported', message(reason)) };
  }
  const key = [...(isVideo ? ['video_processor_type'] : []), ...CLASS_KEYS].find((each) => config.has(each));
  if (key) {
    const name = config.get(key);
    return { name: typeof name === 'string' ? name : '', refuse: (reason) => config.refuse(key, reason) };
  }
  checkNoRemoteCode(config);
  if (config.has('pretrained_cfg')) return undefined;
  const advice = "pass `processor`, as in { processor: 'ViTImageProcessor' }";
  throw config.refuse(CLASS_KEYS[0], `the class is never guessed: ${advice}`);
}

/** Refuses a config whose `auto_map` points to a processor in the model's repository (`trust_remote_code`). */
function checkNoRemoteCode(config: Settings): void {
  const code = config.get('auto_map');
  const isProcessor = (key: string) => /^Auto(ImageProcessor|FeatureExtractor|VideoProcessor)$/.test(key);
  if (isObject(code) && Object.keys(fieldsOf(code)).some(isProcessor)) {
    const advice = 'if it equals a known class, pass `processor`';
    throw config.refuse('auto_map', `a model's own code cannot be followed; ${advice}`);
  }
}
