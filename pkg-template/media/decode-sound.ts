// Decoding a span of a sound track into an array for each channel.
import { AudioSampleSink, type AudioSample, type InputAudioTrack } from 'mediabunny';
import { TensorprepError } from '../runtime/error.js';
import { allocate } from '../runtime/tensor.js';
import { unreadableFile } from './file.js';
import type { Span } from './headers/types.js';

interface Sound {
  data: Float32Array<ArrayBuffer>[];
  sampleRate: number;
}

export async function decodeSound(track: InputAudioTrack, span: Span): Promise<Sound> {
  // WebM rounds times to milliseconds, so a packet that starts or ends that close to 0 is taken to do so exactly.
  const tick = 1 / (await track.getTimeResolution());
  let collector: Collector | undefined;
  try {
    for await (const packet of new AudioSampleSink(track).samples(span.start || undefined)) {
      try {
        if (packet.timestamp + packet.duration < tick) continue;
        collector ??= new Collector(packet, Math.abs(packet.timestamp) < tick ? 0 : packet.timestamp, span);
        collector.add(packet);
        if (collector.isFull) break;
      } finally {
        packet.close();
      }
    }
  } catch (cause) {
    throw unreadableFile(cause, "file's sound could not be decoded");
  }
  const data = Array.from({ length: await track.getNumberOfChannels() }, () => new Float32Array());
  return collector?.finish() ?? { data, sampleRate: await track.getSampleRate() };
}

/** Keeps the samples within a span. Only the first packet's time is used: as in Python, the rest follow with no gap. */
class Collector {
  /** The decoder's rate and channels count, since a header may tell of only the core of HE-AAC. */
  readonly #sampleRate: number;
  readonly #pieces: Float32Array[][];
  /** In samples: the span, and where the next packet starts. */
  readonly #start: number;
  readonly #end: number;
  #position: number;

  constructor({ sampleRate, numberOfChannels }: AudioSample, time: number, span: Span) {
    this.#sampleRate = sampleRate;
    this.#pieces = Array.from({ length: numberOfChannels }, () => []);
    this.#start = Math.round(span.start * sampleRate);
    this.#end = Math.round(span.end * sampleRate);
    this.#position = Math.round(time * sampleRate);
  }

  get isFull(): boolean {
    return this.#position >= this.#end;
  }

  add(packet: AudioSample): void {
    if (packet.sampleRate !== this.#sampleRate || packet.numberOfChannels !== this.#pieces.length) {
      const message = `file's sound changes its rate or its channels at about ${packet.timestamp} seconds`;
      throw new TensorprepError('unsupported', `${message}; convert it to one of each`);
    }
    const frameOffset = Math.max(0, this.#start - this.#position);
    const frameCount = Math.min(packet.numberOfFrames, this.#end - this.#position) - frameOffset;
    this.#position += packet.numberOfFrames;
    if (frameCount <= 0) return;
    for (const [planeIndex, channel] of this.#pieces.entries()) {
      const piece = allocate('float32', [frameCount]).data;
      packet.copyTo(piece, { format: 'f32-planar', planeIndex, frameOffset, frameCount });
      channel.push(piece);
    }
  }

  /** Each channel's pieces are let go once they are joined. */
  finish(): Sound {
    return { data: this.#pieces.map((channel) => joined(channel.splice(0))), sampleRate: this.#sampleRate };
  }
}

function joined(pieces: Float32Array[]): Float32Array<ArrayBuffer> {
  const { data } = allocate('float32', [pieces.reduce((total, piece) => total + piece.length, 0)]);
  let offset = 0;
  for (const piece of pieces) {
    data.set(piece, offset);
    offset += piece.length;
  }
  return data;
}
