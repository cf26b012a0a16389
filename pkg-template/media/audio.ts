import { AudioSampleSink, type InputAudioTrack } from 'mediabunny';
import { checkSignal, onAbort } from '../runtime/abort.js';
import { checkOptions } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { allocate, checkBytes } from '../runtime/tensor.js';
import { checkTrack, openFile, unreadableFile } from './file.js';
import { checkWhole } from './headers/index.js';
import type { Span } from './headers/types.js';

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
  /** One channel, or a list of channels. */
  data: Float32Array | Int16Array | Float32Array[];
  /** Samples a second. */
  sampleRate: number;
}

/**
 * Which part of a file's sound to read.
 *
 * @example
 * ```ts browser
 * const options: ReadAudioOptions = { start: 0.1, end: 0.2 };
 * const { data, sampleRate } = await readAudio('sound.wav', options);
 * console.log(data[0].length / sampleRate); // 0.1
 * ```
 */
export interface ReadAudioOptions {
  /** In seconds, on the clock of a video's `timestamps`. By default the sound's own start. */
  start?: number;
  /** In seconds. By default, and at the latest, the sound's own end. */
  end?: number;
  /** Makes the call reject with the signal's reason. */
  signal?: AbortSignal;
}

/**
 * Decodes the sound of an audio or video file, at its own rate, with an array for each channel.
 *
 * @example
 * ```ts browser
 * const { data, sampleRate } = await readAudio('sound.wav');
 * console.log(data.length, sampleRate); // 2, 8000
 * ```
 */
export async function readAudio(
  file: Blob | string | URL,
  options?: ReadAudioOptions,
): Promise<Samples & { data: Float32Array<ArrayBuffer>[] }> {
  const { start = 0, end = Infinity, signal } = checkOptions(options, ['start', 'end', 'signal']);
  if (!(Number.isFinite(start) && start >= 0)) throw mustBe('options.start', 'a number of seconds from 0', start);
  if (!(typeof end === 'number' && end > start)) throw mustBe('options.end', `a number of seconds above ${start}`, end);
  checkSignal(signal);
  signal?.throwIfAborted();

  const { input, headers } = await openFile(file, signal);
  // That closes the decoder and its samples, and makes whatever is pending fail.
  const stopListening = signal && onAbort(signal, () => input.dispose());
  try {
    signal?.throwIfAborted();
    const track = await checkTrack('audio', await input.getPrimaryAudioTrack());
    const played = await headers.span?.(track);
    const span = { start: Math.max(start, played?.start ?? 0), end: Math.min(end, played?.end ?? Infinity) };
    await checkSize(track, span);
    const { data, sampleRate } = await decode(track, span);
    const [first, last] = [span.start, Math.min(span.end, headers.declaredSeconds ?? 0)].map((time) =>
      Math.round(time * sampleRate),
    );
    checkWhole(first + data[0].length, last, 'samples');
    return { data, sampleRate };
  } catch (cause) {
    signal?.throwIfAborted();
    throw unreadableFile(cause, "file's sound could not be decoded");
  } finally {
    stopListening?.();
    input.dispose();
  }
}

/** Refuses, before anything is decoded, a span that lies past the sound or would be too large. */
async function checkSize(track: InputAudioTrack, { start, end }: Span): Promise<void> {
  const last = await track.computeDuration();
  if (start > 0 && start >= last) {
    throw new TensorprepError('invalid-argument', `options.start is ${start}, but the sound ends at ${last} seconds`);
  }
  const seconds = Math.min(end, last) - Math.max(start, await track.getFirstTimestamp());
  checkBytes('float32', [await track.getNumberOfChannels(), Math.round(seconds * (await track.getSampleRate()))]);
}

async function decode(track: InputAudioTrack, { start, end }: Span) {
  // The decoder's own rate and channels replace these, since a header may tell of only the core of HE-AAC.
  let sampleRate = await track.getSampleRate();
  let pieces: Float32Array[][] = Array.from({ length: await track.getNumberOfChannels() }, () => []);
  const tick = 1 / (await track.getTimeResolution());
  // Only the first timestamp is used. As in Python, the rest follow with no gap.
  let position: number | undefined;
  for await (const sample of new AudioSampleSink(track).samples(start || undefined)) {
    try {
      if (position === undefined) {
        sampleRate = sample.sampleRate;
        pieces = Array.from({ length: sample.numberOfChannels }, () => []);
        // WebM rounds times to milliseconds, which can put the first sample just beside 0.
        position = Math.abs(sample.timestamp) < tick ? 0 : Math.round(sample.timestamp * sampleRate);
      } else if (sample.sampleRate !== sampleRate || sample.numberOfChannels !== pieces.length) {
        const message = `file's sound changes its rate or its channels at ${sample.timestamp} seconds`;
        throw new TensorprepError('unsupported', `${message}; read each part by its start and end`);
      }
      const frameOffset = Math.max(0, Math.round(start * sampleRate) - position);
      const frameCount = Math.min(sample.numberOfFrames, Math.round(end * sampleRate) - position) - frameOffset;
      for (const [planeIndex, channel] of frameCount > 0 ? pieces.entries() : []) {
        channel.push(allocate('float32', [frameCount]).data);
        sample.copyTo(channel.at(-1)!, { format: 'f32-planar', planeIndex, frameOffset, frameCount });
      }
      position += sample.numberOfFrames;
      if (position >= Math.round(end * sampleRate)) break;
    } finally {
      sample.close();
    }
  }
  return { data: pieces.map((channel) => joined(channel.splice(0))), sampleRate };
}

function joined(pieces: Float32Array[]): Float32Array<ArrayBuffer> {
  const { data } = allocate('float32', [pieces.reduce((total, piece) => total + piece.length, 0)]);
  let offset = 0;
  for (const piece of pieces) {
    data.set(piece, offset);
    offset += piece.length;
  }
  return data;
}
