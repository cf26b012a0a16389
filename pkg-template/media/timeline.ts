// Which frames a video has, and when. They are the ones that PyAV's `decode` gives, in its order.
import { EncodedPacketSink, type InputVideoTrack } from 'mediabunny';
import { TensorprepError } from '../runtime/error.js';
import { MAX_NUMBERS, checkLength } from '../runtime/lists.js';
import type { Span } from './headers/types.js';

export interface Timeline {
  /** The time of each frame, by which mediabunny finds it. */
  packetTimes: Float64Array;
  /** The same as PyAV reports them. It moves an edit that starts between two frames up to the next. */
  timestamps: Float64Array;
  duration: number;
  fps: number;
}

/** Reads no picture, and of an MP4 that is not fragmented only the index. */
export async function readTimeline(track: InputVideoTrack, span?: Span): Promise<Timeline> {
  const ticksPerSecond = await track.getTimeResolution();
  const ticks = (seconds: number) => Math.round(seconds * ticksPerSecond);
  const packets = new EncodedPacketSink(track);
  const options = { metadataOnly: true };

  let packet = await packets.getFirstKeyPacket(options);
  // What is shown before the first key frame depends on frames that the file lacks.
  const first = ticks(Math.max(packet?.timestamp ?? 0, span?.start ?? -Infinity));
  const limit = ticks(span?.end ?? Infinity);
  const times: number[] = [];
  let end = -Infinity;
  for (; packet; packet = await packets.getNextPacket(packet, options)) {
    if (ticks(packet.timestamp) < first || ticks(packet.timestamp) >= limit) continue;
    checkLength("file's video track", times.push(packet.timestamp), MAX_NUMBERS);
    end = Math.max(end, ticks(packet.timestamp + packet.duration));
  }
  if (times.length === 0) throw new TensorprepError('decode', 'file has a video track with no frames');

  const packetTimes = Float64Array.from(times).sort();
  const shift = span ? ticks(packetTimes[0]) - ticks(span.start) : 0;
  const length = Math.max(1, end - ticks(packetTimes[0]));
  // WebM rounds times to milliseconds, which would make 30 frames a second 30.003.
  const { underlyingFrameRate: rate } = await track.computeFrameRateMetrics();
  const isSteady = rate && Math.abs((times.length * ticksPerSecond) / rate - length) <= 2;
  return {
    packetTimes,
    timestamps: packetTimes.map((time) => (ticks(time) - shift) / ticksPerSecond),
    duration: length / ticksPerSecond,
    fps: isSteady ? rate : (times.length * ticksPerSecond) / length,
  };
}
