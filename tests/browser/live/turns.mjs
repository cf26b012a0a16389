// Counts turns, on a page that is hidden or has a content security policy. Such a page has no import map.
import { liveSound } from '/pkg/audio/index.js';
import { liveFrames, sendFrames } from '/pkg/frames.js';

/** For each route, the most turns that any second had, once that is `enough` or 15 seconds have passed. */
export async function frameRates(enough) {
  const camera = await navigator.mediaDevices.getUserMedia({ video: true });
  const video = Object.assign(document.createElement('video'), { srcObject: camera, muted: true });
  await video.play();
  const rateOf = async (source) => {
    const [times, deadline] = [[], performance.now() + 15_000];
    let most = 0;
    for await (const frame of liveFrames(source)) {
      const now = performance.now();
      if (frame.displayWidth > 0) times.push(now);
      most = Math.max(most, times.filter((time) => time > now - 1000).length);
      if (times.length > 1 && (most >= enough || now > deadline)) return most;
    }
  };
  const rates = await Promise.all([camera, video, sendFrames(camera)].map(rateOf));
  camera.getTracks()[0].stop();
  return rates;
}

/** `'heard'` after half a second of sound, or else the error. */
export async function listen() {
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
  let seconds = 0;
  try {
    for await (const { data, sampleRate } of liveSound(microphone)) {
      if ((seconds += data[0].length / sampleRate) > 0.5) return 'heard';
    }
  } catch ({ code, message }) {
    return `${code}: ${message}`;
  } finally {
    microphone.getTracks()[0].stop();
  }
}
