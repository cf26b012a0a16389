// `liveFrames` and `sendFrames`, in every engine.
import { allReleased, block, leftOpen, sleep, until } from './watch.mjs';
import { Preprocessor, liveFrames, presets, sendFrames } from 'tensorprep/frames';
import { digest, equal, fails, ok, same } from '../../support/check.mjs';
import { next, photo, video, withStub } from '../../support/elements.mjs';
import { numberOf, startCounter } from './counter.mjs';
import { inWorker, onRoutes, outcomeOf, routes } from './routes.mjs';

const ON_THE_PAGE = ['a stream', 'a video', 'a port'];
const openCamera = () => navigator.mediaDevices.getUserMedia({ video: true });

/** Runs `action` with a stream, and checks that it leaves nothing open. */
async function withStream(stream, action) {
  try {
    const result = await action();
    await allReleased();
    return result;
  } finally {
    for (const track of stream.getTracks()) track.stop();
  }
}

const withCounter = (action, counter = startCounter()) => withStream(counter.stream, () => action(counter));

async function withCamera(action) {
  const camera = await openCamera();
  return withStream(camera, () => action(camera, camera.getVideoTracks()[0]));
}

/** In milliseconds. Firefox's timestamps stand still while the page is busy, but its camera's U counts the frames. */
async function filmedAt(frame, engine) {
  if (engine !== 'firefox') return frame.timestamp / 1000;
  const planes = new Uint8Array(frame.allocationSize());
  const [, u] = await frame.copyTo(planes);
  return (planes[u.offset] * 1000) / 30;
}

