// Sound from an audio worklet, for browsers with no `MediaStreamTrackProcessor`.
import { TensorprepError, causedBy } from '../runtime/error.js';
import { Backlog, type Block } from './backlog.js';
import type { Reader } from './reader.js';
import { POLL_MS, hasEnded } from './tracks.js';

/** Posts each block. It also echoes messages, so an echo tells that all earlier blocks have arrived. */
const WORKLET = `registerProcessor('recorder', class extends AudioWorkletProcessor {
  constructor() {
    super();
    this.port.onmessage = ({ data }) => this.port.postMessage(data);
  }

  process([channels]) {
    this.port.postMessage(channels);
    return true;
  }
});`;

const START_SECONDS = 10;
/** The samples of each block. */
const RENDER_QUANTUM = 128;

export class WorkletRecorder implements Reader<Block> {
  readonly #track: MediaStreamTrack;
  readonly #context: AudioContext;
  readonly #backlog: Backlog;
  /** Both are kept, or they could be collected. */
  #nodes?: { source: AudioNode; recorder: AudioWorkletNode };
  #reads = 0;
  #echoedRead = 0;

  constructor(track: MediaStreamTrack) {
    this.#track = track;
    // By default a context has the rate of the output device, and the browser would resample to that.
    this.#context = new AudioContext({ sampleRate: track.getSettings().sampleRate || undefined });
    const poll = setInterval(() => this.#checkTrack(), POLL_MS);
    const deadline = setTimeout(() => this.#checkStarted(), 1000 * START_SECONDS);
    this.#backlog = new Backlog(() => {
      clearInterval(poll);
      clearTimeout(deadline);
      this.#nodes?.source.disconnect();
      this.#nodes?.recorder.port.close();
      void this.#context.close();
    });
    this.#connect().catch((error) => this.#backlog.end(error));
  }

  read(): Promise<Block | undefined> {
    const read = ++this.#reads;
    const port = this.#nodes?.recorder.port;
    port?.postMessage(read);
    return this.#backlog.take(() => !port || this.#echoedRead === read);
  }

  close(): void {
    this.#backlog.end();
  }

  async #connect(): Promise<void> {
    const context = this.#context;
    await addWorklet(context);
    // The count is fixed, since WebKitGTK 2.50 starts a mono track with silence in stereo. A microphone that does not
    // say is mono.
    const { deviceId, channelCount = deviceId ? 1 : 2 } = this.#track.getSettings();
    const options = { numberOfOutputs: 0, channelCount, channelCountMode: 'explicit' } as const;
    const recorder = new AudioWorkletNode(context, 'recorder', options);
    // Firefox gives silence as no channels.
    const silence = Array.from({ length: channelCount }, () => new Float32Array(RENDER_QUANTUM));
    recorder.port.onmessage = ({ data }) => this.#receive(data.length === 0 ? silence : data);
    const source = context.createMediaStreamSource(new MediaStream([this.#track]));
    source.connect(recorder);
    this.#nodes = { source, recorder };
    await context.resume();
  }

  #receive(message: Block['data'] | number | 'end'): void {
    if (message === 'end') return this.#backlog.end();
    if (typeof message === 'number') this.#echoedRead = message;
    else this.#backlog.add({ data: message, sampleRate: this.#context.sampleRate });
    this.#backlog.wake();
    this.#checkTrack();
  }

  /** After a track's end, the worklet gets silence. The blocks that are on their way are still wanted. */
  #checkTrack(): void {
    if (!hasEnded(this.#track)) return;
    if (this.#nodes && this.#context.state === 'running') this.#nodes.recorder.port.postMessage('end');
    else this.#backlog.end();
  }

  /** A browser that will not start a context gives no error. */
  #checkStarted(): void {
    if (this.#context.currentTime > 0) return;
    const needs = 'it needs a sound output, and a click or an open microphone on the page';
    const message = `the browser has not started Web Audio in ${START_SECONDS} seconds; ${needs}`;
    this.#backlog.end(new TensorprepError('not-ready', message));
  }
}

async function addWorklet(context: AudioContext): Promise<void> {
  const url = URL.createObjectURL(new Blob([WORKLET], { type: 'text/javascript' }));
  try {
    await context.audioWorklet.addModule(url);
  } catch (cause) {
    const needs = 'a secure page, and blob: in the script-src of its content security policy';
    throw causedBy(cause, 'unsupported', `liveSound could not load its worklet, which needs ${needs}`);
  } finally {
    URL.revokeObjectURL(url);
  }
}
