// The frames of a video element, each as it is presented.
import { causedBy } from '../runtime/error.js';
import { unreadable } from '../sources/capture.js';
import { checkPlayable, shownFrame } from '../sources/video.js';
import { tickWhileHidden, watchPresented } from './frame-clock.js';
import { Waiter } from './reader.js';
import { POLL_MS, hasEnded } from './tracks.js';

/** For a hidden page, if the source does not say its own. */
const FRAME_RATE = 30;

export class VideoReader {
  dropped = 0;
  readonly #video: HTMLVideoElement;
  readonly #waiter = new Waiter();
  readonly #closing = new AbortController();
  readonly #poll: number;
  #failure?: Error;
  #mayHaveNewFrame = true;
  #callbacks = 0;
  /** The time of the frame that was read last, and the last callback that can announce it. */
  #last?: { time: number; callback: number };
  /** The frames that have been presented since the reader was opened, and those that it has read. */
  #presented = 0;
  #taken = 0;

  /** Reads a track through an element of its own. */
  static playing(track: MediaStreamTrack): VideoReader {
    const video = Object.assign(document.createElement('video'), { muted: true, playsInline: true });
    video.srcObject = new MediaStream([track]);
    const reader = new VideoReader(video);
    reader.#closing.signal.addEventListener('abort', () => (video.srcObject = null));
    video
      .play()
      .catch((cause) => (reader.#failure = causedBy(cause, 'not-ready', 'the browser would not play source')));
    return reader;
  }

  constructor(video: HTMLVideoElement) {
    this.#video = video;
    const { signal } = this.#closing;
    const onFrames = (count: number) => {
      this.#presented += count;
      if (count > 0) this.#callbacks++;
      this.#mayHaveNewFrame = true;
      this.#waiter.wake();
    };
    const frameRate = this.#tracks()[0]?.getSettings().frameRate || FRAME_RATE;
    watchPresented(video, onFrames, signal);
    tickWhileHidden(video, 1000 / frameRate, () => onFrames(0), signal);
    video.addEventListener('emptied', () => (this.#last = undefined), { signal });
    this.#poll = setInterval(() => this.#waiter.wake(), POLL_MS);
  }

  async read(): Promise<VideoFrame | undefined> {
    for (; !this.#closing.signal.aborted; await this.#waiter.sleep()) {
      const tracks = this.#tracks();
      if (tracks.length > 0 && tracks.every(hasEnded)) break;
      if (this.#failure) throw this.#failure;
      checkPlayable('source', this.#video);
      const frame = this.#mayHaveNewFrame ? this.#newFrame() : undefined;
      if (frame || this.#video.ended) return frame;
    }
    return undefined;
  }

  close(): void {
    this.#closing.abort();
    clearInterval(this.#poll);
    this.#waiter.wake();
  }

  #tracks(): MediaStreamTrack[] {
    return (this.#video.srcObject as MediaStream | null)?.getVideoTracks?.() ?? [];
  }

  /**
   * Even in a callback, the frame may be the one that the next announces, and a hidden page's tick may find no new one.
   * For a stream, equal times mean a repeat only that far, since its timestamps may stand still. Those of a canvas do
   * so in WebKitGTK 2.50, ever more often after two minutes. For a file they always do.
   */
  #newFrame(): VideoFrame | undefined {
    let frame: VideoFrame | undefined;
    try {
      frame = shownFrame(this.#video);
    } catch (cause) {
      throw unreadable('source', cause);
    }
    if (!frame) return undefined;
    this.#mayHaveNewFrame = false;
    const time = frame.timestamp || this.#video.currentTime;
    const last = time === this.#last?.time ? this.#last : undefined;
    if (last && (!this.#video.srcObject || this.#callbacks <= last.callback)) return void frame.close();
    this.#last = { time, callback: this.#callbacks + (last ? 0 : 1) };
    this.dropped = Math.max(this.dropped, this.#presented - ++this.#taken);
    return frame;
  }
}
