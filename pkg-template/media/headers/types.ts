import type { InputTrack } from 'mediabunny';

/** Where a chroma sample lies among its pixels, as `ChromaSiting` of the crate. */
export type Siting = 'center' | 'left' | 'top-left';

/** The seconds of a track that are meant to be played. */
export interface Span {
  start: number;
  end: number;
}

/** What FFmpeg takes from a container's headers, and mediabunny does not report. */
export interface Headers {
  /** The bytes that the file should have at least. */
  declaredSize: number;
  span?(track: InputTrack): Promise<Span | undefined>;
  siting?(track: InputTrack): Promise<Siting | undefined>;
}
