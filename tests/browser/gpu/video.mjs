// Video frames on the GPU: their planes by default, and the browser's colours under `zeroCopy`.
import { Preprocessor, init, presets } from 'tensorprep';
import { openVideo } from 'tensorprep/media';
import { GpuPreprocessor } from 'tensorprep/webgpu';
import { difference, digest, equal, fails, ok, same } from '../../support/check.mjs';
import { agree } from '../../support/gpu-cases.mjs';
import { mediaFile, rgbFrames, videos } from '../../support/media-cases.mjs';
import { noise, smooth } from '../../support/seeded.mjs';
import { newDevice } from './device.mjs';

await init();
const device = await newDevice();
const BYTES = { dtype: 'uint8' };

/** Noise, so that every sample and every clamp counts. Deep samples stay within their bits. */
function noiseFrame(format, width, height, more) {
  const bits = Number(/P(\d+)/.exec(format)?.[1] ?? 8);
  const data = noise(width, 8 * width * height);
  if (bits > 8) for (let i = 1; i < data.length; i += 2) data[i] >>= 16 - bits;
  return new VideoFrame(data, { format, codedWidth: width, codedHeight: height, timestamp: 0, ...more });
}

async function agreeAndClose(frame, specs, options) {
  for (const spec of specs) await agree(device, spec, frame, options);
  frame.close();
}

async function withCamera(use) {
  const video = Object.assign(document.createElement('video'), { muted: true });
  video.srcObject = await navigator.mediaDevices.getUserMedia({ video: true });
  await video.play();
  await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
  try {
    return await use(video);
  } finally {
    video.srcObject.getTracks()[0].stop();
  }
}

/** How the browser's conversion of a frame differs from ours, in levels. */
async function imported(frame) {
  const gpu = await (await GpuPreprocessor.create(BYTES, { device, zeroCopy: true })).run(frame);
  const cpu = await new Preprocessor(BYTES).run(frame);
  frame.close();
  same(gpu.mapping, cpu.mapping);
  return difference((await gpu.read()).data, cpu.data);
}

const ORIENTATIONS = [0, 90, 180, 270].flatMap((rotation) => [false, true].map((flip) => ({ rotation, flip })));

