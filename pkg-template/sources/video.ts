// The current frame of a video element, as the element shows it.
import { TensorprepError } from '../runtime/error.js';
import { readbackContext, drawWithRetries } from './draw.js';
import { isRgb } from './picture.js';
import { isRotated } from './rotation.js';

/** The timeout and the polling interval for the first frame of a video that has loaded. */
const [FIRST_FRAME_MS, POLL_MS] = [5000, 5];

/** The frame that is shown now or, if the video has loaded but none has been decoded, the first that will be. */
export function currentFrame(name: string, video: HTMLVideoElement): VideoFrame | Promise<VideoFrame> {
  return grab(name, video) ?? firstFrame(name, video);
}

/**
 * With the default `preload`, Chromium 156 fires `loadeddata` and then decodes nothing until a frame callback is
 * requested. A paused or hidden video may never call back, so the callback only starts the decoder, and a timer polls.
 */
async function firstFrame(name: string, video: HTMLVideoElement): Promise<VideoFrame> {
  const [request, hasMoved] = [video.requestVideoFrameCallback?.(() => {}), watchPosition(video)];
  try {
    for (const deadline = performance.now() + FIRST_FRAME_MS; performance.now() < deadline;) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (hasMoved()) {
        const advice = "await the call before that, or give the video preload = 'auto'";
        throw new TensorprepError('not-ready', `${name} was moved before its first frame was decoded; ${advice}`);
      }
      const frame = grab(name, video);
      if (frame) return frame;
    }
    throw notReady(name, video);
  } finally {
    video.cancelVideoFrameCallback?.(request);
  }
}

/** Returns a function that tells whether the video has since seeked or changed its `src`. */
function watchPosition(video: HTMLVideoElement): () => boolean {
  const { src, seeking: wasSeeking, currentTime } = video;
  const hasJumped = () => (video.paused ? video.currentTime !== currentTime : video.seeking && !wasSeeking);
  return () => video.src !== src || hasJumped();
}

/** A frame if there is one, `undefined` if one is being decoded, and else an error. */
function grab(name: string, video: HTMLVideoElement): VideoFrame | undefined {
  const frame = shownFrame(video);
  if (frame) return frame;
  checkPlayable(name, video);
  if (video.videoWidth > 0) return undefined;
  throw notReady(name, video);
}

/** Tries to capture a frame. `readyState` cannot predict that: it drops at each seek or loop, and rises early or late. */
export function shownFrame(video: HTMLVideoElement): VideoFrame | undefined {
  if (video.videoWidth === 0) return undefined;
  // By default, Firefox 153 stamps the frame with whole seconds in place of microseconds.
  const init = isFirefox(video) ? { timestamp: Math.round(1e6 * video.currentTime) } : {};
  try {
    return asShown(new VideoFrame(video, init), video);
  } catch (cause) {
    if ((cause as Error).name === 'InvalidStateError') return undefined;
    throw cause;
  }
}

/** For workarounds of faults that nothing else reveals. */
export function isFirefox(video: HTMLVideoElement): boolean {
  return 'mozPaintedFrames' in video;
}

/** Refuses a video that will give no more frames. */
export function checkPlayable(name: string, video: HTMLVideoElement): void {
  if (video.error)
    throw new TensorprepError('decode', `${name} is a video that failed to load`, { cause: video.error });
  if (video.videoWidth > 0 || !hasOnlySound(video)) return;
  const cause = 'it has no video track, or one in a codec that this browser cannot decode';
  throw new TensorprepError('decode', `${name} is a video with no picture: ${cause}; convert it to H.264 or VP9`);
}

/** For a video with no size. A file's tracks are known once its metadata is, but a stream's size may still come. */
function hasOnlySound({ readyState, srcObject }: HTMLVideoElement): boolean {
  const awaitsPictures = (srcObject as MediaStream | null)?.getVideoTracks?.().length;
  return readyState > 0 && !awaitsPictures;
}

function notReady(name: string, { readyState }: HTMLVideoElement): TensorprepError {
  return new TensorprepError(
    'not-ready',
    `${name} is a video with no frame yet (readyState ${readyState}); wait for loadeddata`,
  );
}

/**
 * In browsers without `VideoFrame.rotation`, a frame lacks the file's rotation and pixel aspect ratio, which only
 * drawing the element applies. So it is drawn if either was lost, or if the browser has converted it to RGB anyway.
 */
function asShown(frame: VideoFrame, video: HTMLVideoElement): VideoFrame {
  if (Reflect.has(frame, 'rotation')) return frame;
  const { videoWidth, videoHeight, srcObject } = video;
  const { displayWidth, displayHeight, format, timestamp } = frame;
  const reshaped = displayWidth !== videoWidth || displayHeight !== videoHeight;
  let isKept = false;
  try {
    isKept = !reshaped && (Boolean(srcObject) || !(isRgb(format) || isRotated(video, frame)));
    if (isKept) return frame;
    const context = readbackContext(videoWidth, videoHeight);
    drawWithRetries(context, () => context.drawImage(video, 0, 0, videoWidth, videoHeight));
    return new VideoFrame(context.canvas, { timestamp });
  } finally {
    if (!isKept) frame.close();
  }
}
