import { Preprocessor, init, presets } from 'tensorprep';
import { GpuPreprocessor } from 'tensorprep/webgpu';
import { difference, fails, fixture, ok, same } from '../../support/check.mjs';
import { agree, agreeOnFixtures } from '../../support/gpu-cases.mjs';
import { noise, noisePixels, smooth } from '../../support/seeded.mjs';
import { newDevice } from './device.mjs';

await init();
const device = await newDevice();

function opaque(seed, width, height) {
  const data = noise(seed, width * height * 4).map((level, i) => (i % 4 === 3 ? 255 : level));
  return new ImageData(new Uint8ClampedArray(data.buffer), width, height);
}

/** How the browser's conversion of a frame differs from ours, in levels. */
async function converted(frame) {
  const spec = { dtype: 'uint8' };
  const gpu = await (await GpuPreprocessor.create(spec, { device })).run(frame);
  const cpu = await new Preprocessor(spec).run(frame);
  frame.close();
  same(gpu.mapping, cpu.mapping);
  return difference((await gpu.read()).data, cpu.data);
}

export const tests = {
  async 'pixels give the bytes of the CPU'() {
    return `${await agreeOnFixtures(device, 5)} specs`;
  },

  async 'opaque bitmaps, canvases and files give the bytes of the CPU'() {
    const all = [...(await fixture('resize')), ...(await fixture('pipelines'))];
    const cases = all.filter(({ source }, index) => index % 6 === 1 && source.width < 700 && source.height < 700);
    ok(cases.length >= 100, `only ${cases.length} specs`);
    for (const { seed, source, spec, roi } of cases) {
      const image = opaque(seed, source.width, source.height);
      await agree(device, spec, await createImageBitmap(image), { roi }, image);
    }
    const [image, canvas] = [opaque(1, 90, 70), new OffscreenCanvas(90, 70)];
    canvas.getContext('2d').putImageData(image, 0, 0);
    for (const source of [canvas, await canvas.convertToBlob()]) await agree(device, presets.clip, source, {}, image);
    return `${cases.length} specs`;
  },

  async 'strided, odd-sized YUV and unrounded floats agree in every element type'() {
    const planes = [
      { offset: 3, stride: 40 },
      { offset: 1001, stride: 37 },
    ];
    const nv12 = { data: noise(1, 1501), width: 33, height: 21, format: 'nv12', planes, matrix: 'bt601' };
    for (const dtype of ['float32', 'float16', 'uint8']) {
      const normalize = dtype === 'uint8' ? undefined : presets.clip.normalize;
      for (const like of ['pillow', 'torch-f32']) {
        await agree(device, { resize: { width: 19, height: 31, like, filter: 'bicubic' }, normalize, dtype }, nv12);
      }
    }
  },

  async 'mirrored padding, a blur and aligned corners agree'() {
    const floats = { like: 'torch-f32', antialias: false };
    for (const spec of [
      { pad: { pastMultipleOf: 8, align: 'top-left', mirror: 'symmetric' } },
      { resize: { shortestEdge: 9, roundUpTo: 4 }, pad: { width: 70, height: 50, mirror: 'reflect' } },
      { resize: { width: 11, height: 7, ...floats, blur: 'scipy' } },
      { resize: { width: 50, height: 7, ...floats, alignCorners: true } },
    ]) {
      await agree(device, spec, noisePixels(3, 40, 27, 4));
    }
  },

  async 'video is within the documented difference'() {
    const [codedWidth, codedHeight] = [320, 240];
    const init = { format: 'I420', codedWidth, codedHeight, timestamp: 0 };
    const waves = await converted(new VideoFrame(smooth(1, codedHeight * 1.5, codedWidth, 1), init));
    const video = Object.assign(document.createElement('video'), { muted: true });
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: true });
    await video.play();
    await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
    const camera = await converted(new VideoFrame(video));
    const fromElement = await (await GpuPreprocessor.create(presets.imagenet, { device })).run(video);
    same(fromElement.mapping.source, { width: 640, height: 480 });
    video.srcObject.getTracks()[0].stop();
    // The figures of docs/webgpu.md. The camera's picture moves, which moves its own a little.
    ok(waves.largest <= 17 && waves.share <= 0.92, `the waves differ by ${JSON.stringify(waves)}`);
    ok(camera.largest <= 64 && camera.share <= 0.75, `the camera differs by ${JSON.stringify(camera)}`);
    return JSON.stringify({ waves, camera });
  },

  async 'RGBA frames are exact in all 8 orientations'() {
    for (const rotation of [0, 90, 180, 270]) {
      for (const flip of [false, true]) {
        const init = { format: 'RGBX', codedWidth: 10, codedHeight: 6, timestamp: 0, rotation, flip };
        same(await converted(new VideoFrame(noise(1, 240), init)), { share: 0, largest: 0 }, JSON.stringify(init));
      }
    }
  },

  async 'an output of more workgroups than one axis holds is right to its last pixel'() {
    await agree(
      device,
      { resize: { width: 2048, height: 2048, like: 'opencv' }, normalize: {} },
      noisePixels(1, 64, 64),
    );
  },

  async 'a source wider than a texture is right as pixels, and an error as a bitmap'() {
    const [image, spec] = [opaque(1, 8193, 1), { resize: { width: 100, height: 1 } }];
    await agree(device, spec, image);
    const gpu = await GpuPreprocessor.create(spec, { device });
    await fails(async () => gpu.run(await createImageBitmap(image)), 'unsupported', /8193x1, past the device's limit/);
  },
};
