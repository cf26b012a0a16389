// Reads the declared size and the encoder padding of an Ogg file.
import { EncodedPacketSink, type InputTrack } from 'mediabunny';
import { textOf, type FileBytes } from '../bytes.js';
import type { ContainerInfo } from './types.js';

/** The maximum size of an Ogg page. */
const OGG_PAGE_BYTES = 65_307;
/** Byte offsets in a page header. `stream` is the serial number, and the segment table follows the segment count. */
const OGG = { flags: 5, granulePosition: 6, stream: 14, segments: 26 };
const BOS_FLAG = 2;
/** How far to search for a chained stream. Beyond this, one is detected only if it has another serial number. */
const SEARCHED_BYTES = 2 << 20;

/** Reads the last page, whose granule position gives the number of samples to play. */
export async function readOgg(file: FileBytes): Promise<ContainerInfo> {
  const tailStart = Math.max(0, file.size - OGG_PAGE_BYTES);
  const at = textOf(await file.read(tailStart, OGG_PAGE_BYTES)).lastIndexOf('OggS\0');
  if (at < 0) return { declaredSize: 0 };
  const last = await readPage(file, tailStart + at);
  const { streams, isChained } = await readStreams(file);
  const padding = async (track: InputTrack) => {
    // With several multiplexed streams, the last page may belong to another.
    const packet = streams.length === 1 && (await new EncodedPacketSink(track).getPacket(Infinity));
    const end = (last.granulePosition - (await opusPreSkip(track))) / (await track.getTimeResolution());
    return packet ? Math.max(0, packet.timestamp + packet.duration - end) : 0;
  };
  const isConcatenated = isChained || (last.end <= file.size && !streams.includes(last.stream));
  return { declaredSize: last.end, isConcatenated, padding };
}

/** The serial numbers of the first streams, and whether another stream begins later, which may reuse one of them. */
async function readStreams(file: FileBytes): Promise<{ streams: number[]; isChained: boolean }> {
  const streams = [];
  for (let [at, index] = [0, 0]; at < Math.min(file.size, SEARCHED_BYTES); index++) {
    const page = await readPage(file, at);
    if (!page.isPage) break;
    if (page.startsStream && index > streams.length) return { streams, isChained: true };
    if (page.startsStream) streams.push(page.stream);
    at = page.end;
  }
  return { streams, isChained: false };
}

/** What lies past the end of the file reads as 0. */
async function readPage(file: FileBytes, start: number) {
  const bytes = new Uint8Array(OGG.segments + 256);
  bytes.set(new Uint8Array((await file.read(start, bytes.length)).buffer));
  const header = new DataView(bytes.buffer);
  const lengths = bytes.subarray(OGG.segments + 1).subarray(0, bytes[OGG.segments]);
  return {
    isPage: textOf(header).startsWith('OggS'),
    startsStream: Boolean(bytes[OGG.flags] & BOS_FLAG),
    granulePosition: Number(header.getBigUint64(OGG.granulePosition, true)),
    stream: header.getUint32(OGG.stream, true),
    end: lengths.reduce((end, length) => end + length, start + OGG.segments + 1 + lengths.length),
  };
}

/** Opus's pre-skip: the samples that the decoder drops at the start. Granule positions include them. */
async function opusPreSkip(track: InputTrack): Promise<number> {
  const config = track.isAudioTrack() ? await track.getDecoderConfig() : null;
  if (config?.codec !== 'opus') return 0;
  const [low, high] = (config.description as Uint8Array).subarray(10);
  return low + 256 * high;
}
