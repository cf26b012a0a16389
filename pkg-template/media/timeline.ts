// Which frames a video has, and when. They are the ones that PyAV's `decode` gives, in its order.
import { EncodedPacketSink, type InputVideoTrack } from 'mediabunny';
import { TensorprepError } from '../runtime/error.js';
import { MAX_NUMBERS, checkLength } from '../runtime/lists.js';
import type { Reordering } from './codecs/types.js';
import type { Span } from './headers/types.js';

export interface Timeline {
  /** The time of each frame, by which mediabunny finds it. */
  packetTimes: Float64Array;
  /** The same as PyAV reports them. It moves an edit that starts between two frames up to the next. */
  timestamps: Float64Array;
  duration: number;
  fps: number;
}

/** The bit of a VP8 packet's first byte that is 0 for a frame which only serves to predict others. */
const VP8_IS_SHOWN = 0x10;
/** The most frames that a decoder holds back. A file that was cut among them has gaps that far from its end. */
const REORDERED_FRAMES = 16;

/** How many packets are searched for B-frames in a stream that does not say whether it has any. */
const SEARCHED_PACKETS = 64;

/** Decodes no picture, and of most MP4s that are not fragmented reads only the index. */
export async function readTimeline(track: InputVideoTrack, span?: Span, reordering?: Reordering): Promise<Timeline> {
  const ticksPerSecond = await track.getTimeResolution();
  const ticks = (seconds: number) => Math.round(seconds * ticksPerSecond);
  const packets = new EncodedPacketSink(track);
  const isVp8 = (await track.getCodec()) === 'vp8';
  const options = { metadataOnly: !isVp8 };

  let packet = await packets.getFirstKeyPacket(options);
  // What is shown before the first key frame depends on frames that the file lacks.
  const first = ticks(Math.max(packet?.timestamp ?? 0, span?.start ?? -Infinity));
  const limit = ticks(span?.end ?? Infinity);
  const times: number[] = [];
  let lastKeyTime = -Infinity;
  let end = -Infinity;
  let [lastTime, timesReorder] = [-Infinity, false];
  for (; packet; packet = await packets.getNextPacket(packet, options)) {
    const { timestamp, duration, type, data } = packet;
    if (type === 'key' && timestamp < lastKeyTime) throw restarts(lastKeyTime, timestamp);
    if (type === 'key') lastKeyTime = timestamp;
    [lastTime, timesReorder] = [timestamp, timesReorder || timestamp < lastTime];
    if (ticks(timestamp) < first || ticks(timestamp) >= limit || (isVp8 && !(data[0] & VP8_IS_SHOWN))) continue;
    checkLength("file's video track", times.push(timestamp), MAX_NUMBERS);
    end = Math.max(end, ticks(timestamp + duration));
  }
  if (times.length === 0) throw new TensorprepError('decode', 'file has a video track with no frames');
  if (reordering && !timesReorder) await checkNoBFrames(track, reordering);

  const packetTimes = Float64Array.from(times).sort();
  const shift = span ? ticks(packetTimes[0]) - ticks(span.start) : 0;
  const length = Math.max(1, end - ticks(packetTimes[0]));
  return {
    packetTimes,
    timestamps: packetTimes.map((time) => (ticks(time) - shift) / ticksPerSecond),
    duration: length / ticksPerSecond,
    fps: (await steadyRate(track, packetTimes, 1 / ticksPerSecond)) ?? (times.length * ticksPerSecond) / length,
  };
}

/**
 * A raw stream that was copied into a container gets times in the order of decoding. Which frame is shown when is then
 * known only to a decoder that has seen the frames after it.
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

/** The rate, if it does not vary. An average would not do: WebM rounds times to milliseconds, and so 30 to 30.003. */
async function steadyRate(track: InputVideoTrack, times: Float64Array, tick: number): Promise<number | undefined> {
  const { underlyingFrameRate: rate } = await track.computeFrameRateMetrics();
  const index = times.length - 1 - Math.min(REORDERED_FRAMES, times.length >> 2);
  return rate && Math.abs(times[index] - times[0] - index / rate) <= Math.min(1.5 * tick, 0.5 / rate)
    ? rate
    : undefined;
}

function restarts(from: number, to: number): TensorprepError {
  const message = `file's times go back from ${from} to ${to} seconds, as in files that were joined byte by byte`;
  return new TensorprepError('unsupported', `${message}; join them with ffmpeg`);
}
