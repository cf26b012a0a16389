// Regions beyond what python.test.mjs compares with Pillow and OpenCV.
import { mock, test } from 'node:test';
import { Preprocessor, fromSource, init, presets, similarityTransform, toSource } from 'tensorprep';
import { close, equal, fails, same } from '../support/check.mjs';
import { MIXED_REGIONS } from '../support/map-cases.mjs';
import { noise, noisePixels } from '../support/seeded.mjs';

await init();

const size = (width, height = width) => ({ width, height });
const [photo, BYTES] = [noisePixels(1, 41, 29), { layout: 'nhwc', dtype: 'uint8' }];

test('a rectangle goes through the whole spec, as a roi does', async () => {
  const rects = [
    { x: 3, y: 2, ...size(30, 11) },
    { x: 20, y: 0, ...size(9, 29) },
  ];
  for (const prep of Object.values(presets).map((spec) => new Preprocessor(spec))) {
    const { data, mappings } = await prep.runRegions(photo, rects);
    for (const [index, roi] of rects.entries()) {
      const alone = prep.runSync(photo, { roi });
      equal(data.subarray(index * alone.data.length, (index + 1) * alone.data.length), alone.data);
      same(mappings[index], alone.mapping);
    }
  }
  same((await new Preprocessor({ pad: { to: 'batch' } }).runRegions(photo, rects)).dims, [2, 3, 29, 30]);
});

test('every format gives the regions of its own RGB', async () => {
  const lengths = { i420: 41 * 29 + 2 * 21 * 15, nv12: 41 * 29 + 2 * 21 * 15, bgra: 4 * 41 * 29, gray: 41 * 29 };
  for (const [format, length] of Object.entries(lengths)) {
    const pixels = { data: noise(2, length), ...size(41, 29), format };
    const rgb = { ...photo, data: new Preprocessor(BYTES).runSync(pixels).data };
    const prep = new Preprocessor({ resize: { ...size(19, 17), filter: 'bicubic' }, color: 'bgr' });
    for (const options of [{ value: [1, 2, 3] }, { border: 'edge' }]) {
      const [actual, expected] = await Promise.all(
        [pixels, rgb].map((p) => prep.runRegions(p, MIXED_REGIONS, options)),
      );
      equal(actual.data, expected.data, format);
    }
  }
});

test('the rest of the spec follows a box or a warp, and the mapping has it', async () => {
  const [resize, rest] = [
    size(20, 12),
    { crop: size(16, 14), pad: { ...size(24), value: 5 }, normalize: { std: 0.3 } },
  ];
  for (const region of MIXED_REGIONS) {
    const cut = await new Preprocessor({ resize, ...BYTES }).runRegions(photo, [region]);
    const whole = await new Preprocessor({ resize, ...rest }).runRegions(photo, [region]);
    equal(whole.data, new Preprocessor(rest).runSync({ data: cut.data, ...resize, channels: 3 }).data);
    const [x, y] = fromSource(cut.mappings[0], [20, 15], { clip: false });
    close(fromSource(whole.mappings[0], [20, 15], { clip: false }), [x + 2, y + 6], 1e-3);
  }
});

test('a quad goes to the corners, a border is in output order, and no regions are a batch of 0', async () => {
  const [prep, quad] = [new Preprocessor({ resize: size(8, 4), color: 'bgr', ...BYTES }), [3, 2, 37, 6, 30, 25, 1, 20]];
  const { mappings } = await prep.runRegions(photo, [{ quad, score: 0.9 }]);
  close(toSource(mappings[0], [0, 0, 8, 0, 8, 4, 0, 4]), quad, 1e-5);
  const far = [{ x: -2e9, y: 2e9, ...size(5) }, { transform: [1, 0, 1e12, 0, 1, 0] }];
  const expected = Array.from({ length: 192 }, (_, i) => (i % 3) + 1);
  equal((await prep.runRegions(photo, far, { value: [1, 2, 3] })).data, expected);
  const none = await prep.runRegions(photo, []);
  same([none.dims, none.data.length, none.mappings], [[0, 4, 8, 3], 0, []]);
});

test('regions displace no cached plan', async () => {
  const prep = new Preprocessor({ resize: size(4) });
  prep.runSync(photo);
  const rects = Array.from({ length: 40 }, (_, x) => ({ x, y: 0, ...size(x + 1) }));
  for (const rect of rects) await prep.runRegions(photo, [rect]);
  // Making a plan parses the spec again.
  const parse = mock.method(JSON, 'parse');
  prep.runSync(photo);
  parse.mock.restore();
  same(parse.mock.callCount(), 0);
});

test('bad regions name their cause', async () => {
  const run = (region, spec = { resize: size(4) }) => new Preprocessor(spec).runRegions(photo, [].concat(region));
  const refusals = [
    [() => run({ transform: [0.1, 0.2, 0, 0.3, 0.6, 0] }), /regions\[0\].transform is singular/],
    [() => run({ transform: [1, NaN, 0, 0, 1, 0] }), /transform\[1\] must be a finite number/],
    [() => run({ transform: [1, 0, 0] }), /6 or 9 numbers/],
    [() => run({ quad: [0, 0, 1, 1, 2, 2, 0, 3] }), /three corners on one line/],
    [() => run({ box: [-0.5, 0, 4, 4] }), /inside the 41x29 source, but is \[-0.5, 0, 4, 4\]/],
    [() => run({ box: [4, 0, 4, 4] }), /x0 < x1/],
    [() => run({ box: [0, 0, 4, 4] }, presets.imagenet), /spec.resize must have a width and a height/],
    [() => run({ box: [0, 0, 4, 4], quad: [] }), /cannot have 'quad' together with 'box'/],
    [() => run({ x: 0.5, y: 0, ...size(2) }), /give \{ box \}/],
    [
      () =>
        run(
          [1, 2].map((side) => ({ x: 0, y: 0, ...size(side) })),
          {},
        ),
      /regions\[1\] becomes 2x2/,
    ],
    [() => similarityTransform([1, 1, 1, 1], [0, 0, 1, 1]), /from must not all be the same/],
    [() => similarityTransform([0, 0, 1, 1], [0, 0]), /same number of points/],
    [() => similarityTransform([0, 0, 1], [0, 0, 1]), /x, y pairs/],
  ];
  for (const [call, pattern] of refusals) await fails(call, 'invalid-argument', pattern);
  const lanczos = { resize: { ...size(4), filter: 'lanczos' } };
  await fails(() => run({ transform: [1, 0, 0, 0, 1, 0] }, lanczos), 'unsupported', /not 'lanczos'/);
});
