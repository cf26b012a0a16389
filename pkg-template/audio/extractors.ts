// The feature extractors of transformers that an `AudioSpec` can express, as they run with torch and torchaudio.
import type { Settings } from '../configs/settings.js';
import type { AudioSpec, FbankOptions, MelOptions } from './spec.js';

type Stages = Omit<AudioSpec, 'sampleRate'>;

interface Extractor {
  defaults: Record<string, unknown>;
  read(config: Settings, sampleRate: number): Stages;
}

/** As in `src/limits.rs`. */
const [MAX_FRAME, MAX_MELS, MAX_SAMPLES] = [65_536, 2048, 2 ** 29 - 1];

/** Kaldi expects 16-bit levels. */
const KALDI_GAIN = 32_768;
/** No float32 is this loud. */
const NO_CEILING = 400;

/** By the name of the class, without `FeatureExtractor`. */
export const EXTRACTORS: Record<string, Extractor> = {
  AST: {
    defaults: { num_mel_bins: 128, max_length: 1024, do_normalize: true, mean: -4.2677393, std: 4.5689974 },
    read: (config) => ({
      fbank: { nMels: bands(config, 'num_mel_bins'), windowType: 'hanning' },
      pad: { length: config.count('max_length', 1, MAX_SAMPLES) },
      ...(config.flag('do_normalize') && {
        normalize: { mean: config.number('mean'), std: 2 * config.divisor('std') },
      }),
    }),
  },
  Clvp: {
    defaults: { feature_size: 80, sampling_rate: 22_050, default_audio_length: 6, hop_length: 256, n_fft: 1024 },
    read(config, sampleRate) {
      const std = config.has('mel_norms') && config.deviations('mel_norms', bands(config, 'feature_size'));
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
      return config.argument('padding') === false ? {} : { ...inMultiples(config, 'hop_length'), ...layout };
    },
  },
  Dia: { defaults: { hop_length: 512 }, read: (config) => ({ ...inMultiples(config, 'hop_length'), layout: 'nct' }) },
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
      const stack = config.count('audio_samples_per_token', 1, MAX_MELS);
      return { pad: { multiple: stack }, stack, layout: 'ntc' };
    },
  },
  GraniteSpeech: {
    defaults: { n_fft: 512, win_length: 400, hop_length: 160, n_mels: 80 },
    read(config) {
      const [nFft, winLength, hopLength] = ['n_fft', 'win_length', 'hop_length'].map((key) => samples(config, key));
      const mel = { nFft, winLength, hopLength, nMels: bands(config, 'n_mels') };
      return { mel, ...whisperScale({ topDb: 80 }), stack: 2, layout: 'ntc' };
    },
  },
  Lasr: {
    defaults: { feature_size: 128, hop_length: 160, n_fft: 512, win_length: 400 },
    read(config, sampleRate) {
      const fbank = ownFilterBanks(config, sampleRate, 125, 7500);
      return { fbank: { ...fbank, preemphasisCoefficient: 0, windowType: 'hanning' }, log: { min: 1e-5 } };
    },
  },
  MuseSpark: {
    defaults: { sampling_rate: 24_000, samples_per_token: 1920 },
    read: (config) => inMultiples(config, 'samples_per_token'),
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
      const fbank = ownFilterBanks(
        config,
        sampleRate,
        config.amount('mel_min_frequency'),
        config.amount('mel_max_frequency'),
      );
      const preemphasisCoefficient = config.amount('preemphasis');
      return { gain: KALDI_GAIN, fbank: { ...fbank, preemphasisCoefficient, windowType: 'hamming' }, log: { min: 1 } };
    },
  },
  PocketTTS: {
    defaults: { sampling_rate: 24_000, pad_to_multiple_of: 1920, end_on_pause: true },
    read(config) {
      if (config.flag('end_on_pause')) throw config.refuse('end_on_pause', 'no stage trims silence');
      return { ...inMultiples(config, 'pad_to_multiple_of'), layout: 'nct' };
    },
  },
  SeamlessM4T: {
    defaults: { num_mel_bins: 80, stride: 2 },
    read: (config, sampleRate) => ({
      gain: KALDI_GAIN,
      fbank: {
        like: 'transformers',
        nMels: bands(config, 'num_mel_bins'),
        ...inMilliseconds(400, 160, sampleRate),
        highFreq: Math.floor(sampleRate / 2),
      },
      standardize: { unbiased: true, eps: 1e-7 },
      pad: padding(config, 2),
      stack: config.count('stride', 1, MAX_MELS),
    }),
  },
  Speech2Text: {
    defaults: { num_mel_bins: 80, do_ceptral_normalize: true, normalize_means: true, normalize_vars: true },
    read(config) {
      checkNoDither(config);
      const standardize = { center: config.flag('normalize_means'), scale: config.flag('normalize_vars') };
      const fbank = { nMels: bands(config, 'num_mel_bins') };
      return { gain: KALDI_GAIN, fbank, ...(config.flag('do_ceptral_normalize') && { standardize }) };
    },
  },
  SpeechT5: { defaults: { do_normalize: false }, read: (config) => standardized(config, 1e-7) },
  VibeVoiceAcousticTokenizer: {
    defaults: { sampling_rate: 24_000, pad_to_multiple_of: 3200, normalize_audio: true },
    read(config) {
      checkKeepsLoudness(config);
      return { ...inMultiples(config, 'pad_to_multiple_of'), layout: 'nct' };
    },
  },
  VoxtralRealtime: {
    defaults: { feature_size: 128, hop_length: 160, n_fft: 400, global_log_mel_max: 1.5 },
    read(config, sampleRate) {
      const floor = config.has('global_log_mel_max') ? 10 * config.number('global_log_mel_max') - 80 : undefined;
      const mel = { ...melsTo8kHz(config, sampleRate), dropLast: true };
      return { mel, ...whisperScale(floor === undefined ? { topDb: 80 } : { clamp: [floor, NO_CEILING] }) };
    },
  },
  Wav2Vec2: {
    defaults: { do_normalize: true },
    read(config) {
      const stages = standardized(config, 1e-7);
      if (!config.argument('padding') || !config.argument('pad_to_multiple_of')) return stages;
      if (stages.standardize && !config.flag('return_attention_mask')) {
        throw config.refuse('pad_to_multiple_of', 'without return_attention_mask, the padding would be normalised too');
      }
      return { ...stages, ...inMultiples(config, 'pad_to_multiple_of') };
    },
  },
  WavTokenizer: {
    defaults: { feature_size: 1, sampling_rate: 24_000 },
    read(config) {
      checkKeepsLoudness(config);
      return oneChannel(config);
    },
  },
  Whisper: {
    defaults: { feature_size: 80, hop_length: 160, chunk_length: 30, n_fft: 400 },
    read(config, sampleRate) {
      checkNoDither(config);
      const stages = { mel: { ...melsTo8kHz(config, sampleRate), dropLast: true }, ...whisperScale({ topDb: 80 }) };
      const keepsLength = config.argument('truncation') === false && config.argument('padding') === true;
      return keepsLength ? stages : { length: paddedLength(config, 'chunk_length', sampleRate), ...stages };
    },
  },
};

