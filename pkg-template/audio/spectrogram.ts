/**
 * The arguments of `torchaudio.transforms.Spectrogram` or of `librosa.stft`. Where two defaults are given, the second is
 * librosa's.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, type StftOptions } from 'tensorprep/audio';
 *
 * const stft: StftOptions = { nFft: 512, hopLength: 128, power: null };
 * const prep = await AudioPreprocessor.create({ sampleRate: 16_000, stft });
 * console.log((await prep.run({ data: new Float32Array(16_000), sampleRate: 16_000 })).dims); // [1, 257, 126, 2]
 * ```
 */
export interface StftOptions {
  /** Whose defaults and arithmetic to follow. Default `'torchaudio'`. */
  like?: 'torchaudio' | 'librosa';
  /** Samples in a frame. It need not be a power of two. Default 400, or 2048. */
  nFft?: number;
  /** Samples in the window, which lies in the middle of the frame. Default `nFft`. */
  winLength?: number | null;
  /** Samples from one frame to the next. Default half of `winLength`, or a quarter. */
  hopLength?: number | null;
  /** Default `'hann'`. */
  window?: 'hann' | 'hamming' | 'blackman' | 'bartlett' | 'rectangular';
  /** Whether the window is periodic rather than symmetric. Default true. */
  periodic?: boolean;
  /**
   * `true` and `'window'` scale the window to an energy of 1. `'frame_length'` divides by the square root of `nFft`, as
   * `torch.stft` does with `normalized=True`. Default false.
   */
  normalized?: boolean | 'window' | 'frame_length';
  /** The exponent of the magnitudes. Default 2. With `null` a last axis has the real and the imaginary part. */
  power?: number | null;
  /** Whether half a frame of padding goes on both ends. Default true. */
  center?: boolean;
  /** What that padding holds. `'edge'` is NumPy's name for `'replicate'`. Default `'reflect'`, or `'constant'`. */
  padMode?: 'reflect' | 'constant' | 'replicate' | 'edge' | 'symmetric' | 'circular';
  /** The samples of padding before and after the sound, in place of `center`. Neither may exceed `nFft`. */
  padding?: readonly [number, number];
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
export interface MelOptions extends StftOptions {
  /** Samples from one frame to the next. Default half of `winLength`, or 512. */
  hopLength?: number;
  /** Whether the window is scaled to an energy of 1. Default false. */
  normalized?: boolean;
  /** The exponent of the magnitudes. Default 2. */
  power?: number;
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
  /** The one channel to use. The default of -1 is the first, unless the spec has a `load`, which mixes them all. */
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
