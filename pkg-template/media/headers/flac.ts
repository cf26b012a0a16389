// Detects a truncated or concatenated FLAC file, and the tags that follow its last frame.
import { EncodedPacketSink, type Input } from 'mediabunny';
import { textOf, type FileBytes } from '../bytes.js';
import type { ContainerInfo } from './types.js';

/** The polynomial of the CRC-16 that ends each FLAC frame. */
const FLAC_CRC = 0x18005;
const ID3V1_BYTES = 128;
/** The length of an APE tag's footer and of its optional header, and byte offsets in them. `size` omits the header. */
const APE = { bytes: 32, size: 12, flags: 20 };

/**
 * FLAC stores no byte length, and a trimmed copy keeps its old sample count, so truncation shows only in the last
 * frame's CRC.
 */
export async function readFlac(file: FileBytes, input: Input): Promise<ContainerInfo> {
  const [track] = await input.getAudioTracks();
  const last = await new EncodedPacketSink(track).getPacket(Infinity);
  let remainder = 0;
  for (const byte of last?.data ?? []) {
    remainder ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) remainder = (remainder << 1) ^ (remainder & 0x8000 ? FLAC_CRC : 0);
  }
  // mediabunny 1.66 stops at the frame that a second file follows, and includes that file's start in it.
  const isConcatenated = remainder !== 0 && textOf(last!.data).includes('fLaC');
  // It does the same with a trailing tag, and @mediabunny/server 1.64 then fails to decode the frame.
  const tags = remainder === 0 ? file.size : await startOfTags(file);
  const end = tags < file.size ? tags : undefined;
  return { declaredSize: last && (remainder === 0 || end) ? 0 : file.size + 1, isConcatenated, end };
}

/** A file may end in an APE tag, an ID3v1 tag, or both in that order. Without either, this is its size. */
async function startOfTags(file: FileBytes): Promise<number> {
  const before = (end: number, length: number) => file.read(Math.max(0, end - length), length);
  const end = file.size - (textOf(await before(file.size, ID3V1_BYTES)).startsWith('TAG') ? ID3V1_BYTES : 0);
  const footer = await before(end, APE.bytes);
  if (!textOf(footer).startsWith('APETAGEX')) return end;
  const hasHeader = footer.getInt32(APE.flags, true) < 0;
  return Math.max(0, end - footer.getUint32(APE.size, true) - (hasHeader ? APE.bytes : 0));
}
