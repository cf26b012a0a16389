// WGSL for the two passes of a separable resize, and for the warp. The shaders apply the weight tables that
// `src/frames/gpu` computes, and do no geometry themselves.
import { framesWasm } from '../runtime/core.js';
import { OVERLAY_SHADERS } from './overlay-shaders.js';
import { TABLES, WARP } from './sampling-shaders.js';

const COMMON = /* wgsl */ `
@group(0) @binding(0) var<storage> program: Program;
// The first pass's output. With FIXED_POINT arithmetic, one word packs a pixel's three channels. Otherwise each has a word.
@group(0) @binding(1) var<storage, read_write> intermediate: array<u32>;

fn to_gray(rgb: vec3f) -> f32 {
  let terms = program.gray_terms;
  let parts = rounded(rgb * vec3(terms[0], terms[1], terms[2]));
  let sum = rounded(rounded(vec3(parts.r + parts.g)) + parts.b).x + terms[3];
  return select(sum, trunc(sum), program.gray_truncates != 0);
}

fn to_level(sum: i32, shift: u32) -> i32 {
  return clamp((sum + ((1 << shift) >> 1)) >> shift, 0, 255);
}

fn packed(sums: vec3i, shift: u32) -> u32 {
  return u32(to_level(sums.r, shift) | (to_level(sums.g, shift) << 8) | (to_level(sums.b, shift) << 16));
}
`;

/** Reads a pixel in upright coordinates, with border handling, alpha compositing and greyscale. It needs a `fetch`. */
const PIXEL = /* wgsl */ `
fn pixel(at: vec2i) -> vec3i {
  if program.border[0] >= 0 && !contains(program.picture, at) {
    return vec3(program.border[0], program.border[1], program.border[2]);
  }
  let rgba = fetch(nearest_in(program.picture, at));
  var rgb = rgba.rgb;
  if program.composite != 0 {
    let background = vec3(program.background[0], program.background[1], program.background[2]);
    rgb = (rgb * rgba.a + background * (255 - rgba.a) + 127) / 255;
  }
  if program.gray == BEFORE_RESIZE { rgb = vec3(i32(to_gray(vec3f(rgb)))); }
  return rgb;
}
`;

/** Replaces the first pass for a warp, or precedes it for a quad at its own size. */
const WARP_PASS = /* wgsl */ `
fn sample_at(at: vec2i) -> vec3f {
  return vec3f(pixel(at));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if i32(id.x) >= program.outputs || i32(id.y) >= program.lines { return; }
  let index = i32(id.y) * program.outputs + i32(id.x);
  intermediate[index] = packed(vec3i(round(warped(position_at(program.positions, index)))), 0);
}
`;

const FIRST_PASS = /* wgsl */ `
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let output = i32(id.x);
  let line = i32(id.y);
  if output >= program.outputs || line >= program.lines { return; }
  let index = line * program.outputs + output;
  let window = window_at(0, output);
  var sums = vec3(0);
  var floats = vec3(0.0);
  for (var tap = 0; tap < window.taps; tap++) {
    let at = vec2(window.start + tap, program.first_line + line);
    let in_roi = nearest_in(program.roi, select(at, at.yx, program.vertical_first != 0));
    let rgb = pixel(vec2(program.roi.x, program.roi.y) + in_roi);
    let weight = program.tables[window.weights + tap];
    if program.arithmetic >= ROUNDED_FLOAT {
      floats = rounded(floats + rounded(vec3f(rgb) * bitcast<f32>(weight)));
    } else {
      sums += rgb * weight;
    }
  }
  if program.arithmetic == FIXED_POINT {
    intermediate[index] = packed(sums, program.first_shift);
    return;
  }
  let words = select(bitcast<vec3u>(sums), bitcast<vec3u>(floats), program.arithmetic >= ROUNDED_FLOAT);
  for (var plane = 0; plane < 3; plane++) { intermediate[3 * index + plane] = words[plane]; }
}
`;

const UPLOAD = /* wgsl */ `
@group(0) @binding(2) var<storage> bytes: array<u32>;

fn byte_at(offset: i32) -> i32 {
  return i32(extractBits(bytes[offset / 4], 8 * u32(offset % 4), 8));
}

fn component(index: i32, at: vec2i) -> i32 {
  let c = program.components[index];
  let offset = c.offset + (at.y >> c.shift_y) * c.stride + (at.x >> c.shift_x) * c.step;
  if program.yuv_bits <= 8 { return byte_at(offset); }
  return to_level(byte_at(offset) | (byte_at(offset + 1) << 8), program.yuv_bits - 8);
}

// Converts upright coordinates to those of the uploaded pixels, undoing rotation and flip.
fn stored(upright: vec2i) -> vec2i {
  let reversed = vec2(program.picture.width, program.picture.height) - 1 - upright;
  let at = select(upright, reversed, vec2(program.reverse_x, program.reverse_y) != vec2(0));
  return select(at, at.yx, program.transpose != 0) - vec2(program.stored.x, program.stored.y);
}

fn fetch(upright: vec2i) -> vec4i {
  let at = stored(upright);
  var rgb = vec3(component(0, at), component(1, at), component(2, at));
  if program.yuv_bits != 0 {
    let y = ((rgb.x - program.black) * program.luma) >> 13;
    let u = rgb.y - 128;
    let v = rgb.z - 128;
    let chroma = vec3((v * program.vr) >> 13, ((u * program.ug) >> 13) + ((v * program.vg) >> 13), (u * program.ub) >> 13);
    rgb = clamp(y + chroma, vec3(0), vec3(255));
  }
  if program.composite == 0 { return vec4(rgb, 255); }
  return vec4(rgb, component(3, at));
}
`;

