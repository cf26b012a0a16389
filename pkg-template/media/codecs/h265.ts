// Parses the start of H.265's sequence parameter set (SPS): section 7.3.2.2 of the standard.
import { SLICE_HEADER_BYTES, SPS_BYTES, readCropsTopLeft, readUnits, rbspReader, splitUnits } from './nal.js';
import type { StreamHeader } from './types.js';

/** Values of `nal_unit_type`. Those up to `lastSlice` are the slices of pictures that are not key frames (IRAP). */
const UNIT = { lastSlice: 9, sps: 33 };
const B_SLICE = 0;
/** Byte offsets in an HEVCDecoderConfigurationRecord (`hvcC`). Each list has a type, a count and its NAL units. */
const RECORD = { lengthSize: 21, listCount: 22 };

const typeOf = (unit: Uint8Array): number => (unit[0] >> 1) & 63;
const isSps = (unit: Uint8Array): boolean => typeOf(unit) === UNIT.sps;

/** Returns undefined if neither the decoder's `description` nor the first key packet has an SPS. */
export async function readH265(
  description: Uint8Array | undefined,
  firstPacket: () => Promise<Uint8Array>,
): Promise<StreamHeader | undefined> {
  const lengthSize = description && (description[RECORD.lengthSize] & 3) + 1;
  const listed = description ? listedUnits(description) : [];
  const unit = listed.find(isSps) ?? splitUnits(await firstPacket(), lengthSize).find(isSps);
  if (!unit) return undefined;
  const { bitDepth, cropsTopLeft, reorderedFrames } = readSps(unit);
  const isBFrame = (packet: Uint8Array): boolean => splitUnits(packet, lengthSize).some(isFirstBSlice);
  const reordering = reorderedFrames ? { isDeclared: true, isBFrame } : undefined;
  return { bitDepth, siting: 'left', cropsTopLeft, reordering };
}

function listedUnits(record: Uint8Array): Uint8Array[] {
  const lists = [];
  for (let at = RECORD.listCount + 1; lists.length < record[RECORD.listCount];) {
    const { units, end } = readUnits(record, at + 3, 2, 256 * record[at + 1] + record[at + 2]);
    lists.push(units);
    at = end;
  }
  return lists.flat();
}

function readSps(unit: Uint8Array) {
  const reader = rbspReader(unit, SPS_BYTES);
  reader.skip(20); // the unit's header, sps_video_parameter_set_id
  const subLayers = reader.read(3);
  reader.skip(97); // sps_temporal_id_nesting_flag, the profile and the level
  const subLayerBits = Array.from({ length: subLayers }, () => (reader.flag() ? 88 : 0) + (reader.flag() ? 8 : 0));
  reader.skip(subLayerBits.reduce((total, bits) => total + bits, subLayers ? 2 * (8 - subLayers) : 0));
  reader.skipExpGolomb(1); // sps_seq_parameter_set_id
  if (reader.readUe() === 3) reader.skip(1); // chroma_format_idc, separate_colour_plane_flag
  reader.skipExpGolomb(2); // the size
  const cropsTopLeft = readCropsTopLeft(reader);
  const bitDepth = 8 + reader.readUe();
  reader.skipExpGolomb(2); // bit_depth_chroma_minus8, log2_max_pic_order_cnt_lsb_minus4
  if (reader.flag()) reader.skipExpGolomb(3 * subLayers); // the limits of all but the top layer
  reader.skipExpGolomb(1); // sps_max_dec_pic_buffering_minus1
  return { bitDepth, cropsTopLeft, reorderedFrames: reader.readUe() };
}

/** Assumes that `num_extra_slice_header_bits` is 0, as it is in a single-layer stream. */
function isFirstBSlice(unit: Uint8Array): boolean {
  if (unit.length === 0 || typeOf(unit) > UNIT.lastSlice) return false;
  const reader = rbspReader(unit, SLICE_HEADER_BYTES);
  reader.skip(16);
  if (!reader.flag()) return false; // first_slice_segment_in_pic_flag
  reader.skipExpGolomb(1); // slice_pic_parameter_set_id
  return reader.readUe() === B_SLICE;
}
