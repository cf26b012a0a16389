// mediabunny reads whatever part of a file is there, and plays all of a track. To tell a file that is cut off, and to give
// the frames, samples and colours that FFmpeg does, a few fields are read from the headers here.
import { MATROSKA, MP3, MP4, OGG, QTFF, WAVE, WEBM, type Input, type InputFormat } from 'mediabunny';
import { TensorprepError } from '../../runtime/error.js';
import type { FileBytes } from '../bytes.js';
import { readMatroska } from './matroska.js';
import { readMp4 } from './mp4.js';
import { readMp3, readOgg, readWav } from './sound.js';
import type { Headers } from './types.js';

const READERS = new Map<InputFormat, (file: FileBytes) => Promise<Headers>>([
  [MP4, readMp4],
  [QTFF, readMp4],
  [WEBM, readMatroska],
  [MATROSKA, readMatroska],
  [WAVE, readWav],
  [MP3, readMp3],
  [OGG, readOgg],
]);

/** Refuses a file that is shorter than it says. */
export async function readHeaders(file: FileBytes, input: Input): Promise<Headers> {
  const headers = (await READERS.get(await input.getFormat())?.(file)) ?? { declaredSize: 0 };
  checkWhole(file.size, headers.declaredSize, 'bytes');
  return headers;
}

export function checkWhole(has: number, declared: number, unit: string): void {
  if (has >= declared) return;
  throw new TensorprepError('decode', `file is cut off: it has ${has} ${unit}, but should have at least ${declared}`);
}
