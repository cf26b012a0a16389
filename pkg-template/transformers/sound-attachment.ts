// The method that `attach` installs on one feature extractor of transformers.js.
import { fromHuggingFace } from '../audio/hugging-face.js';
import type { AudioSpec } from '../audio/spec.js';
import { Settings } from '../configs/settings.js';
import { isObject } from '../runtime/arguments.js';
import { classOf, mustBe } from '../runtime/error.js';
import { JS_EXTRACTORS, type ExtractorTraits, type JsExtractor } from './js-extractors.js';
import { LazyAudio } from './lazy-audio.js';

type Values = Record<string, unknown>;
type TensorClass = new (type: string, data: unknown, dims: number[]) => object;

/** Enough samples for a frame of any class. They are 12 frames of SeamlessM4T, which needs whole stacks of them. */
const PROBE_LENGTH = 2160;

export interface SoundContext {
  /** The class that the caller named. */
  named?: string;
  /** The class for a config that names none. */
  fallbackName?: string;
  /** The config of the enclosing processor, if the extractor was attached through one. */
  outer?: Values;
}

export class SoundAttachment {
  readonly #extractor: JsExtractor;
  readonly #context: SoundContext;
  readonly #audio = new LazyAudio();
  #Tensor?: TensorClass;

  constructor(extractor: JsExtractor, context: SoundContext) {
    [this.#extractor, this.#context] = [extractor, context];
  }

  /** Reads the config as it is now. Throws if that cannot be reproduced. */
  read(): { traits: ExtractorTraits; spec: AudioSpec } {
    const { named, fallbackName, outer } = this.#context;
    const { config } = this.#extractor;
    const name = named ?? config.feature_extractor_type ?? fallbackName;
    const stem = typeof name === 'string' ? name.replace(/FeatureExtractor$/, '') : '';
    if (!Object.hasOwn(JS_EXTRACTORS, stem)) {
      const reason = name
        ? `that class cannot be attached; the feature extractors that can are ${Object.keys(JS_EXTRACTORS).join(', ')}`
        : "the class cannot be told without it: name it, as in { processor: 'WhisperFeatureExtractor' }";
      throw named === undefined
        ? new Settings('config', { feature_extractor_type: name }).refuse('feature_extractor_type', reason)
        : new Settings('options', { processor: named }).refuse('processor', reason);
    }
    const traits = JS_EXTRACTORS[stem];
    const processor_class = outer ? (outer.processor_class ?? config.processor_class) : null;
    const settings = { ...config, ...traits.settings?.(this.#extractor), processor_class };
    return { traits, spec: fromHuggingFace(settings, { processor: name as string }) };
  }

  /** Replaces `_call`. */
  async call(audio: unknown, given?: unknown): Promise<Values> {
    const { traits, spec } = this.read();
    const { key, mask } = traits;
    if (!/^Float(32|64)Array$/.test(classOf(audio))) {
      throw mustBe('audio', `a Float32Array or a Float64Array of ${spec.sampleRate} samples a second`, audio);
    }
    // A copy, since the caller may refill its array while this waits.
    const sound = { data: new Float32Array(audio as Float64Array), sampleRate: spec.sampleRate };
    const options = new Settings('options', isObject(given) ? given : {}, traits.options);
    const ofCall = traits.forCall?.(spec, options, sound.data.length) ?? spec;
    const hasMask = mask && (!traits.options?.return_attention_mask || options.flag('return_attention_mask'));

    const { type, data, dims, validLength } = await this.#audio.run(ofCall, sound);
    const Tensor = (this.#Tensor ??= await findTensorClass(this.#extractor));
    const result = { [key]: new Tensor(type, data, dims) };
    if (!hasMask) return result;
    const ones =
      mask.type === 'bool'
        ? new Uint8Array(dims[1]).fill(1, 0, validLength)
        : new BigInt64Array(dims[1]).fill(1n, 0, validLength);
    return { ...result, [mask.key]: new Tensor(mask.type, ones, [1, dims[1]]) };
  }
}

/** A model takes only the library's own `Tensor`, to which an extractor has no reference. So it is asked to make one. */
async function findTensorClass(extractor: JsExtractor): Promise<TensorClass> {
  const { _call: original } = Object.getPrototypeOf(extractor) as JsExtractor;
  const result = await original.call(extractor, new Float32Array(PROBE_LENGTH), { max_length: PROBE_LENGTH });
  return (Object.values(result)[0] as object).constructor as TensorClass;
}