function bands(config: Settings, key: string): number {
  return config.count(key, 1, MAX_MELS);
}

function samples(config: Settings, key: string): number {
  return config.count(key, 1, MAX_FRAME);
}

/** transformers' own mel spectrogram, which is librosa's as long as the last bin is at a whole frequency. */
function melsTo8kHz(config: Settings, sampleRate: number): MelOptions {
  const [nFft, hopLength] = [samples(config, 'n_fft'), samples(config, 'hop_length')];
  if (nFft % 2 || sampleRate % 2) throw config.refuse(nFft % 2 ? 'n_fft' : 'sampling_rate', 'it must be even');
  return { like: 'librosa', nFft, hopLength, padMode: 'reflect', nMels: bands(config, 'feature_size'), fMax: 8000 };
}

/** Kaldi's filters as some classes write them out for themselves, with no removal of the mean and no logarithm. */
function ownFilterBanks(config: Settings, sampleRate: number, lowFreq: number, highFreq: number): FbankOptions {
  const length = samples(config, 'win_length');
  if (samples(config, 'n_fft') !== 2 ** Math.ceil(Math.log2(length))) {
    throw config.refuse('n_fft', 'it must be win_length rounded up to a power of 2');
  }
  if (sampleRate < 2 * highFreq) throw config.refuse('sampling_rate', `the filters go up to ${highFreq} Hz`);
  const frames = inMilliseconds(length, samples(config, 'hop_length'), sampleRate);
  const nMels = bands(config, 'feature_size');
  return { like: 'transformers', nMels, ...frames, lowFreq, highFreq, removeDcOffset: false, useLogFbank: false };
}

/** `(log10(x) + 4) / 4`. */
function whisperScale(decibels: AudioSpec['decibels']): Stages {
  return { decibels, normalize: { mean: -40, std: 40 } };
}

/** Kaldi's lengths for frames that are given in samples. It rounds down, so each lies just above its whole number. */
function inMilliseconds(length: number, shift: number, sampleRate: number): FbankOptions {
  const [frameLength, frameShift] = [length, shift].map((count) => {
    const exact = (count * 1000) / sampleRate;
    return Math.floor(sampleRate * exact * 0.001) === count ? exact : exact * (1 + 1e-12);
  });
  return { frameLength, frameShift };
}

/** The samples in the seconds under `key`. */
function paddedLength(config: Settings, key: string, sampleRate: number): number {
  if (padding(config, 1).value !== 0) throw config.refuse('padding_value', 'sound can only be padded with 0');
  return config.count(key, 1, Math.floor(MAX_SAMPLES / sampleRate)) * sampleRate;
}

function padding(config: Settings, multiple: number): { multiple: number; value: number } {
  config.choice('padding_side', ['right']);
  return { multiple, value: config.number('padding_value') };
}

function standardized(config: Settings, eps: number): Stages {
  return config.flag('do_normalize') ? { standardize: { eps } } : {};
}

/** `[1, 1, samples]`, as codecs take it. */
function oneChannel(config: Settings): Stages {
  if (config.get('feature_size') !== 1) throw config.refuse('feature_size', 'channels are always averaged into 1');
  return { layout: 'nct' };
}

/** Pads to a multiple of the samples under `key`. */
function inMultiples(config: Settings, key: string): Stages {
  return { pad: padding(config, samples(config, key)) };
}

function checkKeepsLoudness(config: Settings): void {
  if (config.flag('normalize_audio')) throw config.refuse('normalize_audio', 'no stage scales sound to a loudness');
}

function checkNoDither(config: Settings): void {
  if (config.get('dither')) throw config.refuse('dither', 'random noise cannot be reproduced; set it to 0');
}
