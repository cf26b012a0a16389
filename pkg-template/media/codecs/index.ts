// Reads the headers inside a video bitstream, which FFmpeg obeys and browsers do not always.
import { EncodedPacketSink, type InputVideoTrack } from 'mediabunny';
import { readAv1 } from './av1.js';
import { readH264 } from './h264.js';
import { readH265 } from './h265.js';
import { MATRIX_CODES, type StreamHeader } from './types.js';
import { readVp9 } from './vp9.js';

export async function readStreamHeader(track: InputVideoTrack): Promise<StreamHeader> {
  const config = (await track.getDecoderConfig())!;
  const description = config.description as Uint8Array | undefined;
  const firstPacket = async () => (await new EncodedPacketSink(track).getFirstKeyPacket())?.data ?? new Uint8Array();
  const readers: Record<string, (() => Promise<StreamHeader | undefined>) | undefined> = {
    avc: () => readH264(description, firstPacket),
    hevc: () => readH265(description, firstPacket),
    // VP8 has only BT.601 in limited range, and FFmpeg ignores a container that says otherwise.
    vp8: async () => ({ bitDepth: 8, matrix: MATRIX_CODES.bt470bg, fullRange: false }),
    vp9: async () => readVp9(await firstPacket()),
    av1: async () => readAv1(await firstPacket(), config.codec),
  };
  return (await readers[(await track.getCodec()) ?? '']?.()) ?? { bitDepth: 8 };
}
