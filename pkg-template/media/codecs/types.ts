import type { Siting } from '../headers/types.js';

/** The numbers of matrices in ITU-T H.273, which all codecs but VP9 write as they are. */
export const MATRIX_CODES = { rgb: 0, bt709: 1, bt470bg: 5, smpte170m: 6, 'bt2020-ncl': 9 } as const;
/** Its number for primaries, a transfer or a matrix that are not known. */
export const UNSPECIFIED = 2;

/** What a video stream says of itself, and mediabunny does not report. What it does not say is left out. */
export interface StreamHeader {
  bitDepth: number;
  /** A number of H.273. FFmpeg prefers this and `fullRange` to the container's tags. */
  matrix?: number;
  fullRange?: boolean;
  siting?: Siting;
  /** Whether columns or rows are cropped from the left or the top of the coded picture. */
  cropsTopLeft?: boolean;
  /** Whether it is 4:2:0 in two fields, each with its own rows of chroma. */
  isInterlaced?: boolean;
  reordering?: Reordering;
  /** Gives the stream again, with `matrix` and `fullRange` wherever it has no tag, and with square pixels. */
  retag?(matrix: number, fullRange: boolean): Retagged;
}

/** For a stream whose frames may be shown in another order than they are decoded in. */
export interface Reordering {
  /** Whether the stream says that they are, where others only do not rule it out. */
  isDeclared: boolean;
  isBFrame(packet: Uint8Array): boolean;
}

export interface Retagged {
  /** That of the decoder's config. */
  description?: Uint8Array;
  keyPacket(packet: Uint8Array): Uint8Array;
}
