// Streams the microphone's samples.
import { liveSound, type Samples } from 'tensorprep/audio';
import { Problem } from '../problem.js';
import { closeDevice, openDevice } from './devices.js';

/** Yields what was recorded since the previous turn. The microphone is released when the loop ends. */
export async function* listen(signal: AbortSignal, field: string): AsyncGenerator<Samples> {
  const stream = await openDevice('microphone', field);
  try {
    yield* liveSound(stream, { signal });
  } catch (error) {
    const message = 'The microphone could not be recorded. The browser may need a sound output for that.';
    throw Problem.from(error, () => new Problem(message, field));
  } finally {
    closeDevice(stream);
  }
  throw new Problem('The microphone has been disconnected.', field);
}
