// The inputs of `tests/fixtures/generate/seeded.py`, and seeded draws for property tests. For Node and browsers.

function word(seed, index) {
  let x = (index + Math.imul(seed, 0x9e3779b9)) | 0;
  x = Math.imul(x ^ (x >>> 16), 0x7feb352d);
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return (x ^ (x >>> 16)) >>> 0;
}

export function noise(seed, count) {
  const bytes = new Uint8Array(count);
  for (let i = 0; i < count; i++) bytes[i] = word(seed, i) >>> 24;
  return bytes;
}

export function uniform(seed, count) {
  const values = new Float32Array(count);
  for (let i = 0; i < count; i++) values[i] = (word(seed, i) >>> 8) / 2 ** 23 - 1;
  return values;
}

export function smooth(seed, height, width, channels) {
  return new Uint8Array(height * width * channels).map((_, i) => {
    const c = i % channels;
    const x = Math.floor(i / channels) % width;
    const y = Math.floor(i / channels / width);
    return 90 + 9 * c + Math.abs((Math.floor((x * (c + 1) + 2 * y + seed) / 3) % 80) - 40);
  });
}

export function blobs(seed, height, width, window) {
  const stride = width + window - 1;
  const levels = noise(seed, (height + window - 1) * stride);
  return new Float32Array(height * width).map((_, i) => {
    let sum = 0;
    const corner = Math.floor(i / width) * stride + (i % width);
    for (let y = 0; y < window; y++) for (let x = 0; x < window; x++) sum += levels[corner + y * stride + x];
    return sum / (256 * window * window);
  });
}

const SKEWED = {
  uint8: [Uint8Array, 2 ** 8 - 1],
  uint16: [Uint16Array, 2 ** 16 - 1],
  int16: [Int16Array, 2 ** 15 - 1],
  int32: [Int32Array, 2 ** 31 - 1],
  float32: [Float32Array, 100],
  float64: [Float64Array, 100],
};

/** A tensor of mostly small values with a long tail. */
export function skewed(seed, type, ...dims) {
  const [Type, most] = SKEWED[type];
  const count = dims.reduce((a, b) => a * b);
  const [data, isUnsigned] = [new Type(count), type.startsWith('u')];
  uniform(seed, count).forEach((x, i) => (data[i] = (isUnsigned ? Math.abs(x * x * x) : x * x * x) * most));
  return { type, data, dims };
}

/** `Pixels` of noise, in a format with 1, 3 or 4 channels. */
export function noisePixels(seed, width, height, channels = 3) {
  return { data: noise(seed, width * height * channels), width, height, channels };
}

export function draws(seed) {
  let index = 0;
  const real = () => word(seed, index++) / 2 ** 32;
  const integer = (min, max) => min + Math.floor(real() * (max - min + 1));
  return { real, integer, chance: (p = 0.5) => real() < p, pick: (items) => items[integer(0, items.length - 1)] };
}
