// Where live frames come from.
import { sendFrames } from 'tensorprep';
import { drawScene } from '../built-in/scene.js';
import { needWebCodecs } from '../problem.js';
import { closeDevice } from './devices.js';

/** One continuous source of frames. A run uses only one, so that statistics and recordings never mix two. */
export interface Feed {
  name: 'camera' | 'built-in picture';
  /** A stream that plays at least until `signal` is aborted. */
  open(signal: AbortSignal): MediaStream;
}

const FRAME_MS = 1000 / 30;

export const builtInFeed: Feed = {
  name: 'built-in picture',
  open(signal) {
    const canvas = Object.assign(document.createElement('canvas'), { width: 1280, height: 720 });
    const draw = () => drawScene(canvas, performance.now() / 1000);
    const stream = draw().captureStream();
    const timer = setInterval(draw, FRAME_MS);
    signal.addEventListener('abort', () => {
      clearInterval(timer);
      closeDevice(stream);
    });
    return stream;
  },
};

export function cameraFeed(stream: MediaStream): Feed {
  return { name: 'camera', open: () => stream };
}

/** The port from which a task of the worker reads the feed's frames. */
export function framesOf(feed: Feed, signal: AbortSignal): MessagePort {
  needWebCodecs();
  return sendFrames(feed.open(signal), { signal });
}
