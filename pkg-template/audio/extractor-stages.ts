// The stages and checks that several feature extractors share.
import type { Settings } from '../configs/settings.js';
import * as limits from '../runtime/limits.js';
import type { AudioSpec } from './spec.js';
import type { FbankOptions, MelOptions } from './spectrogram.js';

export type Stages = Omit<AudioSpec, 'sampleRate'>;

export function readMelCount(config: Settings, key: string): number {
  return config.integer(key, 1, limits.MELS);
}

export function samples(config: Settings, key: string): number {
  return config.integer(key, 1, limits.FRAME_SAMPLES);
}

/** The mel spectrogram of transformers' own code. It equals librosa's if `n_fft` and the sample rate are both even. */
export function slaneyMels(config: Settings, sampleRate: number, fftKey: string): MelOptions & { hopLength: number } {
  const [nFft, hopLength] = [samples(config, fftKey), samples(config, 'hop_length')];
  if (nFft % 2 || sampleRate % 2) throw config.refuse(nFft % 2 ? fftKey : 'sampling_rate', 'it must be even');
  return { like: 'librosa', nFft, hopLength, padMode: 'reflect', nMels: readMelCount(config, 'feature_size') };
}

export function melsTo8kHz(config: Settings, sampleRate: number): MelOptions {
  return { ...slaneyMels(config, sampleRate, 'n_fft'), fMax: 8000 };
}

/** Gemma's frames, of at most 30 seconds at 16 kHz. `leadOf` a window's length is the silence before the sound. */
export function gemmaMels(config: Settings, sampleRate: number, leadOf: (winLength: number) => number) {
  checkNoDither(config);
  checkPadsWithZeros(config);
  const preemphasis = config.nonNegative('preemphasis');
  // HTK's pre-emphasis of each frame differs from that of the signal only in the first sample, where the window is 0.
  if (preemphasis > 0 && !config.flag('preemphasis_htk_flavor')) {
    throw config.refuse('preemphasis_htk_flavor', 'no stage shifts the frames by a sample');
  }
  const [winLength, hopLength] = ['frame_length_ms', 'hop_length_ms'].map((key) => {
    const count = (sampleRate * config.nonNegative(key)) / 1000;
    // Python rounds halves to even.
    return count % 1 === 0.5 ? 2 * Math.round(count / 2) : Math.round(count);
  });
  const nFft = 2 ** Math.ceil(Math.log2(winLength)) * (config.flag('fft_overdrive') ? 2 : 1);
  if (nFft === winLength)
    throw config.refuse('fft_overdrive', 'a frame of a power of 2 can only be reproduced with it');
  // Our window is in the middle of its frame, where Gemma's is at the start. Gemma also wants one sample after it.
  const before = Math.floor((nFft - winLength) / 2);
  const nMels = readMelCount(config, 'feature_size');
  // Python saves these lists with the shape [1, 1, bands].
  const flat = (key: string) => config.with({ [key]: [config.get(key)].flat(3) });
  const mean = config.has('per_bin_mean') && flat('per_bin_mean').means('per_bin_mean', nMels);
  const std = config.has('per_bin_stddev') && flat('per_bin_stddev').stds('per_bin_stddev', nMels);
  return {
    length: 480_000,
    fill: { mode: 'none', multiple: 128 },
    gain: config.number('input_scale_factor'),
    preemphasis,
    mel: {
      like: 'librosa',
      nFft,
      winLength,
      hopLength,
      power: 1,
      padding: [before + leadOf(winLength), nFft - winLength - before - 1],
      nMels,
      fMin: config.nonNegative('min_frequency'),
      fMax: config.nonNegative('max_frequency'),
      melScale: 'htk',
      norm: null,
    },
    ...((mean || std) && { normalize: { ...(mean && { mean }), ...(std && { std }) } }),
    layout: 'ntc',
  } satisfies Stages;
}

/** The Kaldi-style filter bank that some classes implement themselves, with no DC offset removal and no logarithm. */
export function customFbank(config: Settings, sampleRate: number, lowFreq: number, highFreq: number): FbankOptions {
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
export function whisperScale(decibels: AudioSpec['decibels']): Stages {
  return { decibels, normalize: { mean: -40, std: 40 } };
}

/**
 * Converts a frame's length and shift from samples to Kaldi's milliseconds. Kaldi rounds down when it converts back, so
 * a value that would lose a sample is nudged up.
 */
export function inMilliseconds(length: number, shift: number, sampleRate: number): FbankOptions {
  const [frameLength, frameShift] = [length, shift].map((count) => {
    const exact = (count * 1000) / sampleRate;
    return Math.floor(sampleRate * exact * 0.001) === count ? exact : exact * (1 + 1e-12);
  });
  return { frameLength, frameShift };
}

/** The setting `key`, which is in seconds, as a number of samples. */
export function seconds(config: Settings, key: string, sampleRate: number): number {
  return config.integer(key, 1, Math.floor(limits.SAMPLES / sampleRate)) * sampleRate;
}

/** The same, for a length that sound is padded to. */
export function paddedLength(config: Settings, key: string, sampleRate: number): number {
  checkPadsWithZeros(config);
  return seconds(config, key, sampleRate);
}

function checkPadsWithZeros(config: Settings): void {
  if (padding(config, 1).value !== 0) throw config.refuse('padding_value', 'sound can only be padded with 0');
}

export function padding(config: Settings, multiple: number): { multiple: number; value: number } {
  config.choice('padding_side', ['right']);
  return { multiple, value: config.number('padding_value') };
}

export function standardized(config: Settings, eps: number): Stages {
  return config.flag('do_normalize') ? { standardize: { eps } } : {};
}

/** `[1, 1, samples]`, as neural audio codecs take it. */
export function oneChannel(config: Settings): Stages {
  if (config.get('feature_size') !== 1) throw config.refuse('feature_size', 'only mono codecs can be reproduced');
  return { layout: 'nct' };
}

/** Pads to a multiple of the setting `key`, which is in samples. */
export function padToMultiple(config: Settings, key: string): Stages {
  return { pad: padding(config, samples(config, key)) };
}

export function checkNoLoudnessNormalization(config: Settings): void {
  if (config.flag('normalize_audio')) throw config.refuse('normalize_audio', 'no stage scales sound to a loudness');
}

export function checkNoDither(config: Settings): void {
  if (config.get('dither')) throw config.refuse('dither', 'random noise cannot be reproduced; set it to 0');
}
