// What takes a lazy clip, what it costs, and how it ends.
import { openDecoders, openFrames, resetWatch, watched } from './watch.mjs';
import { Preprocessor, VideoTransform, init, presets } from 'tensorprep';
import { openVideo, readAudio } from 'tensorprep/media';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { equal, fails, fixture, ok, same } from '../../support/check.mjs';
import { digestsOf, mediaFile, rgbFrames, videos } from '../../support/media-cases.mjs';
import { configOf } from '../../support/processor-cases.mjs';

await init();
const open = async (name = 'video.mp4') => openVideo(await mediaFile(name));
const expectedOf = (name, indices) => indices.map((index) => videos.find(({ file }) => file === name).frames[index]);
const SHUFFLED = [23, 2, 17, 2, 9, 0, 22, 10, 16, 7, 23];

/** The same frames as raw pixels. */
async function asPixels(video, indices) {
  return (await rgbFrames(video.clip(indices))).map((data) => ({ ...video, data, channels: 3 }));
}

/** The three things that take a clip. */
const CONSUMERS = [
  (clip) => new Preprocessor(presets.vjepa2).runBatch(clip),
  (clip) => new VideoTransform({ cropSize: 16 }).run(clip),
  (clip) => new HuggingFaceProcessor({ video_processor_type: 'Qwen2VLVideoProcessor' }).runVideo(clip),
];

async function checkAllClosed() {
  // A decoder is closed a task after it is told to stop.
  for (let waits = 0; openDecoders() > 0 && waits < 200; waits++) await new Promise((wake) => setTimeout(wake, 5));
  same({ frames: openFrames(), decoders: openDecoders() }, { frames: 0, decoders: 0 }, 'what is left open');
}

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

  async 'no packet is decoded twice, whatever the order, and no frame stays open'() {
    for (const name of ['video.mp4', 'open-groups.mp4', 'vp8.webm']) {
      const video = await open(name);
      for (const consume of CONSUMERS) {
        resetWatch();
        const clip = video.clip(SHUFFLED);
        same(watched.decoders.length, 0, 'the decoders before the call');
        await consume(clip);
        ok(watched.chunks.length > 0, 'nothing was watched');
        same(watched.chunks.length, new Set(watched.chunks).size, `the packets of ${name} that were decoded`);
        await checkAllClosed();
      }
    }
  },

  async 'only the groups that hold a wanted frame are decoded'() {
    const video = await open();
    resetWatch();
    await rgbFrames(video.clip([16, 0]));
    same(watched.chunks, [0, 1_600_000]);
  },

  async 'a slow reader of a long clip holds only a few frames'() {
    const video = await open('ntsc.webm');
    for (const consume of CONSUMERS) {
      resetWatch();
      await consume(video.clip(undefined, { onProgress: () => new Promise((wake) => setTimeout(wake, 2)) }));
      ok(watched.frames.length >= 120 && watched.mostOpen <= 12, `${watched.mostOpen} frames were open at once`);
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

  async "runVideo samples by the file's own rate, and decodes only what it takes"() {
    const config = { video_processor_type: 'VJEPA2VideoProcessor', do_sample_frames: true, fps: 1 };
    const [video, processor] = [await open(), new HuggingFaceProcessor(config)];
    resetWatch();
    same((await processor.runVideo(video.clip())).frames, [0, 12]);
    ok(watched.chunks.length < 8, `${watched.chunks.length} packets were decoded`);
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

  async 'an abort at any time rejects with its reason and closes every frame'() {
    const [video, reason] = [await open('ntsc.webm'), new Error('enough')];
    for (const consume of CONSUMERS) {
      for (const when of ['before', 'at once', 0, 3, 'in progress', 'at the end']) {
        const controller = new AbortController();
        const abort = () => controller.abort(reason);
        const onProgress = (done, total) => {
          if (done === { 'in progress': 2, 'at the end': total }[when]) abort();
          return new Promise((wake) => setTimeout(wake, 2));
        };
        resetWatch();
        if (when === 'before') abort();
        const pending = consume(video.clip({ count: 12 }, { signal: controller.signal, onProgress }));
        if (when === 'at once') abort();
        if (typeof when === 'number') setTimeout(abort, when);
        ok((await pending.catch((error) => error)) === reason, `an abort ${when} gave something else`);
        same(openFrames(), 0, 'the frames that are open on rejection');
        await checkAllClosed();
      }
    }
    const controller = new AbortController();
    const pending = readAudio(await mediaFile('sound.flac'), { signal: controller.signal });
    controller.abort(reason);
    ok((await pending.catch((error) => error)) === reason, 'readAudio gave something else');
  },

  async 'an abort ends a call that waits, on its progress or behind another'() {
    const [video, prep, reason] = [await open(), new Preprocessor({}), new Error('enough')];
    const [first, second] = [new AbortController(), new AbortController()];
    resetWatch();
    let stuck;
    await new Promise((reached) => {
      const onProgress = () => new Promise(() => reached());
      stuck = prep.runBatch(video.clip([0, 9], { signal: first.signal, onProgress })).catch((error) => error);
    });
    const queued = prep.runBatch(video.clip([1], { signal: second.signal })).catch((error) => error);
    second.abort(reason);
    ok((await queued) === reason, 'the queued call gave something else');
    first.abort(reason);
    ok((await stuck) === reason, 'the waiting call gave something else');
    await checkAllClosed();
  },

  async 'a failure of the caller closes every frame too, and the clip works again'() {
    const [clip, prep] = [(await open()).clip(SHUFFLED), new Preprocessor({})];
    resetWatch();
    await fails(() => prep.runBatch(clip, { out: new Float32Array(1) }), 'invalid-argument', /out/);
    await checkAllClosed();
    const [one, other] = await Promise.all([rgbFrames(clip), rgbFrames(clip)]);
    same(
      [await digestsOf(one), await digestsOf(other)],
      [1, 2].map(() => expectedOf('video.mp4', SHUFFLED)),
    );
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
