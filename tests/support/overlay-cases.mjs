// `GpuOverlay` against `mapToSource` with `maskToImageData`, on any device: a browser's, or Dawn's in Node.
import { Preprocessor, mapToSource, maskToImageData } from 'tensorprep';
import { GpuOverlay } from 'tensorprep/webgpu';
import { close, same } from './check.mjs';
import { noise, noisePixels, uniform } from './seeded.mjs';
import { TextureCanvas, upload } from './gpu-memory.mjs';

/** RGBA as a canvas holds it. */
export function premultiplied(rgba) {
  const bytes = new Uint8Array(rgba);
  for (let i = 0; i < bytes.length; i++) if (i % 4 !== 3) bytes[i] = Math.round((rgba[i] * rgba[i | 3]) / 255);
  return bytes;
}

/** Premultiplied RGBA on a blue background. */
export function overBlue(rgba) {
  return rgba.map((level, i) => level + (i % 4 < 2 ? 0 : 255 - rgba[i | 3]));
}

/** What the CPU paints, premultiplied. A `frame` gives its colours. */
export async function paintedOnCpu(mapping, tensor, { color, palette, frame, matrix, fullRange, ...sampling } = {}) {
  const { data } = maskToImageData(mapToSource(mapping, tensor, sampling), { color, palette });
  if (frame) {
    const rgb = await new Preprocessor({ dtype: 'uint8', layout: 'nhwc' }).run(frame, { matrix, fullRange });
    rgb.data.forEach((level, i) => (data[i + Math.floor(i / 3)] = level));
  }
  return premultiplied(data);
}

/** Labels are the CPU's, and so are their colours. A matte's alpha is a product that the GPU may round otherwise. */
export async function agreeOnOverlay({ overlay, canvas, device }, mapping, tensor, options = {}) {
  const what = JSON.stringify([mapping, tensor.type, tensor.dims, { ...options, palette: options.palette?.length }]);
  const output = upload(device, tensor);
  await overlay.draw(mapping, output, options);
  output.buffer.destroy();
  same([canvas.width, canvas.height], [mapping.source.width, mapping.source.height], `the size for ${what}`);
  const tolerance = options.palette || options.reduce ? 0 : 1;
  close(await canvas.read(), await paintedOnCpu(mapping, tensor, options), tolerance, what.slice(0, 600));
}

/** An overlay on a canvas that can be read back exactly. */
export async function overlayOn(device) {
  const canvas = new TextureCanvas();
  return { device, canvas, overlay: await GpuOverlay.create(canvas, { device }) };
}

/** One of each kind. The wide ones are warped in several tiles. */
export async function mappings() {
  const [photo, wide, resize] = [noisePixels(1, 61, 43), noisePixels(2, 301, 150), { width: 32, height: 24 }];
  const of = (spec, options) => new Preprocessor(spec).runSync(photo, options).mapping;
  const regions = async (spec, source, ...list) => (await new Preprocessor(spec).runRegions(source, list)).mappings;
  const all = [
    of({ resize }),
    of({}),
    of({ resize: { width: 130, height: 99 } }),
    of({ resize: { longestEdge: 32 }, pad: { width: 32, height: 32 } }),
    of({ resize: { shortestEdge: 30 }, crop: { width: 24, height: 24 } }),
    of({ resize }, { roi: { x: 7, y: 5, width: 40, height: 21 } }),
    ...(await regions(
      { resize },
      photo,
      { box: [3.5, 2.25, 50, 40.5] },
      { x: -9, y: 20, width: 40, height: 40 },
      { transform: [0.5, 0.2, -3, -0.2, 0.5, 6] },
      { quad: [5, 2, 58, 8, 50, 41, -4, 30] },
    )),
    ...(await regions({ resize }, wide, { transform: [0.4, 0.1, -90, -0.1, 0.4, -10] })),
    ...(await regions({ resize: { height: 16 }, pad: { width: 48, height: 16 } }, wide, {
      quad: [20, 10, 290, 30, 280, 140, 10, 120],
    })),
  ];
  same([all.some((m) => m.mapShift), all.some((m) => m.transform?.length === 9)], [true, true], 'the kinds');
  // In these the model sees none of the source, and the horizon crosses it.
  const [plain, warped] = [all[0], all.at(-2)];
  const others = [
    [1, 0, 900, 0, 1, 0],
    [0.2, 0, 1, 0, 0.2, 1, -0.006, 0.001, 1],
  ];
  return [...all, { ...plain, offsetX: 500 }, ...others.map((transform) => ({ ...warped, transform }))];
}

export const PALETTE = noise(9, 4 * 5);
const color = [250, 120, 7, 200];

