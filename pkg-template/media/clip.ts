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
import { FrameReader } from './frame.js';
import type { Look } from './look.js';
import type { DecodeOptions, Picked } from './pick.js';
import { createSink } from './sink.js';
import type { Timeline } from './timeline.js';

/** How far a decoder's rounding may move a frame's time. */
const SLACK_MICROSECONDS = 100;

/** A video track, as its clips see it. */
export interface Footage extends Timeline {
  bytes: FileBytes;
  track: InputVideoTrack;
  size: Size;
  look: Look;
  /** Keeps the file open while `task` runs. */
  keepOpen<T>(task: () => Promise<T>): Promise<T>;
}

export class FileClip extends LazyClip {
  readonly length: number;
  readonly size: Size;
  readonly fps: number | undefined;
  /** @internal */
  readonly isPicked: boolean;
  readonly #footage: Footage;
  readonly #picked: Picked;
  readonly #options: DecodeOptions;

  constructor(footage: Footage, picked: Picked, options: DecodeOptions) {
    super();
    this.length = picked.length;
    this.size = { ...footage.size };
    this.fps = picked.step && footage.fps / picked.step;
    this.isPicked = !picked.isDefault;
    this.#footage = footage;
    this.#picked = picked;
    this.#options = options;
  }

  open<T>(use: (read: ReadFrames) => Promise<T>): Promise<T> {
    const { signal } = this.#options;
    let isReading = false;
    const read: ReadFrames = (name, positions, visit) => {
      isReading = true;
      return this.#footage.bytes.reading(signal, () => this.#read(name, positions, visit));
    };
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      // A call that waits for its turn can end at once. One that is reading first closes its frames.
      const stopListening = signal && onAbort(signal, () => isReading || reject(signal.reason));
      this.#footage
        .keepOpen(() => use(read))
        .finally(stopListening)
        .then(resolve, reject);
    });
  }

  async #read(name: string, positions: readonly number[], visit: Visit): Promise<void> {
    const { signal, onProgress } = this.#options;
    const { track, packetTimes, look } = this.#footage;
    const sink = await createSink(track, look);
    signal?.throwIfAborted();
    const wanted = this.#inFileOrder(positions);
    for (const [index] of wanted) if (packetTimes[index] === packetTimes[index + 1]) throw sharesTime(index);

    // Given rising times, mediabunny decodes each group of pictures once, and keeps at most four frames waiting.
    const samples = sink.samplesAtTimestamps(wanted.map(([index]) => packetTimes[index]));
    // Ending the iterator closes those frames and the decoder, and wakes a pending `next`.
    const stopListening = signal && onAbort(signal, () => void samples.return());
    const reader = new FrameReader(look);
    let done = 0;
    try {
      for (const [index, itsPositions] of wanted) {
        const failed = (cause: unknown) => Promise.reject(unreadableFile(cause, `frame ${index} could not be decoded`));
        const frame = await nextFrame(samples).catch((cause) => (signal?.aborted ? undefined : failed(cause)));
        try {
          signal?.throwIfAborted();
          if (!frame) throw withoutKeyFrame(index);
          if (Math.abs(frame.timestamp - 1e6 * packetTimes[index]) > SLACK_MICROSECONDS) throw skipped(index);
          let picture: Promise<Picture> | undefined;
          for (const position of itsPositions) {
            const itsName = `${name}[${position}]`;
            const load = (yuv: YuvOptions) => (picture ??= reader.picture(itsName, frame, yuv).catch(failed));
            await visit({ name: itsName, picture: load }, position);
            await unlessAborted(signal, async () => onProgress?.(++done, positions.length));
          }
        } finally {
          frame?.close();
        }
      }
    } finally {
      stopListening?.();
      await samples.return();
    }
  }

  /** The index of each frame that is needed, rising, with the positions that it has in the clip. */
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

async function nextFrame(samples: AsyncIterator<VideoSample | null, void>): Promise<VideoFrame | undefined> {
  const { value: sample } = await samples.next();
  try {
    return sample ? sample.toVideoFrame() : undefined;
  } finally {
    if (sample) sample.close();
  }
}

/** mediabunny finds frames by their time, and would give the later one. */
function sharesTime(index: number): TensorprepError {
  const message = `frame ${index} has the same time as the next, so it cannot be picked; leave it out, or encode the file anew`;
  return new TensorprepError('unsupported', message);
}

function withoutKeyFrame(index: number): TensorprepError {
  const message = `frame ${index} has no key frame before it that this browser can start from; encode the file anew`;
  return new TensorprepError('unsupported', message);
}

/** mediabunny answers with a neighbour, which would pass unnoticed. */
function skipped(index: number): TensorprepError {
  return new TensorprepError('decode', `frame ${index} could not be decoded: this browser's decoder left it out`);
}
