import { init, presets } from 'tensorprep';
import { GpuPreprocessor } from 'tensorprep/webgpu';
import { digest, fails, fixture, fixtureBytes, ok, same } from '../../support/check.mjs';
import { agree, agreeOnBatch, agreeOnExports, agreeOnFixtures } from '../../support/gpu-cases.mjs';
import { LINE_REGIONS, MIXED_REGIONS } from '../../support/map-cases.mjs';
import { caseNamed, pictureBytes } from '../../support/picture-cases.mjs';
import { noise, noisePixels } from '../../support/seeded.mjs';
import { newDevice } from './device.mjs';

await init();
const device = await newDevice();

function opaque(seed, width, height) {
  const data = noise(seed, width * height * 4).map((level, i) => (i % 4 === 3 ? 255 : level));
  return new ImageData(new Uint8ClampedArray(data.buffer), width, height);
}

export const tests = {
  async 'pixels give the bytes of the CPU'() {
    return `${await agreeOnFixtures(device, 5)} specs`;
  },

  async 'so do the pipelines that Python exported'() {
    return `${await agreeOnExports(device)} specs`;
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

  async 'so do translucent ones'() {
    const image = new ImageData(new Uint8ClampedArray(noise(1, 64 * 48 * 4).buffer), 64);
    const canvas = new OffscreenCanvas(64, 48);
    canvas.getContext('2d').putImageData(image, 0, 0);
    const files = await Promise.all(
      ['transparent.png', 'deep-alpha.png'].map((name) => fixtureBytes(`photos/${name}`)),
    );
    const bitmaps = ['none', 'premultiply'].map((premultiplyAlpha) => createImageBitmap(image, { premultiplyAlpha }));
    for (const source of [canvas, ...files.map((bytes) => new Blob([bytes])), ...(await Promise.all(bitmaps))]) {
      for (const spec of [{}, { alpha: { over: [9, 99, 199] } }]) await agree(device, spec, source);
    }
  },

  async "picture files give Pillow's pixels and torchvision's tensor"() {
    const preps = await Promise.all(
      [{ dtype: 'uint8' }, presets.imagenet].map((spec) => GpuPreprocessor.create(spec, { device })),
    );
    for (const name of ['icc.jpg', 'exif-6.webp', 'cmyk-0.jpg', 'depth.png', 'transparent.gif', 'large-6.jpg']) {
      const digests = [];
      for (const prep of preps) digests.push(await digest((await (await prep.run(pictureBytes(name))).read()).data));
      same(digests, [caseNamed(name).rgb, caseNamed(name).imagenet], name);
    }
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

  async 'warps agree with each filter'() {
    for (const filter of ['nearest', 'bilinear', 'bicubic']) {
      const spec = { resize: { width: 61, height: 47, filter } };
      await agreeOnBatch(device, spec, 'runRegions', noisePixels(1, 40, 30), MIXED_REGIONS);
    }
  },

  async 'so do quads at their own size, with the stages that follow'() {
    const pad = { to: 'batch', align: 'top-left' };
    for (const spec of [
      { resize: { height: 48, like: 'opencv' }, pad, color: 'bgr', normalize: { mean: 0.5, std: 0.5 } },
      { resize: { width: 21, filter: 'lanczos' }, pad: { ...pad, mirror: 'reflect' }, alpha: { over: [9, 8, 7] } },
      { resize: { height: 7, filter: 'nearest' }, crop: { width: 15, height: 9 }, dtype: 'float16' },
      { pad, color: 'gray', gray: { like: 'torch-u8' }, dtype: 'uint8' },
      { resize: { shortestEdge: 5 }, pad, gray: { afterResize: true } },
    ]) {
      for (const channels of [4, 1]) {
        await agreeOnBatch(device, spec, 'runRegions', noisePixels(1, 40, 30, channels), LINE_REGIONS, { value: 77 });
      }
    }
  },

  async "zeroCopy is 'unsupported' on a device that cannot import a frame"() {
    const lacking = await newDevice();
    if (lacking.importExternalTexture) lacking.importExternalTexture = undefined;
    await fails(
      () => GpuPreprocessor.create({}, { device: lacking, zeroCopy: true }),
      'unsupported',
      /importExternalTexture/,
    );
  },

  async 'an output of more workgroups than one axis holds is right to its last pixel'() {
    await agree(
      device,
      { resize: { width: 2048, height: 2048, like: 'opencv' }, normalize: {} },
      noisePixels(1, 64, 64),
    );
  },

  async 'a source wider than a texture is right as pixels, and an error as a bitmap that would become one'(engine) {
    const [image, spec] = [opaque(1, 8193, 1), { resize: { width: 100, height: 1 } }];
    await agree(device, spec, image);
    if (engine === 'firefox') return agree(device, spec, await createImageBitmap(image));
    const gpu = await GpuPreprocessor.create(spec, { device });
    await fails(async () => gpu.run(await createImageBitmap(image)), 'unsupported', /8193x1, past the device's limit/);
  },
};
