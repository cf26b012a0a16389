import type { InputTrack } from 'mediabunny';
import type { Patch } from '../bytes.js';

/** The position of a chroma sample relative to its luma samples, as the crate's `ChromaSiting`. */
export type Siting = 'center' | 'left' | 'top-left';

/** The part of a track that is meant to be played, in seconds. */
export interface PlayedRange {
  start: number;
  end: number;
  /** Where playback resumes after `end`. In concatenated MP3s, the first file's padding lies between the two. */
  resume?: number;
}

/** What FFmpeg takes from a container's headers, and mediabunny 1.66 does not report. */
export interface ContainerInfo {
  /** The minimum size in bytes that the headers imply. A smaller file is truncated. */
  declaredSize: number;
  /** Whether a second file follows the first. mediabunny would ignore it. */
  isConcatenated?: boolean;
  /** Byte patches that make mediabunny read the file as FFmpeg does. */
  patches?: Patch[];
  /** Where to end the file for mediabunny, if it would take a trailing tag for part of the last packet. */
  end?: number;
  playedRange?(track: InputTrack): Promise<PlayedRange | undefined>;
  /** The encoder padding at the end of an audio track's last packet, in seconds. */
  padding?(track: InputTrack): Promise<number>;
  siting?(track: InputTrack): Promise<Siting | undefined>;
}
