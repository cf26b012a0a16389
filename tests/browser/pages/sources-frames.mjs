import { Preprocessor, init } from 'tensorprep';
import { equal, fails, ok, same } from '../../support/check.mjs';
import { withStub, withoutFormat } from '../../support/elements.mjs';
import { AS_READ, FORMATS, cut, noiseFrame, orient, paint, read, samePicture } from '../../support/frames.mjs';
import { MIXED_REGIONS } from '../../support/map-cases.mjs';

await init();

/** The formats that each engine can both make and copy. */
const FORMATS_OF = {
  chromium: FORMATS.filter((format) => !format.endsWith('AP12')),
  firefox: ['RGBA', 'RGBX', 'BGRA', 'BGRX', 'NV12', 'I420', 'I420A'],
  webkit: ['RGBA', 'BGRA', 'NV12', 'I420', 'I420A'],
};

const RECTS = [0, 1, 2, 3].flatMap((x) => [0, 1].map((y) => ({ x, y, width: 19 + y, height: 9 + (x >> 1) })));

async function withFrame({ frame, ...pictures }, check) {
  try {
    await check(frame, pictures);
  } finally {
    frame.close();
  }
}

/** The same pixels with other settings. WebKit's constructor from bytes misplaces a `visibleRect`; this one does not. */
function rewrapped({ frame, ...pictures }, settings) {
  const other = new VideoFrame(frame, settings);
  frame.close();
  return { frame: other, ...pictures };
}

const SMALL = { resize: { shortestEdge: 14, filter: 'bicubic' }, crop: { width: 11, height: 9 } };

