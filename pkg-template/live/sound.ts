import { checkSignal } from '../runtime/abort.js';
import { checkOptions } from '../runtime/arguments.js';
import type { ResultArray } from '../runtime/tensor.js';
import { ENDED, readAll } from './reader.js';
import { recordTrack } from './track-recorder.js';
import { hasEnded, hasTrackProcessor, trackOf } from './tracks.js';
import { WorkletRecorder } from './worklet-recorder.js';

/**
 * Gives each turn of a loop all the samples of a microphone since the turn before, with their sample rate. A loop
 * that falls 60 seconds behind gets `'too-large'`. It ends with the track, and never stops it. An abort throws the
 * signal's reason. A disabled track gives silence, and if a track's rate or channels change, so do the blocks'.
 *
 * @example
 * ```ts browser
 * import { liveSound } from 'tensorprep/audio';
 *
 * const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
 * for await (const { data, sampleRate } of liveSound(microphone)) {
 *   console.log(data[0].length > 0, sampleRate === microphone.getAudioTracks()[0].getSettings().sampleRate); // true, true
 *   break;
 * }
 * ```
 */
export function liveSound(
  source: MediaStream | MediaStreamTrack,
  options?: { signal?: AbortSignal },
): AsyncIterable<{ data: ResultArray<'float32'>[]; sampleRate: number }> {
  const { signal } = checkOptions(options, ['signal']);
  checkSignal(signal);
  const track = trackOf(source, 'audio', 'a MediaStream or a track');
  const open = () => (hasEnded(track) ? ENDED : hasTrackProcessor() ? recordTrack(track) : new WorkletRecorder(track));
  return { [Symbol.asyncIterator]: () => readAll(open, signal) };
}
