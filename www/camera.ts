// Frames from the webcam, or from the built-in picture until and unless there is one.
import { drawScene } from './scene.js';

const fallback = new OffscreenCanvas(1280, 720);
let video: HTMLVideoElement | undefined;
let asked = false;

/** Why the built-in picture is playing, or '' once the camera is. */
export let notice = 'Waiting for the camera. Meanwhile, this is a built-in picture.';

async function openCamera(): Promise<void> {
  try {
    const srcObject = await navigator.mediaDevices.getUserMedia({
      video: { width: 1280, height: 720, resizeMode: 'none' } as MediaTrackConstraints,
    });
    const element = Object.assign(document.createElement('video'), { srcObject, muted: true, playsInline: true });
    await element.play();
    [video, notice] = [element, ''];
    srcObject.getVideoTracks()[0].onended = () => {
      [video, notice] = [undefined, 'The camera has stopped, so this is a built-in picture.'];
    };
  } catch (error) {
    const denied = (error as Error).name === 'NotAllowedError';
    notice = `${denied ? 'Permission to use the camera was denied' : 'No camera is available'}, so this is a built-in picture.`;
  }
}

/** The picture as it is now. The first call asks for the camera. */
export function currentFrame(): VideoFrame {
  if (!asked) void openCamera();
  asked = true;
  if (video && video.readyState >= video.HAVE_CURRENT_DATA) return new VideoFrame(video);
  return new VideoFrame(drawScene(fallback, performance.now() / 1000), { timestamp: 0 });
}
