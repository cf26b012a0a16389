// Scans the frames of raw AAC (ADTS), which may be several concatenated files.
import { TensorprepError } from '../../runtime/error.js';
import type { FileBytes } from '../bytes.js';
import { id3TagLength } from './mp3.js';
import type { ContainerInfo } from './types.js';

/** The bits of a header's first four bytes for its sync word and layer, and for its rate and channels. */
const MASKS = { sync: 0xfff60000, format: 0x3dc0 };
const SYNC = 0xfff00000 | 0;
const HEADER_BYTES = 7;

/** Refuses a change of sample rate or channels, at which mediabunny 1.66 would silently end the track. */
export async function readAdts(file: FileBytes): Promise<ContainerInfo> {
  let format: number | undefined;
  for (let at = 0, length = 1; length > 0 && at + 10 <= file.size; at += length) {
    const bytes = await file.read(at, 10);
    const header = bytes.getUint32(0);
    const isFrame = (header & MASKS.sync) === SYNC;
    if (isFrame && (format ??= header & MASKS.format) !== (header & MASKS.format)) {
      const message = "file's sound changes its rate or its channels, as in files that were joined byte by byte";
      throw new TensorprepError('unsupported', `${message}; read each alone, or join them with ffmpeg`);
    }
    length = isFrame ? Math.max(HEADER_BYTES, (bytes.getUint32(2) >> 5) & 0x1fff) : id3TagLength(bytes);
  }
  return { declaredSize: 0 };
}
