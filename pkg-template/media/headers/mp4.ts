// Reads the declared size and the edit lists of an MP4 or MOV file.
import { EncodedPacketSink, type InputTrack } from 'mediabunny';
import { TensorprepError } from '../../runtime/error.js';
import { textOf, type FileBytes } from '../bytes.js';
import type { ContainerInfo, PlayedRange } from './types.js';

/** A box's contents, without its header. */
interface Box {
  type: string;
  start: number;
  end: number;
}

export async function readMp4(file: FileBytes): Promise<ContainerInfo> {
  let movie: Box | undefined;
  let declaredSize = 0;
  let awaitsData = true;
  let isConcatenated = false;
  for await (const box of children(file, { start: 0, end: file.size })) {
    // A second file's tracks would be left out, unless the first is fragmented (`mvex`) and the second continues it.
    isConcatenated ||= box.type === 'moov' && movie !== undefined && !(await find(file, movie, ['mvex']));
    // Some cameras append data that is not a box, so the size in its first bytes is meaningless.
    if (!['moov', 'moof', 'mdat'].includes(box.type)) continue;
    if (box.type === 'moov') movie ??= box;
    else awaitsData = box.type === 'moof';
    const isFirstFragment = box.type === 'moof' && declaredSize === movie?.end;
    declaredSize = box.end;
    // A fragmented file that ends in an `mfro` box is complete, which saves a read for each fragment.
    if (isFirstFragment && textOf(await file.read(file.size - 12, 4)) === 'mfro') {
      awaitsData = false;
      break;
    }
  }
  if (!movie && declaredSize <= file.size) {
    throw new TensorprepError('decode', "file is cut off, or was never finished: it has no index (the 'moov' box)");
  }
  if (awaitsData) declaredSize = Math.max(declaredSize, file.size + 1);
  return { declaredSize, isConcatenated, playedRange: (track) => readEditList(file, movie!, track) };
}

async function* children(file: FileBytes, parent: Omit<Box, 'type'>): AsyncGenerator<Box> {
  for (let at = parent.start; at + 8 <= parent.end;) {
    const header = await file.read(at, 16);
    const isLarge = header.getUint32(0) === 1 && header.byteLength === 16;
    // A size of 0 means all that is left.
    const size = isLarge ? Number(header.getBigUint64(8)) : header.getUint32(0) || parent.end - at;
    if (size < 8) return;
    yield { type: textOf(header).slice(4, 8), start: at + (isLarge ? 16 : 8), end: at + size };
    at += size;
  }
}

async function find(file: FileBytes, parent: Box, [type, ...below]: string[]): Promise<Box | undefined> {
  for await (const box of children(file, parent)) {
    if (box.type === type) return below.length ? find(file, box, below) : box;
  }
}

async function findTrack(file: FileBytes, movie: Box, track: InputTrack): Promise<Box | undefined> {
  let count = 0;
  for await (const box of children(file, movie)) {
    const handler = box.type === 'trak' && (await find(file, box, ['mdia', 'hdlr']));
    const kind = handler && textOf(await file.read(handler.start + 8, 4));
    if (kind === (track.isVideoTrack() ? 'vide' : 'soun') && ++count === track.number) return box;
  }
}

/** mediabunny 1.66 shifts timestamps by the edit list, but keeps the frames that the list trims from either end. */
async function readEditList(file: FileBytes, movie: Box, track: InputTrack): Promise<PlayedRange | undefined> {
  const header = await find(file, movie, ['mvhd']);
  const trackBox = await findTrack(file, movie, track);
  const list = trackBox && (await find(file, trackBox, ['edts', 'elst']));
  if (!header || !list) return undefined;
  const times = await file.read(header.start, 24);
  const timescale = times.getUint32(times.getUint8(0) === 1 ? 20 : 12);

  // Only an empty edit followed by one real edit is supported, so three entries are enough to detect anything else.
  const edits = await file.read(list.start, 8 + 3 * 20);
  const width = edits.getUint8(0) === 1 ? 8 : 4;
  const number = (at: number) => (width === 8 ? Number(edits.getBigInt64(at)) : edits.getInt32(at));
  let start = 0;
  for (let index = 0, count = edits.getUint32(4); index < Math.min(count, 3); index++) {
    const at = 8 + index * (2 * width + 4);
    const seconds = (width === 8 ? number(at) : edits.getUint32(at)) / timescale;
    if (number(at + width) === -1) start += seconds;
    // A fragmented file may not know its duration yet, and then writes 0.
    else if (index === count - 1) return { start, end: seconds ? await endOf(track, start + seconds) : Infinity };
    else {
      const advice = 'export it again as one piece, or encode it anew with ffmpeg';
      throw new TensorprepError(
        'unsupported',
        `file is pieced together by an edit list of ${count} entries; ${advice}`,
      );
    }
  }
}

/** FFmpeg keeps the whole audio packet in which an edit ends. */
async function endOf(track: InputTrack, editEnd: number): Promise<number> {
  if (track.isVideoTrack()) return editEnd;
  const [packets, options] = [new EncodedPacketSink(track), { metadataOnly: true }];
  const last = await packets.getPacket(editEnd - 0.5 / (await track.getTimeResolution()), options);
  return (last && (await packets.getNextPacket(last, options)))?.timestamp ?? Infinity;
}