export const tests = {
  ...onRoutes("a camera's frames come in order, each is closed after its turn, and the track lives on", (open) =>
    withCamera(async (camera, track) => {
      const [prep, seen] = [new Preprocessor(presets.imagenet), []];
      for await (const frame of await open(camera)) {
        same(seen.filter(({ frame }) => frame.codedWidth > 0).length, 0, 'the number of earlier frames that are open');
        same((await prep.run(frame)).mapping.source.width, track.getSettings().width);
        ok(seen.length < 2 || frame.timestamp > seen.at(-1).timestamp, `the timestamp ${frame.timestamp} is not later`);
        if (seen.push({ frame, timestamp: frame.timestamp }) === 10) break;
      }
      same([seen.length, track.readyState], [10, 'live']);
    }),
  ),

  ...onRoutes('a slow loop gets the newest frame, and counts those that it skipped', (open) =>
    withCounter(async (counter) => {
      const [frames, numbers] = [await open(counter.stream), []];
      const witness = Object.assign(document.createElement('video'), { srcObject: counter.stream, muted: true });
      await document.body.appendChild(witness).play();
      for await (const frame of frames) {
        const [number, newest] = [await numberOf(frame), counter.drawnAt.length - 1];
        // The witness is a sink of its own, which may be a frame ahead.
        ok(numbers.length === 0 || number >= newest - 1, `frame ${number} came after frame ${newest}`);
        if (numbers.push(number) === 6) break;
        counter.isPaused = false;
        await until(() => counter.drawnAt.length > newest + 6, 'six frames');
        counter.isPaused = true;
        await until(async () => (await numberOf(witness)) === counter.drawnAt.length - 1, 'the last frame');
      }
      // A busy machine's canvas does not deliver every drawing.
      const drawn = counter.drawnAt.length;
      ok(frames.dropped >= 5 && frames.dropped <= drawn - 6, `${frames.dropped} of ${drawn} frames count as dropped`);
      return `${frames.dropped} dropped, of ${numbers.at(-1) - numbers[0] - 5} that were skipped`;
    }),
  ),

  ...onRoutes(
    'a turn that holds the thread is not followed by a frame from before it',
    (open, engine) =>
      withCamera(async (camera) => {
        const times = [];
        for await (const frame of await open(camera)) {
          if (times.push(await filmedAt(frame, engine)) === 2) break;
          // A reader that fetched ahead would do so now.
          await sleep(60);
          block(1000);
        }
        ok(times[1] - times[0] > 500, `the frames are from ${times} ms`);
      }),
    ON_THE_PAGE,
  ),

  ...onRoutes('a source that is resized or turned gives frames of the new size', (open) =>
    withCounter(async ({ canvas, stream }) => {
      const sizes = ['160x120', '120x160', '320x180'];
      for await (const frame of await open(stream)) {
        const { width, height } = (await new Preprocessor({}).run(frame)).mapping.source;
        if (`${width}x${height}` !== sizes[0]) continue;
        if (sizes.shift() && sizes.length === 0) break;
        [canvas.width, canvas.height] = sizes[0].split('x');
      }
      same(sizes, []);
    }),
  ),

  ...onRoutes('the loop ends with the track, whether in a turn or between two', async (open) => {
    for (const stop of [(track) => track.stop(), (track) => void setTimeout(() => track.stop(), 100)]) {
      await withCamera(async (camera, track) => same(await outcomeOf(await open(camera), () => stop(track)), 'ended'));
    }
  }),

  ...onRoutes('an exception in the loop releases everything', (open) =>
    withCamera(async (camera, track) => {
      const [error, frames] = [new Error('the model failed'), Object.assign(await open(camera), { exit: 'throw' })];
      ok((await outcomeOf(frames, () => Promise.reject(error))) === error, 'the error was changed');
      same(track.readyState, 'live');
    }),
  ),

  ...onRoutes(
    'an abort throws its reason at any moment, and leaves the frame of that turn usable',
    (open) =>
      withCamera(async (camera) => {
        for (const delay of [undefined, 0, 10, 20, 30, 40, 50]) {
          const controller = new AbortController();
          const outcome = await outcomeOf(await open(camera, { signal: controller.signal }), async (frame) => {
            if (delay === undefined) controller.abort('enough');
            else setTimeout(() => controller.abort('enough'), delay);
            await numberOf(frame);
          });
          same(outcome, 'enough');
        }
        const aborted = await open(camera, { signal: AbortSignal.abort('early') });
        same(await outcomeOf(aborted, () => ok(false, 'a turn ran')), 'early');
      }),
    ON_THE_PAGE,
  ),

  ...onRoutes(
    'an abort ends the wait for a source that is still',
    (open) =>
      withCounter(async (counter) => {
        const controller = new AbortController();
        const outcome = await outcomeOf(await open(counter.stream, { signal: controller.signal }), () => {
          counter.isPaused = true;
          setTimeout(() => controller.abort('enough'), 300);
        });
        same(outcome, 'enough');
      }),
    ON_THE_PAGE,
  ),

  ...onRoutes(
    "an iterator's return ends the wait for a source that is still",
    (open) =>
      withCounter(async (counter) => {
        const turns = (await open(counter.stream))[Symbol.asyncIterator]();
        await turns.next();
        counter.isPaused = true;
        const lastTurn = (async () => {
          while (!(await turns.next()).done);
        })();
        await sleep(300);
        same((await Promise.all([turns.return(), lastTurn]))[0].done, true);
      }),
    ON_THE_PAGE,
  ),

  'frames whose timestamps stand still are all given': () =>
    withCounter(async ({ stream }) => {
      const frames = liveFrames(await video(stream), { signal: AbortSignal.timeout(15_000) });
      const numbers = new Set();
      await withStub(
        VideoFrame.prototype,
        'timestamp',
        () => () => 5,
        async () => {
          for await (const frame of frames) if (numbers.add(await numberOf(frame)).size === 10) break;
        },
      );
      same(numbers.size, 10);
    }),

  async 'a frame that was read before its own callback is not given again'() {
    const element = await video('/tests/fixtures/media/video.mp4');
    let [time, presentedFrames, onPresented] = [1, 0];
    element.requestVideoFrameCallback = (callback) => ((onPresented = callback), 0);
    const timestamp = () => () => time;
    await withStub(VideoFrame.prototype, 'timestamp', timestamp, async () => {
      const turns = liveFrames(element)[Symbol.asyncIterator]();
      await turns.next();
      const given = [];
      const reading = outcomeOf(turns, (frame) => given.push(frame.timestamp));
      // The video is at frame 3 when the callback for frame 2 runs.
      for (const shown of [3, 3, 4]) {
        time = shown;
        onPresented(0, { presentedFrames: ++presentedFrames, expectedDisplayTime: 0 });
        await sleep(0);
      }
      await turns.return();
      same([await reading, given], ['ended', [3, 4]]);
    });
  },

  async 'a video in an iframe that is not displayed goes on giving frames'() {
    const iframe = document.body.appendChild(
      Object.assign(document.createElement('iframe'), { hidden: true, src: '/blank' }),
    );
    await next(iframe, 'load');
    await withCamera(async (srcObject) => {
      const element = Object.assign(iframe.contentDocument.createElement('video'), { srcObject, muted: true });
      await iframe.contentDocument.body.appendChild(element).play();
      let turns = 0;
      const frames = liveFrames(element, { signal: AbortSignal.timeout(15_000) });
      for await (const frame of frames) if (frame.displayWidth > 0 && ++turns === 20) break;
    });
    iframe.remove();
  },

  async "a fast loop's turns get different frames of a playing file"() {
    const element = await video('/tests/fixtures/media/video.mp4', { muted: true });
    const [frames, prep, pictures] = [liveFrames(element), new Preprocessor({ dtype: 'uint8' }), []];
    for await (const frame of frames) {
      if (pictures.push(await digest((await prep.run(frame)).data)) === 1) await element.play();
    }
    // A busy machine repeats a few. Reading at once in Firefox's callback repeats a third.
    const distinct = new Set(pictures).size;
    ok(distinct > 1 && distinct >= 0.8 * pictures.length, `${distinct} pictures in ${pictures.length} turns`);
    return `${distinct} of 24 pictures in ${pictures.length} turns, and ${frames.dropped} dropped`;
  },

  "the sender's abort ends a worker's loop": () =>
    withCamera(async (camera, track) => {
      const controller = new AbortController();
      const frames = inWorker(sendFrames(camera, { signal: controller.signal }));
      same([await outcomeOf(frames, () => controller.abort()), track.readyState], ['ended', 'live']);
    }),

  async 'a worker that dies, in a turn or while it waits, releases the source'() {
    for (const isWaiting of [false, true]) {
      await withCounter(async (counter) => {
        const frames = inWorker(sendFrames(counter.stream));
        const turns = frames[Symbol.asyncIterator]();
        for (let turn = 0; turn < 3; turn++) (await turns.next()).value.close();
        ok(leftOpen().length > 0, 'nothing is seen to be open');
        if (isWaiting) frames.worker.postMessage('next');
        frames.worker.onmessage = ({ data }) => data.frame.close();
        frames.worker.terminate();
      });
    }
  },

  'a source and a port serve several loops, at once and in turn': () =>
    withCamera(async (camera) => {
      const count = async (frames, turns = 0) => {
        for await (const frame of frames) if (frame.displayWidth > 0 && ++turns === 3) break;
        return turns;
      };
      for (const frames of [liveFrames(camera), liveFrames(sendFrames(camera))]) {
        same([...(await Promise.all([count(frames), count(frames)])), await count(frames)], [3, 3, 3]);
      }
    }),

  'a track that has ended gives no turn': () =>
    withCamera(async (camera, track) => {
      track.stop();
      for (const route of ['a stream', 'a worker']) {
        same(await outcomeOf(await routes[route](camera), () => ok(false, 'a turn ran')), 'ended');
      }
    }),

  async "a video file gives the element's own frames, waits while it is paused, and ends with it"() {
    const [element, prep] = [await video(await photo('untagged.mp4'), { muted: true }), new Preprocessor({})];
    const times = [];
    for await (const frame of liveFrames(element)) {
      if (times.push(frame.timestamp) > 1) continue;
      equal((await prep.run(frame)).data, (await prep.run(element)).data);
      setTimeout(() => (times.length === 1 ? element.play() : times.push(NaN)), 300);
    }
    same([element.ended, new Set(times).size, times.some(Number.isNaN)], [true, times.length, false]);
    await allReleased();
    return `${times.length} frames`;
  },

  async 'a video is waited for as it loads each file, and one that cannot be read is an error on either side'(
    _,
    foreign,
  ) {
    const element = document.body.appendChild(document.createElement('video'));
    const first = liveFrames(element)[Symbol.asyncIterator]();
    const waiting = first.next();
    element.src = '/tests/fixtures/photos/untagged.mp4';
    same((await waiting).value.displayWidth, 96);
    // Its first frame has the same time.
    element.src = '/tests/fixtures/media/video.mp4';
    same((await first.next()).value.displayWidth, 64);
    await first.return();

    for (const open of [liveFrames, (source) => inWorker(sendFrames(source))]) {
      const consume = async () => Promise.reject(await outcomeOf(open(element), () => {}));
      element.src = '/package.json';
      await fails(consume, 'decode', /source is a video that failed to load/);
      element.src = `${foreign}/tests/fixtures/photos/untagged.mp4`;
      await next(element, 'loadeddata');
      await fails(consume, 'invalid-argument', /source is cross-origin/);
    }
    await allReleased();
  },

  async 'a wrong source or option is refused at the call'() {
    const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
    await withStream(microphone, async () => {
      for (const open of [liveFrames, sendFrames]) {
        await fails(() => open(microphone), 'invalid-argument', /^source has no video track$/);
        await fails(() => open(microphone.getTracks()[0]), 'invalid-argument', /^source has no video track$/);
        await fails(() => open(Promise.resolve(microphone)), 'invalid-argument', /a MediaStream, .* but is a Promise$/);
        await fails(() => open(document.createElement('canvas')), 'invalid-argument', /but is a HTMLCanvasElement$/);
        await fails(() => open(microphone, { fps: 5 }), 'invalid-argument', /unknown key 'fps'/);
        await fails(() => open(microphone, { signal: 1 }), 'invalid-argument', /options.signal must be/);
      }
    });
  },
};
