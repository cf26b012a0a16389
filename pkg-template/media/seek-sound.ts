// Skipping to a late piece of a sound track, where the samples before it can be counted without decoding them.
import {
  ADTS,
  EncodedPacketSink,
  FLAC,
  MP3,
  OGG,
  WAVE,
  type AudioSample,
  type EncodedPacket,
  type InputAudioTrack,
  type InputFormat,
} from 'mediabunny';

/** A lossy decoder's state goes back to the first packet. It is worth decoding this many seconds to have it exactly. */
const EXACT_SECONDS = 30;
/** Past that, it gets this many to settle. They are also more than mediabunny decodes before the time it is given. */
const LEAD_SECONDS = 1;
/** In these, mediabunny's times are counts of samples. */
const COUNTING_FORMATS: InputFormat[] = [WAVE, FLAC, MP3, ADTS, OGG];
const PCM = /^(pcm|[ua]law)/;
/** The milliseconds in a frame of Opus, by the first five bits of a packet: for SILK, for hybrid and for CELT. */
const OPUS_FRAMES = [Array(3).fill([10, 20, 40, 60]), Array(2).fill([10, 20]), Array(4).fill([2.5, 5, 10, 20])].flat(2);

export interface Shortcut {
  /** Where to decode from, on the file's clock. */
  time: number;
  /** The samples between the start of the reference and that of the first packet decoded from there. */
  samplesBefore(packet: AudioSample): number;
}

/** A way to skip at most `samples` from the start of `reference`, which is an early decoded packet of full length. */
export async function findShortcut(
  track: InputAudioTrack,
  reference: AudioSample,
  samples: number,
): Promise<Shortcut | undefined> {
  const { timestamp: origin, sampleRate, duration } = reference;
  const [format, codec] = [await track.input.getFormat(), (await track.getCodec()) ?? ''];
  const isLossless = codec === 'flac' || PCM.test(codec);
  if (samples / sampleRate <= (isLossless ? duration : EXACT_SECONDS)) return undefined;
  const seconds = samples / sampleRate - (isLossless ? 0 : LEAD_SECONDS);
  const packets = new EncodedPacketSink(track);
  if (!COUNTING_FORMATS.includes(format)) return countPackets(packets, codec, reference, seconds * sampleRate);
  if (format === OGG && (await hasGapBefore(packets, origin + seconds))) return undefined;
  return { time: origin + seconds, samplesBefore: ({ timestamp }) => Math.round((timestamp - origin) * sampleRate) };
}

/** mediabunny counts samples as it reads an Ogg file, but seeks by the times of its pages. */
async function hasGapBefore(packets: EncodedPacketSink, time: number): Promise<boolean> {
  const found = await packets.getPacket(time, { metadataOnly: true });
  for await (const { sequenceNumber, timestamp } of packets.packets(undefined, undefined, { metadataOnly: true })) {
    if (sequenceNumber === found?.sequenceNumber) return timestamp !== found.timestamp;
  }
  return true;
}

/**
 * The times of other containers may be rounded, jitter or have gaps. A decoded packet can be told by its time only
 * where they have been steady for a while, so the shortcut is to the last such packet.
 */
async function countPackets(
  packets: EncodedPacketSink,
  codec: string,
  reference: AudioSample,
  samples: number,
): Promise<Shortcut | undefined> {
  const { timestamp: origin, sampleRate, duration } = reference;
  const options = { metadataOnly: codec !== 'opus' };
  const first = await packets.getFirstPacket(options);
  const lengthOf = lengthRule(codec, reference);
  if (!first || !lengthOf || (codec === 'flac' && !(await hasFixedBlocks(packets)))) return undefined;
  let steady = { position: 0, time: first.timestamp };
  let position = 0;
  // The position of the reference.
  let start: number | undefined;
  let shortcut: Shortcut | undefined;
  let latest: Shortcut | undefined;
  let packet: EncodedPacket | null = first;
  for (; packet && position - (start ?? position) <= samples; packet = await packets.getNextPacket(packet, options)) {
    // The last packet of a file may be short, so one is taken only once another has followed it.
    shortcut = latest;
    const [{ timestamp }, length] = [packet, lengthOf(packet)];
    const drift = (timestamp - steady.time) * sampleRate - (position - steady.position);
    if (Math.abs(drift) > length / 5) {
      if (start === undefined) return undefined;
      steady = { position, time: timestamp };
    }
    if (Math.abs(timestamp - origin) < duration / 2) start ??= position;
    if (start !== undefined && position - steady.position > LEAD_SECONDS * sampleRate) {
      // A decoder may trim the start of a packet, but not its end.
      const end = position + length - start;
      latest = { time: timestamp + length / sampleRate / 2, samplesBefore: (landed) => end - landed.numberOfFrames };
    }
    position += length;
  }
  return shortcut;
}

/** The last bit of a FLAC frame's sync code is set if its blocks vary in size. */
async function hasFixedBlocks(packets: EncodedPacketSink): Promise<boolean> {
  return (await packets.getFirstPacket())?.data[1] === 0xf8;
}

/** How many samples a packet has, for the codecs in which that shows. */
function lengthRule(codec: string, { numberOfFrames, numberOfChannels, sampleRate }: AudioSample) {
  if (/^(aac|mp3|e?ac3|flac)$/.test(codec)) return () => numberOfFrames;
  if (PCM.test(codec)) {
    const bytesPerSample = Number(/\d+/.exec(codec)?.[0] ?? 8) / 8;
    return ({ byteLength }: EncodedPacket) => Math.floor(byteLength / bytesPerSample / numberOfChannels);
  }
  if (codec !== 'opus') return undefined;
  return ({ data: [head, count] }: EncodedPacket): number =>
    (OPUS_FRAMES[head >> 3] * [1, 2, 2, count & 63][head & 3] * sampleRate) / 1000;
}
