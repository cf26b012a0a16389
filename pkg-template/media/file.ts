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
import { onAbort } from '../runtime/abort.js';
import { TensorprepError, causedBy } from '../runtime/error.js';
import { FileBytes, type Patch } from './bytes.js';
import { readHeaders } from './headers/index.js';
import type { ContainerInfo } from './headers/types.js';

/** All of mediabunny's but HLS, whose playlists would have us fetch other files. */
const FORMATS = [MP4, QTFF, MATROSKA, WEBM, WAVE, OGG, FLAC, MP3, ADTS, MPEG_TS];

/** Opens a file for `use`. If that succeeds, the input is the caller's to dispose. */
export async function openFile<T>(
  file: Blob | Uint8Array | ArrayBuffer | string | URL,
  signal: AbortSignal | undefined,
  use: (input: Input, headers: ContainerInfo, bytes: FileBytes) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const bytes = await FileBytes.of(file, signal);
  const inputOf = (patches?: Patch[], end?: number) =>
    new Input({ source: bytes.source(patches, end), formats: FORMATS });
  let input = inputOf();
  // Disposing cancels requests, closes decoders and their samples, and rejects whatever is pending.
  const stopListening = signal && onAbort(signal, () => input.dispose());
  try {
    signal?.throwIfAborted();
    if (bytes.size === 0) throw new TensorprepError('decode', 'file is empty');
    const result = await bytes.whileReading(signal, async () => {
      const headers = await readHeaders(bytes, input);
      signal?.throwIfAborted();
      if (headers.patches?.length || headers.end) {
        input.dispose();
        input = inputOf(headers.patches, headers.end);
      }
      return use(input, headers, bytes);
    });
    signal?.throwIfAborted();
    return result;
  } catch (cause) {
    input.dispose();
    signal?.throwIfAborted();
    throw unreadableFile(cause);
  } finally {
    stopListening?.();
  }
}

/** Our error for whatever went wrong in reading a file. */
export function unreadableFile(cause: unknown, failure = 'file could not be read'): TensorprepError {
  if (cause instanceof TensorprepError) return cause;
  if (!(cause instanceof UnsupportedInputFormatError)) return causedBy(cause, 'decode', failure);
  const formats = 'MP4, MOV, WebM, Matroska, MPEG-TS, WAV, FLAC, MP3, Ogg or AAC';
  return new TensorprepError('decode', `file is not of a format that can be read, which are ${formats}`, { cause });
}

/** The first of some tracks, as PyAV's `decode(video=0)` takes it. It must be in a codec that can be decoded here. */
export async function firstTrack<T extends InputTrack>(
  input: Input,
  kind: 'video' | 'audio',
  [track]: T[],
): Promise<T> {
  if (!track) {
    const format = await input.getFormat();
    // For these two formats, mediabunny 1.66 lists only the tracks whose codec it knows.
    const unless = format === OGG || format === MPEG_TS ? ', or has it in a codec that cannot be read' : '';
    throw new TensorprepError('decode', `file has no ${kind} track${unless}`);
  }
  if (await track.canDecode()) return track;
  const codec = (await track.getCodecParameterString()) ?? (await track.getInternalCodecId());
  const message = `file has ${kind} in the codec '${String(codec).slice(0, 60)}'`;
  throw new TensorprepError('unsupported', `${message}, ${await missingDecoder(kind, track)}`);
}

/** Why a track cannot be decoded here, and what to do about it. */
async function missingDecoder(kind: 'video' | 'audio', track: InputTrack): Promise<string> {
  const [decoder, advice] = kind === 'video' ? ['VideoDecoder', 'H.264 or VP9'] : ['AudioDecoder', 'WAV'];
  if (decoder in globalThis) return `which this browser cannot decode; convert it to ${advice}`;
  // Deno and Bun give a version of Node too.
  const { process } = globalThis as { process?: { versions?: { node?: string } } };
  if (!process?.versions?.node) {
    return `which needs the ${decoder} of WebCodecs; that is only in browsers, and only over HTTPS or on localhost`;
  }
  // @mediabunny/server 1.64 decodes every codec that mediabunny 1.66 has a name for.
  if (!(await track.getCodec())) return `which mediabunny cannot decode; convert it to ${advice}`;
  return 'which needs a decoder; install @mediabunny/server, and call its registerMediabunnyServer() first';
}
