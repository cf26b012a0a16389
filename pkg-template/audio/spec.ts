/**
 * The stages that turn sound into a tensor, as plain JSON. They run in the order of the fields.
 *
 * A step is one place on the result's axis of time: a frame of `mel` or `fbank`, or without either a sample. A band is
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
  /** Samples a second. Another rate is resampled as `torchaudio.functional.resample` does. */
  sampleRate: number;
  /** The number of samples to keep. A shorter sound is padded with zeros. */
  length?: number;
  /** Multiplies the samples. Kaldi's own tools expect the int16 range, which is a gain of 32,768. Default 1. */
  gain?: number;
  /** A mel spectrogram. */
  mel?: MelOptions;
  /** Kaldi's filter banks, in place of `mel`. */
  fbank?: FbankOptions;
  /** Takes the result of either to decibels. */
  decibels?: DecibelOptions;
  /** Takes `ln(max(x, min) + offset)`, in place of `decibels`. One of the two must be above 0. */
  log?: { min?: number; offset?: number };
  /**
   * `(x - mean) / sqrt(variance + eps)` for each band, over the steps that hold sound. The other steps become 0. By
   * default it both centres and scales, the variance is not `unbiased`, and `eps` is 0.
   */
  standardize?: { center?: boolean; scale?: boolean; unbiased?: boolean; eps?: number };
  /** Pads or cuts to `length` steps, and then pads up to a `multiple`. The padding's `value` is 0 by default. */
  pad?: { length?: number; multiple?: number; value?: number };
  /** `(x - mean) / std`, padding included, with one number for all bands or one for each. */
  normalize?: { mean?: number | readonly number[]; std?: number | readonly number[] };
  /** Joins this many steps end to end into one, and drops those left over. It needs the layout `'ntc'`. */
  stack?: number;
  /**
   * `'nct'` is `[1, bands, steps]`, the default for `mel`. `'ntc'` is `[1, steps, bands]`, the default for `fbank`.
   * Samples are `[1, steps]` by default.
   */
  layout?: 'nct' | 'ntc';
}

/**
 * The arguments of `torchaudio.transforms.MelSpectrogram` or of `librosa.feature.melspectrogram`. Where two defaults are
 * given, the second is librosa's.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, type MelOptions } from 'tensorprep/audio';
 *
 * const mel: MelOptions = { like: 'librosa', nMels: 40 };
 * const prep = await AudioPreprocessor.create({ sampleRate: 22_050, mel });
 * console.log((await prep.run({ data: new Float32Array(22_050), sampleRate: 22_050 })).dims); // [1, 40, 44]
 * ```
 */
export interface MelOptions {
  /** Whose defaults and arithmetic to follow. Default `'torchaudio'`. */
  like?: 'torchaudio' | 'librosa';
  /** Samples in a frame. It need not be a power of two. Default 400, or 2048. */
  nFft?: number;
  /** Samples in the window, which lies in the middle of the frame. Default `nFft`. */
  winLength?: number | null;
  /** Samples from one frame to the next. Default half of `winLength`, or 512. */
  hopLength?: number;
  /** Default `'hann'`. */
  window?: 'hann' | 'hamming' | 'blackman' | 'bartlett' | 'rectangular';
  /** Whether the window is periodic rather than symmetric. Default true. */
  periodic?: boolean;
  /** Whether the window is scaled to an energy of 1. Default false. */
  normalized?: boolean;
  /** The exponent of the magnitudes. Default 2. */
  power?: number;
  /** Whether half a frame of padding goes on both ends. Default true. */
  center?: boolean;
  /** What that padding holds. `'edge'` is NumPy's name for `'replicate'`. Default `'reflect'`, or `'constant'`. */
  padMode?: 'reflect' | 'constant' | 'replicate' | 'edge' | 'symmetric' | 'circular';
  /** The number of bands. Default 128. */
  nMels?: number;
  /** Where the lowest filter starts, in Hz. Default 0. */
  fMin?: number;
  /** Where the highest one ends. Default half the sample rate. */
  fMax?: number | null;
  /** Default `'htk'`, or `'slaney'`. */
  melScale?: 'htk' | 'slaney';
  /** `'slaney'` gives each filter the same area, and `null` a peak of 1. Default `null`, or `'slaney'`. */
  norm?: 'slaney' | null;
  /** Whether to leave out the last frame, as Whisper does. Default false. */
  dropLast?: boolean;
}

