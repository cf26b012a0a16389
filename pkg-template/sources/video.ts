// The current frame of a video element, as the element shows it.

/**
 * Where frames have no `rotation`, they also lack the file's rotation and pixel aspect, which only drawing applies. So
 * the video is drawn if its shape shows that something was lost, or if the browser has converted the colours anyway.
 */
export function currentFrame(video: HTMLVideoElement): VideoFrame {
  const frame = new VideoFrame(video);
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
