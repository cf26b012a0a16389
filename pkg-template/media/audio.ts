import type { InputAudioTrack } from 'mediabunny';
import { checkSignal } from '../runtime/abort.js';
import { checkOptions } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import { checkBytes } from '../runtime/tensor.js';
import type { Samples } from '../sources/sound.js';
import { decodeSound } from './decode-sound.js';
import { firstTrack, openFile } from './file.js';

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
  /** In seconds of sound from its first sample, so a pause in a recording does not count. Default 0. */
  start?: number;
  /** On the same clock. By default, and at the latest, the sound's own end. */
  end?: number;
  /** Makes the call reject with the signal's reason. */
  signal?: AbortSignal;
}

/**
 * Decodes the sound of an audio or video file as PyAV does, at its own rate, with an array for each channel.
 *
 * It needs no `init`. An encoder's padding is removed where PyAV removes it. A streamed WAV is read to its end if its
 * size is a placeholder: 0, or about a gigabyte or more. Bytes are not copied, so leave them unchanged until the call
 * has finished.
 *
 * A piece that starts after the first 30 seconds is decoded from a second before it. But every piece is decoded from
 * the file's start for Vorbis outside Ogg, for Ogg with gaps in its times, and in Node for narrowband Opus outside Ogg.
 *
 * @example
 * ```ts browser
 * const { data, sampleRate } = await readAudio('sound.wav');
 * console.log(data.length, sampleRate); // 2, 8000
 * ```
 */
export async function readAudio(
  file: Blob | Uint8Array | ArrayBuffer | string | URL,
  options?: ReadAudioOptions,
): Promise<Samples & { data: Float32Array<ArrayBuffer>[] }> {
  const { start = 0, end = Infinity, signal } = checkOptions(options, ['start', 'end', 'signal']);
  if (!(Number.isFinite(start) && start >= 0)) throw mustBe('options.start', 'a number of seconds from 0', start);
  if (!(typeof end === 'number' && end > start)) throw mustBe('options.end', `a number of seconds above ${start}`, end);
  checkSignal(signal);

  return openFile(file, signal, async (input, headers) => {
    const track = await firstTrack(input, 'audio', await input.getAudioTracks());
    // Samples before timestamp 0 are encoder delay: they only prime the decoder.
    const played = (await headers.playedRange?.(track)) ?? { start: 0, end: Infinity };
    const origin = Math.max(played.start, await track.getFirstTimestamp());
    const duration = Math.min(played.resume ? Infinity : played.end, await track.computeDuration()) - origin;
    await checkReadable(track, Math.max(0, Math.min(end, duration) - start));

    const sound = await decodeSound(track, played, async () => headers.padding?.(track), { start, end });
    input.dispose();
    return sound;
  });
}

/** Refuses, before anything is decoded, sound that would be too large or would come out wrong. */
async function checkReadable(track: InputAudioTrack, seconds: number): Promise<void> {
  const channels = await track.getNumberOfChannels();
  checkBytes('float32', [channels, Math.round(seconds * (await track.getSampleRate()))]);
  if (channels > 2 && (await track.getCodec()) === 'vorbis') {
    const message = `file has Vorbis in ${channels} channels, which browsers mix up; convert it to FLAC or WAV`;
    throw new TensorprepError('unsupported', message);
  }
}
