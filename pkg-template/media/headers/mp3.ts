// The length of an MP3 file and its encoder's padding. It may be several in a row, as text-to-speech servers send.
import type { InputTrack } from 'mediabunny';
import { TensorprepError } from '../../runtime/error.js';
import { textOf, type FileBytes, type Patch } from '../bytes.js';
import type { Headers } from './types.js';

/** An MP3 decoder's output lags by this many samples, which takes them from the padding. */
const DECODER_DELAY = 529;
/** Xing's header with all of its fields, which takes 120 bytes, and then LAME's as far as its padding. */
const LAME_HEADER = /(Xing|Info).{116}(LAME|Lav[cf]).{20}/s;
/** Where two fields lie in that. */
const LAME = { streamBytes: 12, padding: 142 };
/** 'Xing' and 'Info'. */
const XING_IDS = [0x58696e67, 0x496e666f];
const ID3V1_BYTES = 128;

/** Of layer III, in kbit/s: for MPEG-1, and for MPEG-2 and 2.5. */
const BIT_RATES = [
  [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
  [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
];
const SAMPLE_RATES = [44_100, 48_000, 32_000];
/** What those are divided by, for each value of the version's bits. The second is reserved. */
const RATE_DIVISORS = [4, NaN, 2, 1];
/** Other data can look like a frame, but hardly like this many in a row. */
const SURE_FRAMES = 4;

/** Reads the first frame that LAME and FFmpeg write, which follows any ID3 tag. */
export async function readMp3(file: FileBytes): Promise<Headers> {
  const start = tagBytes(await file.read(0, 10));
  const frame = await file.read(start, 192);
  const at = textOf(frame).search(LAME_HEADER);
  const streamBytes = at < 0 ? 0 : frame.getUint32(at + LAME.streamBytes);
  const surplus = file.size - start - streamBytes;
  const patches = surplus > ID3V1_BYTES ? await readParts(file, start) : [];
  // FFmpeg trims no padding from a file that is this much longer than it says.
  if (at < 0 || (streamBytes > 0 && surplus - 4 > streamBytes / 16)) return { declaredSize: 0, patches };

  const padding = Math.max(0, (frame.getUint16(at + LAME.padding) & 0xfff) - DECODER_DELAY);
  const span = async (track: InputTrack) => {
    const resume = (await track.getDurationFromMetadata()) ?? Infinity;
    return { start: 0, end: resume - padding / (await track.getTimeResolution()), resume };
  };
  // Some encoders count the tag in the stream's bytes, so it is not added.
  return { declaredSize: streamBytes, patches, span };
}

/** The length of the ID3 tag that these bytes start with, or 0. */
export function tagBytes(bytes: DataView): number {
  if (bytes.byteLength < 10) return 0;
  const id = textOf(bytes).slice(0, 3);
  if (id === 'ID3') return 10 + [6, 7, 8, 9].reduce((size, at) => size * 128 + bytes.getUint8(at), 0);
  return id === 'TAG' ? ID3V1_BYTES : 0;
}

/**
 * Walks the frames, for two things that mediabunny 1.66 skips. A part with another rate or other channels is refused.
 * The Xing header of a later part is blanked, since FFmpeg plays its frame as silence unless a tag comes before it.
 */
async function readParts(file: FileBytes, start: number): Promise<Patch[]> {
  const patches: Patch[] = [];
  let [first, last, run] = ['', '', 0];
  for (let at = start; at < file.size;) {
    const bytes = await file.read(at, 40);
    const frame = readFrame(bytes);
    if (!frame) {
      run = 0;
      at += tagBytes(bytes) || bytesToNextStart(bytes);
      continue;
    }
    if (run > 0 && frame.xing) patches.push({ start: at + frame.xing, bytes: new Uint8Array(4) });
    [last, run] = [frame.format, frame.format === last ? run + 1 : 1];
    if (run === SURE_FRAMES && (first ||= last) !== last) {
      const message = `file's sound changes from ${first} to ${last}, as in files that were joined byte by byte`;
      throw new TensorprepError('unsupported', `${message}; read each alone, or join them with ffmpeg`);
    }
    at += frame.length;
  }
  return patches;
}

/** How far it is from the first of these bytes to one that could start a frame or a tag. */
function bytesToNextStart(bytes: DataView): number {
  return (
    textOf(bytes)
      .slice(1)
      .search(/[\xffIT]|$/) + 1
  );
}

/** A frame's length, its format in words, and the offset of any Xing header. */
function readFrame(bytes: DataView) {
  const header = bytes.byteLength === 40 ? bytes.getUint32(0) : 0;
  const field = (shift: number, width: number) => (header >>> shift) & ((1 << width) - 1);
  // The sync word, and layer III.
  if (field(21, 11) !== 0x7ff || field(17, 2) !== 1) return undefined;
  const [isMpeg1, isMono] = [field(19, 2) === 3, field(6, 2) === 3];
  const rate = SAMPLE_RATES[field(10, 2)] / RATE_DIVISORS[field(19, 2)];
  const length = Math.floor(((isMpeg1 ? 144_000 : 72_000) * BIT_RATES[isMpeg1 ? 0 : 1][field(12, 4)]) / rate);
  if (!length) return undefined;
  // It follows the side information.
  const offset = 4 + (isMpeg1 ? (isMono ? 17 : 32) : isMono ? 9 : 17);
  const xing = XING_IDS.includes(bytes.getUint32(offset)) ? offset : undefined;
  return { length: length + field(9, 1), format: `${isMono ? 'mono' : 'stereo'} at ${rate} Hz`, xing };
}
