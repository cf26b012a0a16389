import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ClipBuffer, Preprocessor, VideoTransform, init, pixelMask, presets, toImageData, toSource } from 'tensorprep';
import { close, equal, fails, same } from '../support/check.mjs';
import { draws, noise, noisePixels } from '../support/seeded.mjs';

await init();
const RAW = { dtype: 'uint8', layout: 'nhwc' };
const run = (spec, pixels, options) => new Preprocessor(spec).runSync(pixels, options);

/** Lays planes of `[bytes a row, rows]` out with gaps that hold junk. */
function scatter(data, shapes, random) {
  const [bytes, planes] = [[], []];
  let from = 0;
  for (const [row, rows] of shapes) {
    bytes.push(...noise(from, random.integer(0, 9)));
    const gap = random.pick([0, 1, 7, 3000]);
    planes.push({ offset: bytes.length, stride: row + gap });
    for (let y = 0; y < rows; y++)
      bytes.push(...data.subarray(from, (from += row)), ...noise(y, y + 1 < rows ? gap : 0));
  }
  return { data: Uint8Array.from(bytes), planes };
}

test('strides change nothing, in any format at widths 1 to 33', () => {
  const random = draws(1);
  for (let width = 1; width <= 33; width++) {
    const height = random.integer(1, 20);
    const [across, down] = [Math.ceil(width / 2), Math.ceil(height / 2)];
    const formats = {
      gray: [[width, height]],
      rgb: [[3 * width, height]],
      bgr: [[3 * width, height]],
      rgba: [[4 * width, height]],
      bgra: [[4 * width, height]],
      i420: [
        [width, height],
        [across, down],
        [across, down],
      ],
      nv12: [
        [width, height],
        [2 * across, down],
      ],
    };
    for (const [format, shapes] of Object.entries(formats)) {
      const tight = {
        data: noise(
          width,
          shapes.reduce((sum, [row, rows]) => sum + row * rows, 0),
        ),
        width,
        height,
        format,
      };
      const strided = { ...tight, ...scatter(tight.data, shapes, random) };
      for (const spec of [RAW, { resize: { width: 9, height: 7 } }])
        equal(run(spec, strided).data, run(spec, tight).data, format);
    }
  }
});

test("odd-sized I420 and NV12 follow FFmpeg's formula", () => {
  const [width, height, across, chroma] = [35, 19, 18, 180];
  const data = noise(1, width * height + 2 * chroma);
  const [u, v] = [0, 1].map((plane) => data.subarray(width * height + plane * chroma).subarray(0, chroma));
  const expected = Uint8ClampedArray.from({ length: width * height * 3 }, (_, i) => {
    const pixel = Math.floor(i / 3);
    const at = (Math.floor(pixel / width) >> 1) * across + ((pixel % width) >> 1);
    const term = (level, factor) => (level * 8 * factor) >> 16;
    const [cb, cr] = [u[at] - 128, v[at] - 128];
    return term(data[pixel] - 16, 9539) + [term(cr, 13075), term(cb, -3209) + term(cr, -6660), term(cb, 16525)][i % 3];
  });
  const nv12 = Uint8Array.from([...data.subarray(0, width * height), ...[...u].flatMap((cb, i) => [cb, v[i]])]);
  equal(run(RAW, { data, width, height, format: 'i420', matrix: 'bt601' }).data, expected);
  equal(run(RAW, { data: nv12, width, height, format: 'nv12', matrix: 'bt601' }).data, expected);
});

test('a roi equals cutting first, in every convention and on odd chroma offsets', () => {
  const random = draws(2);
  const yuv = { data: noise(1, 5400), width: 72, height: 50, format: 'i420' };
  const rgb = run(RAW, yuv).data;
  for (let i = 0; i < 200; i++) {
    const [x, y, width, height] = [
      random.integer(0, 7),
      random.integer(0, 9),
      2 * random.integer(1, 32),
      2 * random.integer(1, 20),
    ];
    const like = random.pick(['pillow', 'pillow-12', 'torch-u8', 'torch-f32', 'opencv']);
    const size = random.chance() ? { width: width / 2, height: height / 2 } : { width: random.integer(1, 70), height };
    const spec = { resize: { ...size, like } };
    const cut = { data: rgb, width, height, channels: 3, planes: [{ offset: 3 * (72 * y + x), stride: 3 * 72 }] };
    equal(run(spec, yuv, { roi: { x, y, width, height } }).data, run(spec, cut).data, JSON.stringify(spec));
  }
});

