// The NAL units that packets of H.264 and H.265 are made of.
import { BitReader, concatenate, toBits, toBytes } from './bits.js';

/** The size in bytes of each NAL unit's length prefix. Undefined means Annex B start codes, as in MPEG-TS. */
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

/** Reads up to `count` length-prefixed units from `start`. Also returns the offset after the last. */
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

/** A reader of a unit's first `length` bytes, with the emulation prevention bytes (the 3 in 00 00 03) removed. */
export function rbspReader(unit: Uint8Array, length: number): BitReader {
  const isEscape = (byte: number, at: number) => byte === 3 && unit[at - 1] === 0 && unit[at - 2] === 0;
  return new BitReader(unit.subarray(0, length).filter((byte, at) => !isEscape(byte, at)));
}

/** Reads the cropping window of an SPS, which has the same syntax in both codecs. True if it crops the left or top. */
export function readCropsTopLeft(reader: BitReader): boolean {
  const [left, , top] = reader.flag() ? Array.from({ length: 4 }, () => reader.readUe()) : [];
  return Boolean(left || top);
}

/** Makes a NAL unit of bits that end in the RBSP stop bit and any zeros, inserting emulation prevention bytes. */
export function unitFromRbsp(bits: string): Uint8Array {
  const bytes: number[] = [];
  for (const byte of toBytes(bits.slice(0, bits.lastIndexOf('1') + 1))) {
    if (byte <= 3 && bytes.at(-1) === 0 && bytes.at(-2) === 0) bytes.push(3);
    bytes.push(byte);
  }
  return Uint8Array.from(bytes);
}

/** Upper bounds on the size of an SPS, and of the part of a slice header that is parsed. */
export const [SPS_BYTES, SLICE_HEADER_BYTES] = [4096, 16];