/**
 * The arguments of `torchaudio.compliance.kaldi.fbank`, with its defaults.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, type FbankOptions } from 'tensorprep/audio';
 *
 * const fbank: FbankOptions = { nMels: 80, windowType: 'hamming' };
 * const prep = await AudioPreprocessor.create({ sampleRate: 16_000, gain: 32_768, fbank });
 * console.log((await prep.run({ data: new Int16Array(16_000), sampleRate: 16_000 })).dims); // [1, 98, 80]
 * ```
 */
export interface FbankOptions {
  /** `'torchaudio'`, the default, places the filters in float32. transformers' own code places them in float64. */
  like?: 'torchaudio' | 'transformers';
  /** The number of filters, at least 4. Default 23. */
  nMels?: number;
  /** Kaldi's name for `nMels`. */
  numMelBins?: number;
  /** The one channel to use. With the default of -1 all are averaged, where torchaudio takes the first. */
  channel?: number;
  /** A sound of fewer seconds is refused. Default 0. */
  minDuration?: number;
  /** It must equal the spec's `sampleRate`. */
  sampleFrequency?: number;
  /** It must be 0, since dither is random. */
  dither?: number;
  /** In milliseconds. Default 25. */
  frameLength?: number;
  /** In milliseconds. Default 10. */
  frameShift?: number;
  /** Whether all frames lie within the signal. Otherwise it is mirrored at its ends. Default true. */
  snipEdges?: boolean;
  /** Whether each frame's mean is subtracted. Default true. */
  removeDcOffset?: boolean;
  /** How much of the sample before is taken from each. Default 0.97. */
  preemphasisCoefficient?: number;
  /** Default `'povey'`. */
  windowType?: 'povey' | 'hanning' | 'hamming' | 'blackman' | 'rectangular';
  /** The constant term of Blackman's window. Default 0.42. */
  blackmanCoeff?: number;
  /** Whether a frame is padded to a power of two. Default true. */
  roundToPowerOfTwo?: boolean;
  /** Whether magnitudes are squared. Default true. */
  usePower?: boolean;
  /** Where the lowest filter starts, in Hz. Default 20. */
  lowFreq?: number;
  /** Where the highest one ends. From 0 down, it is counted from half the sample rate. Default 0. */
  highFreq?: number;
  /** The factor of vocal tract length normalisation, which moves the filters. Default 1. */
  vtlnWarp?: number;
  /** Below this frequency the warp tapers off. Default 100. */
  vtlnLow?: number;
  /** And above this one. Below 0, it is counted from half the sample rate. Default -500. */
  vtlnHigh?: number;
  /** Whether to take the natural logarithm. Default true. */
  useLogFbank?: boolean;
  /** Whether the logarithm of a frame's energy is one more band, the first. Default false. */
  useEnergy?: boolean;
  /** Whether that energy is measured before pre-emphasis and the window. Default true. */
  rawEnergy?: boolean;
  /** The least energy. Default 1. */
  energyFloor?: number;
  /** Whether the energy is the last band instead. Default false. */
  htkCompat?: boolean;
  /** Whether each band's mean over time is subtracted. Default false. */
  subtractMean?: boolean;
}

/**
 * `10 log10(x / ref)`, or `20 log10` if the spectrum's `power` is 1.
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
  /** Smaller values are raised to this first. Default 1e-10. */
  amin?: number;
  /** Replaces the 10 or the 20. torchaudio's `AmplitudeToDB()` takes 10 whatever it is given. */
  multiplier?: number;
  /** Nothing is left more than this below the largest result. By default there is no such floor; librosa's is 80. */
  topDb?: number | null;
  /** The lowest and the highest result. */
  clamp?: readonly [number, number];
}
