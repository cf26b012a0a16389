import { Preprocessor, init, presets } from 'tensorprep';
import { digest, equal, fails, fixture, ok, same } from '../../support/check.mjs';
import { canvasOf, image, next, nextFrame, photo, video, withStub, withoutFormat } from '../../support/elements.mjs';
import { AS_READ, noiseFrame, paint, read, samePicture } from '../../support/frames.mjs';

await init();

const CORNERS = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 0],
];
const quadrants = paint(400, 200, (x, y) => [...CORNERS[Math.floor(x / 200) + 2 * Math.floor(y / 100)], 255]);
const frameOf = ({ data, width, height }) =>
  new VideoFrame(data, { format: 'RGBA', codedWidth: width, codedHeight: height, timestamp: 0 });
const pngOf = (pixels) => new Promise((resolve) => canvasOf(pixels).toBlob(resolve));

async function withCamera(action) {
  const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480 } });
  try {
    return await action(await video(stream, { width: 100 }));
  } finally {
    for (const track of stream.getTracks()) track.stop();
  }
}

/**
 * Reads a playing element between two of its frames, until those are alike. Pausing is no way to hold a camera still in
 * WebKitGTK: the picture may still advance, and the browser may deadlock.
 */
async function readStill(element) {
  for (let tries = 0; tries < 50; tries++) {
    const [before, pending, after] = [new VideoFrame(element), read(element), new VideoFrame(element)];
    const [fromFrame, fromElement, later] = await Promise.all([read(before), pending, read(after)]);
    const { format } = before;
    for (const frame of [before, after]) frame.close();
    if (fromFrame.data.every((level, i) => level === later.data[i])) return { fromElement, fromFrame, format };
  }
  throw new Error('the camera never held still for one call');
}

