// The feature extractors of transformers that an `AudioSpec` can express, as they run with torch and torchaudio.
import type { Settings } from '../configs/settings.js';
import * as limits from '../runtime/limits.js';
import {
  checkNoDither,
  checkNoLoudnessNormalization,
  customFbank,
  gemmaMels,
  inMilliseconds,
  melsTo8kHz,
  oneChannel,
  padToMultiple,
  paddedLength,
  padding,
  readMelCount,
  samples,
  seconds,
  slaneyMels,
  standardized,
  whisperScale,
  type Stages,
} from './extractor-stages.js';

interface Extractor {
  defaults: Record<string, unknown>;
  read(config: Settings, sampleRate: number): Stages;
}

/** Kaldi expects samples in the int16 range. */
const KALDI_GAIN = 32_768;
/** An upper clamp that no float32 power reaches. */
const NO_UPPER_LIMIT_DB = 400;

/** The defaults that the classes of Gemma 3n and Gemma 4 share. */
const GEMMA = { feature_size: 128, hop_length_ms: 10, preemphasis_htk_flavor: true, input_scale_factor: 1 };

/** By the name of the class, without `FeatureExtractor`. */
export const EXTRACTORS: Record<string, Extractor> = {
  AST: {
    defaults: { num_mel_bins: 128, max_length: 1024, do_normalize: true, mean: -4.2677393, std: 4.5689974 },
    read: (config) => ({
      fbank: { nMels: readMelCount(config, 'num_mel_bins'), windowType: 'hanning' },
      pad: { length: config.integer('max_length', 1, limits.SAMPLES) },
      ...(config.flag('do_normalize') && {
        normalize: { mean: config.number('mean'), std: 2 * config.divisor('std') },
      }),
    }),
  },
  Clap: {
    defaults: {
      feature_size: 64,
      sampling_rate: 48_000,
      hop_length: 480,
      max_length_s: 10,
      fft_window_size: 1024,
      frequency_min: 0,
      frequency_max: 14_000,
      truncation: 'fusion',
      padding: 'repeatpad',
    },
    read(config, sampleRate) {
      if (config.get('truncation') !== 'rand_trunc') {
        throw config.refuse(
          'truncation',
          "only a model without fusion, whose config has 'rand_trunc', can be reproduced",
        );
      }
      const mode = config.get('padding');
      const range = { fMin: config.nonNegative('frequency_min'), fMax: config.nonNegative('frequency_max') };
      return {
        length: seconds(config, 'max_length_s', sampleRate),
        fill: { mode: mode === 'repeat' || mode === 'repeatpad' ? mode : 'zeros' },
        mel: { ...slaneyMels(config, sampleRate, 'fft_window_size'), ...range },
        decibels: { topDb: null },
        layout: 'n1tc',
      };
    },
  },
  Clvp: {
    defaults: { feature_size: 80, sampling_rate: 22_050, default_audio_length: 6, hop_length: 256, n_fft: 1024 },
    read(config, sampleRate) {
      const std = config.has('mel_norms') && config.stds('mel_norms', readMelCount(config, 'feature_size'));
      return {
        length: paddedLength(config, 'default_audio_length', sampleRate),
        mel: { ...melsTo8kHz(config, sampleRate), melScale: 'htk' },
        log: { min: 1e-5 },
        ...(std && { normalize: { std } }),
      };
    },
  },
  Dac: {
    defaults: { feature_size: 1, hop_length: 512 },
    read(config) {
      const layout = oneChannel(config);
      // Without padding, Python leaves out the axis of channels too.
      return config.kwarg('padding') === false ? {} : { ...padToMultiple(config, 'hop_length'), ...layout };
    },
  },
  Dia: { defaults: { hop_length: 512 }, read: (config) => ({ ...padToMultiple(config, 'hop_length'), layout: 'nct' }) },
  Encodec: {
    defaults: { feature_size: 1, sampling_rate: 24_000 },
    read(config) {
      if (config.has('chunk_length_s') && config.has('overlap')) {
        throw config.refuse('chunk_length_s', 'overlapping chunks cannot be reproduced');
      }
      return oneChannel(config);
    },
  },
  Gemma3nAudio: {
    defaults: {
      ...GEMMA,
      frame_length_ms: 32,
      min_frequency: 125,
      max_frequency: 7600,
      preemphasis: 0.97,
      fft_overdrive: true,
      mel_floor: 1e-5,
    },
    read(config, sampleRate) {
      const stages = gemmaMels(config, sampleRate, () => 0);
      return { ...stages, log: { min: config.nonNegative('mel_floor') }, mask: { samples: 1 } };
    },
  },
  Gemma4Audio: {
    defaults: {
      ...GEMMA,
      frame_length_ms: 20,
      min_frequency: 0,
      max_frequency: 8000,
      preemphasis: 0,
      fft_overdrive: false,
      mel_floor: 1e-3,
    },
    read(config, sampleRate) {
      const stages = gemmaMels(config, sampleRate, (winLength) => Math.floor(winLength / 2));
      // A frame is valid if the sound goes on past its end.
      const mask = { samples: Math.ceil(stages.mel.winLength / 2) + 1, value: 0 };
      return { ...stages, log: { offset: config.nonNegative('mel_floor') }, mask };
    },
  },
  Gemma4UnifiedAudio: {
    defaults: { audio_samples_per_token: 640 },
    read(config) {
      const stack = config.integer('audio_samples_per_token', 1, limits.MELS);
      return { pad: { multiple: stack }, stack, layout: 'ntc' };
    },
  },
  GraniteSpeech: {
    defaults: { n_fft: 512, win_length: 400, hop_length: 160, n_mels: 80 },
    read(config) {
      const [nFft, winLength, hopLength] = ['n_fft', 'win_length', 'hop_length'].map((key) => samples(config, key));
      const mel = { nFft, winLength, hopLength, nMels: readMelCount(config, 'n_mels') };
      return { mel, ...whisperScale({ topDb: 80 }), stack: 2, layout: 'ntc' };
    },
  },
  Lasr: {
    defaults: { feature_size: 128, hop_length: 160, n_fft: 512, win_length: 400 },
    read(config, sampleRate) {
      const fbank = customFbank(config, sampleRate, 125, 7500);
      return { fbank: { ...fbank, preemphasisCoefficient: 0, windowType: 'hanning' }, log: { min: 1e-5 } };
    },
  },
  // The name is transformers.js's. In Python it is Wav2Vec2's class, with `do_normalize` off.
  Moonshine: { defaults: { do_normalize: false }, read: (config) => standardized(config, 1e-7) },
  MuseSpark: {
    defaults: { sampling_rate: 24_000, samples_per_token: 1920 },
    read: (config) => padToMultiple(config, 'samples_per_token'),
  },
  OmniASR: {
    defaults: { feature_size: 1, do_normalize: true },
    read: (config) => ({ ...standardized(config, 1e-5), ...oneChannel(config) }),
  },
  Parakeet: {
    defaults: { feature_size: 80, hop_length: 160, n_fft: 512, win_length: 400, preemphasis: 0.97 },
    read(config, sampleRate) {
      const mel = { ...slaneyMels(config, sampleRate, 'n_fft'), winLength: samples(config, 'win_length') };
      return {
        ...(config.has('preemphasis') && { preemphasis: config.nonNegative('preemphasis') }),
        mel: { ...mel, periodic: false, padMode: 'constant' },
        log: { offset: 2 ** -24 },
        standardize: { unbiased: true, stdEps: 1e-5 },
        mask: { samples: mel.hopLength },
        layout: 'ntc',
      };
    },
  },
  Phi4Multimodal: {
    defaults: {
      feature_size: 80,
      hop_length: 160,
      n_fft: 512,
      win_length: 400,
      preemphasis: 0.97,
      mel_min_frequency: 0,
      mel_max_frequency: 7690,
    },
    read(config, sampleRate) {
      const fbank = customFbank(
        config,
        sampleRate,
        config.nonNegative('mel_min_frequency'),
        config.nonNegative('mel_max_frequency'),
      );
      const preemphasisCoefficient = config.nonNegative('preemphasis');
      return { gain: KALDI_GAIN, fbank: { ...fbank, preemphasisCoefficient, windowType: 'hamming' }, log: { min: 1 } };
    },
  },
  PocketTTS: {
    defaults: { sampling_rate: 24_000, pad_to_multiple_of: 1920, end_on_pause: true },
    read(config) {
      if (config.flag('end_on_pause')) throw config.refuse('end_on_pause', 'no stage trims silence');
      return { ...padToMultiple(config, 'pad_to_multiple_of'), layout: 'nct' };
    },
  },
  SeamlessM4T: {
    defaults: { num_mel_bins: 80, stride: 2 },
    read: (config, sampleRate) => ({
      gain: KALDI_GAIN,
      fbank: {
        like: 'transformers',
        nMels: readMelCount(config, 'num_mel_bins'),
        ...inMilliseconds(400, 160, sampleRate),
        highFreq: Math.floor(sampleRate / 2),
      },
      standardize: { unbiased: true, eps: 1e-7 },
      pad: padding(config, 2),
      stack: config.integer('stride', 1, limits.MELS),
    }),
  },
  Speech2Text: {
    defaults: { num_mel_bins: 80, do_ceptral_normalize: true, normalize_means: true, normalize_vars: true },
    read(config) {
      checkNoDither(config);
      const standardize = { center: config.flag('normalize_means'), scale: config.flag('normalize_vars') };
      const fbank = { nMels: readMelCount(config, 'num_mel_bins') };
      return { gain: KALDI_GAIN, fbank, ...(config.flag('do_ceptral_normalize') && { standardize }) };
    },
  },
  SpeechT5: { defaults: { do_normalize: false }, read: (config) => standardized(config, 1e-7) },
  VibeVoiceAcousticTokenizer: {
    defaults: { sampling_rate: 24_000, pad_to_multiple_of: 3200, normalize_audio: true },
    read(config) {
      checkNoLoudnessNormalization(config);
      return { ...padToMultiple(config, 'pad_to_multiple_of'), layout: 'nct' };
    },
  },
  VoxtralRealtime: {
    defaults: { feature_size: 128, hop_length: 160, n_fft: 400, global_log_mel_max: 1.5 },
    read(config, sampleRate) {
      const floor = config.has('global_log_mel_max') ? 10 * config.number('global_log_mel_max') - 80 : undefined;
      const mel = { ...melsTo8kHz(config, sampleRate), dropLast: true };
      return { mel, ...whisperScale(floor === undefined ? { topDb: 80 } : { clamp: [floor, NO_UPPER_LIMIT_DB] }) };
    },
  },
  Wav2Vec2: {
    defaults: { do_normalize: true },
    read(config) {
      const stages = standardized(config, 1e-7);
      if (!config.kwarg('padding') || !config.kwarg('pad_to_multiple_of')) return stages;
      if (stages.standardize && !config.flag('return_attention_mask')) {
        throw config.refuse('pad_to_multiple_of', 'without return_attention_mask, the padding would be normalised too');
      }
      return { ...stages, ...padToMultiple(config, 'pad_to_multiple_of') };
    },
  },
  WavTokenizer: {
    defaults: { feature_size: 1, sampling_rate: 24_000 },
    read(config) {
      checkNoLoudnessNormalization(config);
      return oneChannel(config);
    },
  },
  Whisper: {
    defaults: { feature_size: 80, hop_length: 160, chunk_length: 30, n_fft: 400 },
    read(config, sampleRate) {
      checkNoDither(config);
      const stages = { mel: { ...melsTo8kHz(config, sampleRate), dropLast: true }, ...whisperScale({ topDb: 80 }) };
      const keepsLength = config.kwarg('truncation') === false && config.kwarg('padding') === true;
      return keepsLength ? stages : { length: paddedLength(config, 'chunk_length', sampleRate), ...stages };
    },
  },
};
