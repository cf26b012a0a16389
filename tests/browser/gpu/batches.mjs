// Batches and regions on the GPU, against the CPU's.
import { Preprocessor, init, presets } from 'tensorprep';
import { GpuPreprocessor } from 'tensorprep/webgpu';
import { equal, fails, ok, same } from '../../support/check.mjs';
import { agreeOnBatch, agreeOnRegions } from '../../support/gpu-cases.mjs';
import { LINE_REGIONS } from '../../support/map-cases.mjs';
import { noise, noisePixels } from '../../support/seeded.mjs';
import { newDevice } from './device.mjs';

await init();
const device = await newDevice();

const i420 = (more) =>
  new VideoFrame(noise(4, 5400), { format: 'I420', codedWidth: 60, codedHeight: 60, timestamp: 0, ...more });
const opaque = (width, height) =>
  new ImageData(
    Uint8ClampedArray.from(noise(5, 4 * width * height), (level, i) => (i % 4 === 3 ? 255 : level)),
    width,
  );
const LINES = { resize: { height: 20 }, pad: { to: 'batch' } };
const REGIONS = [
  { x: -7, y: 31, width: 30, height: 41 },
  { x: 900, y: -900, width: 5, height: 5 },
  { box: [3.25, 8.5, 41.75, 30] },
  { transform: [0.8, 0.45, -9, -0.45, 0.8, 6.5] },
  { quad: [-4, 5, 50, 1, 66, 48, 9, 39] },
];

export const tests = {
  async 'a batch of mixed sources agrees, also where pictures share a word'() {
    const frame = i420();
    const sources = [
      noisePixels(1, 20, 31),
      frame,
      await createImageBitmap(opaque(17, 9)),
      noisePixels(2, 5, 5, 1),
      frame,
    ];
    for (const dtype of ['float32', 'float16', 'uint8']) {
      for (const spec of [
        { resize: { width: 3, height: 3 } },
        { resize: { width: 1, height: 1 }, color: 'gray' },
        { resize: { shortestEdge: 7 }, pad: { to: 'batch' }, layout: 'nhwc' },
      ]) {
        await agreeOnBatch(device, { ...spec, dtype }, 'runBatch', sources);
      }
    }
    await agreeOnBatch(device, presets.clip, 'runBatch', [frame, frame], { matrix: 'bt601' });
    await agreeOnBatch(device, {}, 'runBatch', { data: noise(3, 3 * 45), dims: [3, 3, 5, 3] });
    frame.close();
  },

  async 'the regions of the fixtures agree'() {
    const count = await agreeOnRegions(device);
    ok(count > 50, `only ${count} cases`);
  },

  async 'every kind of region agrees, with each filter, border and kind of source'() {
    const frames = [i420(), i420({ rotation: 90, flip: true, visibleRect: { x: 2, y: 4, width: 55, height: 47 } })];
    for (const source of [...frames, await createImageBitmap(opaque(50, 44)), noisePixels(6, 64, 40, 4)]) {
      for (const filter of ['nearest', 'bilinear', 'bicubic']) {
        const resize = { width: 21, height: 19, filter };
        await agreeOnBatch(device, { resize, dtype: 'uint8', color: 'bgr' }, 'runRegions', source, REGIONS, {
          value: [1, 99, 250],
        });
        const spec = { resize, crop: { width: 25, height: 13 }, normalize: {}, alpha: { over: [9, 8, 7] } };
        await agreeOnBatch(device, spec, 'runRegions', source, REGIONS, { border: 'edge' });
      }
      await agreeOnBatch(device, LINES, 'runRegions', source, LINE_REGIONS, { border: 'edge' });
    }
    for (const frame of frames) frame.close();
  },

  async 'regions of an imported frame agree where its colours do'() {
    const frame = new VideoFrame(noise(8, 14_400), { format: 'RGBX', codedWidth: 60, codedHeight: 60, timestamp: 0 });
    for (const [spec, regions] of [
      [{ resize: { width: 21, height: 19 } }, REGIONS],
      [LINES, LINE_REGIONS],
    ]) {
      const ours = await (await GpuPreprocessor.create(spec, { device, zeroCopy: true })).runRegions(frame, regions);
      equal((await ours.read()).data, (await new Preprocessor(spec).runRegions(frame, regions)).data);
    }
    frame.close();
  },

  async 'a warp of many strips and tiles agrees'() {
    const pixels = noisePixels(7, 1400, 1100);
    for (const [sizing, quad] of [
      [{ width: 520, height: 400 }, [90, -20, 1380, 200, 1250, 1120, 10, 800]],
      [{ height: 48 }, [300, 100, 900, 400, 760, 700, 150, 410]],
    ]) {
      const spec = { resize: { ...sizing, filter: 'bicubic' }, dtype: 'uint8' };
      await agreeOnBatch(device, spec, 'runRegions', pixels, [{ quad }]);
    }
  },

  async 'regions that fail part of the way leave no earlier result to be read'() {
    const gpu = await GpuPreprocessor.create(
      { resize: { width: 2900, height: 2900, filter: 'nearest' }, color: 'gray', dtype: 'uint8' },
      { device },
    );
    const [pixels, box] = [noisePixels(1, 9, 9), { box: [0, 0, 9, 9] }];
    const earlier = await gpu.runRegions(pixels, [box, box]);
    // The positions of so large a warp are past the device's limit.
    await fails(() => gpu.runRegions(pixels, [box, REGIONS[4]]), 'unsupported', /the plan needs/);
    await fails(() => earlier.read(), 'invalid-argument', /later run/);
  },

  async 'no regions give a batch of 0'() {
    await agreeOnBatch(device, presets.imagenet, 'runRegions', noisePixels(1, 8, 8), []);
  },

  async 'a batch fills `out`, and one that fails spoils no result in silence'() {
    const [spec, pixels] = [{ resize: { width: 2, height: 2 } }, noisePixels(1, 9, 9)];
    const gpu = await GpuPreprocessor.create(spec, { device });
    const out = device.createBuffer({ size: 96, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
    const batch = await gpu.runBatch([pixels, pixels], { out });
    ok(batch.buffer === out, 'out was not used');
    equal((await batch.read()).data, (await new Preprocessor(spec).runBatch([pixels, pixels])).data);
    await fails(() => gpu.runBatch([pixels, pixels, pixels], { out }), 'invalid-argument', /at least 144/);
    await fails(
      () => gpu.runBatch([noisePixels(2, 4, 4), { ...pixels, width: 8 }], { out }),
      'invalid-argument',
      /sources\[1\]/,
    );
    await fails(() => batch.read(), 'invalid-argument', /later run/);
    const unsized = await GpuPreprocessor.create({}, { device });
    await fails(() => unsized.runBatch([pixels, noisePixels(2, 4, 4)]), 'invalid-argument', /sources\[1\] becomes 4x4/);
    await fails(() => gpu.runRegions(pixels, [{ box: [0, 0, 99, 1] }]), 'invalid-argument', /regions\[0\].box/);
    const { buffer } = await gpu.runBatch([pixels, pixels]);
    same((await gpu.runRegions(pixels, REGIONS.slice(0, 2))).buffer === buffer, true, 'whether the buffer was kept');
  },
};
