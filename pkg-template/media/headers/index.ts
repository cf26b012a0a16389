// mediabunny 1.66 reads a truncated file without complaint, and does not trim the end of a track. To detect truncation,
// and to give the same frames, samples and colours as FFmpeg, a few container fields are parsed here.
import { ADTS, FLAC, MATROSKA, MP3, MP4, OGG, QTFF, WAVE, WEBM, type Input, type InputFormat } from 'mediabunny';
import { TensorprepError } from '../../runtime/error.js';
import type { FileBytes } from '../bytes.js';
import { readAdts } from './adts.js';
import { readFlac } from './flac.js';
import { readMatroska } from './matroska.js';
import { readMp3 } from './mp3.js';
import { readMp4 } from './mp4.js';
import { readOgg } from './ogg.js';
import type { ContainerInfo } from './types.js';
import { readWav } from './wav.js';

const READERS = new Map<InputFormat, (file: FileBytes, input: Input) => Promise<ContainerInfo>>([
  [MP4, readMp4],
  [QTFF, readMp4],
  [WEBM, readMatroska],
  [MATROSKA, readMatroska],
  [WAVE, readWav],
  [FLAC, readFlac],
  [MP3, readMp3],
  [ADTS, readAdts],
  [OGG, readOgg],
]);

/** Refuses a file that is shorter than its headers declare, or that is several concatenated files. */
export async function readHeaders(file: FileBytes, input: Input): Promise<ContainerInfo> {
  const format = await input.getFormat();
  const headers = (await READERS.get(format)?.(file, input)) ?? { declaredSize: 0 };
  if (headers.isConcatenated) {
    const message = `file is several ${format.name} files in a row; read each alone, or join them with ffmpeg`;
    throw new TensorprepError('unsupported', message);
  }
  if (headers.declaredSize <= file.size) return headers;
  const message = `file is cut off: it has ${file.size} bytes, but should have at least ${headers.declaredSize}`;
  throw new TensorprepError('decode', message);
}
