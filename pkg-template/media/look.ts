// How a track's frames are to be read, from its container and its stream.
import type { InputVideoTrack } from 'mediabunny';
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import type { ColorTags } from '../sources/picture.js';
import { MATRIX_CODES, type Retagged, type StreamHeader } from './codecs/types.js';
import type { Headers, Siting } from './headers/types.js';

export interface Look {
  /** The size of a frame before it is turned. */
  stored: Size;
  hasSquarePixels: boolean;
  bitDepth: number;
  /** WebCodecs does not tell that of each frame, so it holds for them all. */
  isInterlaced?: boolean;
  tags: ColorTags;
  /** The number in H.273 of a matrix that is none of ours. */
  otherMatrix?: number;
  /** Whether the matrix is in the stream as the decoder gets it, where a decoder that converts to RGB looks for it. */
  isMatrixInStream: boolean;
  retagged?: Retagged;
  siting: Siting;
  turns: number;
  flip: boolean;
}

export async function readLook(track: InputVideoTrack, headers: Headers, stream: StreamHeader): Promise<Look> {
  // Chromium 156 and WebKitGTK 2.50 give another part of the picture.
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
    // FFmpeg goes by the container only where the stream does not say.
    siting: stream.siting ?? (await headers.siting?.(track)) ?? 'center',
    turns: (await track.getRotation()) / 90,
    flip: await track.getFlip(),
  };
}