export const tests = {
  async 'every format, whole, in regions on odd offsets, and resized and cropped'(engine) {
    for (const format of FORMATS_OF[engine]) {
      await withFrame(noiseFrame(format, 38, 22), async (frame, { rgb }) => {
        samePicture(await read(frame), rgb, format);
        for (const roi of RECTS) {
          samePicture(await read(frame, { roi }), cut(rgb, roi), `${format} in ${JSON.stringify(roi)}`);
          samePicture(await read(frame, { roi }, SMALL), await read(cut(rgb, roi), {}, SMALL), `${format}, resized`);
        }
        const centre = cut(rgb, { x: 9, y: 5, width: 20, height: 12 });
        samePicture(await read(frame, {}, { crop: { width: 20, height: 12 } }), centre, `${format}, cropped`);
      });
    }
    return FORMATS_OF[engine].join(' ');
  },

  async 'alpha is composited where the format has it, and X is opaque'(engine) {
    const over = [10, 200, 90];
    for (const format of FORMATS_OF[engine]) {
      await withFrame(noiseFrame(format, 38, 22), async (frame, { rgba }) => {
        const expected = paint(38, 22, (x, y) => {
          const pixel = cut(rgba, { x, y, width: 1, height: 1 }).data;
          return over.map((level, c) => Math.round((pixel[c] * pixel[3] + level * (255 - pixel[3])) / 255));
        });
        samePicture(await read(frame, {}, { alpha: { over } }), expected, format);
      });
    }
  },

  async 'frames with odd sides'(engine) {
    // Firefox makes no subsampled frame with an odd side, and WebKit drops the last chroma row of such an NV12 one.
    const unable = { chromium: /^$/, firefox: /^(I420|NV12)/, webkit: /^NV12/ }[engine];
    for (const format of FORMATS_OF[engine].filter((name) => !unable.test(name))) {
      for (const [width, height] of [
        [3, 3],
        [37, 21],
        [1, 1],
      ]) {
        await withFrame(noiseFrame(format, width, height), async (frame, { rgb }) => {
          samePicture(await read(frame), rgb, `${width}x${height} ${format}`);
        });
      }
    }
  },

  async 'only the visibleRect is read, and a roi counts from its corner'(engine) {
    for (const format of FORMATS_OF[engine]) {
      for (const visibleRect of [
        { x: 4, y: 2, width: 30, height: 16 },
        { x: 6, y: 4, width: 29, height: 15 },
      ]) {
        await withFrame(rewrapped(noiseFrame(format, 38, 22), { visibleRect }), async (frame, { rgb }) => {
          const visible = cut(rgb, visibleRect);
          samePicture(await read(frame), visible, format);
          for (const roi of RECTS) samePicture(await read(frame, { roi }), cut(visible, roi), `a roi of ${format}`);
        });
      }
    }
  },

  async 'junk in the padding of a frame leaves no band'() {
    const data = new Uint8Array(8 * 6 + 2 * 4 * 3).fill(255);
    for (let y = 0; y < 4; y++) data.fill(126, y * 8, y * 8 + 4);
    for (const offset of [48, 52, 60, 64]) data.fill(128, offset, offset + 2);
    const frame = new VideoFrame(data, { format: 'I420', codedWidth: 8, codedHeight: 6, timestamp: 0 });
    await withFrame(rewrapped({ frame }, { visibleRect: { x: 0, y: 0, width: 4, height: 4 } }), async (visible) => {
      const spec = { resize: { width: 7, height: 7, filter: 'lanczos' } };
      equal((await read(visible, {}, spec)).data, new Uint8Array(7 * 7 * 3).fill(128));
    });
  },

  async 'all 8 orientations of a frame'(engine) {
    // Only Chromium's frames have an orientation. In the others, every frame is made to report one.
    const reporting = async (orientation, action) => {
      if (engine === 'chromium') return action();
      Object.assign(VideoFrame.prototype, orientation);
      const turned = (side) => () =>
        function () {
          return this.visibleRect[side[(orientation.rotation / 90) % 2]];
        };
      await withStub(VideoFrame.prototype, 'displayWidth', turned(['width', 'height']), () =>
        withStub(VideoFrame.prototype, 'displayHeight', turned(['height', 'width']), action),
      ).finally(() => Object.keys(orientation).forEach((key) => delete VideoFrame.prototype[key]));
    };
    const visibleRect = { x: 2, y: 4, width: 33, height: 25 };
    for (const rotation of [0, 90, 180, 270]) {
      for (const flip of [false, true]) {
        for (const format of ['I420', 'NV12', 'RGBA']) {
          const made = rewrapped(noiseFrame(format, 38, 32), { visibleRect, rotation, flip });
          await withFrame(made, (frame, { rgb }) =>
            reporting({ rotation, flip }, async () => {
              const [upright, what] = [orient(cut(rgb, visibleRect), rotation, flip), `${format} ${rotation} ${flip}`];
              samePicture(await read(frame), upright, what);
              samePicture(await read(frame, {}, SMALL), await read(upright, {}, SMALL), `${what}, resized`);
              for (const roi of RECTS) samePicture(await read(frame, { roi }), cut(upright, roi), `a roi of ${what}`);
              const prep = new Preprocessor({ resize: { width: 19, height: 17 } });
              const [actual, expected] = await Promise.all(
                [frame, upright].map((s) => prep.runRegions(s, MIXED_REGIONS)),
              );
              equal(actual.data, expected.data, `regions of ${what}`);
            }),
          );
        }
      }
    }
  },

  async 'pixels that are not square count at display size'() {
    const made = rewrapped(noiseFrame('I420', 36, 24), { displayWidth: 72, displayHeight: 24 });
    await withFrame(made, async (frame, { rgb }) => {
      const { dims, mapping, data } = await new Preprocessor({ ...AS_READ, resize: { shortestEdge: 12 } }).run(frame);
      same([dims, mapping.source], [[1, 12, 36, 3], { width: 72, height: 24 }]);
      equal(data, (await read(rgb, {}, { resize: { width: 36, height: 12 } })).data);
    });
  },

  async "a frame's matrix and range are used, and `matrix` overrides the first"() {
    for (const [matrix, fullRange, formula, override] of [
      ['bt709', false, 'bt709'],
      ['smpte170m', false, 'bt601'],
      ['bt470bg', true, 'bt601 full'],
      ['bt709', false, 'bt601', 'bt601'],
      ['bt709', true, 'bt601 full', 'bt601'],
      ['smpte170m', false, 'bt709', 'bt709'],
    ]) {
      const colorSpace = { matrix, fullRange, primaries: 'bt709', transfer: 'bt709' };
      await withFrame(noiseFrame('I420', 38, 22, { colorSpace }, formula), async (frame, { rgb }) => {
        samePicture(await read(frame, { matrix: override }), rgb, `${matrix} read as ${formula}`);
      });
    }
  },

  async 'a frame whose format is null is drawn'() {
    const opaque = paint(9, 7, (x, y) => [x * 28, y * 36, x * y, 255]);
    const frame = new VideoFrame(opaque.data, { format: 'RGBA', codedWidth: 9, codedHeight: 7, timestamp: 0 });
    const refuse = () => () => Promise.reject(new DOMException('', 'NotSupportedError'));
    await withFrame({ frame }, () =>
      withoutFormat(() =>
        withStub(VideoFrame.prototype, 'copyTo', refuse, async () => {
          samePicture(await read(frame), await read(opaque), 'the drawn frame');
        }),
      ),
    );
  },

  async 'a copyTo that ignores `format`, as in Safari, changes nothing'() {
    const ignoring = (copyTo) =>
      function (buffer, options) {
        return copyTo.call(this, buffer, { ...options, format: undefined });
      };
    await withFrame(noiseFrame('I420', 38, 22), (frame, { rgb }) =>
      withStub(VideoFrame.prototype, 'copyTo', ignoring, async () => samePicture(await read(frame), rgb, 'I420')),
    );
  },

  async 'a frame may be closed as soon as the call returns, but not before'() {
    const { frame, rgb } = noiseFrame('I420', 38, 22);
    const prep = new Preprocessor(AS_READ);
    const pending = [prep.run(frame), prep.runBatch([frame]), prep.run(frame)];
    frame.close();
    for (const { data } of await Promise.all(pending)) equal(data, rgb.data);
    await fails(() => prep.run(frame), 'invalid-argument', /closed/);
  },

  async 'a copy that the browser refuses is a decode error'(engine) {
    const refuse = () => () => Promise.reject(new DOMException('refused', 'NotSupportedError'));
    await withFrame(noiseFrame('RGBX', 4, 4), async (frame) => {
      const check = () => fails(() => read(frame), 'decode', /source could not be copied/);
      // WebKitGTK needs no stub: it copies no RGBX frame.
      const error = await (engine === 'webkit' ? check() : withStub(VideoFrame.prototype, 'copyTo', refuse, check));
      ok(error.cause instanceof Error, "the cause is not the browser's error");
    });
  },
};
