// From a picture to a tensor that is finished on the GPU, beside tfjs's WebGPU backend, and from an output on the GPU
// to a canvas. For browsers, and for Dawn.
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-webgpu';
import { Preprocessor, init, mapToSource, maskToImageData, presets } from 'tensorprep';
import { GpuOverlay, GpuPreprocessor } from 'tensorprep/webgpu';
import { TextureCanvas, download, upload } from '../../tests/support/gpu-memory.mjs';
import { noise, uniform } from '../../tests/support/seeded.mjs';
import { race } from '../race.mjs';
import { scene } from './scenes.mjs';

/** tfjs has no antialiased resize, so it does less work and gives other numbers. */
function tfjs(source, { normalize: { mean = 0, std = 1 }, pad }, { scaleX, scaleY, offsetX, offsetY, size, content }) {
  const [gain, shift] = [tf.div(1 / 255, std), tf.div(mean, std)];
  const resized = [Math.round(source.height * scaleY), Math.round(source.width * scaleX)];
  const margins = [
    [content.y, size.height - content.y - content.height],
    [content.x, size.width - content.x - content.width],
    [0, 0],
  ];
  return () =>
    tf.tidy(() => {
      const image = tf.image.resizeBilinear(tf.browser.fromPixels(source), resized, false, true);
      const framed = pad
        ? tf.pad(image, margins, pad.value)
        : tf.slice(image, [-offsetY, -offsetX, 0], [size.height, size.width, 3]);
      tf.transpose(tf.sub(tf.mul(framed, gain), shift), [2, 0, 1]);
      tf.backend().endComputePassEncoder();
      tf.backend().submitQueue();
    });
}

export async function run(wanted) {
  const info = (await navigator.gpu?.requestAdapter())?.info;
  const software = info?.isFallbackAdapter || /swiftshader|llvmpipe/i.test(info?.architecture + info?.description);
  if (!info || (software && wanted === 'hardware')) return null;
  const adapter = `${info.vendor} ${info.device || info.architecture}${software ? ': SOFTWARE, says nothing of a GPU' : ''}`;
  await Promise.all([init(), tf.setBackend('webgpu')]);
  const { device } = tf.backend();
  const finished = (work) => async () => {
    await work();
    await device.queue.onSubmittedWorkDone();
  };
  const [rows, options] = [[], { rounds: software ? 5 : 101, note: () => adapter }];
  for (const [name, width, height] of [
    ['imagenet', 1920, 1080],
    ['yolo', 1280, 720],
  ]) {
    const pixels = { data: scene(height, width, 4).map((level, i) => (i % 4 === 3 ? 255 : level)), width, height };
    const bitmap = await globalThis.createImageBitmap?.(
      new ImageData(new Uint8ClampedArray(pixels.data), width, height),
    );
    const [source, spec] = [bitmap ?? pixels, presets[name]];
    const [gpu, cpu] = [await GpuPreprocessor.create(spec, { device }), new Preprocessor(spec)];
    const { data: out, mapping } = cpu.runSync(pixels);
    const uploaded = device.createBuffer({
      size: out.byteLength,
      usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
    });
    const contenders = {
      'tensorprep/webgpu': finished(() => gpu.run(source)),
      'tfjs, WebGPU': finished(tfjs(source, spec, mapping)),
      'tensorprep, then upload': finished(async () =>
        device.queue.writeBuffer(uploaded, 0, (await cpu.run(source, { out })).data),
      ),
    };
    const workload = `${height}p ${bitmap ? 'bitmap' : 'RGBA'}, ${name}`;
    rows.push(...(await race(workload, contenders, options)));
  }
  // A software adapter would take minutes to paint 1080p.
  return [
    ...rows,
    ...(await timeVideo(device, finished, options)),
    ...(await timeOverlay(device, finished, software ? 180 : 1080, options)),
  ];
}

/** Dawn has no `VideoFrame`, so there the planes are raw pixels, and nothing can be imported. */
async function timeVideo(device, finished, options) {
  const planes = { data: scene(1620, 1920, 1), width: 1920, height: 1080, format: 'i420' };
  const init = { format: 'I420', codedWidth: 1920, codedHeight: 1080, timestamp: 0 };
  const frame = globalThis.VideoFrame && new VideoFrame(planes.data, init);
  const exact = await GpuPreprocessor.create(presets.imagenet, { device });
  const imported = frame && (await GpuPreprocessor.create(presets.imagenet, { device, zeroCopy: true }));
  const frames = {
    'tensorprep/webgpu': finished(() => exact.run(frame ?? planes)),
    ...(frame && { 'with zeroCopy': finished(() => imported.run(frame)) }),
  };
  const spec = { resize: { width: 112, height: 112 }, normalize: {} };
  const [gpu, cpu] = [await GpuPreprocessor.create(spec, { device }), new Preprocessor(spec)];
  const regions = Array.from({ length: 16 }, (_, i) => ({ transform: [0.5, 0.1, -50 * i, -0.1, 0.5, -10 * i] }));
  const warps = {
    'tensorprep/webgpu': finished(() => gpu.runRegions(frame ?? planes, regions)),
    'tensorprep, on the CPU': () => cpu.runRegions(frame ?? planes, regions),
  };
  const rows = [
    ...(await race('1080p I420, imagenet', frames, options)),
    ...(await race('16 warps to 112', warps, options)),
  ];
  frame?.close();
  return rows;
}

/** Dawn has no canvas, so there the overlay draws on a texture, and the CPU's picture is not put anywhere. */
async function timeOverlay(device, finished, height, options) {
  const [width, rows] = [(height * 16) / 9, []];
  const { mapping } = new Preprocessor({ resize: { width: 512, height: 512 } }).runSync({
    data: scene(height, width, 4),
    width,
    height,
  });
  const newCanvas = () => globalThis.OffscreenCanvas && new OffscreenCanvas(width, height);
  const overlay = await GpuOverlay.create(newCanvas() ?? new TextureCanvas(), { device });
  const context = newCanvas()?.getContext('2d');
  for (const [name, dims, { reduce, palette }] of [
    ['512x512 matte', [1, 1, 512, 512], {}],
    ['19 classes of 128x128', [1, 19, 128, 128], { reduce: 'argmax', palette: noise(1, 4 * 19) }],
  ]) {
    const output = upload(device, { data: uniform(1, dims[1] * dims[2] * dims[3]), dims });
    const { size } = output.buffer;
    const contenders = {
      'GpuOverlay.draw': finished(() => overlay.draw(mapping, output, { reduce, palette })),
      'read back, then the CPU': async () => {
        const bytes = await download(device, size, (encoder, to) =>
          encoder.copyBufferToBuffer(output.buffer, 0, to, 0, size),
        );
        const image = maskToImageData(mapToSource(mapping, { data: new Float32Array(bytes), dims }, { reduce }), {
          palette,
        });
        context?.putImageData(image, 0, 0);
      },
    };
    rows.push(...(await race(`${name}, painted at ${height}p`, contenders, options)));
  }
  return rows;
}
