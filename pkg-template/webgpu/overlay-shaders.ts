// WGSL that takes a model's output to the source and paints it, by the tables of `src/frames/gpu/overlay.rs`.
import { WARP } from './sampling-shaders.js';

/** The side of a workgroup. */
export const OVERLAY_WORKGROUP_SIZE = 8;

/** The elements of a tensor of any type, as f32. */
const ELEMENTS = /* wgsl */ `
@group(0) @binding(1) var<storage> tensor: array<u32>;

// unpack2x16float may flush subnormals, and does not specify NaN or infinities.
fn from_float16(half: u32) -> f32 {
  let magnitude = half & 0x7fff;
  var bits = (magnitude << 13) + select(112u << 23, 224u << 23, magnitude >= 0x7c00);
  if magnitude < 0x400 { bits = bitcast<u32>(f32(magnitude) / 16777216); }
  return bitcast<f32>(bits | ((half & 0x8000) << 16));
}

fn element(index: u32) -> f32 {
  let offset = index * program.element_bytes;
  let word = tensor[offset / 4];
  if program.encoding == FLOATING && program.element_bytes == 4 { return bitcast<f32>(word); }
  let first = 8 * (offset % 4);
  let count = 8 * min(program.element_bytes, 4);
  if program.encoding == FLOATING { return from_float16(extractBits(word, first, count)); }
  let is_signed = program.encoding == SIGNED;
  if program.element_bytes == 8 {
    let high = tensor[offset / 4 + 1];
    if high != select(0, u32(i32(word) >> 31), is_signed) {
      return select(f32(high), f32(i32(high)), is_signed) * 4294967296.0 + f32(word);
    }
  }
  return select(f32(extractBits(word, first, count)), f32(extractBits(i32(word), first, count)), is_signed);
}

// By its bits, since a compiler may assume that no float is NaN.
fn is_nan(value: f32) -> bool {
  return (bitcast<u32>(value) & 0x7fffffff) > 0x7f800000;
}
`;

/** `mapToSource` for one pixel. Labels are f32 too, as the CPU's painter reads them. */
const MASK = /* wgsl */ `
@group(0) @binding(0) var<storage> program: Overlay;

// The plane that is being sampled.
var<private> plane: i32;

// The coordinates are relative to program.input.
fn cell(at: vec2i) -> f32 {
  let row = plane * program.map_height + program.input.y + at.y;
  return element(u32(row * program.map_width + program.input.x + at.x));
}

fn sample_at(at: vec2i) -> vec3f {
  return vec3(cell(nearest_in(program.input, at - vec2(program.input.x, program.input.y))));
}

// Rows are filtered first, as on the CPU.
fn filtered(across: Window, down: Window) -> f32 {
  var sum = 0.0;
  for (var y = 0; y < down.taps; y++) {
    var row = 0.0;
    for (var x = 0; x < across.taps; x++) {
      row = add_product(row, cell(vec2(across.start + x, down.start + y)), program.tables[across.weights + x]);
    }
    sum = add_product(sum, row, program.tables[down.weights + y]);
  }
  return sum;
}

// An integer in the order of the floats, in which NaN counts as infinity.
fn rank_of(value: f32) -> i32 {
  let magnitude = bitcast<i32>(value) & 0x7fffffff;
  return select(select(magnitude, -magnitude, bitcast<i32>(value) < 0), 0x7f800000, is_nan(value));
}

fn mask_at(pixel: vec2i) -> f32 {
  if !contains(program.covered, pixel) { return program.fill; }
  let at = pixel - vec2(program.covered.x, program.covered.y);
  var position: Position;
  var windows: array<Window, 2>;
  if program.warp == 0 {
    windows = array(window_at(program.first_table, at.x), window_at(program.second_table, at.y));
  } else {
    position = position_at(program.first_table, at.y * program.covered.width + at.x);
    if position.across == UNSEEN { return program.fill; }
  }
  var largest = 0.0;
  var label = 0;
  for (plane = 0; plane < program.classes; plane++) {
    var value: f32;
    if program.warp == 0 { value = filtered(windows[0], windows[1]); } else { value = warped(position).x; }
    if plane == 0 || rank_of(value) > rank_of(largest) {
      largest = value;
      label = plane;
    }
  }
  switch program.reduce {
    case ARGMAX: { return f32(label); }
    case ABOVE: { return f32(!is_nan(largest) && rank_of(largest) > rank_of(program.threshold)); }
    default: { return largest; }
  }
}
`;

/** What the host writes for each draw. The picture's `stride` is in pixels, and `has_levels` starts as 0. */
const CALL = /* wgsl */ `
struct Call { width: u32, height: u32, stride: u32, is_bgra: u32, has_frame: u32, has_levels: atomic<u32> }

@group(0) @binding(2) var<storage, read_write> call: Call;
`;

const MAIN = /* wgsl */ `
@compute @workgroup_size(${OVERLAY_WORKGROUP_SIZE}, ${OVERLAY_WORKGROUP_SIZE})
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < call.width && id.y < call.height { visit(id.xy, mask_at(vec2i(id.xy))); }
}
`;

/** Finds whether a uint8 mask holds levels, or only 0 and 1. */
const SCAN = /* wgsl */ `
fn visit(pixel: vec2u, mask: f32) {
  if mask > 1 { atomicStore(&call.has_levels, 1); }
}
`;

/** `maskToImageData`, premultiplied and in the canvas's order of channels. */
const PAINT = /* wgsl */ `
@group(0) @binding(3) var<storage, read_write> picture: array<u32>;
// Bytes of red, green and blue, with no padding.
@group(0) @binding(4) var<storage> frame: array<u32>;

fn levels_of(rgba: u32) -> vec4f {
  return vec4f((vec4(rgba) >> vec4(0, 8, 16, 24)) & vec4(255));
}

fn painted(mask: f32) -> vec4f {
  if is_nan(mask) { return vec4(0); }
  if program.labels > 0 {
    return levels_of(u32(program.tables[i32(round(clamp(mask, -1, f32(program.labels)))) + 1]));
  }
  let color = levels_of(program.color);
  var opaque = program.opaque;
  if opaque > 1 && atomicLoad(&call.has_levels) == 0 { opaque = 1; }
  return vec4(color.rgb, round(clamp(mask, 0, opaque) * color.a / opaque));
}

fn frame_byte(offset: u32) -> f32 {
  return levels_of(frame[offset / 4])[offset % 4];
}

fn visit(pixel: vec2u, mask: f32) {
  var color = painted(mask);
  if call.has_frame != 0 {
    let offset = 3 * (pixel.y * call.width + pixel.x);
    color = vec4(frame_byte(offset), frame_byte(offset + 1), frame_byte(offset + 2), color.a);
  }
  let rgba = vec4u(vec4(round(color.rgb * color.a / 255), color.a));
  let levels = select(rgba, rgba.bgra, call.is_bgra != 0) << vec4(0, 8, 16, 24);
  picture[pixel.y * call.stride + pixel.x] = levels.x | levels.y | levels.z | levels.w;
}
`;

const EACH_PIXEL = ELEMENTS + WARP + MASK + CALL + MAIN;

export const OVERLAY_SHADERS = { scan: EACH_PIXEL + SCAN, paint: EACH_PIXEL + PAINT };
