import { checkSignal } from '../runtime/abort.js';
import { checkOptions } from '../runtime/arguments.js';
import { classOf } from '../runtime/error.js';
import { frameOpener, type FrameReader } from './frame-reader.js';
import { PortReader, serveFrames } from './port.js';
import { readAll } from './reader.js';

/**
 * The frames of a live source, for `for await`.
 *
 * @example
 * ```ts browser
 * const frames: LiveFrames = liveFrames(video);
 * for await (const frame of frames) {
 *   console.log(frame.displayWidth === video.videoWidth, frames.dropped); // true, 0
 *   break;
 * }
 * ```
 */
export interface LiveFrames extends AsyncIterable<VideoFrame> {
  /**
   * How many frames the latest loop has skipped, because a newer one came before it was ready. It is exact for a stream
   * in Chromium. Elsewhere it follows the frames that the browser reports, and lags in a hidden tab.
   */
  readonly dropped: number;
}

/**
 * Gives each turn of a loop the newest frame of a camera, a video, or a port from `sendFrames`, and closes it when the
 * turn ends. The loop ends with the track or the video, and never stops either. An abort throws the signal's reason. A
 * hidden page is not told of a video's new frames, so there a timer samples it at the track's rate, or 30 times a
 * second.
 *
 * @example
 * ```ts browser
 * const [prep, camera] = [new Preprocessor(presets.imagenet), await navigator.mediaDevices.getUserMedia({ video: true })];
 * for await (const frame of liveFrames(camera)) {
 *   console.log((await prep.run(frame)).dims); // [1, 3, 224, 224]
 *   break;
 * }
 * ```
 */
export function liveFrames(
  source: MediaStream | MediaStreamTrack | HTMLVideoElement | MessagePort,
  options?: { signal?: AbortSignal },
): LiveFrames {
  const { signal } = checkOptions(options, ['signal']);
  checkSignal(signal);
  const open =
    classOf(source) === 'MessagePort'
      ? () => new PortReader(source as MessagePort)
      : frameOpener(source, 'a MediaStream, a track, a video or a port from sendFrames');
  let reader: FrameReader | undefined;
  const close = (frame: VideoFrame) => frame.close();
  return {
    [Symbol.asyncIterator]: () => readAll(() => (reader = open()), signal, close),
    get dropped() {
      return reader?.dropped ?? 0;
    },
  };
}

/**
 * Gives a port to transfer to a worker, where `liveFrames(port)` reads the source. Frames are sent only as that loop
 * asks for them. An abort ends it, as the end of the track does.
 *
 * @example
 * ```ts browser
 * // In an app: worker.postMessage(port, [port])
 * const port = sendFrames(video);
 * for await (const frame of liveFrames(port)) {
 *   console.log(frame.displayWidth === video.videoWidth); // true
 *   break;
 * }
 * ```
 */
export function sendFrames(
  source: MediaStream | MediaStreamTrack | HTMLVideoElement,
  options?: { signal?: AbortSignal },
): MessagePort {
  const { signal } = checkOptions(options, ['signal']);
  checkSignal(signal);
  const open = frameOpener(source, 'a MediaStream, a track or a video');
  const { port1, port2 } = new MessageChannel();
  serveFrames(port1, open, signal);
  return port2;
}
