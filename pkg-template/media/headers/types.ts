import type { InputTrack } from 'mediabunny';
import type { Patch } from '../bytes.js';

/** Where a chroma sample lies among its pixels, as `ChromaSiting` of the crate. */
export type Siting = 'center' | 'left' | 'top-left';

/** The seconds of a track that are meant to be played. */
export interface Span {
  start: number;
  end: number;
  /** Where playing goes on after `end`, if the track has more. */
  resume?: number;
}

/** What FFmpeg takes from a container's headers, and mediabunny does not report. */
export interface Headers {
  /** The bytes that the file should have at least. */
  declaredSize: number;
  /** Whether another file follows the first, which mediabunny would leave out. */
  isJoined?: boolean;
  /** What makes mediabunny read the file as FFmpeg does. */
  patches?: Patch[];
  span?(track: InputTrack): Promise<Span | undefined>;
  /** The seconds at the end of a sound track's last packet that are not to be played. */
  padding?(track: InputTrack): Promise<number>;
  siting?(track: InputTrack): Promise<Siting | undefined>;
}
