import type { Siting } from '../headers/types.js';

/** The MatrixCoefficients code points of ITU-T H.273, which every codec here but VP8 and VP9 stores directly. */
export const MATRIX_CODES = { rgb: 0, bt709: 1, bt470bg: 5, smpte170m: 6, 'bt2020-ncl': 9 } as const;
/** H.273's code point for unspecified primaries, transfer or matrix. */
export const UNSPECIFIED = 2;

/**
 * Properties in the bitstream that mediabunny 1.66 does not report. Those that the stream does not give are undefined.
 */
export interface StreamHeader {
  bitDepth: number;
  /** An H.273 code point. FFmpeg prefers this and `fullRange` to the container's tags. */
  matrix?: number;
  fullRange?: boolean;
  siting?: Siting;
  /** Whether columns or rows are cropped from the left or the top of the coded picture. */
  cropsTopLeft?: boolean;
  /** Whether it is interlaced 4:2:0, in which each field has its own chroma rows. */
  isInterlaced?: boolean;
  reordering?: Reordering;
  /** Rewrites the stream's headers to have square pixels, and `matrix` and `fullRange` where they are unspecified. */
  retag?(matrix: number, fullRange: boolean): Retagged;
}

/** For a stream whose presentation order may differ from its decode order. */
export interface Reordering {
  /** Whether the stream declares reordering, as opposed to only not ruling it out. */
  isDeclared: boolean;
  isBFrame(packet: Uint8Array): boolean;
}

/** A stream with rewritten colour tags. */
export interface Retagged {
  /** The new `description` for the `VideoDecoderConfig`. */
  description?: Uint8Array;
  /** Rewrites the headers inside a key packet. */
  keyPacket(packet: Uint8Array): Uint8Array;
}
