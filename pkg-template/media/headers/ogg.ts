// The length of an Ogg file, and where the padding that its encoder added begins.
import { EncodedPacketSink, type InputTrack } from 'mediabunny';
import { textOf, type FileBytes } from '../bytes.js';
import type { Headers } from './types.js';

/** No Ogg page is longer. */
const OGG_PAGE_BYTES = 65_307;
/** Where the fields of an Ogg page lie. The length of each segment follows their number. */
const OGG = { flags: 5, samples: 6, stream: 14, segments: 26 };
const STARTS_STREAM = 2;
/** How far a second file is looked for. Past that, it shows only if its stream has another number. */
const SEARCHED_BYTES = 2 << 20;

/** Reads the last page, which counts the samples that are meant to be played. */
export async function readOgg(file: FileBytes): Promise<Headers> {
  const tailStart = Math.max(0, file.size - OGG_PAGE_BYTES);
  const at = textOf(await file.read(tailStart, OGG_PAGE_BYTES)).lastIndexOf('OggS\0');
  if (at < 0) return { declaredSize: 0 };
  const last = await readPage(file, tailStart + at);
  const { streams, startsAgain } = await readStreams(file);
  const padding = async (track: InputTrack) => {
    // With several streams side by side, the last page may be another's.
    const packet = streams.length === 1 && (await new EncodedPacketSink(track).getPacket(Infinity));
    const end = (last.samples - (await skippedByOpus(track))) / (await track.getTimeResolution());
    return packet ? Math.max(0, packet.timestamp + packet.duration - end) : 0;
  };
  const isJoined = startsAgain || (last.end <= file.size && !streams.includes(last.stream));
  return { declaredSize: last.end, isJoined, padding };
}

/** The numbers of the streams that the file starts with, and whether more start later, which may reuse them. */
async function readStreams(file: FileBytes): Promise<{ streams: number[]; startsAgain: boolean }> {
  const streams = [];
  for (let [at, index] = [0, 0]; at < Math.min(file.size, SEARCHED_BYTES); index++) {
    const page = await readPage(file, at);
    if (!page.isPage) break;
    if (page.startsStream && index > streams.length) return { streams, startsAgain: true };
    if (page.startsStream) streams.push(page.stream);
    at = page.end;
  }
  return { streams, startsAgain: false };
}

/** What lies past the end of the file reads as 0. */
async function readPage(file: FileBytes, start: number) {
  const bytes = new Uint8Array(OGG.segments + 256);
  bytes.set(new Uint8Array((await file.read(start, bytes.length)).buffer));
  const header = new DataView(bytes.buffer);
  const lengths = bytes.subarray(OGG.segments + 1).subarray(0, bytes[OGG.segments]);
  return {
    isPage: textOf(header).startsWith('OggS'),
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
