// Detects a truncated or concatenated FLAC file.
import { EncodedPacketSink, type Input } from 'mediabunny';
import { textOf, type FileBytes } from '../bytes.js';
import type { ContainerInfo } from './types.js';

/** The polynomial of the CRC-16 that ends each FLAC frame. */
const FLAC_CRC = 0x18005;

/**
 * FLAC stores no byte length, and a trimmed copy keeps its old sample count, so truncation shows only in the last
 * frame's CRC.
 */
export async function readFlac(file: FileBytes, input: Input): Promise<ContainerInfo> {
  const [track] = await input.getAudioTracks();
  const last = await new EncodedPacketSink(track).getPacket(Infinity);
  // A trailing ID3v1 or APE tag would be read as part of that frame.
  const endsInTag = /^TAG|APETAGEX/.test(textOf(await file.read(Math.max(0, file.size - 128), 128)));
  let remainder = 0;
  for (const byte of last?.data ?? []) {
    remainder ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) remainder = (remainder << 1) ^ (remainder & 0x8000 ? FLAC_CRC : 0);
  }
  // mediabunny 1.66 stops at the frame that a second file follows, and includes that file's start in it.
  const isConcatenated = remainder !== 0 && textOf(last!.data).includes('fLaC');
  return { declaredSize: last && (remainder === 0 || endsInTag) ? 0 : file.size + 1, isConcatenated };
}
