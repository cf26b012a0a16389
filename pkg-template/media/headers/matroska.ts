// Reads the declared size, the chroma siting and the audio's DiscardPadding of a WebM or Matroska file.
import type { InputTrack } from 'mediabunny';
import { textOf, type FileBytes } from '../bytes.js';
import type { ContainerInfo, Siting } from './types.js';

const ID = {
  segment: 0x18538067,
  tracks: 0x1654ae6b,
  video: 0xe0,
  colour: 0x55b0,
  chromaSitingHorz: 0x55b7,
  chromaSitingVert: 0x55b8,
  simpleBlock: 0xa3,
  blockGroup: 0xa0,
  block: 0xa1,
  discardPadding: 0x75a2,
};
/** Matches the start of a file in Latin-1: the end of the EBML header's ID, and its DocType shortly after. */
const HEADER = /E\xdf\xa3.{1,48}(webm|matroska)/s;
const HEADER_BYTES = 64;
/** A cluster's ID as text. */
const CLUSTER = '\x1fC\xb6u';
/** The IDs of Timestamp and CRC-32. A real Cluster starts with one, unlike data that happens to contain its ID. */
const STARTS_CLUSTER = [0xe7, 0xbf];
const SEARCH_BYTES = 1 << 16;
/** The ChromaSiting value for chroma that is co-sited with the first luma column or row. */
const COSITED = 1;

/** An EBML element's payload. A live recording has elements of unknown size, which end where their parent does. */
interface Element {
  id: number;
  start: number;
  end: number;
  isSized?: boolean;
}

export async function readMatroska(file: FileBytes): Promise<ContainerInfo> {
  const segment = await find(file, { id: 0, start: 0, end: file.size }, ID.segment);
  if (!segment) return { declaredSize: file.size + 1 };
  // A live recording's Segment has no size, so a second file may start anywhere in it.
  const isConcatenated = await (segment.isSized
    ? hasHeader(file, segment.end, segment.end + 1)
    : hasHeader(file, segment.start));
  return {
    declaredSize: segment.end,
    isConcatenated,
    siting: (track) => readSiting(file, segment, track),
    padding: (track) => readPadding(file, segment, track),
  };
}

async function hasHeader(file: FileBytes, start: number, end = file.size): Promise<boolean> {
  for (let at = start; at < end; at += SEARCH_BYTES - HEADER_BYTES) {
    if (HEADER.test(textOf(await file.read(at, Math.min(SEARCH_BYTES, end - at + HEADER_BYTES))))) return true;
  }
  return false;
}

async function* children(file: FileBytes, parent: Element): AsyncGenerator<Element> {
  for (let at = parent.start; at < Math.min(parent.end, file.size);) {
    const header = new Uint8Array((await file.read(at, 12)).buffer);
    // The ID and the size are variable-length integers: each leading zero bit of the first byte adds one byte.
    const lengthAt = (offset: number) => Math.clz32(header[offset]) - 23;
    const idLength = lengthAt(0);
    const sizeLength = lengthAt(idLength);
    if (idLength + sizeLength > header.length) return;
    const [first, ...rest] = header.subarray(idLength, idLength + sizeLength);
    const mask = 0xff >> sizeLength;
    const isUnknown = (first & mask) === mask && rest.every((byte) => byte === 0xff);
    const start = at + idLength + sizeLength;
    at = isUnknown ? parent.end : start + bigEndian([first & mask, ...rest]);
    yield { id: bigEndian([...header.subarray(0, idLength)]), start, end: at, isSized: !isUnknown };
  }
}

function bigEndian(bytes: number[]): number {
  return bytes.reduce((value, byte) => value * 256 + byte, 0);
}

async function find(file: FileBytes, parent: Element | undefined, id: number): Promise<Element | undefined> {
  if (!parent) return undefined;
  for await (const element of children(file, parent)) if (element.id === id) return element;
}

async function readSiting(file: FileBytes, segment: Element, track: InputTrack): Promise<Siting | undefined> {
  const tracks = await find(file, segment, ID.tracks);
  let count = 0;
  for await (const entry of tracks ? children(file, tracks) : []) {
    const video = await find(file, entry, ID.video);
    if (!video || ++count !== track.number) continue;
    const colour = await find(file, video, ID.colour);
    const read = async (id: number) => {
      const element = await find(file, colour, id);
      return element && (await file.read(element.end - 1, 1)).getUint8(0);
    };
    const [horizontal, vertical] = [await read(ID.chromaSitingHorz), await read(ID.chromaSitingVert)];
    if (!horizontal || !vertical) return undefined;
    return horizontal !== COSITED ? 'center' : vertical === COSITED ? 'top-left' : 'left';
  }
}

/** Reads the DiscardPadding of a track's last block, which is in nanoseconds. */
async function readPadding(file: FileBytes, segment: Element, track: InputTrack): Promise<number> {
  const bytesOf = async (start: number, length: number) => [...new Uint8Array((await file.read(start, length)).buffer)];
  for await (const cluster of clustersFromLast(file, segment)) {
    let last: Element | undefined;
    for await (const element of children(file, cluster)) {
      const block = element.id === ID.blockGroup ? await find(file, element, ID.block) : element;
      if (block?.id !== ID.simpleBlock && block?.id !== ID.block) continue;
      // A block starts with its track number, as a variable-length integer whose top bit is the marker.
      if ((await bytesOf(block.start, 1))[0] === 128 + track.id) last = element;
    }
    if (!last) continue;
    const padding = last.id === ID.blockGroup ? await find(file, last, ID.discardPadding) : undefined;
    const bytes = padding ? await bytesOf(padding.start, Math.min(8, padding.end - padding.start)) : [];
    // A negative one is for the start of a block.
    return bytes[0] < 128 ? bigEndian(bytes) / 1e9 : 0;
  }
  return 0;
}

/** Searches backwards, since walking forwards would take a read for every cluster of the file. */
async function* clustersFromLast(file: FileBytes, segment: Element): AsyncGenerator<Element> {
  let next = segment.end;
  for (let end = segment.end; end > segment.start; end -= SEARCH_BYTES - CLUSTER.length + 1) {
    const start = Math.max(segment.start, end - SEARCH_BYTES);
    const text = textOf(await file.read(start, end - start));
    for (const { index } of [...text.matchAll(RegExp(CLUSTER, 'g'))].reverse()) {
      const { value: cluster } = await children(file, { id: 0, start: start + index, end: next }).next();
      if (!cluster || cluster.end > next || cluster.start >= cluster.end) continue;
      if (!STARTS_CLUSTER.includes((await file.read(cluster.start, 1)).getUint8(0))) continue;
      next = start + index;
      yield cluster;
    }
  }
}
