// The length and the chroma siting of a WebM or a Matroska file.
import type { InputTrack } from 'mediabunny';
import type { FileBytes } from '../bytes.js';
import type { Headers, Siting } from './types.js';

const ID = {
  header: 0x1a45dfa3,
  segment: 0x18538067,
  tracks: 0x1654ae6b,
  video: 0xe0,
  colour: 0x55b0,
  sitingAcross: 0x55b7,
  sitingDown: 0x55b8,
};
/** The value of a siting that is on the first column or row. */
const COSITED = 1;

/** An element's contents. A live recording does not know its sizes, and such an element ends with its parent. */
interface Element {
  id: number;
  start: number;
  end: number;
}

export async function readMatroska(file: FileBytes): Promise<Headers> {
  const segment = await find(file, { id: 0, start: 0, end: file.size }, ID.segment);
  if (!segment) return { declaredSize: file.size + 1 };
  const next = await file.read(segment.end, 4);
  const isJoined = next.byteLength === 4 && next.getUint32(0) === ID.header;
  return { declaredSize: segment.end, isJoined, siting: (track) => readSiting(file, segment, track) };
}

async function* children(file: FileBytes, parent: Element): AsyncGenerator<Element> {
  for (let at = parent.start; at < Math.min(parent.end, file.size);) {
    const header = new Uint8Array((await file.read(at, 12)).buffer);
    // The ID and the size each have as many further bytes as their first one has leading zeros.
    const lengthAt = (offset: number) => Math.clz32(header[offset]) - 23;
    const idLength = lengthAt(0);
    const sizeLength = lengthAt(idLength);
    if (idLength + sizeLength > header.length) return;
    const [first, ...rest] = header.subarray(idLength, idLength + sizeLength);
    const mask = 0xff >> sizeLength;
    const isUnknown = (first & mask) === mask && rest.every((byte) => byte === 0xff);
    const start = at + idLength + sizeLength;
    at = isUnknown ? parent.end : start + bigEndian([first & mask, ...rest]);
    yield { id: bigEndian([...header.subarray(0, idLength)]), start, end: at };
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
    const [across, down] = [await read(ID.sitingAcross), await read(ID.sitingDown)];
    if (!across || !down) return undefined;
    return across !== COSITED ? 'center' : down === COSITED ? 'top-left' : 'left';
  }
}
