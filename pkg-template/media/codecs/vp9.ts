// Parses and rewrites the `color_config` in a VP9 key frame's header (section 6.2 of the specification).
import { BitReader, toBits, toBytes } from './bits.js';
import type { StreamHeader } from './types.js';

const HEADER_BYTES = 6;
const SYNC_CODE = 0x498342;
const COLOR_SPACE = { unknown: 0, bt601: 1, rgb: 7 };
/** The H.273 code point of each `color_space`. FFmpeg treats an unknown one as BT.601, whatever the container says. */
const MATRICES = [5, 5, 1, 6, 7, 9, 5, 0];

export function readVp9(keyPacket: Uint8Array): StreamHeader | undefined {
  const colours = readColours(keyPacket);
  if (!colours) return undefined;
  const { bitDepth, colorSpace, fullRange } = colours;

  return { bitDepth, matrix: MATRICES[colorSpace], fullRange, retag: () => ({ keyPacket: retag }) };
}

/** Returns undefined for a packet that turns out not to be a key frame. */
function readColours(packet: Uint8Array) {
  if (packet.length < HEADER_BYTES) return undefined;
  const reader = new BitReader(packet.subarray(0, HEADER_BYTES));
  reader.skip(2); // frame_marker
  const profile = reader.read(1) + 2 * reader.read(1);
  if (profile === 3) reader.skip(1);
  const isKey = reader.read(2) === 0; // show_existing_frame, frame_type
  reader.skip(2); // show_frame, error_resilient_mode
  if (!isKey || reader.read(24) !== SYNC_CODE) return undefined;
  const bitDepth = profile < 2 ? 8 : reader.flag() ? 12 : 10;
  const { bits, position } = reader;
  const colorSpace = reader.read(3);
  return { bitDepth, colorSpace, fullRange: colorSpace === COLOR_SPACE.rgb || reader.flag(), bits, position };
}

function retag(packet: Uint8Array): Uint8Array {
  const colours = readColours(packet);
  if (colours?.colorSpace !== COLOR_SPACE.unknown) return packet;
  const { bits, position } = colours;
  const copy = packet.slice();
  copy.set(toBytes(bits.slice(0, position) + toBits(COLOR_SPACE.bt601, 3) + bits.slice(position + 3)));
  return copy;
}
