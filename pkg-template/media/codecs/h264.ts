// Parses and rewrites H.264's sequence parameter set (SPS): section 7.3.2.1.1 and annex E of the standard.
import { concatenate, toBits, type BitReader } from './bits.js';
import {
  SLICE_HEADER_BYTES,
  SPS_BYTES,
  joinUnits,
  readCropsTopLeft,
  readUnits,
  rbspReader,
  splitUnits,
  unitFromRbsp,
} from './nal.js';
import { UNSPECIFIED, type Retagged, type StreamHeader } from './types.js';

const UNIT = { slice: 1, idrSlice: 5, sps: 7 };
const B_SLICE = 1;
const CHROMA = { yuv420: 1, yuv444: 3 };
/** Baseline, Main and Extended are always 8-bit 4:2:0, and the first has no B-frames. */
const [BASELINE, MAIN, EXTENDED] = [66, 77, 88];
/** Two values of `aspect_ratio_idc`. */
const ASPECT = { square: 1, custom: 255 };
/** By `chroma_sample_loc_type`. Its other values are rare. */
const SITINGS = ['left', 'center', 'top-left'] as const;
/** Byte offsets in an AVCDecoderConfigurationRecord (`avcC`). The SPSs follow their count. */
const RECORD = { lengthSize: 4, spsCount: 5 };

const isSps = (unit: Uint8Array): boolean => (unit[0] & 31) === UNIT.sps;

/** Returns undefined if neither the decoder's `description` nor the first key packet has an SPS. */
export async function readH264(
  description: Uint8Array | undefined,
  firstPacket: () => Promise<Uint8Array>,
): Promise<StreamHeader | undefined> {
  const lengthSize = description && (description[RECORD.lengthSize] & 3) + 1;
  const listed = description && readUnits(description, RECORD.spsCount + 1, 2, description[RECORD.spsCount] & 31);
  const unit = listed?.units[0] ?? splitUnits(await firstPacket(), lengthSize).find(isSps);
  if (!unit) return undefined;

  const reader = rbspReader(unit, SPS_BYTES);
  const { bitDepth, cropsTopLeft, mayReorder, fields } = readSpsUpToVui(reader);
  const isField = (each: Uint8Array): boolean => isFieldSlice(each, fields!.frameNumberBits);
  const isInterlaced = fields && (fields.isAdaptive || splitUnits(await firstPacket(), lengthSize).some(isField));
  const { hasVui, matrix, fullRange } = readColours(reader);
  const { siting = 'left', reorderedFrames } = hasVui ? readRestOfVui(reader) : {};
  const isBFrame = (packet: Uint8Array): boolean => splitUnits(packet, lengthSize).some(isBSlice);
  const reordering = mayReorder && reorderedFrames !== 0 ? { isDeclared: !!reorderedFrames, isBFrame } : undefined;

  const retag = (...tags: [number, boolean]): Retagged => {
    const retagged = (units: Uint8Array[]) => units.map((each) => (isSps(each) ? retagSps(each, ...tags) : each));
    return {
      description:
        listed &&
        concatenate([
          description.subarray(0, RECORD.spsCount + 1),
          joinUnits(retagged(listed.units), 2),
          description.subarray(listed.end),
        ]),
      keyPacket(packet) {
        const units = splitUnits(packet, lengthSize);
        return units.some(isSps) ? joinUnits(retagged(units), lengthSize) : packet;
      },
    };
  };
  return { bitDepth, matrix, fullRange, siting, cropsTopLeft, isInterlaced, reordering, retag };
}

function isBSlice(unit: Uint8Array): boolean {
  if ((unit[0] & 31) !== UNIT.slice) return false;
  const reader = rbspReader(unit, SLICE_HEADER_BYTES);
  reader.skip(8);
  reader.skipExpGolomb(1); // first_mb_in_slice
  return reader.readUe() % 5 === B_SLICE;
}

function isFieldSlice(unit: Uint8Array, frameNumberBits: number): boolean {
  if (![UNIT.slice, UNIT.idrSlice].includes(unit[0] & 31)) return false;
  const reader = rbspReader(unit, SLICE_HEADER_BYTES);
  reader.skip(8);
  reader.skipExpGolomb(3); // first_mb_in_slice, slice_type, pic_parameter_set_id
  reader.skip(frameNumberBits);
  return reader.flag();
}

