// What takes a lazy clip. These run in Node too.
import { Preprocessor, VideoTransform, init, presets } from 'tensorprep';
import { openVideo } from 'tensorprep/media';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { equal, fails, fixture, ok, same } from '../../support/check.mjs';
import { digestsOf, mediaFile, rgbFrames, videos } from '../../support/media-cases.mjs';
import { configOf } from '../../support/processor-cases.mjs';

await init();
export const open = async (name = 'video.mp4') => openVideo(await mediaFile(name));
export const expectedOf = (name, indices) =>
  indices.map((index) => videos.find(({ file }) => file === name).frames[index]);
export const SHUFFLED = [23, 2, 17, 2, 9, 0, 22, 10, 16, 7, 23];

/** The same frames as raw pixels. */
async function asPixels(video, indices) {
  return (await rgbFrames(video.clip(indices))).map((data) => ({ ...video, data, channels: 3 }));
}

/** The three things that take a clip. */
export const CONSUMERS = [
  (clip) => new Preprocessor(presets.vjepa2).runBatch(clip),
  (clip) => new VideoTransform({ cropSize: 16 }).run(clip),
  (clip) => new HuggingFaceProcessor({ video_processor_type: 'Qwen2VLVideoProcessor' }).runVideo(clip),
];

export const tests = {
  async 'each form of a pick gives its frames'() {
    const video = await open();
    for (const [pick, indices, fps] of [
      [SHUFFLED, SHUFFLED, undefined],
      [[3, 8, 13], [3, 8, 13], 2],
      [{ count: 5 }, [0, 4, 9, 14, 19], 10 / 4.8],
      [{ count: 3, step: 4 }, [0, 4, 8], 2.5],
      [{ count: 3, start: 21 }, [21, 22, 23], 10],
    ]) {
      const clip = video.clip(pick);
      same([clip.length, clip.fps, clip.size], [indices.length, fps, { width: 64, height: 48 }]);
      same(await digestsOf(await rgbFrames(clip)), expectedOf('video.mp4', indices), JSON.stringify(pick));
    }
  },

  async 'VideoTransform gives what it gives for the same frames as pixels'() {
    for (const name of ['turned-90.mp4', 'odd-65x49.webm', '10-bit.mp4']) {
      const video = await open(name);
      for (const padFrameCount of [undefined, 4, 25]) {
        const options = {
          cropSize: 20,
          randAugment: true,
          motionShift: true,
          eraseProbability: 1,
          padFrameCount,
          seed: 3,
        };
        const ours = await new VideoTransform(options).run(video.clip(SHUFFLED));
        const expected = await new VideoTransform(options).run(await asPixels(video, SHUFFLED));
        same([ours.dims, ours.params], [expected.dims, expected.params]);
        equal(ours.data, expected.data);
      }
    }
  },

  async 'every video processor gives what it gives for the same frames as pixels'() {
    const classes = new Map(
      (await fixture('processors')).filter((item) => item.frames && !item.error).map((item) => [item.name, item]),
    );
    ok(classes.size >= 25, `only ${classes.size} classes`);
    for (const video of [await open('turned-270.mp4'), await open('10-bit.mp4')]) {
      const pixels = await asPixels(video, SHUFFLED);
      for (const [name, item] of classes) {
        const processor = new HuggingFaceProcessor(configOf(item), { backend: item.backend });
        const run = (clip, kwargs) =>
          processor.runVideo(clip, { kwargs }).catch((error) => ({ inputs: {}, error: error.message }));
        const [{ inputs, ...ours }, { inputs: tensors, ...expected }] = [
          await run(video.clip(SHUFFLED)),
          await run(pixels, { do_sample_frames: false }),
        ];
        same([ours, Object.keys(inputs)], [expected, Object.keys(tensors)], name);
        for (const key in tensors) equal(inputs[key].data, tensors[key].data, `${key} of ${name}`);
      }
    }
  },

  async 'a clip that was picked is taken as it is, unless the call asks for sampling'() {
    const video = await open();
    for (const name of ['Qwen3VL', 'Glm4v', 'Gemma4']) {
      const processor = new HuggingFaceProcessor({ video_processor_type: `${name}VideoProcessor` });
      for (const pick of [{ count: 16 }, { count: 6, start: 3, step: 2 }, SHUFFLED]) {
        const clip = video.clip(pick);
        same((await processor.runVideo(clip)).frames, [...Array(clip.length).keys()], name);
      }
    }
    const processor = new HuggingFaceProcessor({ video_processor_type: 'VJEPA2VideoProcessor', fps: 1 });
    const sample = (pick) => processor.runVideo(video.clip(pick), { kwargs: { do_sample_frames: true } });
    same((await sample({ count: 12, step: 2 })).frames, [0, 6]);
    await fails(() => sample(SHUFFLED), 'invalid-argument', /options.fps is missing/);
  },

  async "matrix and fullRange replace the file's tags"() {
    // These pairs differ in nothing else.
    for (const [name, options, other] of [
      ['untagged.mp4', { matrix: 'bt709' }, 'only-matrix.mp4'],
      ['untagged.webm', { fullRange: true }, 'only-range.webm'],
    ]) {
      same(await digestsOf(await rgbFrames((await open(name)).clip([5]), options)), expectedOf(other, [5]));
    }
  },

  async 'progress counts every frame of the clip'() {
    const video = await open();
    for (const consume of CONSUMERS) {
      const calls = [];
      await consume(video.clip([4, 1, 4], { onProgress: (...args) => calls.push(args) }));
      same(calls, [
        [1, 3],
        [2, 3],
        [3, 3],
      ]);
    }
  },

  async 'dispose lets pending calls finish, and fails later ones'() {
    const video = await open();
    const clip = video.clip([20, 3]);
    const pending = [rgbFrames(clip), ...CONSUMERS.map((consume) => consume(clip))];
    video.dispose();
    video.dispose();
    same(await digestsOf((await Promise.all(pending))[0]), expectedOf('video.mp4', [20, 3]));
    await fails(() => video.clip([0]), 'disposed', /Video/);
    for (const consume of CONSUMERS) await fails(() => consume(clip), 'disposed', /Video/);
  },

  async 'a bad pick is refused at once, by name'() {
    const video = await open();
    for (const [pick, pattern] of [
      [[], /pick must be an array of at least 1/],
      [[0, 24], /pick\[1\] must be a whole number from 0 to 23, but is 24/],
      [[1.5], /pick\[0\]/],
      [16, /pick must be an array of indices, or \{ count \}, but is 16/],
      [{}, /pick.count/],
      [{ count: 25 }, /pick needs 25 frames, but the video has 24/],
      [{ count: 4, step: 8 }, /pick needs 25 frames/],
      [{ count: 2, step: 0 }, /pick.step/],
      [{ count: 1, start: -1 }, /pick.start/],
      [{ count: 1, stride: 2 }, /unknown key 'stride'/],
    ]) {
      await fails(() => video.clip(pick), 'invalid-argument', pattern);
    }
    await fails(() => video.clip(Array(65_537).fill(0)), 'too-large', /65537 items/);
    await fails(() => video.clip([0], { signal: {} }), 'invalid-argument', /options.signal/);
    await fails(() => video.clip([0], { onProgress: 1 }), 'invalid-argument', /options.onProgress/);
    await fails(() => new Preprocessor({}).run(video.clip([0])), 'invalid-argument', /pass that to runBatch/);
    for (const consume of CONSUMERS) await fails(() => consume(video), 'invalid-argument', /a video's clip\(\)/);
  },
};
