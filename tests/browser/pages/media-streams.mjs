// Video streams that a browser's decoder would get wrong, in every engine.
import { init } from 'tensorprep';
import { openVideo } from 'tensorprep/media';
import { equal, fails, same } from '../../support/check.mjs';
import { mediaFile, rgbFrames } from '../../support/media-cases.mjs';

await init();
const open = async (name) => openVideo(await mediaFile(name));
const framesOf = async (name, options) => rgbFrames((await open(name)).clip([0, 5, 17]), options);

export const tests = {
  async 'B-frames whose order the file does not record are refused'(engine) {
    // Of the three, only WebKitGTK decodes H.265.
    for (const name of engine === 'webkit' ? ['no-order-h264.mp4', 'no-order-hevc.mp4'] : ['no-order-h264.mp4']) {
      await fails(() => open(name), 'unsupported', /has B-frames, but does not record the order.*encode it anew/);
    }
    same((await open('no-b-frames.mp4')).frameCount, 6);
  },

  async 'a stream that is cropped at the left or the top is refused'(engine) {
    for (const name of ['cropped-left.mp4', 'cropped-top.mp4', ...(engine === 'webkit' ? ['cropped-hevc.mp4'] : [])]) {
      await fails(() => open(name), 'unsupported', /crops its frames at the left or the top.*encode it anew/);
    }
  },

  async 'a file with no tags, or with wide pixels, gives the frames of its twin that is tagged BT.601'() {
    for (const [name, twin] of [
      ['untagged.mp4', 'bt601.mp4'],
      ['untagged.mov', 'bt601.mp4'],
      ['h264.m2t', 'bt601.mp4'],
      ['wide-pixels.mp4', 'bt601.mp4'],
      ['untagged.webm', 'bt601.webm'],
    ]) {
      const [frames, expected] = [await framesOf(name), await framesOf(twin)];
      for (const [index, frame] of frames.entries()) equal(frame, expected[index], name);
    }
  },

  async 'what a decoder has converted or rescaled in its own way is refused, with the cause'(engine) {
    const cases = {
      chromium: [],
      firefox: [
        ['full-range.mp4', /in full range.*out_range=tv/],
        ['10-bit.webm', /10 bits a sample.*-pix_fmt yuv420p/],
        ['odd-64x49.webm', /odd height/],
        ['interlaced.mp4', /is interlaced.*yadif/],
        ['untagged.mp4', /options.matrix cannot be applied/, { matrix: 'bt709' }],
      ],
      webkit: [
        ['10-bit.mp4', /10 bits a sample.*-pix_fmt yuv420p/],
        ['wide-pixels-hevc.mp4', /not square.*setsar=1/],
      ],
    };
    for (const [name, pattern, options] of cases[engine]) {
      await fails(async () => rgbFrames((await open(name)).clip([0]), options), 'unsupported', pattern);
    }
    // An option that says what the decoder did is no obstacle.
    equal((await framesOf('untagged.mp4', { matrix: 'bt601', fullRange: false }))[1], (await framesOf('bt601.mp4'))[1]);
  },
};
