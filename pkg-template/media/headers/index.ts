// mediabunny reads whatever part of a file is there, and plays all of a track. To tell a file that is cut off, and to give
// the frames, samples and colours that FFmpeg does, a few fields are read from the headers here.
import { ADTS, FLAC, MATROSKA, MP3, MP4, OGG, QTFF, WAVE, WEBM, type Input, type InputFormat } from 'mediabunny';
import { TensorprepError } from '../../runtime/error.js';
import type { FileBytes } from '../bytes.js';
import { readAdts } from './adts.js';
import { readFlac } from './flac.js';
import { readMatroska } from './matroska.js';
import { readMp3 } from './mp3.js';
import { readMp4 } from './mp4.js';
import { readOgg } from './ogg.js';
import type { Headers } from './types.js';
import { readWav } from './wav.js';

const READERS = new Map<InputFormat, (file: FileBytes, input: Input) => Promise<Headers>>([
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

/** Refuses a file that is shorter than it says, or of which only a part would be read. */
export async function readHeaders(file: FileBytes, input: Input): Promise<Headers> {
  const format = await input.getFormat();
  const headers = (await READERS.get(format)?.(file, input)) ?? { declaredSize: 0 };
  if (headers.isJoined) {
    const message = `file is several ${format.name} files in a row; read each alone, or join them with ffmpeg`;
    throw new TensorprepError('unsupported', message);
  }
  if (headers.declaredSize <= file.size) return headers;
  const message = `file is cut off: it has ${file.size} bytes, but should have at least ${headers.declaredSize}`;
  throw new TensorprepError('decode', message);
}
