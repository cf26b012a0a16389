// The size, colour tags and orientation of a track's frames, merged from its container and its bitstream.
import type { InputVideoTrack } from 'mediabunny';
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import type { ColorTags } from '../sources/picture.js';
import { MATRIX_CODES, type Retagged, type StreamHeader } from './codecs/types.js';
import type { ContainerInfo, Siting } from './headers/types.js';

export interface FrameFormat {
  /** The coded size of a frame, before rotation. */
  stored: Size;
  hasSquarePixels: boolean;
  bitDepth: number;
  /** WebCodecs does not report this for each frame, so one value applies to all. */
  isInterlaced?: boolean;
  tags: ColorTags;
  /** The H.273 code point of the matrix, if it is one that we do not support. */
  otherMatrix?: number;
  /**
   * Whether the bitstream that the decoder gets names the matrix. A decoder that outputs RGB looks for it only there.
   */
  isMatrixInStream: boolean;
  retagged?: Retagged;
  siting: Siting;
  /** The rotation, in clockwise quarter turns. */
  turns: number;
  flip: boolean;
}

export async function readFrameFormat(
  track: InputVideoTrack,
  headers: ContainerInfo,
  stream: StreamHeader,
): Promise<FrameFormat> {
  // Chromium 156 and WebKitGTK 2.50 return the wrong region of such a frame.
  if (stream.cropsTopLeft) {
    const message = "file's stream crops its frames at the left or the top, which browsers get wrong";
    throw new TensorprepError('unsupported', `${message}; encode it anew with ffmpeg`);
  }
  const container = await track.getColorSpace();
  const codes: Record<string, number | undefined> = MATRIX_CODES;
  const code = stream.matrix ?? codes[container.matrix ?? ''] ?? MATRIX_CODES.smpte170m;
  const matrix = Object.keys(codes).find((name) => codes[name] === code) as VideoMatrixCoefficients | undefined;
  const fullRange = stream.fullRange ?? container.fullRange ?? false;
  const aspect = await track.getPixelAspectRatio();
  return {
    stored: { width: await track.getCodedWidth(), height: await track.getCodedHeight() },
    hasSquarePixels: aspect.num === aspect.den,
    bitDepth: stream.bitDepth,
    isInterlaced: stream.isInterlaced,
    tags: { matrix: matrix ?? 'smpte170m', fullRange, transfer: null },
    otherMatrix: matrix ? undefined : code,
    isMatrixInStream: Boolean(stream.retag || (stream.matrix ?? container.matrix)),
    retagged: stream.retag?.(code, fullRange),
    // FFmpeg uses the container's value only if the bitstream has none.
    siting: stream.siting ?? (await headers.siting?.(track)) ?? 'center',
    turns: (await track.getRotation()) / 90,
    flip: await track.getFlip(),
  };
}
