// The methods that `attach` installs on one image processor of transformers.js.
import { resolveConfig, type HuggingFaceOptions, type ResolvedConfig } from '../configs/resolve.js';
import { Kwargs } from '../configs/settings.js';
import { readAlpha } from '../configs/steps.js';
import { Preprocessor } from '../frames/preprocessor.js';
import { isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { readResizeSteps } from './families/family.js';
import { readFamily } from './families/index.js';
import { adaptPadding } from './padding.js';
import { HuggingFaceProcessor, type ProcessorOptions } from './processor.js';
import { asKwargs, trackChanges } from './js-settings.js';
import { checkIsUsable, toJsResult, type RawImage, type JsResult, type JsProcessor } from './transformers-js.js';

type Values = Record<string, unknown>;

/** The settings that the processors of transformers.js pass as options of a call. */
const CALL_SETTINGS = ['do_image_splitting', 'return_row_col_info', 'num_crops'];
/** The options that its `preprocess` takes. */
const PREPROCESS_SETTINGS = ['do_normalize', 'do_pad', 'do_convert_rgb', 'do_flip_channel_order'];

export interface AttachmentContext {
  /** The current config. Apps change a processor while it is in use, so each call reads this again. */
  config(): Values;
  options: HuggingFaceOptions;
  /** The fields that were assigned since it was attached. */
  assigned: ReadonlySet<string>;
  /** Whether its results go to an enclosing processor or pipeline of transformers.js, rather than to the app. */
  isInner: boolean;
}

function pickSettings(options: Values, keys: string[]): Values {
  return Object.fromEntries(keys.flatMap((key) => ((options[key] ?? null) === null ? [] : [[key, options[key]]])));
}

export class Attachment {
  readonly #jsProcessor: JsProcessor;
  readonly #context: AttachmentContext;
  readonly #changes: () => Values;

  constructor(jsProcessor: JsProcessor, context: AttachmentContext) {
    [this.#jsProcessor, this.#context] = [jsProcessor, context];
    this.#changes = trackChanges(jsProcessor, context.assigned, this.#resolveConfig(context.config()));
  }

  /** Resolves the config, with the app's changes and one call's kwargs on top. Throws if that cannot be reproduced. */
  read(callKwargs: Values = {}, config = this.#context.config()): { resolved: ResolvedConfig; kwargs: Kwargs } {
    const values = asKwargs({ ...this.#changes(), ...callKwargs }, this.#resolveConfig(config));
    const kwargs = new Kwargs("the processor's ", values);
    const resolved = resolveConfig(config, this.#context.options, undefined, kwargs)!;
    checkIsUsable(resolved);
    readAlpha(resolved);
    readFamily(resolved);
    resolved.checkAnyKeyRead();
    resolved.checkKwargsUsed(kwargs);
    return { resolved, kwargs };
  }

  /** Replaces `_call`. Its second argument is trimaps for ViTMatte, and options for the other classes. */
  async call(images: RawImage | RawImage[] | RawImage[][], second?: unknown): Promise<JsResult> {
    const { resolved: configured } = this.read();
    const takesTrimaps = configured.family === 'matting';
    const options = !takesTrimaps && isObject(second) ? second : {};
    const all = checkImages(images);
    const callKwargs = pickSettings(
      options,
      CALL_SETTINGS.filter((key) => configured.settings.wasRead(key)),
    );
    const { resolved, result } = await this.#run(images, callKwargs, { trimaps: takesTrimaps ? second : undefined });
    const jsResult = toJsResult(result, resolved.name, this.#jsProcessor, all, options);
    return this.#context.isInner ? adaptPadding(jsResult, resolved) : jsResult;
  }

  /** Replaces `preprocess`, which returns one image as `[C, H, W]`, before it is cut into patches. */
  async preprocess(image: RawImage, options: Values = {}): Promise<Values> {
    const all = checkImages(image);
    const { name, family } = this.#resolveConfig(this.#context.config());
    const refusal = () => {
      const message = `preprocess is a step that Python's ${name} does not have; call the image processor itself`;
      return new TensorprepError('unsupported', message);
    };
    if (family === 'matting') throw refusal();
    const callKwargs = pickSettings(options, PREPROCESS_SETTINGS);
    const { resolved, result } = await this.#run(image, callKwargs, { toGray: Boolean(options.do_convert_grayscale) });
    if (family === 'grid') {
      const spec = { ...readAlpha(resolved), ...readResizeSteps(resolved).resizeTo(result.mappings![0].size) };
      result.inputs = { pixel_values: await new Preprocessor({ ...spec, dtype: 'float32' }).run(image) };
    }
    const { dims } = result.inputs.pixel_values;
    if (dims.length !== 4 || dims[0] !== 1) throw refusal();
    const converted = toJsResult(result, name, this.#jsProcessor, all, {});
    const jsResult = this.#context.isInner ? adaptPadding(converted, resolved) : converted;
    return {
      original_size: jsResult.original_sizes[0],
      reshaped_input_size: jsResult.reshaped_input_sizes[0],
      pixel_values: jsResult.pixel_values.squeeze(0),
    };
  }

  async #run(
    images: RawImage | RawImage[] | RawImage[][],
    callKwargs: Values,
    extras: { trimaps?: unknown; toGray?: boolean },
  ) {
    // With `do_convert_rgb: false`, a grey image keeps its one channel.
    const keepsChannels = { ...this.#changes(), ...callKwargs }.do_convert_rgb === false;
    const isGray = keepsChannels && (extras.toGray || [images].flat(2).every(({ channels }) => channels === 1));
    const config = { ...this.#context.config(), ...(isGray && { num_channels: 1 }) };
    const { resolved, kwargs } = this.read(callKwargs, config);
    const processor = new HuggingFaceProcessor(config, this.#context.options);
    const options = { kwargs, trimaps: extras.trimaps } as unknown as ProcessorOptions;
    return { resolved, result: await processor.run(images, options) };
  }

  #resolveConfig(config: Values): ResolvedConfig {
    const resolved = resolveConfig(config, this.#context.options);
    if (resolved) return resolved;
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
