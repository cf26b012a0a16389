// Decodes an interval of an audio track to an array for each channel. As in PyAV, decoded samples are concatenated
// whatever their timestamps say, so an interval is located by counting samples.
import { AudioSampleSink, type AudioSample, type InputAudioTrack } from 'mediabunny';
import { TensorprepError } from '../runtime/error.js';
import { allocate } from '../runtime/tensor.js';
import { unreadableFile } from './file.js';
import type { PlayedRange } from './headers/types.js';
import { findSeekPoint, type SeekPoint } from './seek-sound.js';

/** The shortest Opus packet, 2.5 ms at 48 kHz. */
const OPUS_MIN_SAMPLES = 120;

interface Sound {
  data: Float32Array<ArrayBuffer>[];
  sampleRate: number;
}

/** As an argument, in seconds from the first sample that is played. Inside `SampleCollector`, in samples. */
export interface Interval {
  start: number;
  end: number;
}

/**
 * `played` is in the file's timestamps. `padding` gives the encoder padding, and is called only at the end of the
 * track.
 */
export async function decodeSound(
  track: InputAudioTrack,
  played: PlayedRange,
  padding: () => Promise<number | undefined>,
  interval: Interval,
): Promise<Sound> {
  const collector = await collect(track, played, padding, interval).catch((cause) => {
    throw unreadableFile(cause, "file's sound could not be decoded");
  });
  if (collector && !collector.isPastEnd) collector.trimPadding((await padding()) ?? 0);
  if (interval.start > 0 && !collector?.hasStarted) {
    const message = `options.start is ${interval.start}, but the sound ends at ${collector?.seconds ?? 0} seconds`;
    throw new TensorprepError('invalid-argument', message);
  }
  const data = Array.from({ length: await track.getNumberOfChannels() }, () => new Float32Array());
  return collector?.finish() ?? { data, sampleRate: await track.getSampleRate() };
}

async function collect(
  track: InputAudioTrack,
  played: PlayedRange,
  padding: () => Promise<number | undefined>,
  interval: Interval,
): Promise<SampleCollector | undefined> {
  // WebM rounds timestamps to milliseconds, so a packet that starts or ends within one tick of 0 counts as exactly 0.
  const tick = 1 / (await track.getTimeResolution());
  const sink = new AudioSampleSink(track);
  // FFmpeg's Opus decoder, in @mediabunny/server 1.64, holds back 24 samples of narrowband speech until it is flushed.
  // PyAV removes the padding before them.
  const isOpus = (await track.getCodec()) === 'opus';
  const isFlushed = (packet: AudioSample) => isOpus && packet.numberOfFrames < OPUS_MIN_SAMPLES;
  let collector: SampleCollector | undefined;
  let seekPoint: SeekPoint | undefined;
  let count = 0;
  for await (const packet of closingEach(sink.samples(played.start || undefined))) {
    if (packet.timestamp < 0 && packet.timestamp + packet.duration < tick) continue;
    collector ??= new SampleCollector(
      packet,
      Math.abs(packet.timestamp) < tick ? 0 : packet.timestamp,
      played,
      interval,
    );
    // A decoder may trim its first packet, so the second shows how long they are.
    if (++count === 2) seekPoint = await findSeekPoint(track, packet, collector.samplesToSkip);
    if (seekPoint) break;
    if (count > 1 && isFlushed(packet)) collector.trimPadding((await padding()) ?? 0);
    collector.add(packet);
    if (collector.isPastEnd) break;
  }
  if (!collector || !seekPoint) return collector;

  let hasSeeked = false;
  for await (const packet of closingEach(sink.samples(seekPoint.time))) {
    if (!hasSeeked) collector.skip(seekPoint.samplesBefore(packet));
    else if (isFlushed(packet)) collector.trimPadding((await padding()) ?? 0);
    hasSeeked = true;
    collector.add(packet);
    if (collector.isPastEnd) break;
  }
  return collector;
}

