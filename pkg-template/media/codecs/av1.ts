// Parses and rewrites the `color_config` in AV1's sequence header (section 5.5 of the specification).
import { BitReader, concatenate, toBits, toBytes } from './bits.js';
import { UNSPECIFIED, type StreamHeader } from './types.js';

/** The `obu_type` of a sequence header. An OBU is an open bitstream unit. */
const SEQUENCE_HEADER = 1;
/** The primaries, transfer and matrix of sRGB, which is always in full range. */
const SRGB = '1,13,0';
/** Indexed by `chroma_sample_position`, the last digit of the codec string's chroma subsampling field. */
const SITINGS = [undefined, 'left', 'top-left'] as const;

export function readAv1(keyPacket: Uint8Array, codec: string): StreamHeader | undefined {
  const unit = findHeader(keyPacket);
  if (!unit) return undefined;
  const { bitDepth, codes, fullRange } = readColours(keyPacket.subarray(unit.start, unit.end));
  return {
    bitDepth,
    matrix: codes[2] === UNSPECIFIED ? undefined : codes[2],
    fullRange,
    siting: SITINGS[Number(codec.split('.')[5]?.at(-1))],
    retag: (matrix) => ({ keyPacket: (packet) => retag(packet, matrix) }),
  };
}

/** The offsets of the sequence header OBU's size field, of its payload, and of its end. */
function findHeader(packet: Uint8Array) {
  for (let at = 0; at < packet.length;) {
    const [type, hasExtension, hasSize] = [(packet[at] >> 3) & 15, packet[at] & 4, packet[at] & 2];
    if (!hasSize) return undefined;
    const sizeStart = at + (hasExtension ? 2 : 1);
    // `obu_size` is LEB128: seven bits a byte, least significant first, and the top bit says that more follow.
    let [start, size] = [sizeStart, 0];
    do size += (packet[start] & 127) * 128 ** (start - sizeStart);
    while (packet[start++] & 128);
    at = start + size;
    if (type === SEQUENCE_HEADER) return { sizeStart, start, end: at };
  }
}

function readColours(header: Uint8Array) {
  const reader = new BitReader(header);
  const profile = reader.read(3);
  reader.skip(1); // still_picture
  const isReduced = reader.flag();
  if (isReduced) reader.skip(5);
  else skipOperatingPoints(reader);
  reader.skip(reader.read(4) + reader.read(4) + 2); // the largest size
  if (!isReduced && reader.flag()) reader.skip(7); // frame IDs
  reader.skip(3); // three coding tools
  if (!isReduced) skipInterTools(reader);
  reader.skip(3); // three filters
  const bitDepth = !reader.flag() ? 8 : profile === 2 && reader.flag() ? 12 : 10;
  const isMonochrome = profile !== 1 && reader.flag();
  const before = reader.bits.slice(0, reader.position);
  const hasCodes = reader.flag();
  const codes = Array.from({ length: 3 }, () => (hasCodes ? reader.read(8) : UNSPECIFIED));
  const after = reader.bits.slice(reader.position);
  return { bitDepth, codes, before, after, fullRange: (!isMonochrome && String(codes) === SRGB) || reader.flag() };
}

function skipOperatingPoints(reader: BitReader): void {
  let delayBits = 0;
  if (reader.flag()) {
    reader.skip(64); // timing
    if (reader.flag()) reader.skipExpGolomb(1); // num_ticks_per_picture_minus_1
    if (reader.flag()) {
      delayBits = reader.read(5) + 1;
      reader.skip(42); // the rest of the decoder model
    }
  }
  const hasDisplayDelay = reader.flag();
  for (let left = reader.read(5) + 1; left > 0; left--) {
    reader.skip(12); // operating_point_idc
    if (reader.read(5) > 7) reader.skip(1); // the level, and its tier
    if (delayBits && reader.flag()) reader.skip(2 * delayBits + 1);
    if (hasDisplayDelay && reader.flag()) reader.skip(4);
  }
}

function skipInterTools(reader: BitReader): void {
  reader.skip(4);
  const hasOrderHint = reader.flag();
  if (hasOrderHint) reader.skip(2);
  // Each of these two is either chosen per frame (`seq_choose_*`), or given by one more bit.
  const mayHaveScreenContent = reader.flag() || reader.flag();
  if (mayHaveScreenContent && !reader.flag()) reader.skip(1); // integer motion vectors
  if (hasOrderHint) reader.skip(3);
}

function retag(packet: Uint8Array, matrix: number): Uint8Array {
  const unit = findHeader(packet);
  const colours = unit && readColours(packet.subarray(unit.start, unit.end));
  if (!unit || colours?.codes[2] !== UNSPECIFIED) return packet;
  const codes = [...colours.codes.slice(0, 2), matrix].map((code) => toBits(code, 8));
  const header = toBytes(`${colours.before}1${codes.join('')}${colours.after}`);
  const size = Uint8Array.of(128 | (header.length & 127), header.length >> 7);
  return concatenate([packet.subarray(0, unit.sizeStart), size, header, packet.subarray(unit.end)]);
}
