import { Preprocessor, init, presets } from 'tensorprep';
import { GpuPreprocessor } from 'tensorprep/webgpu';
import { equal, fails, ok, same } from '../../support/check.mjs';
import { copyInto, resizable } from '../../support/mutations.mjs';
import { noise, noisePixels } from '../../support/seeded.mjs';
import { isUsable, newDevice, spy } from './device.mjs';

await init();
const small = { resize: { width: 3, height: 3 }, normalize: {} };
const pixels = noisePixels(1, 20, 10, 4);
const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;

export const tests = {
  async 'in the steady state a frame costs one submit, and makes no buffer, texture or pipeline'() {
    const [device, log] = [await newDevice(), []];
    const frame = new VideoFrame(noise(1, 300), { format: 'I420', codedWidth: 20, codedHeight: 10, timestamp: 0 });
    const sources = [pixels, frame, await createImageBitmap(new ImageData(20, 10))];
    const gpu = await GpuPreprocessor.create(small, { device });
    const { buffer } = await gpu.run(pixels);
    for (const source of sources) await gpu.run(source);
    spy(log, device, 'createBuffer', 'createTexture', 'createComputePipeline', 'createComputePipelineAsync');
    spy(log, device.queue, 'submit');
    for (const source of sources) ok((await gpu.run(source)).buffer === buffer, 'the buffer changed');
    frame.close();
    same(
      log.map(({ name }) => name),
      ['submit', 'submit', 'submit'],
    );
    same([buffer.size, buffer.usage], [112, STORAGE | COPY_SRC | COPY_DST]);
  },

  async 'overlapping runs and reads take effect in call order'() {
    const gpu = await GpuPreprocessor.create(small, { device: await newDevice() });
    const [first, other] = [await gpu.run(pixels), noisePixels(2, 7, 7)];
    const [early, second] = await Promise.all([first.read(), gpu.run(other)]);
    equal(early.data, new Preprocessor(small).runSync(pixels).data);
    equal((await second.read()).data, new Preprocessor(small).runSync(other).data);
    await fails(() => first.read(), 'invalid-argument', /later run/);
    const unsized = await GpuPreprocessor.create({}, { device: await newDevice() });
    const [replaced] = [await unsized.run(pixels), await unsized.run(other)];
    await fails(() => replaced.read(), 'invalid-argument', /later run/);
  },

  async 'runs that overlap get a buffer each, and later ones make no more'() {
    const [device, made] = [await newDevice(), []];
    const [gpu, cpu] = [await GpuPreprocessor.create(small, { device }), new Preprocessor(small)];
    const calls = [1, 2].flatMap((seed) => [
      (prep) => prep.run(noisePixels(seed, 7, 7)),
      (prep) => prep.runBatch([noisePixels(seed + 2, 7, 7)]),
      (prep) => prep.runRegions(noisePixels(seed + 4, 7, 7), [{ x: 0, y: 0, width: 5, height: 5 }]),
    ]);
    const results = await Promise.all(calls.map((call) => call(gpu)));
    same(new Set(results.map(({ buffer }) => buffer)).size, calls.length);
    for (const [index, call] of calls.entries()) equal((await results[index].read()).data, (await call(cpu)).data);
    spy(made, device, 'createBuffer');
    await Promise.all(calls.map((call) => call(gpu)));
    same(made, []);
  },

  async "dispose destroys all that we made, and nothing of the caller's"() {
    const [device, made] = [await newDevice(), []];
    const out = device.createBuffer({ size: 256, usage: STORAGE | COPY_SRC });
    spy(made, device, 'createBuffer', 'createTexture');
    const gpu = await GpuPreprocessor.create(small, { device });
    for (const source of [pixels, noisePixels(1, 99, 99), await createImageBitmap(new ImageData(5, 5))]) {
      await (await gpu.run(source)).read();
    }
    await Promise.all([gpu.run(pixels), gpu.run(pixels)]);
    ok((await gpu.run(pixels, { out })).buffer === out, 'out was not used');
    gpu.dispose();
    gpu.dispose();
    await fails(() => gpu.run(pixels), 'disposed', /GpuPreprocessor/);
    await device.queue.onSubmittedWorkDone();
    for (const { name, result } of made) ok(!(await isUsable(device, result)), `a result of ${name} is still there`);
    const again = await (await GpuPreprocessor.create(small, { device })).run(pixels, { out });
    equal((await again.read()).data, new Preprocessor(small).runSync(pixels).data);
  },

  async 'what the device cannot take is an error, and the next call works'() {
    const device = await newDevice();
    const gpu = await GpuPreprocessor.create(small, { device });
    const buffer = (size, usage, on = device) => on.createBuffer({ size, usage });
    const destroyed = buffer(112, STORAGE | COPY_SRC);
    destroyed.destroy();
    for (const [out, code, pattern] of [
      [buffer(104, STORAGE | COPY_SRC), 'invalid-argument', /out.size must be at least 108, but is 104/],
      [buffer(112, COPY_DST | COPY_SRC), 'invalid-argument', /out.usage/],
      [new Float32Array(27), 'invalid-argument', /out must be a GPUBuffer/],
      [buffer(112, STORAGE | COPY_SRC, await newDevice()), 'gpu', /refused/],
      [destroyed, 'gpu', /refused/],
    ]) {
      await fails(() => gpu.run(pixels, { out }), code, pattern);
      equal((await (await gpu.run(pixels)).read()).data, new Preprocessor(small).runSync(pixels).data);
    }
    await fails(() => gpu.run({ ...pixels, width: 21 }), 'invalid-argument', /source.data has 800 bytes/);
    await fails(() => GpuPreprocessor.create(small, {}), 'invalid-argument', /options.device/);
    await fails(() => new GpuPreprocessor(small, { device }), 'invalid-argument', /GpuPreprocessor.create/);
    const huge = await GpuPreprocessor.create({ resize: { width: 8000, height: 8000 } }, { device });
    await fails(() => huge.run(pixels), 'unsupported', /the tensor needs 768000000 bytes/);
  },

  async 'a failed allocation is an error, and the next call works'() {
    const device = await newDevice();
    const gpu = await GpuPreprocessor.create(small, { device });
    const create = device.createBuffer.bind(device);
    device.createBuffer = (descriptor) => create({ ...descriptor, size: 2 ** 40 });
    await fails(() => gpu.run(pixels), 'gpu', /refused/);
    device.createBuffer = create;
    equal((await (await gpu.run(pixels)).read()).data, new Preprocessor(small).runSync(pixels).data);
  },

  async 'the caller may destroy the buffer of a result'() {
    const gpu = await GpuPreprocessor.create(small, { device: await newDevice() });
    for (let round = 0; round < 3; round++) {
      const result = await gpu.run(pixels);
      equal((await result.read()).data, new Preprocessor(small).runSync(pixels).data);
      result.buffer.destroy();
    }
  },

  async 'pixels may lie on a resizable buffer'() {
    const gpu = await GpuPreprocessor.create(small, { device: await newDevice() });
    const data = copyInto(resizable(pixels.data.length), pixels.data);
    equal((await (await gpu.run({ ...pixels, data })).read()).data, new Preprocessor(small).runSync(pixels).data);
  },

  async "read() never gives another preprocessor's tensor"() {
    const device = await newDevice();
    const [one, other] = await Promise.all([0, 1].map(() => GpuPreprocessor.create(small, { device })));
    const [out, otherPixels] = [device.createBuffer({ size: 112, usage: STORAGE | COPY_SRC }), noisePixels(2, 7, 7)];
    const overwritten = await one.run(pixels, { out });
    await other.run(otherPixels, { out });
    await fails(() => overwritten.read(), 'invalid-argument', /later run/);
    for (let turns = 0; turns < 30; turns++) {
      const [result, pending] = [await one.run(pixels, { out }), other.run(otherPixels, { out })];
      for (let turn = 0; turn < turns; turn++) await undefined;
      await result.read().then(
        ({ data }) => equal(data, new Preprocessor(small).runSync(pixels).data),
        (error) => same(error.code, 'invalid-argument'),
      );
      await pending;
    }
  },

  async 'a lost device is an error at once'() {
    for (const act of [(gpu) => gpu.run(pixels), (_, result) => result.read()]) {
      const device = await newDevice();
      const gpu = await GpuPreprocessor.create(presets.imagenet, { device });
      const result = await gpu.run(pixels);
      device.destroy();
      await fails(() => act(gpu, result), 'gpu', /lost/);
      await fails(() => GpuPreprocessor.create(small, { device }), 'gpu', /lost/);
    }
  },
};