// Video may convert to values outside 0..1.
const texture = (type: string, level: string): string => /* wgsl */ `
@group(0) @binding(2) var picture: ${type};

fn fetch(at: vec2i) -> vec4i {
  return vec4i(round(saturate(textureLoad(picture, at${level})) * 255));
}
`;

const SECOND_PASS = /* wgsl */ `
@group(0) @binding(2) var<storage, read_write> tensor: array<u32>;

// pack2x16float specifies neither its rounding nor its result on overflow. This is to_float16 of the Rust kernel.
fn to_float16(value: f32) -> u32 {
  let magnitude = bitcast<u32>(abs(value));
  var half = 0x7c00u;
  if magnitude <= 113u << 23 {
    half = u32(round(abs(value) * 16777216));
  } else if magnitude <= 143u << 23 {
    half = (magnitude + 0xfff - (112u << 23) + ((magnitude >> 13) & 1)) >> 13;
  }
  return half | ((bitcast<u32>(value) >> 16) & 0x8000);
}

// The second pass for one channel of one pixel. The result is an integer from 0 to 255, except with FLOAT arithmetic.
fn resample(at: vec2i, plane: i32) -> f32 {
  // x is the position along the first pass's axis, and y along this pass's.
  let place = select(at, at.yx, program.vertical_first != 0);
  let window = window_at(program.second_table, place.y);
  var sum = 0;
  var float = 0.0;
  for (var tap = 0; tap < window.taps; tap++) {
    let index = (window.start + tap - program.first_line) * program.outputs + place.x;
    let weight = program.tables[window.weights + tap];
    switch program.arithmetic {
      case FIXED_POINT: { sum += i32(extractBits(intermediate[index], 8 * u32(plane), 8)) * weight; }
      case OPENCV_LINEAR: { sum += ((i32(intermediate[3 * index + plane]) >> 4) * weight) >> 16; }
      case WIDE_FIXED_POINT, BOX_MEAN: { sum += i32(intermediate[3 * index + plane]) * weight; }
      default: { float = add_product(float, bitcast<f32>(intermediate[3 * index + plane]), weight); }
    }
  }
  var level = 0;
  switch program.arithmetic {
    case FIXED_POINT: { level = to_level(sum, program.second_shift); }
    case OPENCV_LINEAR: { level = to_level(sum, 2); }
    case WIDE_FIXED_POINT: { level = to_level(sum, 22); }
    case BOX_MEAN: { level = i32(round(f32(sum) * program.scale)); }
    case FLOAT: { return float; }
    default: { level = i32(round(float)); }
  }
  return f32(clamp(level, 0, 255));
}

fn content(at: vec2i, channel: u32) -> u32 {
  let c = &program.channels[channel];
  var level = resample(at, (*c).plane);
  var is_whole = program.arithmetic != FLOAT;
  if program.gray == AFTER_RESIZE {
    level = to_gray(vec3(level, resample(at, 1), resample(at, 2)));
    is_whole = program.gray_truncates != 0 && level >= 0 && level <= 255;
  }
  if is_whole || program.element_bytes == 1 { return (*c).elements[clamp(i32(round(level)), 0, 255)]; }
  let value = (level / (*c).divisor - (*c).mean) / (*c).deviation;
  return select(to_float16(value), bitcast<u32>(value), program.element_bytes == 4);
}

fn element(index: u32) -> u32 {
  let area = program.width * program.height;
  let count = program.channel_count;
  let channel = select(index / area, index % count, program.interleaved != 0);
  let position = select(index % area, index / count, program.interleaved != 0);
  let at = vec2i(vec2(position % program.width, position / program.width));
  if contains(program.content, at) { return content(at - vec2(program.content.x, program.content.y), channel); }
  return select(program.channels[channel].pad, program.channels[channel].fill, contains(program.frame, at));
}

// One invocation for each 32-bit word, since uint8 and float16 elements share words. Two batch items may share one too,
// so the other item's bits are preserved.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let count = program.width * program.height * program.channel_count;
  let start = program.index * count;
  let per_word = 4 / program.element_bytes;
  let index = start / per_word + id.y * groups.x * 64 + id.x;
  if index * per_word >= start + count { return; }
  let bits = 8 * program.element_bytes;
  var word = tensor[index];
  for (var i = 0u; i < per_word; i++) {
    // An element of an earlier picture wraps around to a large number.
    let own = index * per_word + i - start;
    if own < count { word = insertBits(word, element(own), i * bits, bits); }
  }
  tensor[index] = word;
}
`;

const FETCHES = {
  upload: UPLOAD,
  texture: texture('texture_2d<f32>', ', 0'),
  video: texture('texture_external', ''),
};

/** How a picture is bound: as uploaded bytes, as a texture, or as an external video texture. */
export type InputKind = keyof typeof FETCHES;
/** The first pass or the warp for one kind of input, the second pass, or a pass of an overlay. */
export type Shader = InputKind | `${InputKind} warp` | 'second' | keyof typeof OVERLAY_SHADERS;

/** The WGSL source of a pass. It starts with what Rust declares: structs such as `Program`, and their constants. */
export function sourceOf(shader: Shader): string {
  const shared = framesWasm.call((core) => core.gpuDeclarations()) + TABLES;
  if (shader === 'paint' || shader === 'scan') return shared + OVERLAY_SHADERS[shader];
  if (shader === 'second') return shared + COMMON + SECOND_PASS;
  const [inputKind, warps] = shader.split(' ');
  return shared + COMMON + FETCHES[inputKind as InputKind] + PIXEL + (warps ? WARP + WARP_PASS : FIRST_PASS);
}

/** The side of a workgroup in the first pass, and the length of one in the second. */
export const [FIRST_WORKGROUP_SIZE, SECOND_WORKGROUP_SIZE] = [8, 64];
