import { Outer } from '../configs/outer.js';
import { Settings } from '../configs/settings.js';
import { checkOptions } from '../runtime/arguments.js';
import { TensorprepError, describe, mustBe } from '../runtime/error.js';
import * as limits from '../runtime/limits.js';
import { EXTRACTORS } from './extractors.js';
import type { AudioSpec } from './spec.js';

const CLASS_KEY = 'feature_extractor_type';
const LOADS: unknown[] = ['torchaudio', 'librosa', 'ffmpeg', 'ffmpeg-s16'];

/** The only keys that a Wav2Vec2 config had before `feature_extractor_type` existed. */
const LEGACY_WAV2VEC2_KEYS =
  /^(do_normalize|feature_size|padding_side|padding_value|processor_class|return_attention_mask|sampling_rate)$/;

/**
 * The spec for a feature extractor's `preprocessor_config.json`, or for a `processor_config.json` that holds one. It
 * gives the `input_features` or `input_values` of Python's `extractor(audio)`, with the arguments that the config's
 * `processor_class` adds. Throws `'unsupported'`, naming the key, for a class or a setting that cannot be reproduced.
 * `processor` names the class where the config does not. `load` is `'ffmpeg'` by default, as transformers' pipelines
 * read a file. For one long tensor of Whisper's, leave `length` out of the spec.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, fromHuggingFace } from 'tensorprep/audio';
 *
 * const prep = await AudioPreprocessor.create(fromHuggingFace({ feature_extractor_type: 'ASTFeatureExtractor' }));
 * console.log((await prep.run({ data: new Float32Array(16_000), sampleRate: 16_000 })).dims); // [1, 1024, 128]
 * ```
 */
export function fromHuggingFace(
  preprocessorConfig: object,
  options?: { processor?: string; load?: AudioSpec['load'] },
): AudioSpec {
  const file = new Settings('config', preprocessorConfig);
  const { processor, load = 'ffmpeg' } = checkOptions(options, ['processor', 'load']);
  if (!LOADS.includes(load)) throw mustBe('options.load', `one of ${LOADS.map(describe).join(', ')}`, load);
  if (processor !== undefined && typeof processor !== 'string') {
    throw mustBe('options.processor', 'the name of a class', processor);
  }
  const config = file.nested('feature_extractor') ?? file.nested('audio_processor') ?? file;
  const name = processor ?? config.get(CLASS_KEY) ?? inferLegacyClass(config);
  const stem = typeof name === 'string' && name.replace(/FeatureExtractor$/, '');
  if (!stem || !Object.hasOwn(EXTRACTORS, stem)) {
    const reason = `that class cannot be reproduced; the feature extractors that can are ${Object.keys(EXTRACTORS).join(', ')}`;
    throw processor === undefined
      ? config.refuse(CLASS_KEY, reason)
      : new TensorprepError('unsupported', `options.processor is ${describe(processor)}, but ${reason}`);
  }
  const { defaults, read } = EXTRACTORS[stem];
  const overrides = new Outer(file, config).overrides('audio');
  const settings = config
    .withDefaults({ sampling_rate: 16_000, padding_side: 'right', padding_value: 0, ...defaults })
    .withOverrides(overrides);
  const sampleRate = settings.integer('sampling_rate', 1, limits.SAMPLE_RATE);
  const spec = { sampleRate, load, ...read(settings, sampleRate) };
  const unread = Object.keys(overrides.values).find((key) => !settings.wasRead(key));
  if (unread) throw settings.refuse(unread, `that cannot be reproduced for ${stem}FeatureExtractor`);
  return spec;
}

/** Infers the class of a config without `feature_extractor_type`. Only two classes are older than that key. */
function inferLegacyClass(config: Settings): string {
  if (config.has('do_ceptral_normalize')) return 'Speech2TextFeatureExtractor';
  const isWav2Vec2 = config.get('feature_size') === 1 && config.keys().every((key) => LEGACY_WAV2VEC2_KEYS.test(key));
  if (isWav2Vec2 && config.has('do_normalize')) return 'Wav2Vec2FeatureExtractor';
  const advice = "pass preprocessor_config.json, or name the class, as in { processor: 'WhisperFeatureExtractor' }";
  throw config.refuse(CLASS_KEY, `the class cannot be told without it: ${advice}`);
}
