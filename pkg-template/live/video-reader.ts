// The frames of a video element, each as it is presented.
import { causedBy } from '../runtime/error.js';
import { unreadable } from '../sources/capture.js';
import { checkPlayable, shownFrame } from '../sources/video.js';
import { Waiter } from './reader.js';
import { tickWhileHidden } from './ticker.js';
import { POLL_MS, hasEnded } from './tracks.js';

/** For a hidden page, if the source does not say its own. */
const FRAME_RATE = 30;

export class VideoReader {
  dropped = 0;
  readonly #video: HTMLVideoElement;
  readonly #waiter = new Waiter();
  readonly #closing = new AbortController();
  #failure?: Error;
  #mayHaveNewFrame = true;
  /** Identifies the frame that was read last. */
  #lastTime?: number;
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
    let [request, lastCount]: [number, number?] = [0];
    const onPresented: VideoFrameRequestCallback = (_, { presentedFrames }) => {
      // The count starts again with each new source.
      this.#presented += Math.max(1, presentedFrames - (lastCount ?? presentedFrames));
      lastCount = presentedFrames;
      request = video.requestVideoFrameCallback(onPresented);
      this.#expectFrame();
    };
    request = video.requestVideoFrameCallback(onPresented);
    video.addEventListener('emptied', () => (this.#lastTime = undefined), { signal });
    const poll = setInterval(() => (document.hidden ? this.#expectFrame() : this.#waiter.wake()), POLL_MS);
    const interval = 1000 / (this.#tracks()[0]?.getSettings().frameRate || FRAME_RATE);
    tickWhileHidden(interval, () => this.#expectFrame(), signal);
    signal.addEventListener('abort', () => {
      video.cancelVideoFrameCallback(request);
      clearInterval(poll);
      this.#waiter.wake();
    });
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
  }

  #tracks(): MediaStreamTrack[] {
    return (this.#video.srcObject as MediaStream | null)?.getVideoTracks?.() ?? [];
  }

  #expectFrame(): void {
    this.#mayHaveNewFrame = true;
    this.#waiter.wake();
  }

  /** The element may show a frame before its callback fires, so the one that is announced may have been read already. */
  #newFrame(): VideoFrame | undefined {
    let frame: VideoFrame | undefined;
    try {
      frame = shownFrame(this.#video);
    } catch (cause) {
      throw unreadable('source', cause);
    }
    if (!frame) return undefined;
    this.#mayHaveNewFrame = false;
    // A live stream may stamp all its frames with 0.
    const time = frame.timestamp || this.#video.currentTime;
    if (time === this.#lastTime) return void frame.close();
    this.#lastTime = time;
    this.dropped = Math.max(this.dropped, this.#presented - ++this.#taken);
    return frame;
  }
}
