// Opening a file and one of its tracks, with an error that says what is wrong with either.
import {
  ADTS,
  FLAC,
  Input,
  MATROSKA,
  MP3,
  MP4,
  MPEG_TS,
  OGG,
  QTFF,
  UnsupportedInputFormatError,
  WAVE,
  WEBM,
  type InputTrack,
} from 'mediabunny';
import { TensorprepError, causedBy } from '../runtime/error.js';
import { FileBytes } from './bytes.js';
import { readHeaders } from './headers/index.js';
import type { Headers } from './headers/types.js';

/** All of mediabunny's but HLS, whose playlists would have us fetch other files. */
const FORMATS = [MP4, QTFF, MATROSKA, WEBM, WAVE, OGG, FLAC, MP3, ADTS, MPEG_TS];

export interface MediaFile {
  /** It is the caller's to dispose. */
  input: Input;
  headers: Headers;
}

export async function openFile(file: Blob | string | URL, signal?: AbortSignal): Promise<MediaFile> {
  const bytes = await FileBytes.of(file, signal);
  const input = new Input({ source: bytes.source, formats: FORMATS });
  try {
    if (bytes.size === 0) throw new TensorprepError('decode', 'file is empty');
    return { input, headers: await readHeaders(bytes, input) };
  } catch (cause) {
    input.dispose();
    signal?.throwIfAborted();
    throw unreadableFile(cause);
  }
}

/** Our error for whatever went wrong in reading a file. */
export function unreadableFile(cause: unknown, failure = 'file could not be read'): TensorprepError {
  if (cause instanceof TensorprepError) return cause;
  if (!(cause instanceof UnsupportedInputFormatError)) return causedBy(cause, 'decode', failure);
  const formats = 'MP4, MOV, WebM, Matroska, MPEG-TS, WAV, FLAC, MP3, Ogg or AAC';
  return new TensorprepError('decode', `file is not of a format that can be read, which are ${formats}`, { cause });
}

/** Requires a track, in a codec that can be decoded here. */
export async function checkTrack<T extends InputTrack>(kind: 'video' | 'audio', track: T | null): Promise<T> {
  if (!track) throw new TensorprepError('decode', `file has no ${kind} track`);
  if (await track.canDecode()) return track;
  const codec = (await track.getCodecParameterString()) ?? (await track.getInternalCodecId());
  const [decoder, advice] = kind === 'video' ? ['VideoDecoder', 'H.264 or VP9'] : ['AudioDecoder', 'WAV'];
  const reason =
    decoder in globalThis
      ? `which this browser cannot decode; convert it to ${advice}`
      : `which needs the ${decoder} of WebCodecs; that is only in browsers, and only over HTTPS or on localhost`;
  throw new TensorprepError('unsupported', `file has ${kind} in the codec '${String(codec).slice(0, 60)}', ${reason}`);
}