/** Tensors of `height` by `width` cells, each with the options to draw it by. */
function tensors(seed, height, width) {
  const make = (type, classes, data) => ({
    type,
    dims: [1, classes, height, width],
    data: data(classes * height * width),
  });
  const floats = (classes, change = (x) => x) => make('float32', classes, (n) => uniform(seed, n).map(change));
  const from = (type, Class, change, classes = 1) => make(type, classes, (n) => Class.from(noise(seed, n), change));
  const unusual = (x, i) => [NaN, Infinity, -Infinity, -0][i % 37] ?? x;
  // Every sign and exponent, subnormals and NaN among them.
  const halves = (classes) => make('float16', classes, (n) => new Uint16Array(noise(seed, 2 * n).buffer));
  const [matte, palette, filter] = [floats(1, (x) => 0.5 + 0.7 * x), PALETTE, 'nearest-exact'];
  const frames = (width, height) => ({ frame: noisePixels(seed, width, height) });
  return [
    [matte, {}],
    [matte, { color, fill: 0.4 }],
    [matte, { color: [1, 2, 3], filter: 'bicubic' }],
    [matte, { filter: 'nearest' }],
    [matte, { filter: 'area' }],
    [matte, { alignCorners: true }],
    [matte, { color }, frames],
    [floats(1, unusual), { color, fill: NaN }],
    [floats(1, (x, i) => 8 * unusual(x, i)), { palette }],
    [floats(1), { reduce: { above: 0.1 }, color }],
    [floats(1), { reduce: { above: 0 }, color, fill: 9 }],
    [floats(1, unusual), { reduce: { above: -0 }, palette, fill: 2 }],
    [floats(2), { reduce: 'argmax', color }],
    [floats(7), { reduce: 'argmax', palette }],
    [floats(7), { reduce: 'argmax', palette, filter: 'bicubic', fill: 3 }],
    [floats(4), { reduce: 'argmax', palette }, frames],
    [floats(5, unusual), { reduce: 'argmax', palette }],
    // Classes that only rounding sets apart. With this many, a warp has smaller tiles.
    [floats(20, (x) => 1 + x * 2 ** -22), { reduce: 'argmax', palette: noise(3, 80) }],
    [floats(3, Math.round), { reduce: 'argmax', palette, filter }],
    [from('float16', Uint16Array, (n) => 0x3000 + 13 * n), { color }],
    [halves(1), { filter, fill: 0.3 }],
    [halves(1), { reduce: { above: 1e-6 } }],
    [halves(3), { reduce: 'argmax', palette }],
    [from('bool', Uint8Array, (n) => n & 1), { color }],
    [from('uint8', Uint8Array, (n) => n & 1), { color, filter }],
    [from('uint8', Uint8Array, (n) => n), { color, filter }],
    [from('uint8', Uint8Array, (n) => n & 1), { color, filter: 'bilinear' }],
    [from('uint8', Uint8Array, (n) => n, 3), { reduce: 'argmax', palette }],
    [from('int8', Int8Array, (n) => n), { reduce: { above: -20 } }],
    [from('int16', Int16Array, (n) => (n % 9) - 2), { palette, filter }],
    [from('uint16', Uint16Array, (n) => [0, 1, 65535][n % 3]), { color, filter }],
    [from('int32', Int32Array, (n) => n & 1), { color }],
    [from('int32', Int32Array, (n) => (n % 9) - 2), { palette }],
    [from('uint32', Uint32Array, (n) => (n % 7) - 1), { palette, filter }],
    [from('uint32', Uint32Array, (n) => n << 24), { reduce: { above: 2 ** 31 } }],
    [from('int64', BigInt64Array, (n) => BigInt((n % 9) - 2 + [0, 0, 2 ** 32, -(2 ** 32)][n % 4])), { palette }],
    [from('int64', BigInt64Array, (n) => BigInt(n - 128) << 30n), { reduce: { above: -5e9 } }],
    [from('uint64', BigUint64Array, (n) => BigInt(n) << 56n), { reduce: { above: 1e19 } }],
  ];
}

/** Every `step`th pair of a mapping and a tensor, at resolutions that take turns. Gives their number. */
export async function agreeOnOverlays(device, step) {
  const subject = await overlayOn(device);
  let count = 0;
  for (const [seed, mapping] of (await mappings()).entries()) {
    const { size, source, transform } = mapping;
    const lists = [1, 1 / 4, 2.3].map((scale) =>
      tensors(seed, Math.ceil(size.height * scale), Math.ceil(size.width * scale)),
    );
    for (let index = seed % step; index < lists[0].length; index += step) {
      const [tensor, options, more] = lists[(seed + index) % lists.length][index];
      // A warp has no such filter.
      if (transform && options.filter === 'area') continue;
      await agreeOnOverlay(subject, mapping, tensor, { ...options, ...more?.(source.width, source.height) });
      count++;
    }
  }
  subject.overlay.dispose();
  return count;
}
