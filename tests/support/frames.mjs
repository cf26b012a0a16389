// Video frames of every format, and the RGB that each must give, by the formula of ffmpeg's x86 converter.
import { Preprocessor } from 'tensorprep';
import { equal, same } from './check.mjs';
import { noise } from './seeded.mjs';

/** The pixels as they were read: no resize, and no change of layout or type. */
export const AS_READ = { layout: 'nhwc', dtype: 'uint8' };

/** The RGB of a source. */
export async function read(source, options, spec) {
  const { data, dims } = await new Preprocessor({ ...AS_READ, ...spec }).run(source, options);
  return { data, width: dims[2], height: dims[1], channels: 3 };
}

export function samePicture(actual, expected, what) {
  same([actual.width, actual.height], [expected.width, expected.height], `the size of ${what}`);
  equal(actual.data, expected.data, what);
}

/** `Pixels` from a function that gives each pixel's channels. */
export function paint(width, height, pixelAt) {
  const channels = pixelAt(0, 0).length;
  const data = new Uint8ClampedArray(width * height * channels);
  for (let i = 0; i < width * height; i++) data.set(pixelAt(i % width, Math.floor(i / width)), i * channels);
  return { data, width, height, channels };
}

const at = ({ data, width, channels }, x, y) =>
  data.subarray((y * width + x) * channels, (y * width + x + 1) * channels);

export const cut = (picture, { x, y, width, height }) => paint(width, height, (i, j) => at(picture, x + i, y + j));

/** Turns clockwise, and then mirrors. */
export function orient(picture, rotation, flip) {
  const { width, height } = picture;
  if (rotation)
    return orient(
      paint(height, width, (x, y) => at(picture, y, height - 1 - x)),
      rotation - 90,
      flip,
    );
  return flip ? paint(width, height, (x, y) => at(picture, width - 1 - x, y)) : picture;
}

/** vr, ub, ug and vg. */
const FACTORS = {
  bt601: [13075, 16525, 3209, 6660],
  bt709: [14686, 17305, 1747, 4366],
  'bt601 full': [11485, 14516, 2819, 5850],
};

function toRgb([Y, U, V], matrix) {
  const [vr, ub, ug, vg] = FACTORS[matrix];
  const [y, u, v] = [matrix.endsWith('full') ? Y : ((Y - 16) * 9539) >> 13, U - 128, V - 128];
  return [y + ((v * vr) >> 13), y + ((u * -ug) >> 13) + ((v * -vg) >> 13), y + ((u * ub) >> 13)];
}

export const FORMATS = ['RGBA', 'RGBX', 'BGRA', 'BGRX', 'NV12'].concat(
  ['I420', 'I422', 'I444'].flatMap((base) => ['', 'A', 'P10', 'AP10', 'P12', 'AP12'].map((rest) => base + rest)),
);

/** A frame of noise with `init` among its settings, and the RGB and RGBA of its whole coded area. */
export function noiseFrame(format, width, height, init = {}, matrix = 'bt709') {
  const { data, pixelAt } = (/^(RGB|BGR)/.test(format) ? packed : planar)(format, width, height, matrix);
  const rgba = paint(width, height, pixelAt);
  const frame = new VideoFrame(data, { format, codedWidth: width, codedHeight: height, timestamp: 0, ...init });
  return { frame, rgba, rgb: paint(width, height, (x, y) => at(rgba, x, y).subarray(0, 3)) };
}

function packed(format, width, height) {
  const data = noise(1, width * height * 4);
  const pixelAt = (x, y) =>
    Array.from('RGBA', (name) => at({ data, width, channels: 4 }, x, y)[format.indexOf(name)] ?? 255);
  return { data, pixelAt };
}

function planar(format, width, height, matrix) {
  const extraBits = Number(/P(\d+)/.exec(format)?.[1] ?? 8) - 8;
  const chroma = [format.startsWith('I444') ? 0 : 1, /^I420|NV12/.test(format) ? 1 : 0];
  const shifts = [[0, 0], chroma, chroma, [0, 0]].slice(0, format.includes('A') ? 4 : 3);
  const planes = shifts.map(([shiftX, shiftY], seed) => {
    const [columns, rows] = [Math.ceil(width / 2 ** shiftX), Math.ceil(height / 2 ** shiftY)];
    const samples = Array.from(
      new Uint16Array(noise(seed, columns * rows * 2).buffer),
      (word) => word >> (8 - extraBits),
    );
    const levelAt = (x, y) =>
      Math.min(255, Math.round(samples[(y >> shiftY) * columns + (x >> shiftX)] / 2 ** extraBits));
    return { samples, levelAt };
  });
  const [luma, u, v] = planes.map((plane) => plane.samples);
  const stored =
    format === 'NV12' ? [luma, u.flatMap((each, i) => [each, v[i]])] : planes.map((plane) => plane.samples);
  const pixelAt = (x, y) => {
    const levels = planes.map((plane) => plane.levelAt(x, y));
    return [...toRgb(levels, matrix), levels[3] ?? 255];
  };
  return { data: (extraBits ? Uint16Array : Uint8Array).from(stored.flat()), pixelAt };
}