/** Reads an SPS as far as its video usability information (VUI). */
function readSpsUpToVui(reader: BitReader) {
  reader.skip(8); // the unit's header
  const profile = reader.read(8);
  reader.skip(16); // constraint flags, level_idc
  reader.skipExpGolomb(1); // seq_parameter_set_id
  let [bitDepth, chromaFormat] = [8, CHROMA.yuv420];
  if (![BASELINE, MAIN, EXTENDED].includes(profile)) {
    chromaFormat = reader.readUe();
    const is444 = chromaFormat === CHROMA.yuv444;
    if (is444) reader.skip(1); // separate_colour_plane_flag
    bitDepth += reader.readUe();
    reader.skipExpGolomb(1); // bit_depth_chroma_minus8
    reader.skip(1); // qpprime_y_zero_transform_bypass_flag
    if (reader.flag()) skipScalingLists(reader, is444 ? 12 : 8);
  }
  const frameNumberBits = reader.readUe() + 4;
  const orderCountType = reader.readUe();
  if (orderCountType === 0) reader.skipExpGolomb(1); // log2_max_pic_order_cnt_lsb_minus4
  if (orderCountType === 1) {
    reader.skip(1); // delta_pic_order_always_zero_flag
    reader.skipExpGolomb(2); // two offsets, and then a list of more
    reader.skipExpGolomb(reader.readUe());
  }
  reader.skipExpGolomb(1); // max_num_ref_frames
  reader.skip(1); // gaps_in_frame_num_value_allowed_flag
  reader.skipExpGolomb(2); // the size in macroblocks
  // frame_mbs_only_flag and mb_adaptive_frame_field_flag
  const fields = reader.flag() ? undefined : { isAdaptive: reader.flag(), frameNumberBits };
  reader.skip(1); // direct_8x8_inference_flag
  const cropsTopLeft = readCropsTopLeft(reader);
  return {
    bitDepth,
    cropsTopLeft,
    // With `pic_order_cnt_type` 2, presentation order equals decode order.
    mayReorder: profile !== BASELINE && orderCountType !== 2,
    // Interlacing affects colour conversion only where chroma is subsampled vertically.
    fields: chromaFormat === CHROMA.yuv420 ? fields : undefined,
  };
}

function skipScalingLists(reader: BitReader, count: number): void {
  for (let list = 0; list < count; list++) {
    if (!reader.flag()) continue;
    // Each entry is a `delta_scale` from the previous one, and a scale of 0 ends the list early.
    for (let left = list < 6 ? 16 : 64, scale = 8; left > 0 && scale !== 0; left--) {
      scale = (scale + reader.readSe()) & 255;
    }
  }
}

/** Reads the VUI, if there is one, up to and including `matrix_coefficients`. */
function readColours(reader: BitReader) {
  const hasVui = reader.flag();
  const aspect = hasVui && reader.flag() ? reader.read(8) : ASPECT.square;
  if (aspect === ASPECT.custom) reader.skip(32);
  if (hasVui && reader.flag()) reader.skip(1); // overscan
  const hasSignal = hasVui && reader.flag();
  if (hasSignal) reader.skip(3); // video_format
  const fullRange = hasSignal ? reader.flag() : undefined;
  const hasCodes = hasSignal && reader.flag();
  const [primaries, transfer, code] = Array.from({ length: 3 }, () => (hasCodes ? reader.read(8) : UNSPECIFIED));
  const matrix = code === UNSPECIFIED ? undefined : code;
  return { hasVui, hasSquarePixels: aspect === ASPECT.square, fullRange, primaries, transfer, matrix };
}

function readRestOfVui(reader: BitReader): { siting?: StreamHeader['siting']; reorderedFrames?: number } {
  const [location = 0] = reader.flag() ? [reader.readUe(), reader.readUe()] : [];
  const siting = SITINGS.at(location);
  try {
    if (reader.flag()) reader.skip(65); // timing
    const hasHrd = [skipHrd(reader), skipHrd(reader)].includes(true);
    reader.skip(hasHrd ? 2 : 1); // low_delay_hrd_flag, pic_struct_present_flag
    if (!reader.flag()) return { siting };
    reader.skip(1); // motion_vectors_over_pic_boundaries_flag
    reader.skipExpGolomb(4); // limits on sizes and motion vectors
    return { siting, reorderedFrames: reader.readUe() };
  } catch {
    // Some encoders cut the VUI short, which decoders accept.
    return { siting };
  }
}

/** Skips the parameters of a hypothetical reference decoder, and tells whether there were any. */
function skipHrd(reader: BitReader): boolean {
  if (!reader.flag()) return false;
  const count = reader.readUe() + 1;
  reader.skip(8);
  for (let index = 0; index < count; index++) {
    reader.skipExpGolomb(2);
    reader.skip(1);
  }
  reader.skip(20);
  return true;
}

function retagSps(unit: Uint8Array, matrix: number, fullRange: boolean): Uint8Array {
  const reader = rbspReader(unit, SPS_BYTES);
  readSpsUpToVui(reader);
  const coding = reader.bits.slice(0, reader.position);
  const existing = readColours(reader);
  if (existing.hasSquarePixels && existing.matrix !== undefined) return unit;
  const vui = [
    '100', // a VUI, with no aspect ratio and no overscan
    '1101', // a signal type, of no known video_format
    (existing.fullRange ?? fullRange) ? '1' : '0',
    '1', // a colour description
    ...[existing.primaries, existing.transfer, existing.matrix ?? matrix].map((code) => toBits(code, 8)),
    existing.hasVui ? '' : '000000', // none of the six parts that may follow
  ];
  return unitFromRbsp(coding + vui.join('') + reader.bits.slice(reader.position));
}
