// The length of a WAV, an MP3 or an Ogg file, and where the padding that its encoder added begins.
import type { InputTrack } from 'mediabunny';
import type { FileBytes } from '../bytes.js';
import type { Headers } from './types.js';

/** Programs that write a WAV to a pipe cannot know its size, and declare one of about 2 or 4 GiB. */
const UNKNOWN_WAV_SIZE = 0x7f000000;
/** An MP3 decoder's output lags by this many samples, which takes them from the padding. */
const MP3_DECODER_DELAY = 529;
/** No Ogg page is longer. */
const OGG_PAGE_BYTES = 65_307;

/** One character for each byte, so that a position in the text is one in the bytes. */
const textOf = (view: DataView) => new TextDecoder('latin1').decode(view);

export async function readWav(file: FileBytes): Promise<Headers> {
  const header = await file.read(0, 8);
  // It should leave out these 8 bytes, but some programs count them.
  const size = header.getUint32(4, !textOf(header).startsWith('RIFX'));
  return { declaredSize: size < UNKNOWN_WAV_SIZE ? size : 0 };
}

/** Reads the first frame that LAME and FFmpeg write, which has all of Xing's fields and then LAME's. */
export async function readMp3(file: FileBytes): Promise<Headers> {
  const tag = await file.read(0, 10);
  const tagBytes = () => [6, 7, 8, 9].reduce((size, at) => size * 128 + tag.getUint8(at), 0);
  const start = textOf(tag).startsWith('ID3') ? 10 + tagBytes() : 0;
  const frame = await file.read(start, 192);
  const at = textOf(frame).search(/(Xing|Info).{116}(LAME|Lav[cf]).{20}/s);
  if (at < 0) return { declaredSize: 0 };
  const padding = Math.max(0, (frame.getUint16(at + 142) & 0xfff) - MP3_DECODER_DELAY);
  const span = async (track: InputTrack) => {
    const sampleRate = track.isAudioTrack() ? await track.getSampleRate() : Infinity;
    return { start: 0, end: ((await track.getDurationFromMetadata()) ?? Infinity) - padding / sampleRate };
  };
  // Some encoders count the tag in the stream's bytes, so it is not added.
  return { declaredSize: frame.getUint32(at + 12), span };
}

/** Reads the last page, which counts the samples that are meant to be played. */
export async function readOgg(file: FileBytes): Promise<Headers> {
  const start = Math.max(0, file.size - OGG_PAGE_BYTES);
  const tail = await file.read(start, OGG_PAGE_BYTES);
  const at = textOf(tail).lastIndexOf('OggS\0');
  if (at < 0) return { declaredSize: 0 };
  const bytes = new Uint8Array(tail.buffer, at);
  const segments = bytes[26] ?? 0;
  const pageBytes = bytes.subarray(27, 27 + segments).reduce((total, length) => total + length, 27 + segments);
  const span = async (track: InputTrack) => {
    // Opus counts the samples that its decoder skips at the start, and those lie before 0.
    const skipped = (await track.getCodec()) === 'opus' ? Math.min(0, await track.getFirstTimestamp()) : 0;
    return { start: 0, end: Number(tail.getBigUint64(at + 6, true)) / (await track.getTimeResolution()) + skipped };
  };
  return { declaredSize: start + at + pageBytes, span };
}
