// The length of a WAV, a FLAC, an MP3 or an Ogg file, and where the padding that its encoder added begins.
import { EncodedPacketSink, type Input, type InputTrack } from 'mediabunny';
import { TensorprepError } from '../../runtime/error.js';
import { textOf, type FileBytes } from '../bytes.js';
import type { Headers } from './types.js';

/** Programs that write a WAV to a pipe cannot know its size, and declare one of about 2 or 4 GiB. */
const UNKNOWN_WAV_SIZE = 0x7f000000;

/** The polynomial of the checksum that ends each block of FLAC. */
const FLAC_CRC = 0x18005;

/** An MP3 decoder's output lags by this many samples, which takes them from the padding. */
const MP3_DECODER_DELAY = 529;
/** Xing's header with all of its fields, which takes 120 bytes, and then LAME's as far as its padding. */
const LAME_HEADER = /(Xing|Info).{116}(LAME|Lav[cf]).{20}/s;
/** Where two fields lie in that. */
const LAME = { streamBytes: 12, padding: 142 };

/** No Ogg page is longer. */
const OGG_PAGE_BYTES = 65_307;
/** Where the fields of an Ogg page lie. The length of each segment follows their number. */
const OGG = { flags: 5, samples: 6, stream: 14, segments: 26 };
const STARTS_STREAM = 2;

export async function readWav(file: FileBytes): Promise<Headers> {
  const header = await file.read(0, 28);
  if (textOf(header).startsWith('RF64')) return { declaredSize: Number(header.getBigUint64(20, true)) };
  // The size should leave out the first 8 bytes, but some programs count them.
  const size = header.getUint32(4, !textOf(header).startsWith('RIFX'));
  return { declaredSize: size < UNKNOWN_WAV_SIZE ? size : 0 };
}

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
  return { declaredSize: last && (remainder === 0 || endsInTag) ? 0 : file.size + 1 };
}

/** Reads the first frame that LAME and FFmpeg write, which follows any ID3 tag. */
export async function readMp3(file: FileBytes): Promise<Headers> {
  const tag = await file.read(0, 10);
  const tagBytes = () => [6, 7, 8, 9].reduce((size, at) => size * 128 + tag.getUint8(at), 0);
  const frame = await file.read(textOf(tag).startsWith('ID3') ? 10 + tagBytes() : 0, 192);
  const at = textOf(frame).search(LAME_HEADER);
  if (at < 0) return { declaredSize: 0 };
  const padding = Math.max(0, (frame.getUint16(at + LAME.padding) & 0xfff) - MP3_DECODER_DELAY);
  const span = async (track: InputTrack) => {
    const sampleRate = track.isAudioTrack() ? await track.getSampleRate() : Infinity;
    return { start: 0, end: ((await track.getDurationFromMetadata()) ?? Infinity) - padding / sampleRate };
  };
  // Some encoders count the tag in the stream's bytes, so it is not added.
  return { declaredSize: frame.getUint32(at + LAME.streamBytes), span };
}

/** Reads the last page, which counts the samples that are meant to be played. */
export async function readOgg(file: FileBytes): Promise<Headers> {
  const tailStart = Math.max(0, file.size - OGG_PAGE_BYTES);
  const at = textOf(await file.read(tailStart, OGG_PAGE_BYTES)).lastIndexOf('OggS\0');
  if (at < 0) return { declaredSize: 0 };
  const last = await readPage(file, tailStart + at);
  const span = async (track: InputTrack) => {
    const streams = [];
    for (let page = await readPage(file, 0); page.startsStream; page = await readPage(file, page.end)) {
      streams.push(page.stream);
    }
    if (!streams.includes(last.stream)) {
      throw new TensorprepError('unsupported', 'file is several Ogg files in a row; join them with ffmpeg');
    }
    // With several streams side by side, the last page may be another's.
    if (streams.length > 1) return undefined;
    return { start: 0, end: (last.samples - (await skippedByOpus(track))) / (await track.getTimeResolution()) };
  };
  return { declaredSize: last.end, span };
}

/** What lies past the end of the file reads as 0. */
async function readPage(file: FileBytes, start: number) {
  const bytes = new Uint8Array(OGG.segments + 256);
  bytes.set(new Uint8Array((await file.read(start, bytes.length)).buffer));
  const header = new DataView(bytes.buffer);
  const lengths = bytes.subarray(OGG.segments + 1).subarray(0, bytes[OGG.segments]);
  return {
    startsStream: Boolean(bytes[OGG.flags] & STARTS_STREAM),
    samples: Number(header.getBigUint64(OGG.samples, true)),
    stream: header.getUint32(OGG.stream, true),
    end: lengths.reduce((end, length) => end + length, start + OGG.segments + 1 + lengths.length),
  };
}

/** The samples that an Opus decoder drops at the start, which its pages count too. */
async function skippedByOpus(track: InputTrack): Promise<number> {
  const config = track.isAudioTrack() ? await track.getDecoderConfig() : null;
  if (config?.codec !== 'opus') return 0;
  const [low, high] = (config.description as Uint8Array).subarray(10);
  return low + 256 * high;
}