test("OpenCV's exact halving is the mean of each 2x2 block, in any packed format, crop and stride", () => {
  const random = draws(3);
  for (let i = 0; i < 300; i++) {
    const [format, step] = random.pick([
      ['rgba', 4],
      ['bgra', 4],
      ['rgb', 3],
    ]);
    const [width, height] = [random.pick([random.integer(1, 70), 1024, 1030]), random.integer(1, 9)];
    const stride = 2 * width * step + random.pick([0, 0, 5, 3000]);
    const data = noise(i, 2 * height * stride);
    const [left, top] = [random.integer(0, Math.min(3, (width - 1) >> 1)), random.integer(0, (height - 1) >> 1)];
    const crop = { width: width - 2 * left, height: height - 2 * top };
    const expected = Array.from({ length: crop.width * crop.height * 3 }, (_, at) => {
      const [x, y] = [left + (Math.floor(at / 3) % crop.width), top + Math.floor(at / 3 / crop.width)];
      const first = 2 * (y * stride + x * step) + (format === 'bgra' ? 2 - (at % 3) : at % 3);
      return (data[first] + data[first + step] + data[first + stride] + data[first + stride + step] + 2) >> 2;
    });
    const pixels = { data, width: 2 * width, height: 2 * height, format, planes: [{ offset: 0, stride }] };
    equal(run({ ...RAW, resize: { width, height, like: 'opencv' }, crop }, pixels).data, expected);
  }
});

test('unrounded floats take every layout, colour and element type', () => {
  const resize = { width: 21, height: 5, like: 'torch-f32', filter: 'bicubic' };
  for (const pixels of [noisePixels(1, 9, 8), noisePixels(1, 9, 8, 1)]) {
    const planar = run({ resize }, pixels).data;
    const reversed = planar.map((_, i) => planar[(2 - (i % 3)) * 105 + Math.floor(i / 3)]);
    const spec = { resize, layout: 'nhwc', color: 'bgr' };
    equal(run(spec, pixels).data, reversed);
    equal(run({ ...spec, dtype: 'uint8' }, pixels).data, Uint8ClampedArray.from(reversed));
    const [mean, std] = [
      [0.1, 0.5, 0.9],
      [1, -2, 3],
    ];
    close(
      run({ ...spec, normalize: { mean, std } }, pixels).data,
      reversed.map((v, i) => (v / 255 - mean[i % 3]) / std[i % 3]),
      2e-7,
    );
    const value = (bits) => (bits >> 15 ? -1 : 1) * (1024 + (bits & 1023)) * 2 ** (((bits >> 10) & 31) - 25);
    close(Array.from(run({ ...spec, dtype: 'float16' }, pixels).data, value), reversed, 0.125);
  }
});

test('out is filled whole and returned, and results are plain data', async () => {
  const [prep, pixels] = [new Preprocessor(presets.yolo), noisePixels(1, 64, 36)];
  const [first, out] = [prep.runSync(pixels), new Float32Array(3 * 640 * 640 + 1).fill(NaN).subarray(1)];
  const second = await prep.run(pixels, { out });
  assert.equal(second.data, out);
  assert.deepEqual(second, structuredClone(first));
  first.mapping.content.x = first.dims[0] = 99;
  assert.deepEqual(prep.runSync(pixels), second);
});

test("the caller's later changes to a spec or a source do not reach a call", async () => {
  const [spec, pixels, roi] = [
    { crop: { width: 2, height: 2 } },
    noisePixels(1, 8, 8),
    { x: 0, y: 0, width: 4, height: 4 },
  ];
  const [prep, expected] = [new Preprocessor(spec), run(spec, pixels, { roi })];
  const pending = prep.run(pixels, { roi });
  spec.crop.width = pixels.width = roi.x = 3;
  assert.deepEqual(await pending, expected);
});

test('inherited keys, getters and typed arrays in a spec count', () => {
  class Cropping {
    get crop() {
      return { width: 2, height: 2 };
    }
  }
  const pixels = noisePixels(1, 5, 4);
  assert.deepEqual(run(Object.create(presets.imagenet), pixels), run(presets.imagenet, pixels));
  assert.deepEqual(run(new Cropping(), pixels).dims, [1, 3, 2, 2]);
  assert.deepEqual(
    run({ normalize: { std: Float32Array.of(1, 2, 4) } }, pixels),
    run({ normalize: { std: [1, 2, 4] } }, pixels),
  );
});

test('matrix overrides that of a source in every call that takes pictures', async () => {
  const frame = { data: noise(1, 24), width: 4, height: 4, format: 'i420' };
  const [expected, options] = [run({}, { ...frame, matrix: 'bt601' }).data, { matrix: 'bt601' }];
  const [prep, buffer] = [new Preprocessor({}), new ClipBuffer({}, { frames: 1 })];
  const transform = new VideoTransform({ cropSize: 4, normalize: { scale: 1 } });
  await buffer.push(frame, options);
  const clip = await transform.apply([frame], { crop: { x: 0, y: 0, width: 4, height: 4 } }, options);
  for (const { data } of [await prep.run(frame, options), await prep.runBatch([frame], options), buffer.tensor(), clip])
    equal(data, expected);
  assert.notDeepEqual(run({}, frame).data, expected);
});

test('presets are deeply frozen', () => {
  assert.throws(() => (presets.imagenet.normalize.mean[0] = 0), TypeError);
  assert.throws(() => (presets.yolo.resize.fit.width = 1), TypeError);
});

