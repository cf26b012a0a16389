// Reads the declared size of a WAV file. A program that streams one writes a placeholder size.
import { textOf, type FileBytes } from '../bytes.js';
import type { ContainerInfo } from './types.js';

/** Placeholders are 0, or about a gigabyte or more: 999,999,999, 2,000,000,000 and 2 or 4 GiB are all in use. */
const PLACEHOLDER_SIZE = 999_000_000;
/** The chunk size that mediabunny 1.66 reads as "to the end of the file". */
const UNKNOWN = Uint8Array.of(255, 255, 255, 255);

export async function readWav(file: FileBytes): Promise<ContainerInfo> {
  const header = await file.read(0, 28);
  if (textOf(header).startsWith('RF64')) return { declaredSize: Number(header.getBigUint64(20, true)) };
  const isLittleEndian = !textOf(header).startsWith('RIFX');
  const riffSize = header.getUint32(4, isLittleEndian);
  const data = await findData(file, isLittleEndian);
  if (!data) return { declaredSize: file.size + 1 };

  const idAt = async (start: number) => textOf(await file.read(start, 4));
  const end = data.start + data.size;
  if (data.size === 0 && (await idAt(end)) !== 'LIST') {
    return { declaredSize: 0, patches: [4, data.start - 4].map((start) => ({ start, bytes: UNKNOWN })) };
  }
  return {
    // The RIFF size should exclude the first 8 bytes, but some programs count them.
    declaredSize: Math.max(riffSize, data.size) < PLACEHOLDER_SIZE ? Math.min(riffSize, end) : 0,
    isConcatenated: [await idAt(end), await idAt(riffSize + 8)].includes('RIFF'),
    // FFmpeg ignores a RIFF size that is too small.
    patches: riffSize + 8 < end ? [{ start: 4, bytes: UNKNOWN }] : [],
  };
}

/** The offset and the declared size of the `data` chunk. */
async function findData(file: FileBytes, isLittleEndian: boolean) {
  for (let at = 12; at + 8 <= file.size;) {
    const chunk = await file.read(at, 8);
    const [start, size] = [at + 8, chunk.getUint32(4, isLittleEndian)];
    if (textOf(chunk).startsWith('data')) return { start, size };
    at = start + size + (size % 2);
  }
}
