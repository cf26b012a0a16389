import type { Convention, Crop, Normalize, Pad, Spec } from '../frames/spec.js';
import { checkOptions, fieldsOf, isObject } from '../runtime/arguments.js';
import { TensorprepError, describe, mustBe } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { checkIsProcessor, checkWasRead } from './kinds.js';
import { BASE, processors, type Processor } from './processors.js';
import { Settings, isDivisor } from './settings.js';
import { readBox, readResizing } from './sizes.js';
import { fromTimm } from './timm.js';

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
  /** Whose arithmetic to follow. Default `'torchvision'`, as in transformers. The video classes have no other. */
  backend?: 'torchvision' | 'pil';
  /**
   * The class, such as `'ViTImageProcessor'`. It is needed if the config names none, and overrides one that it names.
   */
  processor?: string;
}

/** In the order that transformers looks for them. */
const CLASS_KEYS = ['image_processor_type', 'feature_extractor_type', 'video_processor_type'];

/**
 * The spec for a `preprocessor_config.json`, or for a `processor_config.json` that holds one. It needs no `init()`.
 * Throws `'unsupported'`, naming the key, for a class or a setting that cannot be reproduced.
 *
 * @example
 * ```ts
 * const config = { image_processor_type: 'ViTImageProcessor', size: { height: 384, width: 384 } };
 * const prep = new Preprocessor(fromHuggingFace(config));
 * console.log(prep.runSync({ data: new Uint8Array(64 * 48 * 4), width: 64, height: 48 }).dims); // [1, 3, 384, 384]
 * ```
 */
export function fromHuggingFace(preprocessorConfig: object, options?: HuggingFaceOptions): Spec<'float32'> {
  const file = new Settings('config', preprocessorConfig);
  const { backend = 'torchvision', processor: name } = checkOptions(options, ['backend', 'processor']);
  if (backend !== 'torchvision' && backend !== 'pil') {
    throw mustBe('options.backend', "one of 'torchvision', 'pil'", backend);
  }
  if (name !== undefined && typeof name !== 'string') throw mustBe('options.processor', 'the name of a class', name);

  const sections = ['image_processor', 'video_processor'];
  const [first, second] = name?.includes('VideoProcessor') ? sections.reverse() : sections;
  const config = file.nested(first) ?? file.nested(second) ?? file;
  if (name !== undefined) {
    const refuse = (reason: string) =>
      new TensorprepError('unsupported', `options.processor is ${describe(name)}, but ${reason}`);
    const processor = findClass(name, refuse);
    checkIsProcessor(config);
    return resolve(config, processor, backend);
  }
  const code = config.get('auto_map');
  if (
    isObject(code) &&
    Object.keys(fieldsOf(code)).some((key) => /^Auto(ImageProcessor|FeatureExtractor|VideoProcessor)$/.test(key))
  ) {
    throw config.refuse(
      'auto_map',
      "a model's own code cannot be followed; if it equals a known class, pass `processor`",
    );
  }
  const key = CLASS_KEYS.find((each) => config.has(each));
  if (key)
    return resolve(
      config,
      findClass(config.get(key), (reason) => config.refuse(key, reason)),
      backend,
    );
  // For such a file, transformers runs timm's own transform. It overlooks `model_args`, which the model needs.
  if (config.has('pretrained_cfg')) return fromTimm(preprocessorConfig);
  throw config.refuse(
    CLASS_KEYS[0],
    "the class is never guessed: pass `processor`, as in { processor: 'ViTImageProcessor' }",
  );
}

function findClass(name: unknown, refuse: (reason: string) => TensorprepError): Processor {
  const known = processors();
  const current =
    typeof name === 'string' ? name.replace('FeatureExtractor', 'ImageProcessor').replace(/Fast$/, '') : '';
  if (Object.hasOwn(known, current)) return known[current];
  throw refuse(`the classes that can be reproduced are ${Object.keys(known).join(', ')}`);
}

/** One class at work on one config. */
interface Reading {
  settings: Settings;
  pil: boolean;
  /** Whether the class reads a special key. */
  reads(key: string): boolean;
  /** Whether a step that every class could have is switched on, and this class has it. */
  does(key: string): boolean;
}

