// Streams the microphone's samples.
import type { Samples } from 'tensorprep/audio';
import { Problem } from '../problem.js';
import { closeDevice, openDevice } from './devices.js';

const CHUNK_MS = 50;

/** Yields the blocks that were recorded since the previous yield. The microphone is released when the loop ends. */
export async function* listen(signal: AbortSignal, field: string): AsyncGenerator<Samples[]> {
  const stream = await openDevice('microphone', field);
  const context = new AudioContext();
  try {
    const blocks: Samples[] = [];
    await context.audioWorklet.addModule(new URL('tap.js', import.meta.url));
    const tap = new AudioWorkletNode(context, 'tap', { numberOfOutputs: 0 });
    tap.port.onmessage = ({ data }) => blocks.push({ data, sampleRate: context.sampleRate });
    context.createMediaStreamSource(stream).connect(tap);
    while (!signal.aborted) {
      if (stream.getAudioTracks()[0].readyState === 'ended') {
        throw new Problem('The microphone has been disconnected.', field);
      }
      if (blocks.length > 0) yield blocks.splice(0);
      await new Promise((resolve) => setTimeout(resolve, CHUNK_MS));
    }
  } finally {
    closeDevice(stream);
    await context.close();
  }
}
