// What `GpuOverlay` paints, and what a page reads back from its canvas.
import { Preprocessor, init } from 'tensorprep';
import { GpuOverlay, GpuPreprocessor } from 'tensorprep/webgpu';
import { close, equal, same } from '../../support/check.mjs';
import { upload } from '../../support/gpu-memory.mjs';
import {
  PALETTE,
  agreeOnOverlay,
  agreeOnOverlays,
  overBlue,
  overlayOn,
  paintedOnCpu,
  premultiplied,
} from '../../support/overlay-cases.mjs';
import { noise, noisePixels, uniform } from '../../support/seeded.mjs';
import { newDevice, readCanvas } from './device.mjs';

await init();
const device = await newDevice();
const spec = { resize: { width: 8, height: 8 } };
const mappingOf = (width, height) => new Preprocessor(spec).runSync(noisePixels(1, width, height)).mapping;
const matte = { data: uniform(1, 64).map((x) => 0.5 + 0.7 * x), dims: [8, 8] };
const color = [250, 120, 7];

export const tests = {
  async 'every kind of mapping, element type and paint gives what the CPU paints'(engine) {
    return `${await agreeOnOverlays(device, engine === 'chromium' ? 1 : 3)} cases`;
  },

  async 'in one colour, integer labels past 1 stay clear'() {
    const { overlay, canvas } = await overlayOn(device);
    const labels = { type: 'int32', data: Int32Array.of(0, 1, 2, -1), dims: [1, 4] };
    await overlay.draw(mappingOf(4, 1), upload(device, labels), { color });
    equal(await canvas.read(), [0, 0, 0, 0, ...color, 255, ...new Uint8Array(8)]);
  },

  async 'a uint8 mask is binary unless a level above 1 reaches the source'() {
    const subject = await overlayOn(device);
    const padded = new Preprocessor({ pad: { width: 4, height: 1, align: 'top-left' } });
    const { mapping } = padded.runSync(noisePixels(1, 3, 1));
    for (const levels of [
      [0, 1, 2, 0],
      [0, 1, 1, 200],
    ]) {
      const mask = { type: 'uint8', data: Uint8Array.from(levels), dims: [1, 4] };
      await agreeOnOverlay(subject, mapping, mask, { filter: 'nearest' });
    }
  },

  async "a GpuPreprocessor's result is an output"() {
    const { overlay, canvas } = await overlayOn(device);
    for (const dtype of ['float32', 'float16']) {
      const prep = await GpuPreprocessor.create({ ...spec, normalize: {}, dtype }, { device });
      const [result, options] = [await prep.run(noisePixels(1, 30, 20)), { reduce: 'argmax', palette: PALETTE }];
      await overlay.draw(result.mapping, result, options);
      equal(await canvas.read(), await paintedOnCpu(result.mapping, await result.read(), options));
    }
  },

  async 'a frame of any kind is upright, has the colours that the library reads, and may be closed at once'() {
    const { overlay, canvas } = await overlayOn(device);
    const [output, image] = [upload(device, matte), new ImageData(new Uint8ClampedArray(noise(2, 4 * 200)), 20)];
    const yuv = (more) =>
      new VideoFrame(noise(1, 300), { format: 'I420', codedWidth: 20, codedHeight: 10, timestamp: 0, ...more });
    const drawn = new OffscreenCanvas(20, 10);
    drawn.getContext('2d').putImageData(image, 0, 0);
    for (const [frame, yuvOptions] of [
      [image],
      [await createImageBitmap(image, { premultiplyAlpha: 'none' })],
      [drawn],
      [await drawn.convertToBlob()],
      [yuv()],
      [yuv(), { matrix: 'bt2020', fullRange: true }],
      [yuv({ rotation: 90, flip: true })],
      [yuv({ displayWidth: 31, displayHeight: 10 })],
    ]) {
      const { mapping } = await new Preprocessor(spec).run(frame);
      const expected = await paintedOnCpu(mapping, matte, { frame, ...yuvOptions });
      const drawing = overlay.draw(mapping, output, { frame, ...yuvOptions });
      frame.close?.();
      await drawing;
      close(await canvas.read(), expected, 1, `the cut-out of ${frame}`);
    }
  },

  async 'a canvas takes the size of the source, and reads back as translucent colour as soon as draw resolves'() {
    const element = document.body.appendChild(document.createElement('canvas'));
    for (const canvas of [element, new OffscreenCanvas(1, 1)]) {
      const [overlay, output] = [await GpuOverlay.create(canvas, { device }), upload(device, matte)];
      // Enough turns that the page is presented between some of them.
      for (let turn = 0; turn < 20; turn++) {
        const mapping = mappingOf(37 + 9 * (turn >> 1), 21);
        const expected = await paintedOnCpu(mapping, matte, { color });
        await overlay.draw(mapping, output, { color });
        same({ width: canvas.width, height: canvas.height }, mapping.source);
        close(readCanvas(canvas, 'blue'), overBlue(expected), 1, `${canvas} over blue`);
        close(premultiplied(readCanvas(canvas)), expected, 1, `${canvas}`);
        close(premultiplied(readCanvas(await createImageBitmap(canvas))), expected, 1, `the bitmap of ${canvas}`);
      }
    }
  },
};
