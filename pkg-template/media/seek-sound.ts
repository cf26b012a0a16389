// Skipping to a late piece of a sound track, where the samples before it can be counted without decoding them.
import { EncodedPacketSink, FLAC, WAVE, type AudioSample, type InputAudioTrack } from 'mediabunny';

/** A lossy decoder carries state from packet to packet, so it starts this many seconds early. */
const LEAD_SECONDS = 30;

export interface Shortcut {
  /** Where to decode from, on the file's clock. */
  time: number;
  /** The samples between the start of the reference and that of the first packet decoded from there. */
  samplesBefore(packet: AudioSample): number;
}

/**
 * A way to skip at most `samples` from the start of `reference`, a decoded packet. There is none if the file's times
 * have a gap or its packets differ in length, since then only decoding tells the one from the other.
 */
export async function findShortcut(
  track: InputAudioTrack,
  reference: AudioSample,
  samples: number,
): Promise<Shortcut | undefined> {
  const { timestamp: origin, sampleRate, numberOfFrames: length } = reference;
  const format = await track.input.getFormat();
  const timesAreCounts = format === WAVE || format === FLAC;
  const seconds = samples / sampleRate - (timesAreCounts ? 0 : LEAD_SECONDS);
  const step = length / sampleRate;
  if (seconds <= step) return undefined;
  const time = origin + seconds;
  if (!timesAreCounts && !(await isEvenlySpaced(track, origin, time, step))) return undefined;
  // Counting in whole packets undoes a container's rounding of times.
  const unit = timesAreCounts ? 1 : length;
  return { time, samplesBefore: ({ timestamp }) => unit * Math.round(((timestamp - origin) * sampleRate) / unit) };
}

/** Whether a packet starts every `step` seconds from `start` until past `end`, as nearly as times are recorded. */
async function isEvenlySpaced(track: InputAudioTrack, start: number, end: number, step: number): Promise<boolean> {
  const slack = Math.min(2 / (await track.getTimeResolution()), step / 4);
  const [packets, options] = [new EncodedPacketSink(track), { metadataOnly: true }];
  let expected = start;
  let packet = await packets.getPacket(start + step / 2, options);
  for (; packet && expected <= end + step; packet = await packets.getNextPacket(packet, options)) {
    if (Math.abs(packet.timestamp - expected) > slack) return false;
    expected += step;
  }
  return expected > start;
}
