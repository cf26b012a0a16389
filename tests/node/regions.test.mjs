// Regions beyond what python.test.mjs compares with Pillow and OpenCV.
import { mock, test } from 'node:test';
import { Preprocessor, fromSource, init, mapToSource, presets, similarityTransform, toSource } from 'tensorprep';
import { close, equal, fails, ok, same } from '../support/check.mjs';
import { LINE_REGIONS, MIXED_REGIONS } from '../support/map-cases.mjs';
import { noise, noisePixels } from '../support/seeded.mjs';

await init();

const size = (width, height = width) => ({ width, height });
const [photo, BYTES] = [noisePixels(1, 41, 29), { layout: 'nhwc', dtype: 'uint8' }];
const LINES = { resize: { height: 14 }, pad: { to: 'batch' } };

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
    for (const [spec, regions] of [
      [{ resize: { ...size(19, 17), filter: 'bicubic' } }, MIXED_REGIONS],
      [LINES, LINE_REGIONS],
    ]) {
      const prep = new Preprocessor({ ...spec, color: 'bgr' });
      for (const options of [{}, { value: [1, 2, 3] }, { border: 'edge' }]) {
        const [actual, expected] = await Promise.all([pixels, rgb].map((p) => prep.runRegions(p, regions, options)));
        equal(actual.data, expected.data, format);
      }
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

test('without a stretch, a quad is warped to its own size and then goes through the whole spec', async () => {
  const specs = [
    { resize: { height: 7, like: 'opencv' }, color: 'bgr', normalize: { mean: 0.5, std: 0.5 }, dtype: 'float16' },
    { resize: { width: 50, like: 'torch-f32' }, crop: size(30, 20), gray: { like: 'torch-f32' } },
    { resize: { shortestEdge: 5 }, color: 'gray', gray: { like: 'torch-u8' }, pad: { to: 'square' } },
    { resize: { roundUpTo: 8 }, pad: { ...size(60), mirror: 'symmetric' }, layout: 'nhwc' },
    { crop: size(9) },
  ];
  // The last is warped in several strips.
  const quads = [...LINE_REGIONS.filter(({ quad }) => quad), { quad: [-200, -150, 260, -170, 250, 190, -190, 200] }];
  for (const channels of [3, 1]) {
    const source = noisePixels(3, 41, 29, channels);
    const cutter = new Preprocessor({ color: channels === 1 ? 'gray' : 'rgb', ...BYTES });
    for (const quad of quads) {
      const { data, dims } = await cutter.runRegions(source, [quad], { border: 'edge' });
      for (const spec of specs.filter(({ pad }) => !pad?.mirror || dims[2] <= pad.width)) {
        const prep = new Preprocessor(spec);
        const expected = prep.runSync({ data, ...size(dims[2], dims[1]), channels });
        const actual = await prep.runRegions(source, [quad], { border: 'edge' });
        same([actual.dims, actual.mappings[0].content], [expected.dims, expected.mapping.content]);
        equal(actual.data, expected.data, JSON.stringify([spec, quad]));
      }
    }
  }
});

test('without a stretch, a box and a quad on whole pixels are that rectangle', async () => {
  const source = noisePixels(4, 41, 29, 4);
  const regions = [
    { x: -2, y: 5, ...size(30, 11) },
    { box: [-2, 5, 28, 16] },
    { quad: [-2, 5, 28, 5, 28, 16, -2, 16] },
  ];
  const specs = [{ alpha: { over: [9, 99, 199] } }, { resize: { height: 48, filter: 'nearest' } }, LINES];
  for (const prep of [...specs, ...Object.values(presets)].map((spec) => new Preprocessor(spec))) {
    const [rect, box, quad] = await Promise.all(
      regions.map((region) => prep.runRegions(source, [region], { value: 3 })),
    );
    equal(box.data, rect.data);
    equal(quad.data, rect.data);
    same(box.mappings, rect.mappings);
  }
});

test('a box or a quad of less than a pixel has one', async () => {
  const regions = [{ box: [40.6, 3.1, 40.9, 3.4] }, { quad: [40, 3, 40.5, 3, 40.5, 3.5, 40, 3.5] }];
  const pixel = photo.data.subarray(3 * (3 * 41 + 40), 3 * (3 * 41 + 41));
  equal((await new Preprocessor(BYTES).runRegions(photo, regions)).data, [...pixel, ...pixel]);
});

test("a quad's corners are those of its content, whether it grows or shrinks", async () => {
  const quad = [6, 20, 50, 8, 54, 22, 9, 33];
  for (const height of [48, 3]) {
    const prep = new Preprocessor({ resize: { height }, pad: size(200, 64) });
    const { mappings } = await prep.runRegions(noisePixels(1, 60, 60), [{ quad }]);
    close(toSource(mappings[0], [0, 0, 1, 0, 1, 1, 0, 1], { units: 'fraction' }), quad, 1e-5);
  }
});

test("a quad's mapping, with its shift, is true for the centres of pixels, through the warp and the resize", async () => {
  // Each pixel tells its own position, in quarters.
  const data = Uint8Array.from({ length: 60 * 60 * 3 }, (_, i) => 4 * [((i / 3) | 0) % 60, (i / 180) | 0, 0][i % 3]);
  const resize = { height: 48, like: 'torch-f32' };
  const prep = new Preprocessor({ resize, crop: size(100, 40), pad: size(110, 64) });
  const quad = [6, 20, 50, 8, 54, 22, 9, 33];
  const { mappings, ...tensor } = await prep.runRegions({ data, ...size(60), channels: 3 }, [{ quad }]);
  const [{ content, mapShift }, area] = [mappings[0], 110 * 64];
  // The warp rounds to a level, which is an eighth of a pixel at most.
  const tolerance = 0.13;
  for (let y = content.y; y < content.y + content.height; y++) {
    for (let x = content.x; x < content.x + content.width; x++) {
      const unshifted = [x - mapShift[0], y - mapShift[1]];
      const point = toSource(mappings[0], unshifted);
      close(point, [tensor.data[110 * y + x] / 4, tensor.data[area + 110 * y + x] / 4], tolerance, `(${x}, ${y})`);
      close(fromSource(mappings[0], point), unshifted, 1e-3);
    }
  }
  const back = mapToSource(mappings[0], tensor, { fill: -1 }).data;
  const covered = [...back.subarray(0, 3600).keys()].filter((i) => back[i] >= 0);
  ok(covered.length > 300, `only ${covered.length} pixels are covered`);
  // At the edge of the content, a sample is up to half a pixel of the tensor away, which is 0.15 of the source's.
  for (const i of covered) close([back[i] / 4, back[3600 + i] / 4], [i % 60, (i / 60) | 0], tolerance + 0.15);
});

test('no regions are a batch of 0 under any size rule', async () => {
  for (const [spec, dims] of [
    [LINES, [0, 3, 14, 14]],
    [{ resize: { width: 320 }, pad: size(320, 48) }, [0, 3, 48, 320]],
    [{}, [0, 3, 1, 1]],
  ]) {
    same((await new Preprocessor(spec).runRegions(photo, [])).dims, dims);
  }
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
    [() => run({ transform: [1, 0, 0, 0, 1, 0] }, LINES), /no size of its own, so spec.resize must have a width and a/],
    [() => run({ box: [4, 0, 4, 4] }, LINES), /regions\[0\].box must have x0 < x1 and y0 < y1, but is \[4, 0, 4, 4\]/],
    [() => run({ box: [0, 4, 4, 3.9] }, {}), /y0 < y1/],
    [() => run({ box: [0, 0, Infinity, 4] }, LINES), /box\[2\] must be a finite number/],
    [() => run({ quad: [0, 0, 9, 0, 9, NaN, 0, 3] }, LINES), /quad\[5\] must be a finite number/],
    [() => run({ quad: [0, 0, 1, 1, 2, 2, 0, 3] }, LINES), /three corners on one line/],
    [() => run(LINE_REGIONS, { resize: LINES.resize }), /regions\[1\] becomes .* pad them to one size/],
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
  const mirrored = { resize: size(4), pad: { ...size(8), mirror: 'reflect' } };
  await fails(() => run({ box: [0, 0, 4, 4] }, mirrored), 'unsupported', /mirror takes regions of whole pixels/);
  const square = (side) => ({ quad: [0, 0, side, 0, side, side, 0, side] });
  for (const [region, pattern] of [
    [square(14_000), /regions\[0\].quad is 14000x14000, which needs 588000000 bytes of working memory/],
    [square(1e6), /regions\[0\].quad is 1000000x1000000, past the limit of 32768/],
    [square(1e30), /regions\[0\].quad\[2\] is 1e\+30, past the limit/],
    [{ box: [0, 0, 4e4, 1] }, /regions\[0\].box is 40000x1, past the limit of 32768/],
    [{ box: [-1e12, 0, 4, 4] }, /regions\[0\].box\[0\] is -1000000000000, past the limit/],
  ]) {
    await fails(() => run(region, LINES), 'too-large', pattern);
  }
});
