// Where live frames come from.
import { drawScene } from '../built-in/scene.js';
import { needWebCodecs } from '../problem.js';

/** One continuous source of frames. A run uses only one, so that statistics and recordings never mix two. */
export interface Feed {
  name: 'camera' | 'built-in picture';
  /** The picture as it is now, if there is one. */
  capture(): VideoFrame | undefined;
}

let canvas: OffscreenCanvas | undefined;

export const builtInFeed: Feed = {
  name: 'built-in picture',
  capture() {
    canvas ??= new OffscreenCanvas(1280, 720);
    return new VideoFrame(drawScene(canvas, performance.now() / 1000), { timestamp: 0 });
  },
};

export function cameraFeed(video: HTMLVideoElement): Feed {
  return {
    name: 'camera',
    capture: () => (video.readyState >= video.HAVE_CURRENT_DATA ? new VideoFrame(video) : undefined),
  };
}

/** Gives one frame at a time, at least `milliseconds` apart, and closes each before the next. */
export async function* framesOf(feed: Feed, signal: AbortSignal, milliseconds = 30): AsyncGenerator<VideoFrame> {
  needWebCodecs();
  for (;;) {
    signal.throwIfAborted();
    const pause = new Promise((resolve) => setTimeout(resolve, milliseconds));
    const frame = feed.capture();
    try {
      if (frame) yield frame;
    } finally {
      frame?.close();
    }
    await pause;
    await new Promise(requestAnimationFrame);
  }
}
