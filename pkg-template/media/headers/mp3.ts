// Reads an MP3 file's declared size and encoder padding. It may be several concatenated files, as text-to-speech
// servers send.
import type { InputTrack } from 'mediabunny';
import { TensorprepError } from '../../runtime/error.js';
import { textOf, type FileBytes, type Patch } from '../bytes.js';
import type { ContainerInfo } from './types.js';

/** The MP3 decoder delay in samples. It is subtracted from the padding in the LAME header. */
const DECODER_DELAY = 529;
/** Xing's header with all of its fields, which takes 120 bytes, and then LAME's as far as its padding. */
const LAME_HEADER = /(Xing|Info).{116}(LAME|Lav[cf]).{20}/s;
/** Byte offsets from the start of the Xing header. */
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
/** The divisor of `SAMPLE_RATES` for each value of the MPEG version bits. The second value is reserved. */
const RATE_DIVISORS = [4, NaN, 2, 1];
/** Arbitrary data can look like a frame header, so a format is trusted only after this many consecutive frames. */
const SYNC_FRAMES = 4;

/** Reads the Xing or Info frame that LAME and FFmpeg write first, after any ID3v2 tag. */
export async function readMp3(file: FileBytes): Promise<ContainerInfo> {
  const start = id3TagLength(await file.read(0, 10));
  const frame = await file.read(start, 192);
  const at = textOf(frame).search(LAME_HEADER);
  const streamBytes = at < 0 ? 0 : frame.getUint32(at + LAME.streamBytes);
  const extraBytes = file.size - start - streamBytes;
  const patches = extraBytes > ID3V1_BYTES ? await scanFrames(file, start) : [];
  // FFmpeg trims no padding from a file that is this much longer than it says.
  if (at < 0 || (streamBytes > 0 && extraBytes - 4 > streamBytes / 16)) return { declaredSize: 0, patches };

  const padding = Math.max(0, (frame.getUint16(at + LAME.padding) & 0xfff) - DECODER_DELAY);
  const playedRange = async (track: InputTrack) => {
    const resume = (await track.getDurationFromMetadata()) ?? Infinity;
    return { start: 0, end: resume - padding / (await track.getTimeResolution()), resume };
  };
  // Some encoders include the ID3v2 tag in the Xing byte count, so the tag's length is not added.
  return { declaredSize: streamBytes, patches, playedRange };
}

/** The length of the ID3 tag that these bytes start with, or 0. */
export function id3TagLength(bytes: DataView): number {
  if (bytes.byteLength < 10) return 0;
  const id = textOf(bytes).slice(0, 3);
  if (id === 'ID3') return 10 + [6, 7, 8, 9].reduce((size, at) => size * 128 + bytes.getUint8(at), 0);
  return id === 'TAG' ? ID3V1_BYTES : 0;
}

/**
 * Scans all frames for two things that mediabunny 1.66 silently skips in concatenated files. A change of sample rate or
 * channels is refused. A later file's Xing header is zeroed, since FFmpeg decodes that frame as silence unless a tag
 * comes before it.
 */
async function scanFrames(file: FileBytes, start: number): Promise<Patch[]> {
  const patches: Patch[] = [];
  let [first, last, run] = ['', '', 0];
  for (let at = start; at < file.size;) {
    const bytes = await file.read(at, 40);
    const frame = readFrame(bytes);
    if (!frame) {
      run = 0;
      at += id3TagLength(bytes) || bytesToNextStart(bytes);
      continue;
    }
    if (run > 0 && frame.xing) patches.push({ start: at + frame.xing, bytes: new Uint8Array(4) });
    [last, run] = [frame.format, frame.format === last ? run + 1 : 1];
    if (run === SYNC_FRAMES && (first ||= last) !== last) {
      const message = `file's sound changes from ${first} to ${last}, as in files that were joined byte by byte`;
      throw new TensorprepError('unsupported', `${message}; read each alone, or join them with ffmpeg`);
    }
    at += frame.length;
  }
  return patches;
}

/** The distance to the next byte that could start a frame or an ID3 tag. */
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
  // A Xing header follows the side information.
  const offset = 4 + (isMpeg1 ? (isMono ? 17 : 32) : isMono ? 9 : 17);
  const xing = XING_IDS.includes(bytes.getUint32(offset)) ? offset : undefined;
  return { length: length + field(9, 1), format: `${isMono ? 'mono' : 'stereo'} at ${rate} Hz`, xing };
}
