// Decoding the frames of a clip.
import type { InputVideoTrack, VideoSample } from 'mediabunny';
import { onAbort, unlessAborted } from '../runtime/abort.js';
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { LazyClip, type ReadFrames, type Visit } from '../sources/lazy-clip.js';
import type { Picture } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';
import type { FileBytes } from './bytes.js';
import { unreadableFile } from './file.js';
import { FrameReader, type Frame } from './frame.js';
import type { FrameFormat } from './frame-format.js';
import type { DecodeOptions, FrameSelection } from './pick.js';
import { createSink } from './sink.js';
import type { Timeline } from './timeline.js';

/** How far a decoder's rounding may move a frame's timestamp. */
const TOLERANCE_SECONDS = 1e-4;

/** An open video track, shared by all of its clips. */
export interface VideoTrack extends Timeline {
  bytes: FileBytes;
  track: InputVideoTrack;
  size: Size;
  frameFormat: FrameFormat;
  /** Keeps the file open while `task` runs. */
  keepOpen<T>(task: () => Promise<T>): Promise<T>;
}

export class FileClip extends LazyClip {
  readonly length: number;
  readonly size: Size;
  readonly fps: number | undefined;
  /** @internal */
  readonly isPicked: boolean;
  readonly #video: VideoTrack;
  readonly #picked: FrameSelection;
  readonly #options: DecodeOptions;

  constructor(video: VideoTrack, picked: FrameSelection, options: DecodeOptions) {
    super();
    this.length = picked.length;
    this.size = { ...video.size };
    this.fps = picked.step && video.fps / picked.step;
    this.isPicked = !picked.isDefault;
    this.#video = video;
    this.#picked = picked;
    this.#options = options;
  }

  open<T>(use: (read: ReadFrames) => Promise<T>): Promise<T> {
    const { signal } = this.#options;
    let isReading = false;
    const read: ReadFrames = (name, positions, visit) => {
      isReading = true;
      return this.#video.bytes.whileReading(signal, () => this.#read(name, positions, visit));
    };
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      // A call that is still queued can reject at once. One that is decoding must close its frames first.
      const stopListening = signal && onAbort(signal, () => isReading || reject(signal.reason));
      this.#video
        .keepOpen(() => use(read))
        .finally(stopListening)
        .then(resolve, reject);
    });
  }

  async #read(name: string, positions: readonly number[], visit: Visit): Promise<void> {
    const { signal, onProgress } = this.#options;
    const { track, packetTimestamps, frameFormat } = this.#video;
    const sink = await createSink(track, frameFormat);
    signal?.throwIfAborted();
    const wanted = this.#inFileOrder(positions);
    for (const [index] of wanted)
      if (packetTimestamps[index] === packetTimestamps[index + 1]) throw duplicateTimestampError(index);

    // Given ascending timestamps, mediabunny 1.66 decodes each GOP once, and queues at most four frames.
    const samples = sink.samplesAtTimestamps(wanted.map(([index]) => packetTimestamps[index]));
    // Ending the iterator closes those frames and the decoder, and wakes a pending `next`.
    const stopListening = signal && onAbort(signal, () => void samples.return());
    const reader = new FrameReader(frameFormat);
    let done = 0;
    try {
      for (const [index, itsPositions] of wanted) {
        const failed = (cause: unknown) => Promise.reject(unreadableFile(cause, `frame ${index} could not be decoded`));
        const next = await nextFrame(samples).catch((cause) => (signal?.aborted ? undefined : failed(cause)));
        try {
          signal?.throwIfAborted();
          if (!next) throw noKeyFrameError(index);
          const { frame, timestamp } = next;
          if (Math.abs(timestamp - packetTimestamps[index]) > TOLERANCE_SECONDS) throw droppedFrameError(index);
          let picture: Promise<Picture> | undefined;
          for (const position of itsPositions) {
            const itsName = `${name}[${position}]`;
            const load = (yuv: YuvOptions) => (picture ??= reader.picture(itsName, frame, yuv).catch(failed));
            await visit({ name: itsName, picture: load }, position);
            await unlessAborted(signal, async () => onProgress?.(++done, positions.length));
          }
        } finally {
          next?.frame.close();
        }
      }
    } finally {
      stopListening?.();
      await samples.return();
    }
  }

  /** The index of each frame that is needed, in ascending order, with its positions in the clip. */
  #inFileOrder(positions: readonly number[]): [number, number[]][] {
    const byIndex = new Map<number, number[]>();
    for (const position of positions) {
      const index = this.#picked.indexAt(position);
      if (!byIndex.has(index)) byIndex.set(index, []);
      byIndex.get(index)!.push(position);
    }
    return [...byIndex].sort(([a], [b]) => a - b);
  }
}

/** The frame is the caller's to close. Its timestamp is in seconds. */
async function nextFrame(
  samples: AsyncIterator<VideoSample | null, void>,
): Promise<{ frame: Frame; timestamp: number } | undefined> {
  const { value: sample } = await samples.next();
  if (!sample) return undefined;
  if (typeof VideoFrame === 'undefined') return { frame: sample, timestamp: sample.timestamp };
  try {
    const frame = sample.toVideoFrame();
    return { frame, timestamp: frame.timestamp / 1e6 };
  } finally {
    sample.close();
  }
}

/** mediabunny 1.66 looks frames up by timestamp, and would return the later of the two. */
function duplicateTimestampError(index: number): TensorprepError {
  const message = `frame ${index} has the same time as the next, so it cannot be picked; leave it out, or encode the file anew`;
  return new TensorprepError('unsupported', message);
}

function noKeyFrameError(index: number): TensorprepError {
  const message = `frame ${index} has no key frame before it that the decoder can start from; encode the file anew`;
  return new TensorprepError('unsupported', message);
}

/** For a frame that the decoder dropped, mediabunny 1.66 silently returns a neighbour. */
function droppedFrameError(index: number): TensorprepError {
  return new TensorprepError('decode', `frame ${index} could not be decoded: the decoder left it out`);
}