function resolve(config: Settings, processor: Processor, backend: string): Spec<'float32'> {
  const pil = backend === 'pil' && !processor.video;
  const ignored = [processor.ignores ?? [], (pil && processor.pilIgnores) || []].flat();
  const reads = (key: string) => processor.reads?.includes(key) ?? false;
  const legacyPad = reads('pad_and_return_pixel_mask') && config.get('pad_and_return_pixel_mask') !== undefined;
  const legacy = legacyPad && { do_pad: config.flag('pad_and_return_pixel_mask') };
  const settings = config.withDefaults({ ...BASE, ...processor.defaults, ...legacy });
  const reading = { settings, pil, reads, does: (key: string) => !ignored.includes(key) && settings.flag(key) };

  const resizing = reading.does('do_resize') ? readResizing(settings, processor) : undefined;
  const [crop, pad, color] = [readCrop(reading, resizing?.crop), readPad(reading), readColor(reading)];
  const normalize = readNormalize(reading, color === 'gray' || hasOneMean(reading) ? 1 : 3);
  const spec: Spec<'float32'> = {
    ...(reading.does('do_convert_rgb') && { alpha: { over: [255, 255, 255] } }),
    ...(color && { color }),
    ...(resizing && { resize: { ...resizing.sizing, ...readConvention(reading) } }),
    ...(crop && { crop }),
    ...(pad && { pad }),
    ...(normalize && { normalize }),
    rounding: 'transformers',
  };
  if (!legacy && !CLASS_KEYS.some((key) => config.has(key))) checkWasRead(settings);
  return spec;
}

/** In Python, the result has the channels of the picture. So only a config that must mean grey pictures gives one. */
function readColor(reading: Reading): 'gray' | 'bgr' | undefined {
  const { settings, pil, reads, does } = reading;
  const flips = reads('do_flip_channel_order') && settings.flag('do_flip_channel_order');
  const impliedChannels = pil && hasOneMean(reading) ? 1 : 3;
  const channels = does('do_convert_rgb') ? 3 : (settings.get('num_channels') ?? impliedChannels);
  if (channels === 3) return flips ? 'bgr' : undefined;
  if (channels !== 1) throw settings.refuse('num_channels', 'a picture has 1 or 3 channels');
  if (flips) throw settings.refuse('do_flip_channel_order', 'one channel has no order to flip');
  return 'gray';
}

/** Whether the statistics are lists of one. They then stay so, to fit one channel or three. */
function hasOneMean({ settings, does }: Reading): boolean {
  const isListOfOne = (value: unknown) => Array.isArray(value) && value.length === 1;
  return does('do_normalize') && [settings.get('image_mean'), settings.get('image_std')].every(isListOfOne);
}

/** By Pillow's `Resampling` code. */
const FILTERS = {
  pillow: ['nearest', 'lanczos', 'bilinear', 'bicubic', 'box', 'hamming'],
  'torch-u8': ['nearest-exact', 'lanczos', 'bilinear', 'bicubic'],
} as const;

function readConvention({ settings, pil }: Reading): Convention {
  const [like, code] = [pil ? 'pillow' : 'torch-u8', settings.get('resample')] as const;
  const filter = typeof code === 'number' ? FILTERS[like][code] : undefined;
  if (filter) return { like, filter };
  throw settings.refuse(
    'resample',
    pil ? 'only 0 to 5 can be reproduced' : "it must be 0 to 3; only the backend 'pil' has 4 and 5",
  );
}

function readCrop({ settings, pil, does }: Reading, ofResize?: Size): Crop | undefined {
  const size = does('do_center_crop') ? readBox(settings, 'crop_size') : ofResize;
  if (!size) return undefined;
  // Two crops round their offsets twice. That equals one crop only if the second takes an even number of pixels.
  const folds = (side: keyof Size) =>
    !ofResize || (ofResize[side] >= size[side] && (ofResize[side] - size[side]) % 2 === 0);
  if (!folds('width') || !folds('height')) {
    throw settings.refuse(
      'crop_size',
      'do_center_crop would follow the crop of crop_pct, and the two do not make one centre crop',
    );
  }
  return { ...size, oddPixel: pil ? 'before' : 'after' };
}

function readPad({ settings, pil, reads, does }: Reading): Pad | undefined {
  if (!does('do_pad')) return undefined;
  if (reads('size_divisor')) {
    return pil && !settings.has('size_divisor')
      ? undefined
      : { multipleOf: settings.length('size_divisor'), units: 'tensor' };
  }
  const to = settings.has('pad_size') ? readBox(settings, 'pad_size') : ({ to: 'batch' } as const);
  return { ...to, align: 'top-left', units: 'tensor' };
}

function readNormalize({ settings, reads, does }: Reading, channels: number): Normalize | undefined {
  const special = (key: string) => reads(key) && settings.flag(key);
  const [rescales, normalizes, dividesAgain] = [does('do_rescale'), does('do_normalize'), special('include_top')];
  const offset = rescales && special('rescale_offset') ? 1 : 0;
  const scale = rescales ? settings.divisor('rescale_factor') : 1;
  if (!normalizes && !dividesAgain && !offset) return rescales ? { scale } : undefined;

  const all = (value: number) => Array.from({ length: channels }, () => value);
  const mean = (normalizes ? settings.means('image_mean', channels) : all(0)).map((each) => each + offset);
  const once = normalizes || dividesAgain ? settings.deviations('image_std', channels) : all(1);
  const std = normalizes && dividesAgain ? once.map((each) => each * each) : once;
  if (!std.every(isDivisor)) throw settings.refuse('image_std', 'include_top squares it, past the range of float32');
  return { scale, mean, std };
}