test('a batch pads to its largest picture, and the mask marks the real pixels', async () => {
  const pad = { to: 'batch', multipleOf: 4, align: 'top-left', units: 'tensor', value: -1 };
  const sources = [noisePixels(1, 5, 2), noisePixels(2, 3, 3)];
  const { data, dims, mappings } = await new Preprocessor({ pad }).runBatch(sources);
  assert.deepEqual(dims, [2, 3, 4, 8]);
  const fixed = { pad: { ...pad, to: undefined, multipleOf: undefined, width: 8, height: 4 } };
  equal(
    data,
    sources.flatMap((pixels) => [...run(fixed, pixels).data]),
  );
  const mask = pixelMask(mappings);
  assert.deepEqual([mask.type, mask.dims], ['int64', [2, 4, 8]]);
  equal(
    mask.data,
    [...data.subarray(0, 32), ...data.subarray(96, 128)].map((value) => BigInt(value >= 0)),
  );
  await fails(() => new Preprocessor({}).runBatch(sources), 'invalid-argument', /sources\[1\] becomes 3x3, but .* 5x2/);
});

test('a mapping leads back to the source', () => {
  const { mapping } = run(presets.yolo, noisePixels(1, 1280, 720));
  const [source, size] = [
    { width: 1280, height: 720 },
    { width: 640, height: 640 },
  ];
  const content = { x: 0, y: 140, width: 640, height: 360 };
  assert.deepEqual(mapping, { scaleX: 0.5, scaleY: 0.5, offsetX: 0, offsetY: 140, source, size, content });
  equal(toSource(mapping, [10, 150, 700, 0]), [20, 20, 1280, 0]);
  equal(toSource(mapping, [0, 140, 1, 141, 9], { format: 'xyxy', stride: 5 }), [0, 0, 2, 2, 9]);
  equal(toSource(mapping, [700, 0], { clip: false }), [1400, -280]);
  equal(
    toSource(mapping, Float32Array.of(320, 320, 20, 10, 0.5, 7), { format: 'cxcywh', stride: 6 }),
    [620, 350, 660, 370, 0.5, 7],
  );
  equal(toSource(mapping, [0, 140, 9, 1, 141, 8], { stride: 3 }), [0, 0, 9, 2, 2, 8]);

  const spec = { resize: { width: 20, height: 40 }, crop: { width: 10, height: 10 } };
  const cropped = run(spec, noisePixels(1, 100, 100), { roi: { x: 30, y: 8, width: 10, height: 80 } }).mapping;
  equal(toSource(cropped, [0, 0, 10, 10]), [32.5, 38, 37.5, 58]);
});

test('toImageData says that it needs a browser', () =>
  fails(() => toImageData(run({}, noisePixels(1, 2, 2))), 'unsupported', /browser/));

test('a lone width or height is kept exactly, and the other side is rounded as in fit', () => {
  for (const rounding of ['torchvision', 'transformers', 'timm', 'albumentations']) {
    const sizeAfter = (resize, pixels) => new Preprocessor({ resize, rounding }).runSync(pixels).mapping.size;
    // There are ties, a side that rounds to 0, and 49 * (2 / 49), which is just under 2.
    for (const [width, height, length] of [
      [5, 2, 1],
      [7, 2, 1],
      [33, 22, 15],
      [1, 90, 4],
      [200, 49, 2],
      [35, 14, 23],
    ]) {
      const [wide, tall] = [noisePixels(1, width, height), noisePixels(1, height, width)];
      const free = sizeAfter({ fit: { width: 9999, height: length } }, wide).width;
      same(sizeAfter({ height: length }, wide), { width: free, height: length });
      same(sizeAfter({ width: length }, tall), { width: length, height: free });
    }
  }
});

test('upscale and downscale leave a picture alone where fit or cover would scale it that way', () => {
  const box = { width: 20, height: 20 };
  const sidesAfter = (resize, ...sides) => Object.values(run({ resize }, noisePixels(1, ...sides)).mapping.size);
  // To fit the box, 40x10 shrinks, and to cover it, it grows.
  for (const [rule, sides, scaled, option] of [
    ['fit', [40, 10], [20, 5], 'downscale'],
    ['fit', [10, 5], [20, 10], 'upscale'],
    ['cover', [40, 10], [80, 20], 'upscale'],
    ['cover', [80, 40], [40, 20], 'downscale'],
  ]) {
    same(sidesAfter({ [rule]: box, [option]: false }, ...sides), sides);
    same(sidesAfter({ [rule]: box, [option === 'upscale' ? 'downscale' : 'upscale']: false }, ...sides), scaled);
    same(sidesAfter({ [rule]: box, upscale: false, downscale: false }, ...sides), sides);
  }
});

test('roundTo takes the nearest multiple, halves to even, but never 0 or less than a cover', async () => {
  const sidesAfter = (resize, ...sides) => Object.values(run({ resize }, noisePixels(1, ...sides)).mapping.size);
  same(sidesAfter({ roundTo: 32 }, 80, 112), [64, 128]);
  same(sidesAfter({ roundTo: 32 }, 81, 3), [96, 32]);
  same(sidesAfter({ cover: { width: 40, height: 40 }, roundTo: 32 }, 35, 20), [64, 64]);
  await fails(() => sidesAfter({ roundUpTo: 2, roundTo: 2 }, 1, 1), 'invalid-argument', /roundTo .* beside roundUpTo/);
});