export const tests = {
  async "I420 and NV12 frames give the CPU's tensor to the bit, in every matrix and range"() {
    for (const format of ['I420', 'NV12']) {
      for (const matrix of ['bt709', 'smpte170m', 'bt2020-ncl', null]) {
        for (const fullRange of [false, true]) {
          const colorSpace = { matrix, fullRange, primaries: 'bt709', transfer: 'bt709' };
          await agreeAndClose(noiseFrame(format, 96, 54, { colorSpace }), [BYTES]);
        }
      }
      await agreeAndClose(noiseFrame(format, 640, 360), Object.values(presets));
      await agreeAndClose(noiseFrame(format, 33, 21), [BYTES, presets.clip]);
      await agreeAndClose(noiseFrame(format, 96, 54), [BYTES], { matrix: 'bt601', fullRange: true });
    }
  },

  async "the fake camera gives the CPU's tensor to the bit"() {
    await withCamera(async (video) => {
      const frame = new VideoFrame(video);
      ok(['I420', 'NV12'].includes(frame.format), `the camera gives ${frame.format}`);
      frame.close();
      for (const spec of [BYTES, presets.imagenet, presets.yolo]) {
        const [gpu, cpu] = [await GpuPreprocessor.create(spec, { device }), new Preprocessor(spec)];
        // Both take hold of the frame before they return, and a paused video keeps it.
        video.pause();
        const [ours, expected] = await Promise.all([gpu.run(video), cpu.run(video)]);
        equal((await ours.read()).data, expected.data);
        ok(new Set(expected.data).size > 3, 'the camera shows nothing');
        await video.play();
      }
    });
  },

  async 'so does every other format, over a background too'() {
    const specs = [BYTES, { ...BYTES, alpha: { over: [10, 200, 90] }, color: 'gray' }];
    for (const format of ['I420A', 'I422', 'I444', 'I420P10', 'I422P12', 'I444AP10', 'RGBA', 'BGRX']) {
      await agreeAndClose(noiseFrame(format, 34, 22), specs);
    }
  },

  async 'so do turned, cropped and stretched frames, and parts of them'() {
    const specs = [BYTES, { resize: { shortestEdge: 15, like: 'opencv' }, crop: { width: 7, height: 9 } }];
    for (const orientation of ORIENTATIONS) {
      for (const shape of [
        {},
        { visibleRect: { x: 4, y: 2, width: 41, height: 27 } },
        { displayWidth: 80, displayHeight: 36 },
      ]) {
        for (const roi of [undefined, { x: 5, y: 3, width: 13, height: 18 }]) {
          await agreeAndClose(noiseFrame('I420', 48, 36, { ...orientation, ...shape }), specs, { roi });
        }
      }
    }
  },

  async "the frames of a file are PyAV's"() {
    const gpu = await GpuPreprocessor.create({ ...BYTES, layout: 'nhwc' }, { device, zeroCopy: true });
    for (const name of ['untagged.mp4', 'turned-90.mp4', 'full-range.webm', 'odd-65x49.webm', '10-bit.mp4']) {
      const [indices, { frames }] = [[20, 3, 20], videos.find(({ file }) => file === name)];
      const { data } = await (await gpu.runBatch((await openVideo(await mediaFile(name))).clip(indices))).read();
      for (const [position, index] of indices.entries()) {
        const frame = data.subarray((position * data.length) / 3, ((position + 1) * data.length) / 3);
        same((await digest(frame)).slice(0, 12), frames[index], `frame ${index} of ${name}`);
      }
    }
  },

  async 'a crop of a frame whose chroma is interpolated is that part of the whole'() {
    const spec = { ...BYTES, crop: { width: 22, height: 13 } };
    const [gpu, cpu] = [await GpuPreprocessor.create(spec, { device }), new Preprocessor(spec)];
    for (const name of ['odd-65x49.webm', '10-bit.mp4']) {
      const video = await openVideo(await mediaFile(name));
      const [data] = await rgbFrames(video.clip([3]));
      const expected = await cpu.run({ data, width: video.width, height: video.height, channels: 3 });
      equal((await cpu.runBatch(video.clip([3]))).data, expected.data, `${name} on the CPU`);
      equal((await (await gpu.runBatch(video.clip([3]))).read()).data, expected.data, `${name} on the GPU`);
    }
  },

  async 'zeroCopy is within the documented difference, and takes no matrix'() {
    const init = { format: 'I420', codedWidth: 320, codedHeight: 240, timestamp: 0 };
    const waves = await imported(new VideoFrame(smooth(1, 360, 320, 1), init));
    const camera = await withCamera((video) => imported(new VideoFrame(video)));
    // The figures of docs/webgpu.md. The camera's picture moves, which moves its own a little.
    ok(waves.largest <= 17 && waves.share <= 0.92, `the waves differ by ${JSON.stringify(waves)}`);
    ok(camera.largest <= 64 && camera.share <= 0.75, `the camera differs by ${JSON.stringify(camera)}`);
    const [gpu, frame] = [await GpuPreprocessor.create({}, { device, zeroCopy: true }), noiseFrame('I420', 8, 8)];
    await fails(() => gpu.run(frame, { matrix: 'bt601' }), 'unsupported', /options.matrix.*zeroCopy/);
    frame.close();
    await fails(() => GpuPreprocessor.create({}, { device, zeroCopy: 1 }), 'invalid-argument', /options.zeroCopy/);
    return JSON.stringify({ waves, camera });
  },

  async 'zeroCopy copies no planes, and is exact for RGBX in all 8 orientations'() {
    for (const orientation of ORIENTATIONS) {
      same(
        await imported(noiseFrame('RGBX', 10, 6, orientation)),
        { share: 0, largest: 0 },
        JSON.stringify(orientation),
      );
    }
    const [gpu, frame] = [await GpuPreprocessor.create({}, { device, zeroCopy: true }), noiseFrame('I420', 8, 8)];
    const { copyTo } = VideoFrame.prototype;
    VideoFrame.prototype.copyTo = () => Promise.reject(new Error('the planes were copied'));
    await gpu.run(frame).finally(() => (VideoFrame.prototype.copyTo = copyTo));
    frame.close();
  },
};
