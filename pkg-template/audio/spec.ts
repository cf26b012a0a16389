import type { FbankOptions, MelOptions, StftOptions } from './spectrogram.js';

/**
 * The stages that turn sound into a tensor, as plain JSON. They run in the order of the fields.
 *
 * A step is one place on the result's axis of time: a frame of `stft`, `mel` or `fbank`, or without one a sample. A band is
 * one of the numbers in a step.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, type AudioSpec } from 'tensorprep/audio';
 *
 * const spec: AudioSpec = { sampleRate: 16_000, length: 32_000, mel: { nMels: 64 }, decibels: {} };
 * const prep = await AudioPreprocessor.create(spec);
 * console.log((await prep.run({ data: new Int16Array(8000), sampleRate: 8000 })).dims); // [1, 64, 161]
 * ```
 */
export interface AudioSpec {
  /** Samples a second. Another rate is resampled. */
  sampleRate: number;
  /**
   * How Python resampled the sound and mixed it down: by `torchaudio.functional.resample` and the mean, by
   * `librosa.load`, by FFmpeg to floats as transformers' pipelines do, or by FFmpeg to 16 bits as `whisper.load_audio`
   * does. Default `'librosa'` if `stft` or `mel` is `like` that, and otherwise `'torchaudio'`. FFmpeg takes 3 to 8
   * channels for 2.1, 4.0, 5.0, 5.1, 6.1 and 7.1. It weights front left and right by 0.707, the centre by 1, each
   * surround by 0.5 and the subwoofer by 0, and `'ffmpeg-s16'` scales those to a sum of 1.
   */
  load?: 'torchaudio' | 'librosa' | 'ffmpeg' | 'ffmpeg-s16';
  /** The arguments of `torchaudio.transforms.Resample`, for a filter other than the default. */
  resample?: {
    resamplingMethod?: 'sinc_interp_hann' | 'sinc_interp_kaiser';
    lowpassFilterWidth?: number;
    rolloff?: number;
    beta?: number;
  };
  /** With `'keep'` the channels are not mixed down, and are the result's first axis. Default `'mono'`. */
  channels?: 'mono' | 'keep';
  /** The number of samples. A shorter sound is filled, and a longer one is refused unless it is to be truncated. */
  length?: number;
  /**
   * What fills a sound up to `length`: by default `'zeros'`, or copies of it, or as many whole copies as fit and then
   * zeros, or nothing. Zeros then pad it up to a `multiple`.
   */
  fill?: { mode?: 'zeros' | 'repeat' | 'repeatpad' | 'none'; multiple?: number };
  /** Multiplies the samples. Kaldi's own tools expect the int16 range, which is a gain of 32,768. Default 1. */
  gain?: number;
  /**
   * The `k` of `y[n] = x[n] - k x[n - 1]`, from 0 to 1. Default 0. It is torchaudio's: `librosa.effects.preemphasis`
   * differs in the first sample.
   */
  preemphasis?: number;
  /** A spectrogram. */
  stft?: StftOptions;
  /** A mel spectrogram, in place of `stft`. */
  mel?: MelOptions;
  /** Kaldi's filter banks, in place of both. */
  fbank?: FbankOptions;
  /** Takes the result to decibels. */
  decibels?: DecibelOptions;
  /** Takes `ln(max(x, min) + offset)`, in place of `decibels`. One of the two must be above 0. */
  log?: { min?: number; offset?: number };
  /**
   * The orthonormal DCT-II of the bands, after their logarithm. `nMfcc` is torchaudio's 40 or librosa's 20, and there is
   * no `lifter` by default. After `fbank` they are Kaldi's 13 and 22.
   */
  mfcc?: { nMfcc?: number; lifter?: number };
  /**
   * Appends the derivatives over time as more bands. `width` is torchaudio's 5 steps, or librosa's 9. With `only`, the
   * result is the derivative of this order alone.
   */
  deltas?: { order: 1 | 2; width?: number; only?: boolean };
  /**
   * `(x - mean) / (sqrt(variance + eps) + stdEps)` for each band, over the steps that hold sound. The other steps become 0. By
   * default it both centres and scales, the variance is not `unbiased`, and `eps` and `stdEps` are 0.
   */
  standardize?: { center?: boolean; scale?: boolean; unbiased?: boolean; eps?: number; stdEps?: number };
  /** Pads to `length` steps, and then up to a `multiple`. The padding's `value` is 0 by default. */
  pad?: { length?: number; multiple?: number; value?: number };
  /** `(x - mean) / std`, padding included, with one number for all bands or one for each. */
  normalize?: { mean?: number | readonly number[]; std?: number | readonly number[] };
  /**
   * Step `i` counts as valid if the sound has at least `i * hop + samples` samples. With a `value`, the other steps
   * become that.
   */
  mask?: { samples?: number; value?: number };
  /**
   * Joins this many steps end to end into one, and drops those left over. It needs the layout `'ntc'`. As in
   * SeamlessM4T, `validLength` counts a stack if its second frame holds sound.
   */
  stack?: number;
  /**
   * `'nct'` is `[1, bands, steps]`, the default for `stft` and `mel`. `'ntc'` is `[1, steps, bands]`, the default for `fbank`.
   * `'n1tc'` is `[1, 1, steps, bands]`. Samples are `[1, steps]` by default.
   */
  layout?: 'nct' | 'ntc' | 'n1tc';
}

/**
 * `10 log10(x / ref)`, or `20 log10` if the spectrum's `power` is 1. As in Python, the peak that `topDb` and
 * `ref: 'max'` refer to is that of all channels.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, type DecibelOptions } from 'tensorprep/audio';
 *
 * const decibels: DecibelOptions = { amin: 1e-6 };
 * const prep = await AudioPreprocessor.create({ sampleRate: 16_000, mel: {}, decibels });
 * console.log((await prep.run({ data: new Float32Array(400), sampleRate: 16_000 })).data[0]); // -60
 * ```
 */
export interface DecibelOptions {
  /** What becomes 0 dB: a number, or the largest in the spectrogram. Default 1. */
  ref?: number | 'max';
  /** Smaller values are raised to this first. Default 1e-10, or 1e-5 for librosa's magnitudes. */
  amin?: number;
  /** Replaces the 10 or the 20. torchaudio's `AmplitudeToDB()` takes 10 whatever it is given. */
  multiplier?: number;
  /**
   * Nothing is left more than this below the largest result, and `null` is no such floor. Default `null`, or 80 for a
   * spectrogram `like: 'librosa'` that has no `clamp`.
   */
  topDb?: number | null;
  /** The lowest and the highest result. */
  clamp?: readonly [number, number];
}
