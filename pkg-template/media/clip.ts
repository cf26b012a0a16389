// Decoding the frames of a clip.
import { VideoSampleSink, type InputVideoTrack } from 'mediabunny';
import { onAbort } from '../runtime/abort.js';
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { LazyClip, type ReadFrames, type Visit } from '../sources/lazy-clip.js';
import type { Picture } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';
import { unreadableFile } from './file.js';
import { FrameReader, type Look } from './frame.js';
import type { DecodeOptions, Picked } from './pick.js';
import type { Timeline } from './timeline.js';

/** How far a decoder's rounding may move a frame's time. */
const SLACK_MICROSECONDS = 100;

/** A video track, as its clips see it. */
export interface Footage extends Timeline {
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
  readonly #footage: Footage;
  readonly #picked: Picked;
  readonly #options: DecodeOptions;

  constructor(footage: Footage, picked: Picked, options: DecodeOptions) {
    super();
    this.length = picked.length;
    this.size = { ...footage.size };
    this.fps = picked.step && footage.fps / picked.step;
    this.#footage = footage;
    this.#picked = picked;
    this.#options = options;
  }

  async open<T>(use: (read: ReadFrames) => Promise<T>): Promise<T> {
    this.#options.signal?.throwIfAborted();
    return this.#footage.keepOpen(() => use((name, positions, visit) => this.#read(name, positions, visit)));
  }

  async #read(name: string, positions: readonly number[], visit: Visit): Promise<void> {
    const { signal, onProgress } = this.#options;
    const { track, packetTimes, look } = this.#footage;
    signal?.throwIfAborted();
    const wanted = this.#inFileOrder(positions);
    // Given rising times, mediabunny decodes each group of pictures once, and keeps at most four frames waiting.
    const samples = new VideoSampleSink(track).samplesAtTimestamps(wanted.map(([index]) => packetTimes[index]));
    // Ending the iterator closes those frames and the decoder, and wakes a pending `next`.
    const stopListening = signal && onAbort(signal, () => void samples.return());
    const reader = new FrameReader(look);
    let done = 0;
    try {
      for (const [index, itsPositions] of wanted) {
        const failed = (cause: unknown) => Promise.reject(unreadableFile(cause, `frame ${index} could not be decoded`));
        const { value: sample } = await samples.next().catch(failed);
        const frame = sample?.toVideoFrame();
        sample?.close();
        try {
          signal?.throwIfAborted();
          if (!frame) throw withoutKeyFrame(index);
          if (Math.abs(frame.timestamp - 1e6 * packetTimes[index]) > SLACK_MICROSECONDS) throw skipped(index);
          let picture: Promise<Picture> | undefined;
          for (const position of itsPositions) {
            const itsName = `${name}[${position}]`;
            const load = (yuv: YuvOptions) => (picture ??= reader.picture(itsName, frame, yuv).catch(failed));
            await visit({ name: itsName, picture: load }, position);
            await onProgress?.(++done, positions.length);
            signal?.throwIfAborted();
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

function withoutKeyFrame(index: number): TensorprepError {
  const message = `frame ${index} has no key frame before it that this browser can start from; encode the file anew`;
  return new TensorprepError('unsupported', message);
}

/** mediabunny answers with a neighbour, which would pass unnoticed. */
function skipped(index: number): TensorprepError {
  return new TensorprepError('decode', `frame ${index} could not be decoded: this browser's decoder left it out`);
}
