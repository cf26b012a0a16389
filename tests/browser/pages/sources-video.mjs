// Video elements as a page first has them, and frames whose colours are not plainly tagged.
import { ClipBuffer, Preprocessor, VideoTransform, init } from 'tensorprep';
import { close, equal, fails, same } from '../../support/check.mjs';
import { next, photo, video, withStub, withoutFormat } from '../../support/elements.mjs';
import { AS_READ, noiseFrame, read, samePicture } from '../../support/frames.mjs';

await init();

const detached = (file) => Object.assign(document.createElement('video'), { src: URL.createObjectURL(file) });

/** The first frame of a file, from an element that was asked to load all of it. */
const preloaded = async (file) => read(await video(file, { preload: 'auto' }));

export const tests = {
  async 'a new video that is in no document gives its first frame after loadeddata'() {
    for (const name of ['bt709.mp4', 'untagged.webm']) {
      const file = await photo(name);
      const expected = await preloaded(file);
      for (let round = 0; round < 10; round++) {
        const element = detached(file);
        await next(element, 'loadeddata');
        samePicture(await read(element), expected, name);
      }
    }
  },

  async 'a seek just after the call is an error, and never gives the later frame'() {
    const file = await photo('bt709.mp4');
    const element = detached(file);
    await next(element, 'loadeddata');
    // Every frame of the file is alike, so the first is held back to make the call wait.
    const missing = () =>
      function () {
        throw new DOMException('no frame', 'InvalidStateError');
      };
    const seeked = next(element, 'seeked');
    await withStub(globalThis, 'VideoFrame', missing, () => {
      const pending = read(element);
      element.currentTime = 0.2;
      return fails(() => pending, 'not-ready', /moved before its first frame was decoded/);
    });
    await seeked;
  },

  async 'a video file in place of its element is met with advice'() {
    await fails(async () => read(await photo('sound-only.mp4')), 'decode', /load it into <video>/);
  },

  async 'a video gives a tensor in its first frame callback'(engine) {
    const file = await photo('bt709.mp4');
    const expected = await preloaded(file);
    // The frame is missing in about one of 15 such callbacks. WebKitGTK takes far longer to open a video.
    for (let round = 0; round < (engine === 'webkit' ? 5 : 60); round++) {
      const element = document.body.appendChild(detached(file));
      const loaded = next(element, 'loadeddata');
      const picture = await new Promise((resolve) => element.requestVideoFrameCallback(() => resolve(read(element))));
      samePicture(picture, expected, `round ${round}`);
      await loaded;
      element.remove();
    }
  },

  async 'a file with sound and no picture that can be decoded is a decode error'(engine) {
    // WebKitGTK decodes MPEG-2.
    for (const name of engine === 'webkit' ? ['sound-only.mp4'] : ['sound-only.mp4', 'sound-and-mpeg2.mp4']) {
      const element = await video(await photo(name));
      await fails(() => read(element), 'decode', /no video track, or one in a codec that this browser cannot decode/);
    }
  },

  async 'an element that is given another file is turned as that one asks'() {
    const element = await video(await photo('bt709.mp4'));
    for (const name of ['bt709.mp4', 'turned-180.mp4', 'bt709.mp4']) {
      element.src = URL.createObjectURL(await photo(name));
      await next(element, 'loadeddata');
      samePicture(await read(element), await preloaded(await photo(name)), name);
    }
  },

  async 'a frame with no matrix is BT.601'() {
    const { frame, rgb } = noiseFrame('I420', 34, 18, {}, 'bt601');
    const untagged = () => () => ({ matrix: null, primaries: null, transfer: null, fullRange: null });
    await withStub(VideoFrame.prototype, 'colorSpace', untagged, async () => samePicture(await read(frame), rgb, 'it'));
    frame.close();
  },

  async '`matrix` and `fullRange` reach every class that takes frames'() {
    const { frame, rgb } = noiseFrame('I420', 8, 8, {}, 'bt601 full');
    const options = { matrix: 'bt601', fullRange: true };
    equal((await new Preprocessor(AS_READ).runBatch([frame], options)).data, rgb.data);
    const buffers = [new ClipBuffer({}, { frames: 1 }), new ClipBuffer({}, { frames: 1 })];
    await Promise.all([buffers[0].push(frame, options), buffers[1].push(rgb)]);
    equal(buffers[0].tensor().data, buffers[1].tensor().data);
    const clipOf = async (...args) => (await new VideoTransform({ cropSize: 4, seed: 1 }).run(...args)).data;
    equal(await clipOf([frame], options), await clipOf([rgb]));
    frame.close();
  },

  async 'they are refused for a frame whose planes cannot be had'() {
    const { frame } = noiseFrame('I420', 8, 8);
    for (const options of [{ matrix: 'bt601' }, { fullRange: true }]) {
      const pattern = RegExp(`^options\\.${Object.keys(options)} cannot be applied`);
      await withoutFormat(() => fails(() => read(frame, options), 'unsupported', pattern));
    }
    frame.close();
  },

  async 'a translucent canvas is composited rightly, and a frame that is made of it is as the docs warn'(engine) {
    const canvas = new OffscreenCanvas(2, 2);
    Object.assign(canvas.getContext('2d'), { fillStyle: 'rgba(200, 100, 50, 0.5)' }).fillRect(0, 0, 2, 2);
    const overWhite = async (source) => (await read(source, {}, { alpha: { over: [255, 255, 255] } })).data.slice(0, 3);
    const frame = new VideoFrame(canvas, { timestamp: 0 });
    const [direct, throughFrame] = [await overWhite(canvas), await overWhite(frame)];
    frame.close();
    close(direct, [227, 177, 152], 1);
    close(throughFrame, engine === 'webkit' ? [227, 177, 152] : [177, 152, 140], 1);
  },

  async 'a Float16Array takes a float16 result'() {
    const [pixels, out] = [{ data: Uint8Array.of(0, 51, 255), width: 1, height: 1, channels: 3 }, new Float16Array(3)];
    const { data } = await new Preprocessor({ dtype: 'float16', normalize: {} }).run(pixels, { out });
    equal(out, Float16Array.of(0, 0.2, 1));
    same([data.constructor.name, data.buffer === out.buffer], ['Uint16Array', true]);
  },
};
