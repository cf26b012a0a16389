// One class of transformers at work on one config: finding the class, and laying the config over its defaults.
import { checkOptions, fieldsOf, isObject } from '../runtime/arguments.js';
import { TensorprepError, describe, mustBe } from '../runtime/error.js';
import { classes } from './classes.js';
import { OF_SOUND, checkIsProcessor, checkWasRead } from './kinds.js';
import { Outer, outerRow } from './outer.js';
import { BASE, type Row } from './row.js';
import { Settings, type Overlay } from './settings.js';
import { standIn } from './stand-ins.js';

/**
 * Choices that a transformers config leaves open.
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

/** Older spellings of `size`. A constructor folds them into it, so the `size` of a call replaces them too. */
const FOLDED_INTO_SIZE = ['min_pixels', 'max_pixels', 'use_square_size'];

/** The switch of the step that each shared setting is for. */
const STEP_OF: Record<string, string> = {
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

/** Steps that a caller may switch off in any class. One that lacks the step then does as it is told. */
const SWITCHES = [
  ...Object.values(STEP_OF),
  ...['do_convert_rgb', 'do_crop_margin', 'do_flip_channel_order', 'do_image_splitting', 'do_thumbnail'],
];

/** A class, and how to refuse the place that names it. */
interface Naming {
  name: string;
  refuse(reason: string): TensorprepError;
  /** Whether this is a video class that has only the config of an image class. */
  isBorrowed?: boolean;
}

export class Reading {
  /** The class's current name. */
  readonly name: string;
  readonly row: Row;
  readonly settings: Settings;
  readonly pil: boolean;
  /** The error for a class that cannot do what is asked. */
  readonly refuseClass: Naming['refuse'];
  /** Whether this is a video class that has only the config of an image class. */
  readonly isBorrowed: boolean;

  constructor({ name, refuse, isBorrowed = false }: Naming, row: Row, config: Settings, backend: string) {
    [this.name, this.row, this.refuseClass, this.isBorrowed] = [name, row, refuse, isBorrowed];
    this.pil = (row.backend ?? backend) === 'pil';
    const legacyPad = this.reads('pad_and_return_pixel_mask') && config.get('pad_and_return_pixel_mask') !== undefined;
    const legacy = legacyPad && { do_pad: config.flag('pad_and_return_pixel_mask') };
    this.settings = config.withDefaults({ ...BASE, ...row.defaults, ...legacy }, row.fixed);
    if (this.reads('rescale') && config.get('rescale') !== undefined) {
      this.settings = this.settings.with({ do_rescale: config.flag('rescale') });
    }
    if (config.argument('size') !== undefined) {
      const folded = FOLDED_INTO_SIZE.filter((key) => row.reads?.includes(key));
      this.settings = this.settings.with(Object.fromEntries(folded.map((key) => [key, undefined])));
    }
    for (const [key, reason] of Object.entries(row.refuses ?? {})) {
      if (this.settings.flag(key)) throw this.settings.refuse(key, reason);
    }
  }

  get isVideo(): boolean {
    return this.name.endsWith('VideoProcessor');
  }

  /** The family that runs the class under these settings, if one `Spec` cannot. */
  get family(): string | undefined {
    const { family, familyIf } = this.row;
    return !familyIf || familyIf.some((key) => this.settings.flag(key)) ? family : undefined;
  }

  /** Whether the class reads a key that most do not. */
  reads(key: string): boolean {
    return Object.hasOwn(this.row.defaults, key) || (this.row.reads?.includes(key) ?? false);
  }

  /** Whether a key that most classes do not read is switched on, and this one reads it. */
  isOn(key: string): boolean {
    return this.reads(key) && this.settings.flag(key);
  }

  /** Whether a step that every class could have is switched on, and this class has it. */
  does(key: string): boolean {
    const { ignores = [], pilIgnores = [], fixed = {} } = this.row;
    const isIgnored = !(key in fixed) && (ignores.includes(key) || (this.pil && pilIgnores.includes(key)));
    return !isIgnored && this.settings.flag(key);
  }

  /** Call it once all is read. A config may have keys that the class passes over, but a caller means each one. */
  checkFollows({ values }: Overlay): void {
    const { settings, row } = this;
    const unread = Object.keys(values).filter((key) => values[key] !== undefined && !settings.wasAskedFor(key));
    const isIdle = (key: string) =>
      Object.hasOwn(STEP_OF, key) ? !settings.flag(STEP_OF[key]) : SWITCHES.includes(key) && !values[key];
    const isOverruled = ([key, value]: [string, unknown]) => values[key] !== undefined && values[key] !== value;
    const key = unread.find((each) => !isIdle(each)) ?? Object.entries(row.fixed ?? {}).find(isOverruled)?.[0];
    if (key) throw settings.refuse(key, `${this.name} does not follow that setting`);
  }

  /** Call it once all is read. It refuses a config of which nothing was, unless that names its class. */
  checkWasRead(): void {
    const names = [...CLASS_KEYS, ...(this.row.reads ?? [])];
    if (!this.settings.keys().some((key) => names.includes(key))) checkWasRead(this.settings);
  }
}

/**
 * Finds the class of a config. `wants` picks the part of a file that has both. Where it has no part for video, Python
 * takes the video class of the same name. `call` is the keyword arguments of Python's call. A config of timm gives
 * nothing.
 */
export function readConfig(
  file: object,
  options: HuggingFaceOptions | undefined,
  wants?: 'video',
  call?: Overlay,
): Reading | undefined {
  const whole = new Settings('config', file);
  const { backend = 'torchvision', processor } = checkOptions(options, ['backend', 'processor']);
  if (backend !== 'torchvision' && backend !== 'pil') {
    throw mustBe('options.backend', "one of 'torchvision', 'pil'", backend);
  }
  if (processor !== undefined && typeof processor !== 'string') {
    throw mustBe('options.processor', 'the name of a class', processor);
  }
  const isVideo = wants === 'video' || processor?.includes('VideoProcessor');
  const sections = ['image_processor', 'video_processor'];
  const [first, second] = isVideo ? sections.reverse() : sections;
  const config = whole.nested(first) ?? whole.nested(second) ?? whole;
  // The name of an image class says nothing against a video class that the config names.
  const isOverridden =
    wants !== 'video' || processor?.includes('VideoProcessor') || !config.has('video_processor_type');
  const naming = findName(config, isOverridden ? processor : undefined, isVideo);
  if (!naming) return undefined;

  const known = classes();
  const current = naming.name.replace(/Fast$/, '').replace('FeatureExtractor', 'ImageProcessor');
  const outer = new Outer(whole, config);
  const called = (name: string) => {
    const settings = config.under(outer.overlay(name.endsWith('VideoProcessor') ? 'videos' : 'images'));
    return call ? settings.under(call) : settings;
  };
  const alias = standIn(current, called(current), known);
  if (alias) return new Reading({ ...naming, name: alias.name }, alias.row, alias.config, backend);
  if (processor === undefined) checkHasNoOwnCode(config);
  const names = [...(wants === 'video' ? videoNames(naming.name, current, outer) : []), current, ofModel(current)];
  const name = names.find((each) => Object.hasOwn(known, each));
  if (!name) {
    if (config.has('sampling_rate')) throw naming.refuse(`that is ${OF_SOUND}`);
    throw naming.refuse(
      "that class cannot be reproduced; if it equals a known one, such as 'ViTImageProcessor', pass that as `processor`",
    );
  }
  if (processor !== undefined) checkIsProcessor(config);
  const isBorrowed = name.endsWith('VideoProcessor') && !current.endsWith('VideoProcessor');
  return new Reading({ ...naming, name, isBorrowed }, known[name], called(name), backend);
}

/**
 * For a name that is no class, such as the old `Qwen2_5_VLImageProcessor`, Python takes the class of the model's type.
 * The model that the name begins with stands in for that here.
 */
function ofModel(name: string): string {
  const [, model, kind] = /^(\w+)(Image|Video)Processor$/.exec(name) ?? [];
  return outerRow(`${model}Processor`)[kind === 'Image' ? 'imageClass' : 'videoClass'] ?? name;
}

/**
 * The video classes that a name may stand for, the likeliest first. Where the name as it is written gives none, Python
 * asks the model's type, for which `processor_class` stands in here.
 */
function videoNames(written: string, current: string, outer: Outer): string[] {
  const forVideo = (name: string) => name.replace('ImageProcessor', 'VideoProcessor');
  const ofOuter = outer.name.replace(/Processor$/, 'VideoProcessor');
  return [forVideo(written), ofModel(ofOuter), forVideo(current), ofModel(forVideo(current))];
}

function findName(config: Settings, processor: string | undefined, isVideo?: boolean): Naming | undefined {
  if (processor !== undefined) {
    const message = (reason: string) => `options.processor is ${describe(processor)}, but ${reason}`;
    return { name: processor, refuse: (reason) => new TensorprepError('unsupported', message(reason)) };
  }
  const key = [...(isVideo ? ['video_processor_type'] : []), ...CLASS_KEYS].find((each) => config.has(each));
  if (key) {
    const name = config.get(key);
    return { name: typeof name === 'string' ? name : '', refuse: (reason) => config.refuse(key, reason) };
  }
  checkHasNoOwnCode(config);
  if (config.has('pretrained_cfg')) return undefined;
  const advice = "pass `processor`, as in { processor: 'ViTImageProcessor' }";
  throw config.refuse(CLASS_KEYS[0], `the class is never guessed: ${advice}`);
}

function checkHasNoOwnCode(config: Settings): void {
  const code = config.get('auto_map');
  const isProcessor = (key: string) => /^Auto(ImageProcessor|FeatureExtractor|VideoProcessor)$/.test(key);
  if (isObject(code) && Object.keys(fieldsOf(code)).some(isProcessor)) {
    const advice = 'if it equals a known class, pass `processor`';
    throw config.refuse('auto_map', `a model's own code cannot be followed; ${advice}`);
  }
}
