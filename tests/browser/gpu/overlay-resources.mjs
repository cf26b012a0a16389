// What `GpuOverlay` costs, the order of its calls, and its errors.
import { Preprocessor, init, mapToSource, maskToImageData } from 'tensorprep';
import { GpuOverlay } from 'tensorprep/webgpu';
import { close, difference, equal, fails, ok, same } from '../../support/check.mjs';
import { upload } from '../../support/gpu-memory.mjs';
import { PALETTE, agreeOnOverlay, overlayOn, paintedOnCpu, premultiplied } from '../../support/overlay-cases.mjs';
import { noisePixels, uniform } from '../../support/seeded.mjs';
import { isUsable, newDevice, readCanvas, spy } from './device.mjs';

await init();
const frame = noisePixels(1, 20, 10);
const { mapping } = new Preprocessor({ resize: { width: 8, height: 8 } }).runSync(frame);
const floats = (...dims) => ({
  type: 'float32',
  dims,
  data: uniform(
    1,
    dims.reduce((a, b) => a * b),
  ),
});
const matte = floats(1, 1, 8, 8);

export const tests = {
  async 'in the steady state a draw maps nothing, makes no buffer, texture or pipeline, and uploads no plan'() {
    const [device, log] = [await newDevice(), []];
    const [overlay, output] = [await GpuOverlay.create(new OffscreenCanvas(1, 1), { device }), upload(device, matte)];
    const draw = (options) => overlay.draw(structuredClone(mapping), output, { palette: [...PALETTE], ...options });
    spy(log, device, 'createBuffer');
    await draw({ frame });
    ok(log.length > 0 && log.every(({ result }) => !(result.usage & GPUBufferUsage.MAP_READ)), 'it can read back');
    spy(log, device, 'createTexture', 'createComputePipeline', 'createComputePipelineAsync');
    spy(log, device.queue, 'submit', 'writeBuffer');
    const callsOf = async (options) => {
      log.length = 0;
      await draw(options);
      return log.map(({ name }) => name);
    };
    // The write is of a few settings, and the second submit is to the canvas. A frame adds its pixels and index.
    const calls = ['writeBuffer', 'submit', 'submit'];
    same(await callsOf({}), calls);
    same(await callsOf({ frame }), ['writeBuffer', 'writeBuffer', 'submit', ...calls]);
  },

  async 'a mapping or a palette that is changed in place is seen, but not by a draw that was already called'() {
    const subject = await overlayOn(await newDevice());
    const [moving, options] = [structuredClone(mapping), { reduce: { above: 0 }, palette: PALETTE.slice() }];
    for (const change of [() => {}, () => (moving.offsetX = 2), () => options.palette.reverse()]) {
      change();
      await agreeOnOverlay(subject, moving, matte, options);
    }
    const expected = await paintedOnCpu(moving, matte, options);
    const drawing = subject.overlay.draw(moving, upload(subject.device, matte), options);
    [moving.source.width, options.reduce.above, options.palette[3]] = [5, 0.5, 0];
    await drawing;
    equal(await subject.canvas.read(), expected);
  },

  async 'draws take effect in call order, whatever fails between them'() {
    const { overlay, canvas, device } = await overlayOn(await newDevice());
    const [output, slow] = [upload(device, matte), new OffscreenCanvas(20, 10)];
    slow.getContext('2d').fillRect(0, 0, 20, 10);
    const frames = [await slow.convertToBlob(), noisePixels(1, 3, 3), frame];
    const results = await Promise.allSettled(frames.map((frame) => overlay.draw(mapping, output, { frame })));
    same(
      results.map(({ status }) => status),
      ['fulfilled', 'rejected', 'fulfilled'],
    );
    close(await canvas.read(), await paintedOnCpu(mapping, matte, { frame }), 1);
    await Promise.all([overlay.draw(mapping, output, { frame: frames[0] }), overlay.draw(mapping, output)]);
    close(await canvas.read(), await paintedOnCpu(mapping, matte), 1);
  },

  async "dispose lets a pending draw finish, and destroys all that we made and nothing of the caller's"() {
    const [device, made, canvas] = [await newDevice(), [], new OffscreenCanvas(1, 1)];
    const [overlay, output] = [await GpuOverlay.create(canvas, { device }), upload(device, matte)];
    spy(made, device, 'createBuffer', 'createTexture');
    await overlay.draw(mapping, output, { frame: await createImageBitmap(new ImageData(20, 10)) });
    const pending = overlay.draw(mapping, output, { frame });
    overlay[Symbol.dispose]();
    overlay.dispose();
    await fails(() => overlay.draw(mapping, output), 'disposed', /GpuOverlay/);
    await pending;
    close(premultiplied(readCanvas(canvas)), await paintedOnCpu(mapping, matte, { frame }), 1);
    for (const { name, result } of made) ok(!(await isUsable(device, result)), `a result of ${name} is still there`);
    ok(await isUsable(device, output.buffer), "the caller's buffer is gone");
  },

  async 'what the CPU refuses is refused in the same words'() {
    const { overlay, device } = await overlayOn(await newDevice());
    const bytes = { type: 'uint8', data: new Uint8Array(64), dims: [8, 8] };
    for (const [tensor, { color, palette, ...sampling }, changes] of [
      [matte, {}, { scaleX: 0 }],
      [matte, {}, { source: undefined }],
      [matte, { filter: 'area' }, { transform: [1, 0, 0, 0, 1, 0] }],
      [matte, { filter: 'lanczos' }],
      [matte, { filter: 'nearest', alignCorners: true }],
      [matte, { reduce: 'max' }],
      [matte, { reduce: 'argmax' }],
      [matte, { reduce: { above: NaN } }],
      [matte, { reduce: { above: 0 }, fill: 256 }],
      [matte, { color: [1, 2] }],
      [matte, { color: [1, 2, 256] }],
      [matte, { palette: [1, 2, 3] }],
      [matte, { color: [1, 2, 3], palette: PALETTE }],
      [bytes, {}],
      [floats(64), {}],
      [floats(1, 3, 8, 8), {}],
      [floats(2, 3, 8, 8), { reduce: 'argmax', palette: PALETTE }],
      [floats(1, 3, 8, 8), { reduce: 'argmax' }],
      [floats(1, 16, 16, 2), {}],
    ]) {
      const given = { ...mapping, ...changes };
      const onCpu = async () => maskToImageData(mapToSource(given, tensor, sampling), { color, palette });
      const { code, message } = await onCpu().catch((error) => error);
      const draw = () => overlay.draw(given, upload(device, tensor), { color, palette, ...sampling });
      same((await fails(draw, code, /./)).message, message.replace(/^tensor/, 'output'));
    }
  },

  async 'what the device cannot take is an error that leaves the canvas as it was, and the next draw works'() {
    const subject = await overlayOn(await newDevice());
    const { overlay, device } = subject;
    const [output, destroyed] = [upload(device, matte), upload(device, matte)];
    destroyed.buffer.destroy();
    const withBuffer = (size, usage) => ({ ...output, buffer: device.createBuffer({ size, usage }) });
    const sized = (width, height, more) => ({ ...mapping, source: { width, height }, ...more });
    const stretch = { transform: [8 / 3000, 0, -0.5, 0, 8 / 3000, -0.5] };
    const invalid = 'invalid-argument';
    await overlay.draw(mapping, output);
    const before = await subject.canvas.read();
    for (const [code, pattern, ...args] of [
      [
        invalid,
        /output.buffer.size must be at least 256, but is 252/,
        mapping,
        withBuffer(252, GPUBufferUsage.STORAGE),
      ],
      [invalid, /output.buffer.usage must be STORAGE/, mapping, withBuffer(256, GPUBufferUsage.COPY_SRC)],
      [invalid, /output.buffer must be a GPUBuffer/, mapping, { ...output, buffer: matte.data }],
      [invalid, /output must be an object with a buffer/, mapping],
      [invalid, /on the CPU, use mapToSource/, mapping, matte],
      [invalid, /output.dims must be/, mapping, { buffer: output.buffer }],
      [invalid, /output.type must be one of/, mapping, { ...output, type: 'int4' }],
      [invalid, /unknown key 'out'/, mapping, output, { out: matte.data }],
      [invalid, /options.frame must be pixels/, mapping, output, { frame: null }],
      [invalid, /options.frame is 20x10, but mapping.source is 10x20/, sized(10, 20), output, { frame }],
      ['unsupported', /float64/, mapping, { ...output, type: 'float64', dims: [4, 4] }],
      ['unsupported', /mapping.source is 8193x1, past the device's limit/, sized(8193, 1), output],
      ['unsupported', /the plan needs \d+ bytes, past the device's limit/, sized(3000, 3000, stretch), output],
      ['gpu', /refused/, mapping, upload(await newDevice(), matte)],
      ['gpu', /refused/, sized(7, 7), destroyed],
    ]) {
      await fails(() => overlay.draw(...args), code, pattern);
      equal(await subject.canvas.read(), before);
      await agreeOnOverlay(subject, mapping, matte);
    }
  },

  async 'create refuses what is no device, and a canvas that it cannot draw on'() {
    const device = await newDevice();
    const [flat, transferred] = [new OffscreenCanvas(1, 1), document.createElement('canvas')];
    flat.getContext('2d');
    transferred.transferControlToOffscreen();
    for (const [pattern, ...args] of [
      [/canvas must be a canvas/, undefined, { device }],
      [/options.device must be a GPUDevice/, new OffscreenCanvas(1, 1)],
      [/unknown key 'format'/, new OffscreenCanvas(1, 1), { device, format: 'bgra8unorm' }],
      [/has a context that is not for WebGPU/, flat, { device }],
      [/has been transferred/, transferred, { device }],
    ]) {
      await fails(() => GpuOverlay.create(...args), 'invalid-argument', pattern);
    }
    await fails(() => new GpuOverlay(flat, { device }), 'invalid-argument', /GpuOverlay.create/);
  },

  async 'a lost device is an error, and the canvas then serves an overlay on a new one'() {
    const [lost, device, canvas] = [await newDevice(), await newDevice(), new OffscreenCanvas(1, 1)];
    const [old, output] = [await GpuOverlay.create(canvas, { device: lost }), upload(lost, matte)];
    await old.draw(mapping, output);
    lost.destroy();
    await fails(() => old.draw(mapping, output), 'gpu', /lost/);
    await fails(() => GpuOverlay.create(canvas, { device: lost }), 'gpu', /lost/);
    const overlay = await GpuOverlay.create(canvas, { device });
    old.dispose();
    await overlay.draw(mapping, upload(device, matte), { frame });
    close(premultiplied(readCanvas(canvas)), await paintedOnCpu(mapping, matte, { frame }), 1);
    await GpuOverlay.create(canvas, { device: await newDevice() });
    await fails(() => overlay.draw(mapping, upload(device, matte)), 'invalid-argument', /given to another device/);
  },

  async "a worker draws on its own canvas and on the page's, with the init of tensorprep/frames"() {
    const element = document.body.appendChild(document.createElement('canvas'));
    const expected = await paintedOnCpu(mapping, matte, { frame });
    const worker = new Worker(new URL('overlay-worker.mjs', import.meta.url), { type: 'module' });
    for (const canvas of [new OffscreenCanvas(1, 1), element.transferControlToOffscreen()]) {
      worker.postMessage({ canvas, mapping, tensor: matte, options: { frame } }, [canvas]);
      const { data } = await new Promise((resolve, reject) =>
        Object.assign(worker, { onmessage: resolve, onerror: reject }),
      );
      ok(!data.error, data.error);
      close(premultiplied(data.rgba), expected, 1);
    }
    // The page gets the picture some frames later.
    const isShown = () => element.width === 20 && difference(premultiplied(readCanvas(element)), expected).largest <= 1;
    for (let turn = 0; turn < 600 && !isShown(); turn++) await new Promise(requestAnimationFrame);
    ok(isShown(), 'the page does not show the picture');
    worker.terminate();
  },
};
