// The current frame of a video element, as the element shows it.
import { TensorprepError } from '../runtime/error.js';

/**
 * Where frames have no `rotation`, they also lack the file's rotation and pixel aspect, which only drawing applies. So
 * the video is drawn if its shape shows that something was lost, or if the browser has converted the colours anyway.
 */
export function currentFrame(name: string, video: HTMLVideoElement): VideoFrame {
  const frame = grab(name, video);
  const { videoWidth, videoHeight, srcObject } = video;
  const { displayWidth, displayHeight, format, timestamp } = frame;
  const reshaped = displayWidth !== videoWidth || displayHeight !== videoHeight;
  const convertedFile = !srcObject && /^(RGB|BGR)/.test(format ?? '');
  if (Reflect.has(frame, 'rotation') || !(reshaped || convertedFile)) return frame;
  frame.close();
  const canvas = new OffscreenCanvas(videoWidth, videoHeight);
  canvas.getContext('2d', { willReadFrequently: true })!.drawImage(video, 0, 0, videoWidth, videoHeight);
  return new VideoFrame(canvas, { timestamp });
}

/** `readyState` does not settle whether there is a frame: in Chromium it drops at each seek or loop, and rises early. */
function grab(name: string, video: HTMLVideoElement): VideoFrame {
  const { readyState, seeking, videoWidth, error } = video;
  try {
    if (videoWidth > 0 && (readyState >= 2 || seeking)) return new VideoFrame(video);
  } catch (cause) {
    if ((cause as Error).name !== 'InvalidStateError') throw cause;
  }
  if (error) throw new TensorprepError('decode', `${name} is a video that failed to load`, { cause: error });
  throw new TensorprepError('not-ready', `${name} is a video with no frame yet (readyState ${readyState})`);
}
