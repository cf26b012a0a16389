// Asking for a camera or a microphone.
import { Problem, explaining } from '../problem.js';

type Device = 'camera' | 'microphone';

const CONSTRAINTS: Record<Device, MediaStreamConstraints> = {
  camera: { video: { width: 1280, height: 720, resizeMode: 'none' } as MediaTrackConstraints },
  // Models are not trained on audio that the browser has filtered.
  microphone: { audio: { echoCancellation: false, noiseSuppression: false, autoGainControl: false } },
};

/** A failure is reported on the control named `field`. */
export async function openDevice(device: Device, field?: string): Promise<MediaStream> {
  if (!navigator.mediaDevices) throw new Problem(`The ${device} needs a page on HTTPS or on localhost.`, field);
  return explaining(
    (cause) => new Problem(explain(device, cause), field),
    () => navigator.mediaDevices.getUserMedia(CONSTRAINTS[device]),
  );
}

export function closeDevice(stream: MediaStream): void {
  for (const track of stream.getTracks()) track.stop();
}

function explain(device: Device, error: Error): string {
  switch (error.name) {
    case 'NotAllowedError':
      return `Permission to use the ${device} was denied. You can allow it in this site's settings.`;
    case 'NotFoundError':
      return `No ${device} was found.`;
    // Firefox has the second name for a device that is busy.
    case 'NotReadableError':
    case 'AbortError':
      return `The ${device} would not start. Another program or tab may be using it.`;
    default:
      return `The ${device} could not be opened.`;
  }
}
