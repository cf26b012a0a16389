// The length of a FLAC file.
import { EncodedPacketSink, type Input } from 'mediabunny';
import { textOf, type FileBytes } from '../bytes.js';
import type { Headers } from './types.js';

/** The polynomial of the checksum that ends each block of FLAC. */
const FLAC_CRC = 0x18005;

/** FLAC records no size, and a trimmed copy keeps its old count of samples. So a cut shows only in the last block. */
export async function readFlac(file: FileBytes, input: Input): Promise<Headers> {
  const [track] = await input.getAudioTracks();
  const last = await new EncodedPacketSink(track).getPacket(Infinity);
  // A tag of ID3v1 or APE would pass for part of that block.
  const endsInTag = /^TAG|APETAGEX/.test(textOf(await file.read(Math.max(0, file.size - 128), 128)));
  let remainder = 0;
  for (const byte of last?.data ?? []) {
    remainder ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) remainder = (remainder << 1) ^ (remainder & 0x8000 ? FLAC_CRC : 0);
  }
  // mediabunny 1.66 stops in the block that another file follows.
  const isJoined = remainder !== 0 && textOf(last!.data).includes('fLaC');
  return { declaredSize: last && (remainder === 0 || endsInTag) ? 0 : file.size + 1, isJoined };
}
