// What takes the place of the methods of one image processor of transformers.js.
import { readConfig, type HuggingFaceOptions, type Reading } from '../configs/reading.js';
import { Kwargs } from '../configs/settings.js';
import { readAlpha } from '../configs/steps.js';
import { Preprocessor } from '../frames/preprocessor.js';
import { isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { readStretch } from './families/family.js';
import { readFamily } from './families/index.js';
import { forProcessor } from './padding.js';
import { HuggingFaceProcessor, type ProcessorOptions } from './processor.js';
import { asKwargs, trackChanges } from './their-settings.js';
import { checkIsUsable, inTheirTerms, type RawImage, type TheirResult, type Theirs } from './transformers-js.js';

type Values = Record<string, unknown>;

/** The settings that its own processors change for one call. */
const CALL_SETTINGS = ['do_image_splitting', 'return_row_col_info', 'num_crops'];
/** Those that `preprocess` takes. */
const PREPROCESS_SETTINGS = ['do_normalize', 'do_pad', 'do_convert_rgb', 'do_flip_channel_order'];

export interface Placement {
  /** Apps change a processor as they run, so this is asked for each call. */
  config(): Values;
  options: HuggingFaceOptions;
  /** The fields that were assigned since it was attached. */
  assigned: ReadonlySet<string>;
  /** Whether a processor of transformers.js takes its results. */
  isInner: boolean;
}

function picked(options: Values, keys: string[]): Values {
  return Object.fromEntries(keys.flatMap((key) => ((options[key] ?? null) === null ? [] : [[key, options[key]]])));
}

export class Attachment {
  readonly #theirs: Theirs;
  readonly #placement: Placement;
  readonly #changes: () => Values;

  constructor(theirs: Theirs, placement: Placement) {
    [this.#theirs, this.#placement] = [theirs, placement];
    this.#changes = trackChanges(theirs, placement.assigned, this.#readConfig(placement.config()));
  }

  /** The class under its present settings, and `more` of one call. It refuses those that cannot be followed. */
  read(more: Values = {}, config = this.#placement.config()): { reading: Reading; kwargs: Kwargs } {
    const values = asKwargs({ ...this.#changes(), ...more }, this.#readConfig(config));
    const kwargs = new Kwargs("the processor's ", values);
    const reading = readConfig(config, this.#placement.options, undefined, kwargs)!;
    checkIsUsable(reading);
    readAlpha(reading);
    readFamily(reading);
    reading.checkWasRead();
    reading.checkFollows(kwargs);
    return { reading, kwargs };
  }

  /** In place of `_call`. ViTMatte's takes trimaps, where the others take options. */
  async call(images: RawImage | RawImage[] | RawImage[][], second?: unknown): Promise<TheirResult> {
    const { reading: plain } = this.read();
    const takesTrimaps = plain.family === 'matting';
    const options = !takesTrimaps && isObject(second) ? second : {};
    const all = checkImages(images);
    const more = picked(
      options,
      CALL_SETTINGS.filter((key) => plain.settings.wasAskedFor(key)),
    );
    const { reading, result } = await this.#run(images, more, { trimaps: takesTrimaps ? second : undefined });
    const theirs = inTheirTerms(result, reading.name, this.#theirs, all, options);
    return this.#placement.isInner ? forProcessor(theirs, reading) : theirs;
  }

  /** In place of `preprocess`, which gives one picture as `[C, H, W]`, before it is cut into patches. */
  async preprocess(image: RawImage, options: Values = {}): Promise<Values> {
    const all = checkImages(image);
    const { name, family } = this.#readConfig(this.#placement.config());
    const refusal = () => {
      const message = `preprocess is a step that Python's ${name} does not have; call the image processor itself`;
      return new TensorprepError('unsupported', message);
    };
    if (family === 'matting') throw refusal();
    const more = picked(options, PREPROCESS_SETTINGS);
    const { reading, result } = await this.#run(image, more, { toGray: Boolean(options.do_convert_grayscale) });
    if (family === 'grid') {
      const spec = { ...readAlpha(reading), ...readStretch(reading).to(result.mappings![0].size) };
      result.inputs = { pixel_values: await new Preprocessor({ ...spec, dtype: 'float32' }).run(image) };
    }
    const { dims } = result.inputs.pixel_values;
    if (dims.length !== 4 || dims[0] !== 1) throw refusal();
    const ours = inTheirTerms(result, name, this.#theirs, all, {});
    const theirs = this.#placement.isInner ? forProcessor(ours, reading) : ours;
    return {
      original_size: theirs.original_sizes[0],
      reshaped_input_size: theirs.reshaped_input_sizes[0],
      pixel_values: theirs.pixel_values.squeeze(0),
    };
  }

  async #run(
    images: RawImage | RawImage[] | RawImage[][],
    more: Values,
    extras: { trimaps?: unknown; toGray?: boolean },
  ) {
    // A picture that it is told not to convert keeps its one channel.
    const keepsChannels = { ...this.#changes(), ...more }.do_convert_rgb === false;
    const isGray = keepsChannels && (extras.toGray || [images].flat(2).every(({ channels }) => channels === 1));
    const config = { ...this.#placement.config(), ...(isGray && { num_channels: 1 }) };
    const { reading, kwargs } = this.read(more, config);
    const ours = new HuggingFaceProcessor(config, this.#placement.options);
    const options = { kwargs, trimaps: extras.trimaps } as unknown as ProcessorOptions;
    return { reading, result: await ours.run(images, options) };
  }

  #readConfig(config: Values): Reading {
    const reading = readConfig(config, this.#placement.options);
    if (reading) return reading;
    throw new TensorprepError(
      'unsupported',
      "target has a config of timm, which transformers.js's processors do not read",
    );
  }
}

function checkImages(images: RawImage | RawImage[] | RawImage[][]): RawImage[] {
  const all = [images].flat(2);
  if (typeof all[0]?.toTensor !== 'function') throw mustBe('images', 'RawImages of transformers.js', all[0]);
  return all;
}
