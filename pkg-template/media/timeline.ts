// Lists a video's frames and their presentation timestamps (PTS): the frames that PyAV's `decode` gives, in its order.
import { EncodedPacketSink, type InputVideoTrack } from 'mediabunny';
import { TensorprepError } from '../runtime/error.js';
import * as limits from '../runtime/limits.js';
import { checkLength } from '../runtime/lists.js';
import type { Reordering } from './codecs/types.js';
import type { PlayedRange } from './headers/types.js';

export interface Timeline {
  /** Each frame's PTS in seconds, by which mediabunny looks it up. */
  packetTimestamps: Float64Array;
  /**
   * The timestamps as PyAV reports them. If an edit starts between two frames, it shifts the next frame to that start.
   */
  timestamps: Float64Array;
  duration: number;
  fps: number;
}

/** The `show_frame` bit of a VP8 packet's first byte. It is 0 for a hidden reference frame. */
const VP8_IS_SHOWN = 0x10;
/** The maximum reorder depth. A file that was cut inside a reordered group has timestamp gaps this near its end. */
const REORDERED_FRAMES = 16;

/** How many packets are searched for B-frames in a stream that does not say whether it has any. */
const SEARCHED_PACKETS = 64;

/** Decodes nothing. For most MP4s that are not fragmented, it reads only the sample tables. */
export async function readTimeline(
  track: InputVideoTrack,
  playedRange?: PlayedRange,
  reordering?: Reordering,
): Promise<Timeline> {
  const ticksPerSecond = await track.getTimeResolution();
  const ticks = (seconds: number) => Math.round(seconds * ticksPerSecond);
  const packets = new EncodedPacketSink(track);
  const isVp8 = (await track.getCodec()) === 'vp8';
  const options = { metadataOnly: !isVp8 };

  let packet = await packets.getFirstKeyPacket(options);
  // What is shown before the first key frame depends on frames that the file lacks.
  const first = ticks(Math.max(packet?.timestamp ?? 0, playedRange?.start ?? -Infinity));
  const limit = ticks(playedRange?.end ?? Infinity);
  const times: number[] = [];
  let lastKeyTime = -Infinity;
  let end = -Infinity;
  let [lastTime, hasReorderedPts] = [-Infinity, false];
  for (; packet; packet = await packets.getNextPacket(packet, options)) {
    const { timestamp, duration, type, data } = packet;
    if (type === 'key' && timestamp < lastKeyTime) throw timestampResetError(lastKeyTime, timestamp);
    if (type === 'key') lastKeyTime = timestamp;
    [lastTime, hasReorderedPts] = [timestamp, hasReorderedPts || timestamp < lastTime];
    if (ticks(timestamp) < first || ticks(timestamp) >= limit || (isVp8 && !(data[0] & VP8_IS_SHOWN))) continue;
    checkLength("file's video track", times.push(timestamp), limits.NUMBERS);
    end = Math.max(end, ticks(timestamp + duration));
  }
  if (times.length === 0) throw new TensorprepError('decode', 'file has a video track with no frames');
  if (reordering && !hasReorderedPts) await checkNoBFrames(track, reordering);

  const packetTimestamps = Float64Array.from(times).sort();
  const shift = playedRange ? ticks(packetTimestamps[0]) - ticks(playedRange.start) : 0;
  const length = Math.max(1, end - ticks(packetTimestamps[0]));
  return {
    packetTimestamps,
    timestamps: packetTimestamps.map((time) => (ticks(time) - shift) / ticksPerSecond),
    duration: length / ticksPerSecond,
    fps:
      (await constantFrameRate(track, packetTimestamps, 1 / ticksPerSecond)) ??
      (times.length * ticksPerSecond) / length,
  };
}

/**
 * A raw stream that was remuxed into a container gets timestamps in decode order. With B-frames, only decoding can then
 * tell the presentation order.
 */
async function checkNoBFrames(track: InputVideoTrack, { isDeclared, isBFrame }: Reordering): Promise<void> {
  let count = 0;
  for await (const { data } of new EncodedPacketSink(track).packets()) {
    if (isBFrame(data)) {
      const message = "file has B-frames, but does not record the order in which they are shown (an MP4's 'ctts' box)";
      const remedy = 'that is lost when a raw stream is copied into a container, so encode it anew with ffmpeg';
      throw new TensorprepError('unsupported', `${message}; ${remedy}`);
    }
    if (!isDeclared && ++count === SEARCHED_PACKETS) return;
  }
}

/**
 * The frame rate, if it is constant. The average is not exact: WebM rounds timestamps to milliseconds, so 30 becomes
 * 30.003.
 */
async function constantFrameRate(
  track: InputVideoTrack,
  times: Float64Array,
  tick: number,
): Promise<number | undefined> {
  const { underlyingFrameRate: rate } = await track.computeFrameRateMetrics();
  const index = times.length - 1 - Math.min(REORDERED_FRAMES, times.length >> 2);
  return rate && Math.abs(times[index] - times[0] - index / rate) <= Math.min(1.5 * tick, 0.5 / rate)
    ? rate
    : undefined;
}

function timestampResetError(from: number, to: number): TensorprepError {
  const message = `file's times go back from ${from} to ${to} seconds, as in files that were joined byte by byte`;
  return new TensorprepError('unsupported', `${message}; join them with ffmpeg`);
}
