// Turns the kinds of audio source into channels that Rust can read.
import { isObject } from '../runtime/arguments.js';
import { TensorprepError, causedBy, classOf, mustBe } from '../runtime/error.js';
import * as limits from '../runtime/limits.js';
import { checkLength } from '../runtime/lists.js';
import { allocate, borrow, type Borrowed, type TensorResult } from '../runtime/tensor.js';

/**
 * Sound.
 *
 * @example
 * ```ts
 * const silence: Samples = { data: new Float32Array(8000), sampleRate: 16_000 };
 * console.log(silence.data.length / silence.sampleRate); // 0.5
 * ```
 */
export interface Samples {
  /** One channel, or a list of channels. Floats run from -1 to 1, and an `Int16Array` is divided by 32,768. */
  data: Float32Array | Int16Array | Float32Array[];
  /** Samples a second. */
  sampleRate: number;
}

/**
 * Anything that holds sound. The last two forms are `AudioBuffer` and `AudioData`, which not every set of types has.
 *
 * @example
 * ```ts browser
 * import { AudioPreprocessor, type SoundSource } from 'tensorprep/audio';
 *
 * const sound: SoundSource = new AudioBuffer({ length: 48_000, numberOfChannels: 2, sampleRate: 48_000 });
 * const prep = await AudioPreprocessor.create({ sampleRate: 16_000 });
 * console.log((await prep.run(sound)).dims); // [1, 16000]
 * ```
 */
export type SoundSource =
  | Samples
  | { readonly sampleRate: number; readonly numberOfChannels: number; getChannelData(channel: number): Float32Array }
  | { readonly sampleRate: number; readonly numberOfFrames: number; readonly format: string | null; close(): void };

/** The element type of each of WebCodecs' sample formats. */
const SAMPLE_TYPES = { u8: 'uint8', s16: 'int16', s32: 'int32', f32: 'float32' } as const;
type SampleFormat = keyof typeof SAMPLE_TYPES;

/** @internal A source's channels, named `audio` in error messages, and its sample rate, which Rust checks. */
export function borrowSound(audio: unknown): { channels: Borrowed[]; sampleRate: unknown } {
  const kind = classOf(audio);
  if (kind === 'AudioData')
    return { sampleRate: (audio as AudioData).sampleRate, channels: copyChannels(audio as AudioData) };
  if (kind === 'AudioBuffer') {
    const buffer = audio as AudioBuffer;
    const data = Array.from({ length: buffer.numberOfChannels }, (_, channel) => buffer.getChannelData(channel));
    return { sampleRate: buffer.sampleRate, channels: borrowChannels('audio', data) };
  }
  if (kind !== 'Object' || !isObject(audio)) {
    const others = "a file goes through readAudio of 'tensorprep/media', and a microphone through liveSound";
    throw mustBe('audio', `{ data, sampleRate }, an AudioBuffer or an AudioData (${others})`, audio);
  }
  const { data, sampleRate, numberOfChannels = audio.channels } = audio;
  if (ArrayBuffer.isView(data) && typeof numberOfChannels === 'number' && numberOfChannels > 1) {
    throw mustBe('audio.data', `a list of its ${numberOfChannels} channels, not interleaved`, data);
  }
  return { sampleRate, channels: borrowChannels('audio.data', data) };
}

/** @internal The channels of one chunk of a stream: bare samples, or a source at the stream's `rate`. */
export function borrowChunk(chunk: unknown, rate: number): Borrowed[] {
  if (!isObject(chunk)) return borrowChannels('data', chunk);
  const { channels, sampleRate } = borrowSound(chunk);
  if (sampleRate !== rate) throw mustBe('audio.sampleRate', `the stream's, ${rate}`, sampleRate);
  return channels;
}

function borrowChannels(name: string, data: unknown): Borrowed[] {
  const isList = Array.isArray(data) && typeof data[0] === 'object';
  if (!isList) return [borrowChannel(name, data, 'a Float32Array, an Int16Array or a list of channels')];
  checkLength(name, data.length, limits.SOUND_CHANNELS);
  return Array.from(data, (channel, index) => borrowChannel(`${name}[${index}]`, channel, 'a Float32Array'));
}

function borrowChannel(name: string, channel: unknown, rule: string): Borrowed {
  if (!ArrayBuffer.isView(channel) || !/^(Float32|Int16)Array$/.test(classOf(channel)))
    throw mustBe(name, rule, channel);
  const data = channel as Float32Array | Int16Array;
  return borrow(name, { data, dims: [data.byteLength / data.BYTES_PER_ELEMENT] });
}

/**
 * Copies in the native sample format. Browsers would divide positive int16 by 32,767, where Python divides by 32,768.
 */
function copyChannels(audio: AudioData): Borrowed[] {
  if (!audio.format) throw new TensorprepError('invalid-argument', 'audio is an AudioData that has been closed');
  const samples = audio.format.replace('-planar', '') as SampleFormat;
  return copyPlanes(audio, samples).map((channel, index) => borrow(`audio[${index}]`, channel));
}

/** @internal Each channel of `audio`, in the sample format `samples`. */
export function copyPlanes<T extends SampleFormat>(
  audio: AudioData,
  samples: T,
): TensorResult<(typeof SAMPLE_TYPES)[T]>[] {
  return Array.from({ length: audio.numberOfChannels }, (_, planeIndex) => {
    const channel = allocate(SAMPLE_TYPES[samples], [audio.numberOfFrames]);
    try {
      audio.copyTo(channel.data, { planeIndex, format: `${samples}-planar` });
    } catch (cause) {
      throw causedBy(cause, 'unsupported', `this browser cannot copy the channels of '${audio.format}' audio`);
    }
    return channel;
  });
}
