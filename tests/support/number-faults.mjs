// Faults in the numbers that users of similar tools report. The expected values are Python's. For Node and browsers.
import { Preprocessor, memoryBytes, presets } from 'tensorprep';
import { close, equal, fails, ok, same } from './check.mjs';

const run = (spec, pixels) => new Preprocessor(spec).runSync(pixels).data;
const gray = (levels, height = 1) => ({
  data: Uint8Array.from(levels),
  width: levels.length / height,
  height,
  channels: 1,
});
const row = (levels, width, convention) =>
  run({ color: 'gray', resize: { width, height: 1, ...convention } }, gray(levels));
const rgbOf = (pixels) => run({ layout: 'nhwc' }, pixels);

const SPIKES = [255, 0, 0, 0, 255, 0, 0, 0];

export const NUMBER_FAULTS = {
  "bicubic is not one filter: Pillow's and OpenCV's differ"() {
    equal(row([0, 0, 255, 255], 8, { filter: 'bicubic' }), [0, 0, 0, 52, 203, 255, 255, 255]);
    equal(row([0, 0, 255, 255], 8, { filter: 'bicubic', like: 'opencv' }), [0, 0, 0, 58, 197, 255, 255, 255]);
  },

  'a shrink is antialiased by Pillow, and not by OpenCV'() {
    equal(row(SPIKES, 2, {}), [73, 46]);
    equal(row(SPIKES, 2, { filter: 'bicubic' }), [76, 45]);
    equal(row(SPIKES, 2, { like: 'opencv' }), [0, 0]);
    equal(row(SPIKES, 2, { like: 'opencv', filter: 'area' }), [64, 64]);
  },

  'the presets each keep their own kind of shrink'() {
    const by = ({ resize: { like, filter } }) => row(SPIKES, 2, { like, filter });
    equal(by(presets.yolo), [0, 0]);
    equal(by(presets.imagenet), [73, 46]);
  },

  "torch's bilinear samples at pixel centres"() {
    const data = run(
      { color: 'gray', resize: { width: 6, height: 6, like: 'torch-f32' } },
      gray([1, 2, 3, 4, 5, 6, 7, 8, 9], 3),
    );
    equal(data.subarray(0, 6), [1, 1.25, 1.75, 2.25, 2.75, 3]);
  },

  "a centre crop starts where each library's does"() {
    const start = (width, rounding) =>
      run({ crop: { width: 224, height: 1 }, rounding }, gray(Array.from({ length: width }, (_, x) => x)))[0];
    same(
      ['torchvision', 'timm', 'transformers'].map((rounding) => [start(235, rounding), start(233, rounding)]),
      [
        [6, 4],
        [6, 4],
        [5, 4],
      ],
    );
  },

  'mean and deviation reach the right channel in NCHW, NHWC and BGR'() {
    const pixels = { data: Uint8Array.of(255, 0, 128), width: 1, height: 1, channels: 3 };
    const [expected, area] = [[2.248908, -2.035714, 0.426492], 224 * 224];
    const planes = (values) => Float32Array.from({ length: 3 * area }, (_, i) => values[Math.floor(i / area)]);
    close(run(presets.imagenet, pixels), planes(expected), 1e-6);
    close(
      run({ ...presets.imagenet, layout: 'nhwc' }, pixels),
      planes(expected).map((_, i) => expected[i % 3]),
      1e-6,
    );
    const { mean, std } = presets.imagenet.normalize;
    const bgr = { ...presets.imagenet, color: 'bgr', normalize: { mean: mean.toReversed(), std: std.toReversed() } };
    close(run(bgr, pixels), planes(expected.toReversed()), 1e-6);
  },

  'dropping alpha keeps the colour under it'() {
    equal(
      rgbOf({ data: Uint8Array.of(200, 100, 50, 0, 1, 127, 255, 1), width: 2, height: 1 }),
      [200, 100, 50, 1, 127, 255],
    );
  },

  'junk in the padding of planes leaves no band'() {
    // 4x4 is visible of 4x6, in rows of 8 bytes.
    for (const [format, offsets, chromaBytes] of [
      ['i420', [0, 48, 72], 2],
      ['nv12', [0, 48], 4],
    ]) {
      const data = new Uint8Array(96).fill(255);
      for (let y = 0; y < 4; y++) data.fill(126, y * 8, y * 8 + 4);
      for (const start of offsets.slice(1).flatMap((offset) => [offset, offset + 8]))
        data.fill(128, start, start + chromaBytes);
      const pixels = { data, format, width: 4, height: 4, planes: offsets.map((offset) => ({ offset, stride: 8 })) };
      equal(run({ resize: { width: 7, height: 7, filter: 'lanczos' } }, pixels), new Uint8Array(147).fill(128), format);
    }
  },

  async 'a 3x3 YUV picture has 17 bytes, and its last row and column have their own chroma'() {
    // In full-range BT.601, 16 more of V adds 22 to red and takes 12 from green. Of U, it adds 28 to blue and takes 6.
    const [grey, red, blue, both] = [
      [100, 100, 100],
      [122, 88, 100],
      [100, 94, 128],
      [122, 82, 128],
    ];
    const expected = [grey, grey, red, grey, grey, red, blue, blue, both].flat();
    const chroma = { i420: [128, 128, 144, 144, 128, 144, 128, 144], nv12: [128, 128, 128, 144, 144, 128, 144, 144] };
    for (const format of ['i420', 'nv12']) {
      const data = Uint8Array.from([...Array(9).fill(100), ...chroma[format]]);
      const pixels = { data, format, width: 3, height: 3, matrix: 'bt601', fullRange: true };
      equal(rgbOf(pixels), expected, format);
      await fails(() => rgbOf({ ...pixels, data: data.subarray(1) }), 'invalid-argument', /has 16 bytes.* needs 17/);
    }
  },

  "each matrix and range is within 3 of the standard's formula"() {
    for (const [matrix, fullRange, expected] of [
      ['bt601', false, [254, 0, 0]],
      ['bt709', false, [255, 24, 0]],
      ['bt601', true, [238, 14, 14]],
      ['bt709', true, [255, 36, 10]],
    ]) {
      close(
        rgbOf({ data: Uint8Array.of(81, 90, 240), format: 'i420', width: 1, height: 1, matrix, fullRange }),
        expected,
        3,
      );
    }
  },

  async 'an oversized or a short input is a typed error, and the next call works'() {
    const prep = new Preprocessor({ color: 'gray' });
    await fails(() => prep.run({ ...gray([7]), width: 30_000, height: 30_000 }), 'too-large', /30000x30000/);
    await fails(() => prep.run({ ...gray([7]), width: 2 }), 'invalid-argument', /needs 2/);
    equal((await prep.run(gray([7]))).data, [7]);
  },

  'a result survives the growth of the wasm memory'() {
    const kept = run({ color: 'gray' }, gray(SPIKES));
    growMemory();
    equal(kept, SPIKES);
  },
};

/** Widens ever taller pictures before shrinking them to one row, until the working memory has had to grow. */
export function growMemory() {
  const before = memoryBytes();
  for (let height = 64; memoryBytes() === before && height <= 4096; height *= 2) {
    run(
      { resize: { width: 32_000, height: 1, like: 'pillow-12' } },
      { data: new Uint8Array(16 * height * 3), width: 16, height, channels: 3 },
    );
  }
  ok(memoryBytes() > before, 'the memory did not grow');
}