export const tests = {
  async 'every kind of source gives the same tensor, resized and not cut'() {
    const spec = { resize: { width: 4, height: 4 } };
    const expected = await read(quadrants, {}, spec);
    same(
      [0, 3, 12, 15].map((i) => [...expected.data.subarray(i * 3, i * 3 + 3)]),
      CORNERS,
    );
    const [blob, frame] = [await pngOf(quadrants), frameOf(quadrants)];
    for (const source of [
      new ImageData(quadrants.data, 400, 200),
      canvasOf(quadrants),
      canvasOf(quadrants, new OffscreenCanvas(1, 1)),
      await createImageBitmap(blob),
      await image(blob, { width: 50, height: 70 }),
      blob,
      new File([blob], 'quadrants.png'),
      frame,
    ]) {
      samePicture(await read(source, {}, spec), expected, String(source));
    }
    frame.close();
  },

  async 'elements of another window are recognised'() {
    const { contentDocument } = document.body.appendChild(document.createElement('iframe'));
    samePicture(
      await read(canvasOf(quadrants, contentDocument.createElement('canvas'))),
      await read(quadrants),
      'canvas',
    );
  },

  async 'a canvas, a bitmap or an image is captured before the call returns'() {
    const [expected, prep] = [await read(quadrants), new Preprocessor(AS_READ)];
    const wipe = (canvas) => canvas.getContext('2d').fillRect(0, 0, 400, 200);
    const other = URL.createObjectURL(await photo('rgb.png'));
    for (const [source, spoil] of [
      [canvasOf(quadrants), wipe],
      [canvasOf(quadrants, new OffscreenCanvas(1, 1)), wipe],
      [await createImageBitmap(canvasOf(quadrants)), (bitmap) => bitmap.close()],
      [await image(await pngOf(quadrants)), (element) => (element.src = other)],
    ]) {
      const pending = [prep.run(source), prep.runBatch([source])];
      spoil(source);
      for (const { data } of await Promise.all(pending)) equal(data, expected.data, String(source));
    }
  },

  async 'a video is captured before the call returns'() {
    const element = await video(await photo('bt709.mp4'));
    const [expected, pending] = [await read(element), read(element)];
    element.removeAttribute('src');
    element.load();
    samePicture(await pending, expected, 'the frame');
  },

  'a camera has the size of its stream, not of its element, and gives the pixels of its frame': () =>
    withCamera(async (element) => {
      const { fromElement, fromFrame, format } = await readStill(element);
      same([fromElement.width, fromElement.height], [640, 480]);
      samePicture(fromElement, fromFrame, 'the frame');
      ok(
        fromElement.data.some((level) => level > 0),
        'the frame is black',
      );
      return format;
    }),

  async 'a stream may change its size'() {
    const [canvas, prep] = [canvasOf(quadrants), new Preprocessor(presets.yolo)];
    const painter = setInterval(() => canvas.getContext('2d').fillRect(0, 0, 9, 9), 10);
    try {
      const element = await video(canvas.captureStream(30));
      same((await prep.run(element)).mapping.source, { width: 400, height: 200 });
      Object.assign(canvas, { width: 160, height: 320 });
      for (let frames = 0; frames < 100; frames++) {
        await nextFrame(element);
        const { dims, mapping } = await prep.run(element);
        same(dims, [1, 3, 640, 640]);
        if (mapping.source.width === 160) return same(mapping.content, { x: 160, y: 0, width: 320, height: 640 });
      }
      throw new Error('the size never changed');
    } finally {
      clearInterval(painter);
    }
  },

  async 'a video or an image that has not loaded is not ready'() {
    const element = document.createElement('video');
    await fails(() => read(element), 'not-ready', /video with no frame yet/);
    const file = await photo('bt709.mp4');
    const loaded = next(element, 'loadeddata');
    element.src = URL.createObjectURL(file);
    await fails(() => read(element), 'not-ready', /video with no frame yet/);
    // Never leave a video loading: WebKitGTK deadlocks if the garbage collector takes it then.
    await loaded;
    samePicture(await read(element), await read(await video(file)), 'the loaded video');
    await fails(() => read(new Image()), 'not-ready', /image that has not loaded/);
    const loading = Object.assign(new Image(), { src: '/tests/fixtures/photos/rgb.png?fresh' });
    await fails(() => read(loading), 'not-ready', /image that has not loaded/);
    await loading.decode();
    same((await read(loading)).width, 75);
  },

  async 'a video that is seeking gives the frame that it shows'() {
    const element = await video(await photo('bt709.mp4'));
    const expected = await read(element);
    const seeked = next(element, 'seeked');
    element.currentTime = 0;
    ok(element.seeking, 'the video is not seeking');
    samePicture(await read(element), expected, 'the frame');
    await seeked;
  },

  async 'a video that failed to load is not left as not ready'() {
    const element = Object.assign(document.createElement('video'), { src: '/package.json' });
    await next(element, 'error');
    await fails(() => read(element), 'decode', /video that failed to load/);
  },

  async 'a broken image, an empty canvas, a closed bitmap and other elements are refused'() {
    const broken = Object.assign(new Image(), { src: '/package.json' });
    await broken.decode().catch(() => {});
    await fails(() => read(broken), 'decode', /failed to load/);
    await fails(() => read(new OffscreenCanvas(0, 5)), 'invalid-argument', /empty OffscreenCanvas of 0x5/);
    const bitmap = await createImageBitmap(canvasOf(quadrants));
    bitmap.close();
    await fails(() => read(bitmap), 'invalid-argument', /closed or empty ImageBitmap/);
    await fails(() => read(document.createElement('div')), 'invalid-argument', /HTMLDivElement/);
    const canvas = canvasOf(quadrants);
    await fails(() => read(canvas.getContext('2d')), 'invalid-argument', /must be pixels.*CanvasRenderingContext2D/);
    await fails(() => new Preprocessor({}).runSync(canvas), 'invalid-argument', /raw pixels.*HTMLCanvasElement/);
  },

  async 'cross-origin pictures and tainted canvases get an error that says so'(_, foreign) {
    const element = await image(`${foreign}/tests/fixtures/photos/rgb.png`);
    const canvases = [document.createElement('canvas'), new OffscreenCanvas(9, 9)];
    for (const canvas of canvases) canvas.getContext('2d').drawImage(element, 0, 0);
    const film = await video(`${foreign}/tests/fixtures/photos/bt709.mp4`);
    for (const source of [element, ...canvases, await createImageBitmap(element), film]) {
      await fails(() => read(source), 'invalid-argument', /cross-origin.*crossOrigin = 'anonymous'/);
    }
  },

  async 'junk from getImageData reaches no pixels, frame, file or canvas'() {
    const item = (await fixture('photos')).find(({ file }) => file === 'rgb.png');
    const junk = () => (x, y, width, height) => new ImageData(paint(width, height, () => [1, 2, 3, 4]).data, width);
    await withStub(CanvasRenderingContext2D.prototype, 'getImageData', junk, () =>
      withStub(OffscreenCanvasRenderingContext2D.prototype, 'getImageData', junk, async () => {
        const { frame, rgb } = noiseFrame('I420', 38, 22);
        samePicture(await read(frame), rgb, 'a frame');
        frame.close();
        samePicture(await read(rgb), rgb, 'pixels');
        equal(
          (await read({ data: Uint8Array.of(126, 128, 128), width: 1, height: 1, format: 'i420' })).data,
          [128, 128, 128],
        );
        samePicture(await read(canvasOf(quadrants)), await read(quadrants), 'a canvas');
        same(await digest((await read(await photo(item.file))).data), item.digest);
      }),
    );
  },

  async 'a 5712x4284 picture is read where canvases stop at 16,777,216 pixels'() {
    const [width, height] = [5712, 4284];
    const data = new Uint8Array(width * height * 4);
    const rows = new Uint32Array(data.buffer);
    for (let y = 0; y < height; y++) rows.fill(0xff400000 + y, y * width, (y + 1) * width);
    const roi = { x: width - 2, y: 0, width: 2, height };
    const expected = paint(2, height, (_, y) => [y % 256, y >> 8, 0x40]);
    // Whether WebKitGTK draws so large a frame depends on the machine's speed, so the stub draws its twin.
    const twin = await createImageBitmap(new ImageData(new Uint8ClampedArray(data.buffer), width));
    const capped = (drawImage) =>
      function (_, ...place) {
        if (this.canvas.width * this.canvas.height <= 2 ** 24) drawImage.call(this, twin, ...place);
      };
    const frame = frameOf({ data, width, height });
    await withStub(OffscreenCanvasRenderingContext2D.prototype, 'drawImage', capped, async () => {
      samePicture(await read(frame, { roi }), expected, 'the copied frame');
      samePicture(await withoutFormat(() => read(frame, { roi })), expected, 'the drawn frame');
    });
    frame.close();
    twin.close();
  },

  async 'a frame that the browser silently fails to draw is drawn again, or is an error'() {
    // The second colour is one that the library marks its canvas with.
    for (const colour of [
      [9, 8, 7, 255],
      [1, 254, 127, 255],
    ]) {
      const picture = paint(6, 4, () => colour);
      const frame = frameOf(picture);
      const readMissing = (misses) => {
        const missing = (drawImage) =>
          function (...args) {
            if (misses-- <= 0) drawImage.apply(this, args);
          };
        const context = OffscreenCanvasRenderingContext2D.prototype;
        return withStub(context, 'drawImage', missing, () => withoutFormat(() => read(frame)));
      };
      for (const misses of [0, 1]) samePicture(await readMissing(misses), await read(picture), `${misses} misses`);
      await fails(() => readMissing(Infinity), 'decode', /neither copied nor drawn.*drew nothing/);
      frame.close();
    }
  },

  async "every frame and bitmap that we make is closed, even when calls fail, and the caller's stay open"() {
    const { frame } = noiseFrame('I420', 38, 22);
    const [bitmap, film] = [await createImageBitmap(canvasOf(quadrants)), await video(await photo('turned-90.mp4'))];
    const sources = [frame, bitmap, film, canvasOf(quadrants), await photo('rgb.png')];
    const prep = new Preprocessor({ resize: { width: 8, height: 8 } });
    const calls = [
      (source) => prep.run(source),
      (source) => prep.run(source, { out: new Float32Array(1) }),
      (source) => prep.run(source, { roi: { x: 0, y: 0, width: 999, height: 1 } }),
      (source) => prep.runBatch([source, new Blob([]), source]),
      (source) => prep.runBatch([source, null]),
      (source) => prep.runBatch([source, source]),
    ];
    const made = [];
    const note = (value) => made[made.push(value) - 1];
    const noting = (method) =>
      new Proxy(method, {
        apply: (...args) => note(Reflect.apply(...args)),
        construct: (Class, args) => note(new Class(...args)),
      });
    let failures = 0;
    await withStub(VideoFrame.prototype, 'clone', noting, () =>
      withStub(globalThis, 'VideoFrame', noting, () =>
        withStub(globalThis, 'createImageBitmap', noting, async () => {
          for (let i = 0; i < 300; i++) await calls[i % 6](sources[i % 5]).catch(() => failures++);
        }),
      ),
    );
    same(failures, 200, 'the number of failures');
    const settled = (await Promise.allSettled(made)).flatMap(({ value }) => value ?? []);
    ok(settled.length >= 300, `only ${settled.length} frames and bitmaps were seen`);
    same(settled.filter((each) => each.format || each.width).length, 0, 'the number left open');
    same([frame.format, bitmap.width], ['I420', 400]);
    frame.close();
  },

  async 'a module worker gives the tensor of the main thread'() {
    const code = `
      import { Preprocessor, init, presets } from '${location.origin}/pkg/index.js';
      onmessage = async ({ data: sources }) => {
        try {
          await init();
          const { data } = await new Preprocessor(presets.imagenet).runBatch(sources);
          postMessage({ data, document: typeof document }, [data.buffer]);
        } catch (error) {
          postMessage({ error: String(error) });
        }
      };`;
    const worker = new Worker(URL.createObjectURL(new Blob([code], { type: 'text/javascript' })), { type: 'module' });
    const blob = await photo('progressive.jpg');
    const sources = [await createImageBitmap(blob), noiseFrame('I420', 38, 22).frame, blob];
    const expected = await new Preprocessor(presets.imagenet).runBatch(sources);
    worker.postMessage(sources, sources.slice(0, 2));
    const { data: reply } = await next(worker, 'message');
    worker.terminate();
    ok(!reply.error, reply.error);
    same(reply.document, 'undefined');
    equal(reply.data, expected.data);
  },
};
