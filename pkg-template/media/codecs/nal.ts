// The NAL units that packets of H.264 and H.265 are made of.
import { BitReader, concatenate, toBits, toBytes } from './bits.js';

/** The bytes of the length before each unit. Without it, each follows a start code, as in MPEG-TS. */
export type LengthSize = number | undefined;

const START_CODE = Uint8Array.of(0, 0, 0, 1);

export function splitUnits(packet: Uint8Array, lengthSize: LengthSize): Uint8Array[] {
  if (lengthSize) return readUnits(packet, 0, lengthSize).units;
  const starts = [];
  for (let at = packet.indexOf(1, 2); at >= 0; at = packet.indexOf(1, at + 1)) {
    if (packet[at - 1] === 0 && packet[at - 2] === 0) starts.push(at + 1);
  }
  const ends = [...starts.slice(1).map((start) => start - 3), packet.length];
  return starts.map((start, index) => packet.subarray(start, ends[index]));
}

/** Up to `count` units from `start`, each after its length, and where they end. */
export function readUnits(bytes: Uint8Array, start: number, lengthSize: number, count = Infinity) {
  const units: Uint8Array[] = [];
  let end = start;
  while (units.length < count && end + lengthSize <= bytes.length) {
    const length = bytes.subarray(end, (end += lengthSize)).reduce((value, byte) => value * 256 + byte, 0);
    units.push(bytes.subarray(end, (end += length)));
  }
  return { units, end };
}

export function joinUnits(units: Uint8Array[], lengthSize: LengthSize): Uint8Array {
  const prefixOf = (unit: Uint8Array) => (lengthSize ? toBytes(toBits(unit.length, 8 * lengthSize)) : START_CODE);
  return concatenate(units.flatMap((unit) => [prefixOf(unit), unit]));
}

/** Reads the first `length` bytes of a unit. A 3 after two zeros is only there to prevent a start code. */
export function readerOf(unit: Uint8Array, length: number): BitReader {
  const isEscape = (byte: number, at: number) => byte === 3 && unit[at - 1] === 0 && unit[at - 2] === 0;
  return new BitReader(unit.subarray(0, length).filter((byte, at) => !isEscape(byte, at)));
}

/** Reads the cropping window of a sequence parameter set, which both codecs write alike. */
export function readCropsTopLeft(reader: BitReader): boolean {
  const [left, , top] = reader.flag() ? Array.from({ length: 4 }, () => reader.unsigned()) : [];
  return Boolean(left || top);
}

/** The unit with these bits, which end in its stop bit and any zeros. */
export function unitOf(bits: string): Uint8Array {
  const bytes: number[] = [];
  for (const byte of toBytes(bits.slice(0, bits.lastIndexOf('1') + 1))) {
    if (byte <= 3 && bytes.at(-1) === 0 && bytes.at(-2) === 0) bytes.push(3);
    bytes.push(byte);
  }
  return Uint8Array.from(bytes);
}

/** More than any sequence parameter set takes, and than the part of a slice's header that is read. */
export const [SPS_BYTES, SLICE_HEADER_BYTES] = [4096, 16];
