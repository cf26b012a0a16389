// The feature extractors of transformers that an `AudioSpec` can express, as they run with torch and torchaudio.
import type { Settings } from '../configs/settings.js';
import * as limits from '../runtime/limits.js';
import type { AudioSpec, FbankOptions, MelOptions } from './spec.js';

type Stages = Omit<AudioSpec, 'sampleRate'>;

interface Extractor {
  defaults: Record<string, unknown>;
  read(config: Settings, sampleRate: number): Stages;
}

/** Kaldi expects samples in the int16 range. */
const KALDI_GAIN = 32_768;
/** An upper clamp that no float32 power reaches. */
const NO_UPPER_LIMIT_DB = 400;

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
  MuseSpark: {
    defaults: { sampling_rate: 24_000, samples_per_token: 1920 },
    read: (config) => padToMultiple(config, 'samples_per_token'),
  },
  OmniASR: {
    defaults: { feature_size: 1, do_normalize: true },
    read: (config) => ({ ...standardized(config, 1e-5), ...oneChannel(config) }),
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

function readMelCount(config: Settings, key: string): number {
  return config.integer(key, 1, limits.MELS);
}

function samples(config: Settings, key: string): number {
  return config.integer(key, 1, limits.FRAME_SAMPLES);
}

/** The mel spectrogram of transformers' own code. It equals librosa's if `n_fft` and the sample rate are both even. */
function melsTo8kHz(config: Settings, sampleRate: number): MelOptions {
  const [nFft, hopLength] = [samples(config, 'n_fft'), samples(config, 'hop_length')];
  if (nFft % 2 || sampleRate % 2) throw config.refuse(nFft % 2 ? 'n_fft' : 'sampling_rate', 'it must be even');
  return {
    like: 'librosa',
    nFft,
    hopLength,
    padMode: 'reflect',
    nMels: readMelCount(config, 'feature_size'),
    fMax: 8000,
  };
}

/** The Kaldi-style filter bank that some classes implement themselves, with no DC offset removal and no logarithm. */
function customFbank(config: Settings, sampleRate: number, lowFreq: number, highFreq: number): FbankOptions {
  const length = samples(config, 'win_length');
  if (samples(config, 'n_fft') !== 2 ** Math.ceil(Math.log2(length))) {
    throw config.refuse('n_fft', 'it must be win_length rounded up to a power of 2');
  }
  if (sampleRate < 2 * highFreq) throw config.refuse('sampling_rate', `the filters go up to ${highFreq} Hz`);
  const frames = inMilliseconds(length, samples(config, 'hop_length'), sampleRate);
  const nMels = readMelCount(config, 'feature_size');
  return { like: 'transformers', nMels, ...frames, lowFreq, highFreq, removeDcOffset: false, useLogFbank: false };
}

/** `(log10(x) + 4) / 4`. */
function whisperScale(decibels: AudioSpec['decibels']): Stages {
  return { decibels, normalize: { mean: -40, std: 40 } };
}

/**
 * Converts a frame's length and shift from samples to Kaldi's milliseconds. Kaldi rounds down when it converts back, so
 * a value that would lose a sample is nudged up.
 */
function inMilliseconds(length: number, shift: number, sampleRate: number): FbankOptions {
  const [frameLength, frameShift] = [length, shift].map((count) => {
    const exact = (count * 1000) / sampleRate;
    return Math.floor(sampleRate * exact * 0.001) === count ? exact : exact * (1 + 1e-12);
  });
  return { frameLength, frameShift };
}

/** The setting `key`, which is in seconds, as a number of samples. */
function paddedLength(config: Settings, key: string, sampleRate: number): number {
  if (padding(config, 1).value !== 0) throw config.refuse('padding_value', 'sound can only be padded with 0');
  return config.integer(key, 1, Math.floor(limits.SAMPLES / sampleRate)) * sampleRate;
}

function padding(config: Settings, multiple: number): { multiple: number; value: number } {
  config.choice('padding_side', ['right']);
  return { multiple, value: config.number('padding_value') };
}

function standardized(config: Settings, eps: number): Stages {
  return config.flag('do_normalize') ? { standardize: { eps } } : {};
}

/** `[1, 1, samples]`, as neural audio codecs take it. */
function oneChannel(config: Settings): Stages {
  if (config.get('feature_size') !== 1) throw config.refuse('feature_size', 'channels are always averaged into 1');
  return { layout: 'nct' };
}

/** Pads to a multiple of the setting `key`, which is in samples. */
function padToMultiple(config: Settings, key: string): Stages {
  return { pad: padding(config, samples(config, key)) };
}

function checkNoLoudnessNormalization(config: Settings): void {
  if (config.flag('normalize_audio')) throw config.refuse('normalize_audio', 'no stage scales sound to a loudness');
}

function checkNoDither(config: Settings): void {
  if (config.get('dither')) throw config.refuse('dither', 'random noise cannot be reproduced; set it to 0');
}
