// Decoding a piece of a sound track into an array for each channel. As in PyAV, samples follow each other with no gap
// whatever the file's times say, so a piece is found by counting them.
import { AudioSampleSink, type AudioSample, type InputAudioTrack } from 'mediabunny';
import { TensorprepError } from '../runtime/error.js';
import { allocate } from '../runtime/tensor.js';
import { unreadableFile } from './file.js';
import type { Span } from './headers/types.js';
import { findShortcut, type Shortcut } from './seek-sound.js';

interface Sound {
  data: Float32Array<ArrayBuffer>[];
  sampleRate: number;
}

/** In seconds from the first sample that is played. */
export interface Piece {
  start: number;
  end: number;
}

/** `played` is on the file's clock. `padding` is asked for only if the last packet is reached. */
export async function decodeSound(
  track: InputAudioTrack,
  played: Span,
  padding: () => Promise<number | undefined>,
  piece: Piece,
): Promise<Sound> {
  const collector = await collect(track, played, piece).catch((cause) => {
    throw unreadableFile(cause, "file's sound could not be decoded");
  });
  if (collector && !collector.hasSeenMore) collector.trimEnd((await padding()) ?? 0);
  if (piece.start > 0 && !collector?.hasStarted) {
    const message = `options.start is ${piece.start}, but the sound ends at ${collector?.seconds ?? 0} seconds`;
    throw new TensorprepError('invalid-argument', message);
  }
  const data = Array.from({ length: await track.getNumberOfChannels() }, () => new Float32Array());
  return collector?.finish() ?? { data, sampleRate: await track.getSampleRate() };
}

async function collect(track: InputAudioTrack, played: Span, piece: Piece): Promise<Collector | undefined> {
  // WebM rounds times to milliseconds, so a packet that starts or ends that close to 0 is taken to do so exactly.
  const tick = 1 / (await track.getTimeResolution());
  const sink = new AudioSampleSink(track);
  let collector: Collector | undefined;
  let shortcut: Shortcut | undefined;
  let count = 0;
  for await (const packet of closing(sink.samples(played.start || undefined))) {
    if (packet.timestamp + packet.duration < tick) continue;
    collector ??= new Collector(packet, Math.abs(packet.timestamp) < tick ? 0 : packet.timestamp, played, piece);
    // A decoder may trim its first packet, so the second shows how long they are.
    if (++count === 2) shortcut = await findShortcut(track, packet, collector.samplesToSkip);
    if (shortcut) break;
    collector.add(packet);
    if (collector.hasSeenMore) break;
  }
  if (!collector || !shortcut) return collector;

  let hasLanded = false;
  for await (const packet of closing(sink.samples(shortcut.time))) {
    if (!hasLanded) collector.skip(shortcut.samplesBefore(packet));
    hasLanded = true;
    collector.add(packet);
    if (collector.hasSeenMore) break;
  }
  return collector;
}

async function* closing(packets: AsyncIterable<AudioSample>): AsyncGenerator<AudioSample> {
  for await (const packet of packets) {
    try {
      yield packet;
    } finally {
      packet.close();
    }
  }
}

/** Keeps the samples of a piece. Positions are in samples, and only the first packet's time is used. */
class Collector {
  /** The decoder's rate and channels count, since a header may tell of only the core of HE-AAC. */
  readonly #sampleRate: number;
  readonly #pieces: Float32Array[][];
  /** The stretches that are played, and the parts of them that are wanted. */
  readonly #played: Piece[];
  readonly #wanted: Piece[];
  /** Where the next packet starts. */
  #position: number;
  /** Whether a packet has followed the one in which the piece ends. */
  hasSeenMore = false;

  constructor({ sampleRate, numberOfChannels }: AudioSample, time: number, played: Span, piece: Piece) {
    const samples = (seconds: number) => Math.round(seconds * sampleRate);
    this.#sampleRate = sampleRate;
    this.#pieces = Array.from({ length: numberOfChannels }, () => []);
    this.#position = samples(time);
    const [origin, end] = [Math.max(this.#position, samples(played.start)), samples(played.end)];
    const resume = samples(played.resume ?? Infinity);
    const [from, to] = [origin + samples(piece.start), origin + samples(piece.end)];
    this.#played = [{ start: origin, end }];
    this.#wanted = [{ start: from, end: Math.min(to, end) }];
    if (resume === Infinity) return;
    this.#played.push({ start: resume, end: Infinity });
    if (to > end) this.#wanted.push({ start: Math.max(from, end) + resume - end, end: to + resume - end });
  }

  /** Whether the piece's first sample has been played. */
  get hasStarted(): boolean {
    return this.#wanted.some(({ start }, index) => start < Math.min(this.#position, this.#played[index].end));
  }

  get samplesToSkip(): number {
    return this.#wanted[0].start - this.#position;
  }

  /** How much has been played so far. */
  get seconds(): number {
    const lengths = this.#played.map(({ start, end }) => Math.max(0, Math.min(end, this.#position) - start));
    return lengths.reduce((total, length) => total + length) / this.#sampleRate;
  }

  skip(samples: number): void {
    this.#position += samples;
  }

  add(packet: AudioSample): void {
    this.hasSeenMore = this.hasStarted && this.#position >= this.#wanted.at(-1)!.end;
    if (this.hasSeenMore) return;
    if (packet.sampleRate !== this.#sampleRate || packet.numberOfChannels !== this.#pieces.length) {
      const message = `file's sound changes its rate or its channels at about ${packet.timestamp} seconds`;
      throw new TensorprepError('unsupported', `${message}; convert it to one of each`);
    }
    for (const { start, end } of this.#wanted) {
      const frameOffset = Math.max(0, start - this.#position);
      const frameCount = Math.min(packet.numberOfFrames, end - this.#position) - frameOffset;
      if (frameCount <= 0) continue;
      for (const [planeIndex, channel] of this.#pieces.entries()) {
        const piece = allocate('float32', [frameCount]).data;
        packet.copyTo(piece, { format: 'f32-planar', planeIndex, frameOffset, frameCount });
        channel.push(piece);
      }
    }
    this.#position += packet.numberOfFrames;
  }

  /** Takes back the last `seconds` that were added. */
  trimEnd(seconds: number): void {
    const samples = Math.round(seconds * this.#sampleRate);
    const unwanted = Math.max(0, this.#position - this.#wanted.at(-1)!.end);
    this.#position -= samples;
    for (const channel of this.#pieces) {
      const last = channel.pop();
      if (last) channel.push(last.subarray(0, Math.max(0, last.length - Math.max(0, samples - unwanted))));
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
