import { freeze } from '../runtime/settings.js';
import type { AudioSpec } from './spec.js';

/** A spec that is sure to have `mel` and `decibels`, so that each can be spread too. */
type LogMels = Readonly<AudioSpec & Required<Pick<AudioSpec, 'mel' | 'decibels'>>>;

/**
 * Specs for common models of sound, deeply frozen. Spread one to change it.
 *
 * @example
 * ```ts
 * import { AudioPreprocessor, presets } from 'tensorprep/audio';
 *
 * const largeV3 = { ...presets.whisper, mel: { ...presets.whisper.mel, nMels: 128 } };
 * const prep = await AudioPreprocessor.create(largeV3);
 * console.log((await prep.run({ data: new Float32Array(16_000), sampleRate: 16_000 })).dims); // [1, 128, 3000]
 * ```
 */
export const presets: {
  /** The log-mel spectrogram of the DESED baseline for sound event detection. A `Scaler` follows it. */
  readonly desed: LogMels;
  /** Whisper's 80 bands of 30 seconds, of sound that is loaded as by OpenAI's `whisper.load_audio`. */
  readonly whisper: LogMels;
} = /* @__PURE__ */ freeze({
  desed: {
    sampleRate: 16_000,
    mel: { nFft: 2048, hopLength: 256, window: 'hamming', periodic: false, power: 1, nMels: 128, fMax: 8000 },
    decibels: { amin: 1e-5, clamp: [-50, 80] },
  },
  whisper: {
    sampleRate: 16_000,
    load: 'ffmpeg-s16',
    length: 480_000,
    mel: { like: 'librosa', nFft: 400, hopLength: 160, padMode: 'reflect', nMels: 80, fMax: 8000, dropLast: true },
    decibels: { topDb: 80 },
    normalize: { mean: -40, std: 40 },
  },
});
