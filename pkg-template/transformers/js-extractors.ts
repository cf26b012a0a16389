// The feature extractors of transformers.js 4.3.2 that we reproduce: what each returns, and the options of its call.
import type { AudioSpec } from '../audio/spec.js';
import type { Settings } from '../configs/settings.js';
import { TensorprepError } from '../runtime/error.js';
import { roundUp } from '../runtime/geometry.js';
import * as limits from '../runtime/limits.js';

type Values = Record<string, unknown>;

/** A feature extractor of transformers.js. */
export interface JsExtractor extends Values {
  (): unknown;
  _call: (audio: Float32Array, options?: Values) => Promise<Values>;
  config: Values;
}

/** A mask over the result's steps, which are its second axis. */
interface Mask {
  key: string;
  type: 'int64' | 'bool';
}

export interface ExtractorTraits {
  /** The key of the features in its result. */
  key: 'input_features' | 'input_values';
  mask?: Mask;
  /** The settings that it keeps elsewhere than at the top of its config. */
  settings?(extractor: JsExtractor): Values;
  /** The options that its call reads, with their defaults. A processor passes it the tokenizer's options too. */
  options?: Values;
  /** The spec for one call on this many `samples`. The options have Python's meaning. */
  forCall?(spec: AudioSpec, options: Settings, samples: number): AudioSpec;
}

const ATTENTION_MASK: Mask = { key: 'attention_mask', type: 'int64' };

/** An option that counts samples or frames, where null is none. */
function count(options: Settings, key: string): number | undefined {
  return options.has(key) ? options.integer(key, 1, limits.SAMPLES) : undefined;
}

/** The multiple to pad to, which is 1 without padding. */
function paddingMultiple(options: Settings): number {
  const pads = options.get('padding') === 'longest' || options.flag('padding');
  return (pads && count(options, 'pad_to_multiple_of')) || 1;
}

const GEMMA: ExtractorTraits = {
  key: 'input_features',
  mask: { key: 'input_features_mask', type: 'bool' },
  options: { max_length: 480_000, truncation: true, padding: true, pad_to_multiple_of: 128 },
  forCall(spec, options) {
    const longest = options.flag('truncation') && count(options, 'max_length');
    // Python rounds `max_length` up to the multiple even where it does not pad.
    const length = longest ? roundUp(longest, count(options, 'pad_to_multiple_of') ?? 1) : limits.SAMPLES;
    return { ...spec, length, fill: { mode: 'none', multiple: paddingMultiple(options) } };
  },
};

/** Only this class warns in transformers.js when it cuts a sound, so only this one refuses to. */
function forWhisperCall(spec: AudioSpec, options: Settings, samples: number): AudioSpec {
  const { sampleRate, length: longest = Infinity } = spec;
  if (samples > longest) {
    const seconds = longest / sampleRate;
    const cause = `audio has ${samples} samples, but Whisper takes ${longest} (${seconds} seconds) and would drop the rest`;
    const advice = `give the pipeline a chunk_length_s of at most ${seconds}, or pass the sound in parts`;
    throw new TensorprepError('too-large', `${cause}; ${advice}`);
  }
  const length = count(options, 'max_length') ?? spec.length;
  if (length && length > longest) throw options.refuse('max_length', `its models take at most ${longest} samples`);
  return { ...spec, length };
}

/** By the name of the class, without `FeatureExtractor`. */
export const JS_EXTRACTORS: Record<string, ExtractorTraits> = {
  AST: { key: 'input_values', settings: ({ mean, std }) => ({ mean, std }) },
  Clap: {
    key: 'input_features',
    options: { max_length: null },
    forCall: (spec, options) => ({ ...spec, length: count(options, 'max_length') ?? spec.length }),
  },
  Dac: { key: 'input_values' },
  Encodec: { key: 'input_values' },
  Gemma3nAudio: GEMMA,
  Gemma4Audio: GEMMA,
  GraniteSpeech: { key: 'input_features', settings: ({ config }) => config.melspec_kwargs as Values },
  Moonshine: { key: 'input_values' },
  Parakeet: { key: 'input_features', mask: ATTENTION_MASK },
  SeamlessM4T: {
    key: 'input_features',
    mask: ATTENTION_MASK,
    options: { padding: true, pad_to_multiple_of: 2, do_normalize_per_mel_bins: true, return_attention_mask: true },
    forCall: (spec, options) => ({
      ...spec,
      standardize: options.flag('do_normalize_per_mel_bins') ? spec.standardize : undefined,
      pad: { ...spec.pad, multiple: paddingMultiple(options) },
    }),
  },
  VoxtralRealtime: {
    key: 'input_features',
    options: { center: true },
    forCall: (spec, options) => ({ ...spec, mel: { ...spec.mel, center: options.flag('center') } }),
  },
  Wav2Vec2: { key: 'input_values', mask: ATTENTION_MASK },
  Whisper: { key: 'input_features', options: { max_length: null }, forCall: forWhisperCall },
};
