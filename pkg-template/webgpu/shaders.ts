// The two passes. They apply the tables of `src/frames/gpu.rs`, and work out no geometry or weight themselves.
import { callFrames } from '../runtime/core.js';

/** It follows Rust's declarations of `Program`, its parts, and the kinds of arithmetic. */
const COMMON = /* wgsl */ `
@group(0) @binding(0) var<storage> program: Program;
// Under BYTES a word holds a pixel's three levels. Otherwise each has a word.
@group(0) @binding(1) var<storage, read_write> between: array<u32>;

fn window_at(table: i32, output: i32) -> Window {
  let at = table + WINDOW_WORDS * output;
  return Window(program.tables[at], program.tables[at + 1], program.tables[at + 2]);
}

// A product that is rounded before it is added, as on the CPU. The compiler cannot know that zero is 0, so it cannot
// fuse the two.
fn times(value: f32, weight: i32) -> f32 {
  return bitcast<f32>(bitcast<u32>(value * bitcast<f32>(weight)) ^ program.zero);
}

fn to_level(sum: i32, shift: u32) -> i32 {
  return clamp((sum + ((1 << shift) >> 1)) >> shift, 0, 255);
}
`;

const FIRST = /* wgsl */ `
fn pixel(at: vec2i) -> vec3i {
  let rgba = fetch(vec2(program.roi.x, program.roi.y) + clamp(at, vec2(0), vec2(program.roi.width, program.roi.height) - 1));
  var rgb = rgba.rgb;
  if program.composite != 0 {
    let background = vec3(program.background[0], program.background[1], program.background[2]);
    rgb = (rgb * rgba.a + background * (255 - rgba.a) + 127) / 255;
  }
  if program.gray != 0 {
    rgb = vec3((dot(rgb, vec3(19595, 38470, 7471)) + 32768) >> 16);
  }
  return rgb;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let output = i32(id.x);
  let line = i32(id.y);
  if output >= program.outputs || line >= program.lines { return; }
  let window = window_at(0, output);
  var sums = vec3(0);
  var floats = vec3(0.0);
  for (var tap = 0; tap < window.taps; tap++) {
    let at = vec2(window.start + tap, program.first_line + line);
    let rgb = pixel(select(at, at.yx, program.vertical_first != 0));
    let weight = program.tables[window.weights + tap];
    if program.arithmetic >= ROUNDED_FLOAT {
      floats += vec3(times(f32(rgb.r), weight), times(f32(rgb.g), weight), times(f32(rgb.b), weight));
    } else {
      sums += rgb * weight;
    }
  }
  let index = line * program.outputs + output;
  if program.arithmetic == BYTES {
    let shift = program.first_shift;
    between[index] = u32(to_level(sums.r, shift) | (to_level(sums.g, shift) << 8) | (to_level(sums.b, shift) << 16));
    return;
  }
  let words = select(bitcast<vec3u>(sums), bitcast<vec3u>(floats), program.arithmetic >= ROUNDED_FLOAT);
  for (var plane = 0; plane < 3; plane++) { between[3 * index + plane] = words[plane]; }
}
`;

const UPLOAD = /* wgsl */ `
@group(0) @binding(2) var<storage> bytes: array<u32>;

fn component(index: i32, at: vec2i) -> i32 {
  let c = program.components[index];
  let byte = u32(c.offset + (at.y >> c.shift_y) * c.stride + (at.x >> c.shift_x) * c.step);
  return i32(extractBits(bytes[byte / 4], 8 * (byte % 4), 8));
}

fn fetch(at: vec2i) -> vec4i {
  var rgb = vec3(component(0, at), component(1, at), component(2, at));
  if program.is_yuv != 0 {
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

const SECOND = /* wgsl */ `
@group(0) @binding(2) var<storage, read_write> tensor: array<u32>;

fn holds(rect: Area, at: vec2i) -> bool {
  return all(at >= vec2(rect.x, rect.y)) && all(at < vec2(rect.x + rect.width, rect.y + rect.height));
}

// pack2x16float promises neither a rounding nor what overflow gives. This is to_float16 of the Rust kernel.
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

fn resample(at: vec2i, channel: u32) -> u32 {
  let plane = program.channels[channel].plane;
  // The first pass's output, then this one's.
  let place = select(at, at.yx, program.vertical_first != 0);
  let window = window_at(program.second_table, place.y);
  var sum = 0;
  var float = 0.0;
  for (var tap = 0; tap < window.taps; tap++) {
    let index = (window.start + tap - program.first_line) * program.outputs + place.x;
    let weight = program.tables[window.weights + tap];
    switch program.arithmetic {
      case BYTES: { sum += i32(extractBits(between[index], 8 * u32(plane), 8)) * weight; }
      case LINEAR: { sum += ((i32(between[3 * index + plane]) >> 4) * weight) >> 16; }
      case EXACT, MEAN: { sum += i32(between[3 * index + plane]) * weight; }
      default: { float += times(bitcast<f32>(between[3 * index + plane]), weight); }
    }
  }
  var level = 0;
  switch program.arithmetic {
    case BYTES: { level = to_level(sum, program.second_shift); }
    case LINEAR: { level = to_level(sum, 2); }
    case EXACT: { level = to_level(sum, 22); }
    case MEAN: { level = i32(round(f32(sum) * program.scale)); }
    default: { level = i32(round(float)); }
  }
  let c = &program.channels[channel];
  if program.arithmetic != FLOAT || program.element_bytes == 1 { return (*c).elements[clamp(level, 0, 255)]; }
  let value = (float / (*c).divisor - (*c).mean) / (*c).deviation;
  return select(to_float16(value), bitcast<u32>(value), program.element_bytes == 4);
}

fn element(index: u32) -> u32 {
  let area = program.width * program.height;
  let count = program.channel_count;
  if index >= area * count { return 0; }
  let channel = select(index / area, index % count, program.interleaved != 0);
  let position = select(index % area, index / count, program.interleaved != 0);
  let at = vec2i(vec2(position % program.width, position / program.width));
  if holds(program.content, at) { return resample(at - vec2(program.content.x, program.content.y), channel); }
  return select(program.channels[channel].pad, program.channels[channel].fill, holds(program.frame, at));
}

// One thread for each word, since narrow elements share one.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let index = id.y * groups.x * 64 + id.x;
  if index >= arrayLength(&tensor) { return; }
  let bits = 8 * program.element_bytes;
  var word = 0u;
  for (var i = 0u; i < 32 / bits; i++) { word = insertBits(word, element(index * (32 / bits) + i), i * bits, bits); }
  tensor[index] = word;
}
`;

/** The first pass for each way that a picture comes in, and the second pass. */
export type Shader = 'upload' | 'texture' | 'video' | 'second';

/** The WGSL source of each pass. */
export function shaders(): Record<Shader, string> {
  const common = callFrames((core) => core.gpuDeclarations()) + COMMON;
  return {
    upload: common + UPLOAD + FIRST,
    texture: common + texture('texture_2d<f32>', ', 0') + FIRST,
    video: common + texture('texture_external', '') + FIRST,
    second: common + SECOND,
  };
}

/** The side of a workgroup in the first pass, and the length of one in the second. */
export const [FIRST_GROUP, SECOND_GROUP] = [8, 64];
