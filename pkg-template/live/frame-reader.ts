// Chooses how a source's frames are read. No reader holds a frame between two reads, so none can grow old.
import { TensorprepError, classOf } from '../runtime/error.js';
import { ENDED, type Reader } from './reader.js';
import { hasEnded, hasTrackProcessor, processTrack, trackOf } from './tracks.js';
import { VideoReader } from './video-reader.js';

export interface FrameReader extends Reader<VideoFrame> {
  /** How many frames of the source have been skipped. */
  readonly dropped: number;
}

/** Checks a source, and gives the function that opens it. `accepted` words the error for a wrong one. */
export function frameOpener(source: unknown, accepted: string): () => FrameReader {
  const track = classOf(source) === 'HTMLVideoElement' ? undefined : trackOf(source, 'video', accepted);
  if (track && hasTrackProcessor()) return () => (hasEnded(track) ? ENDED : readTrack(track));
  if (typeof VideoFrame === 'undefined' || !globalThis.HTMLVideoElement?.prototype.requestVideoFrameCallback) {
    const needs = 'a page with VideoFrame and requestVideoFrameCallback';
    throw new TensorprepError('unsupported', `source can only be read in ${needs}; in a worker, use sendFrames`);
  }
  return () => (track ? VideoReader.playing(track) : new VideoReader(source as HTMLVideoElement));
}

function readTrack(track: MediaStreamTrack): FrameReader {
  const processor = processTrack<VideoFrame>(track, 1);
  const frames = processor.readable.getReader();
  return {
    get dropped() {
      return processor.discardedFrames;
    },
    read: async () => (await frames.read()).value,
    close: () => void frames.cancel(),
  };
}
