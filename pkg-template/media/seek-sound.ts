// Sample-exact seeking in an audio track, for formats where the skipped samples can be counted without decoding them.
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

/**
 * A lossy decoder's state depends on every earlier packet. Up to this offset, decoding from the start keeps it exact.
 */
const EXACT_SECONDS = 30;
/**
 * Beyond that, the decoder gets this much pre-roll. It also exceeds what mediabunny 1.66 decodes before a seek target.
 */
const PRE_ROLL_SECONDS = 1;
/** In these formats, mediabunny 1.66 derives timestamps from sample counts. */
const SAMPLE_EXACT_FORMATS: InputFormat[] = [WAVE, FLAC, MP3, ADTS, OGG];
const PCM = /^(pcm|[ua]law)/;
/** Opus frame durations, indexed by the top five bits of the TOC byte: the SILK, hybrid and CELT configurations. */
const OPUS_FRAME_MS = [Array(3).fill([10, 20, 40, 60]), Array(2).fill([10, 20]), Array(4).fill([2.5, 5, 10, 20])].flat(
  2,
);

export interface SeekPoint {
  /** The timestamp to decode from. */
  time: number;
  /** The number of samples from the start of the reference packet to `packet`, the first one decoded after the seek. */
  samplesBefore(packet: AudioSample): number;
}

/**
 * Finds a seek point at most `samples` after the start of `reference`, which is an early decoded packet of full length.
 */
export async function findSeekPoint(
  track: InputAudioTrack,
  reference: AudioSample,
  samples: number,
): Promise<SeekPoint | undefined> {
  const { timestamp: origin, sampleRate, duration } = reference;
  const [format, codec] = [await track.input.getFormat(), (await track.getCodec()) ?? ''];
  const isLossless = codec === 'flac' || PCM.test(codec);
  if (samples / sampleRate <= (isLossless ? duration : EXACT_SECONDS)) return undefined;
  const seconds = samples / sampleRate - (isLossless ? 0 : PRE_ROLL_SECONDS);
  const packets = new EncodedPacketSink(track);
  if (!SAMPLE_EXACT_FORMATS.includes(format)) return countPackets(packets, codec, reference, seconds * sampleRate);
  if (format === OGG && (await hasGapBefore(packets, origin + seconds))) return undefined;
  return { time: origin + seconds, samplesBefore: ({ timestamp }) => Math.round((timestamp - origin) * sampleRate) };
}

/**
 * mediabunny 1.66 counts samples when it reads Ogg in order, but seeks by granule position. After a gap the two differ.
 */
async function hasGapBefore(packets: EncodedPacketSink, time: number): Promise<boolean> {
  const found = await packets.getPacket(time, { metadataOnly: true });
  for await (const { sequenceNumber, timestamp } of packets.packets(undefined, undefined, { metadataOnly: true })) {
    if (sequenceNumber === found?.sequenceNumber) return timestamp !== found.timestamp;
  }
  return true;
}

/**
 * In other containers, timestamps may be rounded, jitter or have gaps, so packet lengths are summed instead. A decoded
 * packet can be identified by its timestamp only after a stretch without drift, so this seeks to the last such packet.
 */
async function countPackets(
  packets: EncodedPacketSink,
  codec: string,
  reference: AudioSample,
  samples: number,
): Promise<SeekPoint | undefined> {
  const { timestamp: origin, sampleRate, duration } = reference;
  const options = { metadataOnly: codec !== 'opus' };
  const first = await packets.getFirstPacket(options);
  const lengthOf = packetLengthRule(codec, reference);
  if (!first || !lengthOf || (codec === 'flac' && !(await hasFixedBlocks(packets)))) return undefined;
  let steady = { position: 0, time: first.timestamp };
  let position = 0;
  // The position of the reference.
  let start: number | undefined;
  let seekPoint: SeekPoint | undefined;
  let latest: SeekPoint | undefined;
  let packet: EncodedPacket | null = first;
  for (; packet && position - (start ?? position) <= samples; packet = await packets.getNextPacket(packet, options)) {
    // The last packet of a file may be short, so one is taken only once another has followed it.
    seekPoint = latest;
    if (codec === 'opus' && isDelayedOpus(packet)) return undefined;
    const [{ timestamp }, length] = [packet, lengthOf(packet)];
    const drift = (timestamp - steady.time) * sampleRate - (position - steady.position);
    if (Math.abs(drift) > length / 5) {
      if (start === undefined) return undefined;
      steady = { position, time: timestamp };
    }
    if (Math.abs(timestamp - origin) < duration / 2) start ??= position;
    if (start !== undefined && position - steady.position > PRE_ROLL_SECONDS * sampleRate) {
      // A decoder may trim the start of a packet, but not its end.
      const end = position + length - start;
      latest = { time: timestamp + length / sampleRate / 2, samplesBefore: (landed) => end - landed.numberOfFrames };
    }
    position += length;
  }
  return seekPoint;
}

/**
 * Without WebCodecs the decoder is FFmpeg's own, in @mediabunny/server 1.64. Its output lags by 24 samples in narrowband
 * SILK, the first four configurations, so there it does not end where a packet does.
 */
function isDelayedOpus({ data: [head] }: EncodedPacket): boolean {
  return typeof AudioDecoder === 'undefined' && head >> 3 < 4;
}

/** The bit after a FLAC frame's sync code is its blocking strategy: 0 for a fixed block size. */
async function hasFixedBlocks(packets: EncodedPacketSink): Promise<boolean> {
  return (await packets.getFirstPacket())?.data[1] === 0xf8;
}

/** A function that gives a packet's length in samples, for the codecs where that is known without decoding. */
function packetLengthRule(codec: string, { numberOfFrames, numberOfChannels, sampleRate }: AudioSample) {
  if (/^(aac|mp3|e?ac3|flac)$/.test(codec)) return () => numberOfFrames;
  if (PCM.test(codec)) {
    const bytesPerSample = Number(/\d+/.exec(codec)?.[0] ?? 8) / 8;
    return ({ byteLength }: EncodedPacket) => Math.floor(byteLength / bytesPerSample / numberOfChannels);
  }
  if (codec !== 'opus') return undefined;
  return ({ data: [head, count] }: EncodedPacket): number =>
    (OPUS_FRAME_MS[head >> 3] * [1, 2, 2, count & 63][head & 3] * sampleRate) / 1000;
}
