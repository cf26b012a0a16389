// WGSL that applies Rust's tables with the CPU's rounding, for the way to a tensor and for the way back.

/** It needs a `program` with the fields `zero` and `tables`. */
export const TABLES = /* wgsl */ `
fn window_at(table: i32, output: i32) -> Window {
  let at = table + WINDOW_WORDS * output;
  return Window(program.tables[at], program.tables[at + 1], program.tables[at + 2]);
}

// An optimisation barrier that forces rounding to f32, as on the CPU. The compiler cannot know that program.zero is 0,
// so it can neither fuse (FMA) nor reorder the operations on either side.
fn rounded(value: vec3f) -> vec3f {
  return bitcast<vec3f>(bitcast<vec3u>(value) ^ vec3(program.zero));
}

fn add_product(sum: f32, value: f32, weight: i32) -> f32 {
  return rounded(sum + rounded(vec3(value * bitcast<f32>(weight)))).x;
}

fn contains(rect: Area, at: vec2i) -> bool {
  return all(at >= vec2(rect.x, rect.y)) && all(at < vec2(rect.x + rect.width, rect.y + rect.height));
}

fn nearest_in(rect: Area, at: vec2i) -> vec2i {
  return clamp(at, vec2(0), vec2(rect.width, rect.height) - 1);
}
`;

/** `Warp::sample` of the Rust kernel, in the same order of operations. It needs a `sample_at`, and `program.warp`. */
export const WARP = /* wgsl */ `
fn blend(first: vec3f, second: vec3f, fraction: f32) -> vec3f {
  return rounded(rounded(first * rounded(vec3(1 - fraction))) + rounded(second * fraction));
}

fn near_weight(x: vec3f) -> vec3f {
  return rounded(rounded(rounded(rounded(rounded(1.25 * x) - 2.25) * x) * x) + 1);
}

fn cubic_weights(fraction: f32) -> vec4f {
  let t = vec3(fraction);
  let rest = rounded(1 - t);
  let far = rounded(rounded(-0.75 * t) * rest);
  return vec4(rounded(far * rest).x, near_weight(t).x, near_weight(rest).x, rounded(far * t).x);
}

fn position_at(table: i32, output: i32) -> Position {
  let at = table + POSITION_WORDS * output;
  let fraction = bitcast<vec2f>(vec2(program.tables[at + 2], program.tables[at + 3]));
  return Position(program.tables[at], program.tables[at + 1], fraction.x, fraction.y);
}

fn warped(position: Position) -> vec3f {
  let at = vec2(position.x, position.y);
  if program.warp == NEAREST { return sample_at(at); }
  if program.warp == BILINEAR {
    let upper = blend(sample_at(at), sample_at(at + vec2(1, 0)), position.across);
    let lower = blend(sample_at(at + vec2(0, 1)), sample_at(at + 1), position.across);
    return blend(upper, lower, position.down);
  }
  let across = cubic_weights(position.across);
  let down = cubic_weights(position.down);
  var sum = vec3(0.0);
  for (var y = 0; y < 4; y++) {
    var row = vec3(0.0);
    for (var x = 0; x < 4; x++) { row = rounded(row + rounded(sample_at(at + vec2(x, y) - 1) * across[x])); }
    sum = rounded(sum + rounded(row * down[y]));
  }
  return sum;
}
`;