async function* closingEach(packets: AsyncIterable<AudioSample>): AsyncGenerator<AudioSample> {
  for await (const packet of packets) {
    try {
      yield packet;
    } finally {
      packet.close();
    }
  }
}

/** Collects the samples of an interval. Positions are in samples, and only the first packet's timestamp is used. */
class SampleCollector {
  /** The rate and channels are the decoder's, since the header of HE-AAC may describe only its core layer. */
  readonly #sampleRate: number;
  readonly #chunks: Float32Array[][];
  /** The intervals that are played (two if encoder padding lies in the middle), and the requested part of each. */
  readonly #played: Interval[];
  readonly #wanted: Interval[];
  /** Where the next packet starts. */
  #position: number;
  /** Whether another packet has followed the one in which the requested interval ends. */
  isPastEnd = false;
  #isTrimmed = false;

  constructor({ sampleRate, numberOfChannels }: AudioSample, time: number, played: PlayedRange, interval: Interval) {
    const samples = (seconds: number) => Math.round(seconds * sampleRate);
    this.#sampleRate = sampleRate;
    this.#chunks = Array.from({ length: numberOfChannels }, () => []);
    this.#position = samples(time);
    const [origin, end] = [Math.max(this.#position, samples(played.start)), samples(played.end)];
    const resume = samples(played.resume ?? Infinity);
    const [from, to] = [origin + samples(interval.start), origin + samples(interval.end)];
    this.#played = [{ start: origin, end }];
    this.#wanted = [{ start: from, end: Math.min(to, end) }];
    if (resume === Infinity) return;
    this.#played.push({ start: resume, end: Infinity });
    if (to > end) this.#wanted.push({ start: Math.max(from, end) + resume - end, end: to + resume - end });
  }

  /** Whether decoding has passed the first requested sample. */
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
    this.isPastEnd = this.hasStarted && this.#position >= this.#wanted.at(-1)!.end;
    if (this.isPastEnd) return;
    if (packet.sampleRate !== this.#sampleRate || packet.numberOfChannels !== this.#chunks.length) {
      const message = `file's sound changes its rate or its channels at about ${packet.timestamp} seconds`;
      throw new TensorprepError('unsupported', `${message}; convert it to one of each`);
    }
    for (const { start, end } of this.#wanted) {
      const frameOffset = Math.max(0, start - this.#position);
      const frameCount = Math.min(packet.numberOfFrames, end - this.#position) - frameOffset;
      if (frameCount <= 0) continue;
      for (const [planeIndex, channel] of this.#chunks.entries()) {
        const chunk = allocate('float32', [frameCount]).data;
        packet.copyTo(chunk, { format: 'f32-planar', planeIndex, frameOffset, frameCount });
        channel.push(chunk);
      }
    }
    this.#position += packet.numberOfFrames;
  }

  /** Drops the last `seconds` that were decoded, unless that has been done. */
  trimPadding(seconds: number): void {
    if (this.#isTrimmed) return;
    this.#isTrimmed = true;
    const samples = Math.round(seconds * this.#sampleRate);
    const unwanted = Math.max(0, this.#position - this.#wanted.at(-1)!.end);
    this.#position -= samples;
    for (const channel of this.#chunks) {
      const last = channel.pop();
      if (last) channel.push(last.subarray(0, Math.max(0, last.length - Math.max(0, samples - unwanted))));
    }
  }

  /** Concatenates each channel, and releases its chunks before the next to limit peak memory. */
  finish(): Sound {
    return { data: this.#chunks.map((channel) => concatenate(channel.splice(0))), sampleRate: this.#sampleRate };
  }
}

function concatenate(chunks: Float32Array[]): Float32Array<ArrayBuffer> {
  const { data } = allocate('float32', [chunks.reduce((total, chunk) => total + chunk.length, 0)]);
  let offset = 0;
  for (const chunk of chunks) {
    data.set(chunk, offset);
    offset += chunk.length;
  }
  return data;
}
