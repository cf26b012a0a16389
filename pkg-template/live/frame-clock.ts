// Tells when a video element may show a new frame.
import { isFirefox } from '../sources/video.js';
import { Ticker } from './ticker.js';

/** As often as a hidden page's timers fire. */
const CHECK_MS = 1000;

/** Calls `onFrame` for each frame that the browser presents, and gives how many that makes since the call before. */
export function watchPresented(video: HTMLVideoElement, onFrame: (count: number) => void, signal: AbortSignal): void {
  let lastCount: number | undefined;
  const onPresented: VideoFrameRequestCallback = (_, { presentedFrames, expectedDisplayTime }) => {
    // The count starts again with each new source.
    const count = Math.max(1, presentedFrames - (lastCount ?? presentedFrames));
    lastCount = presentedFrames;
    request = video.requestVideoFrameCallback(onPresented);
    // Until then, Firefox 153 gives the frame before.
    const waitMs = isFirefox(video) ? expectedDisplayTime - performance.now() : 0;
    if (waitMs > 1) setTimeout(onFrame, Math.ceil(waitMs), count);
    else onFrame(count);
  };
  let request = video.requestVideoFrameCallback(onPresented);
  signal.addEventListener('abort', () => video.cancelVideoFrameCallback(request));
}

/** Calls `tick` at each interval while the video's page is not rendered, since it then presents no frames. */
export function tickWhileHidden(
  video: HTMLVideoElement,
  intervalMs: number,
  tick: () => void,
  signal: AbortSignal,
): void {
  const page = video.ownerDocument;
  let ticker: Ticker | undefined;
  const update = () => {
    // An iframe with `display: none` has no size, but does not count as hidden.
    if (!signal.aborted && (page.hidden || page.defaultView?.innerWidth === 0)) {
      ticker ??= new Ticker(intervalMs, tick);
      return tick();
    }
    ticker?.stop();
    ticker = undefined;
  };
  const poll = setInterval(update, CHECK_MS);
  page.addEventListener('visibilitychange', update, { signal });
  signal.addEventListener('abort', () => {
    clearInterval(poll);
    update();
  });
  update();
}
