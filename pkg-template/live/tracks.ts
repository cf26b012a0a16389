// Finding a stream's track, and reading it where the browser has `MediaStreamTrackProcessor`.
import { isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';

/** `MediaStreamTrackProcessor`, which TypeScript's `dom` lacks. Older ones do not count their frames. */
export interface TrackProcessor<T> {
  readonly readable: ReadableStream<T>;
  /** All that the track has delivered, and those that a full queue pushed out. */
  readonly totalFrames: number;
  readonly discardedFrames: number;
}

declare const MediaStreamTrackProcessor: {
  prototype: object;
  new <T>(init: { track: MediaStreamTrack; maxBufferSize: number }): TrackProcessor<T>;
};

export function hasTrackProcessor(): boolean {
  return typeof MediaStreamTrackProcessor !== 'undefined' && 'totalFrames' in MediaStreamTrackProcessor.prototype;
}

/** Its queue is filled off the page's thread, and keeps the newest `maxBufferSize` frames or blocks. */
export function processTrack<T>(track: MediaStreamTrack, maxBufferSize: number): TrackProcessor<T> {
  return new MediaStreamTrackProcessor<T>({ track, maxBufferSize });
}

/** The track itself, or a stream's first one that is live. `accepted` words the error for any other value. */
export function trackOf(source: unknown, kind: 'video' | 'audio', accepted: string): MediaStreamTrack {
  // By their members, since a canvas's stream and track, among others, are subclasses.
  if (!isObject(source) || !('getTracks' in source || 'getSettings' in source))
    throw mustBe('source', accepted, source);
  const media = source as unknown as MediaStream | MediaStreamTrack;
  const all = 'getTracks' in media ? media.getTracks() : [media];
  const tracks = all.filter((track) => track.kind === kind);
  if (tracks.length === 0) throw new TensorprepError('invalid-argument', `source has no ${kind} track`);
  return tracks.find((track) => !hasEnded(track)) ?? tracks[0];
}

/** A track fires no event when its owner stops it, so readers poll this. */
export function hasEnded(track: MediaStreamTrack): boolean {
  return track.readyState === 'ended';
}

export const POLL_MS = 100;
