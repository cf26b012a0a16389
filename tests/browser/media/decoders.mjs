// What a lazy clip costs the browser's decoders, and how it ends.
import { openDecoders, openFrames, resetWatch, watched } from './watch.mjs';
import { Preprocessor } from 'tensorprep';
import { readAudio } from 'tensorprep/media';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { fails, ok, same } from '../../support/check.mjs';
import { digestsOf, mediaFile, rgbFrames } from '../../support/media-cases.mjs';
import { CONSUMERS, SHUFFLED, expectedOf, open } from './clips.mjs';

async function checkAllClosed() {
  // A decoder is closed a task after it is told to stop.
  for (let waits = 0; openDecoders() > 0 && waits < 200; waits++) await new Promise((wake) => setTimeout(wake, 5));
  same({ frames: openFrames(), decoders: openDecoders() }, { frames: 0, decoders: 0 }, 'what is left open');
}

export const tests = {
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

  async "runVideo samples by the file's own rate, and decodes only what it takes"() {
    const config = { video_processor_type: 'VJEPA2VideoProcessor', do_sample_frames: true, fps: 1 };
    const [video, processor] = [await open(), new HuggingFaceProcessor(config)];
    resetWatch();
    same((await processor.runVideo(video.clip())).frames, [0, 12]);
    ok(watched.chunks.length < 8, `${watched.chunks.length} packets were decoded`);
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
};
