// What takes a track that the test feeds itself, which only Chromium has.
import { allReleased, leftOpen, sleep, until } from './watch.mjs';
import { liveSound } from 'tensorprep/audio';
import { Preprocessor, init, liveFrames, memoryBytes, sendFrames } from 'tensorprep/frames';
import { equal, fails, ok, same } from '../../support/check.mjs';
import { withStub } from '../../support/elements.mjs';
import { onRoutes, outcomeOf } from './routes.mjs';

await init();

function generated(kind) {
  const track = new MediaStreamTrackGenerator({ kind });
  const writer = track.writable.getWriter();
  // Writing closes the frame or the audio.
  return { stream: new MediaStream([track]), write: (media) => writer.write(media), unplug: () => writer.close() };
}

const onceRead = () => until(() => leftOpen().includes('a reader'), 'a reader');

/** Red, and then green. */
const twoPixels = (timestamp, options) =>
  new VideoFrame(Uint8Array.of(200, 0, 0, 255, 0, 100, 0, 255), {
    format: 'RGBA',
    codedWidth: 2,
    codedHeight: 1,
    timestamp,
    ...options,
  });

function soundOf(level, { seconds = 1, sampleRate = 8000, numberOfChannels = 1 } = {}) {
  const numberOfFrames = seconds * sampleRate;
  const data = new Float32Array(numberOfChannels * numberOfFrames).fill(level);
  return new AudioData({ format: 'f32-planar', sampleRate, numberOfFrames, numberOfChannels, timestamp: 0, data });
}

async function heapBytes() {
  // What the browser's own objects hold is freed by a later collection than they are.
  for (let pass = 0; pass < 3; pass++) await gc({ type: 'major', execution: 'async' });
  return performance.memory.usedJSHeapSize + memoryBytes();
}

/** `live.test.mjs` also listens for the browser's warning of a frame that was collected while open. */
async function checkFlatMemory(open) {
  const { stream, write, unplug } = generated('video');
  const [prep, pixels] = [new Preprocessor({ resize: { width: 8, height: 8 } }), new Uint8Array(64 * 48 * 4)];
  const frames = open(stream);
  let [count, early, late] = [0];
  const send = () =>
    write(new VideoFrame(pixels, { format: 'RGBA', codedWidth: 64, codedHeight: 48, timestamp: count }));
  // A frame is sent once its read is pending. Chromium 156 holds one that comes just as a read starts until the next.
  const answered = (read) =>
    function () {
      const reading = read.call(this);
      void (late ? unplug() : send());
      return reading;
    };
  await withStub(ReadableStreamDefaultReader.prototype, 'read', answered, async () => {
    for await (const frame of frames) {
      await prep.run(frame);
      if (++count === 3000) early = await heapBytes();
      if (count === 13_000) late = await heapBytes();
    }
  });
  same([count, frames.dropped], [13_000, 0]);
  // 20 bytes that each frame left behind would show.
  ok(late - early < 200_000, `memory grew from ${early} to ${late} bytes`);
  await allReleased();
  return `${late - early} bytes more`;
}

export const tests = {
  '10,000 frames of a stream leave memory flat': () => checkFlatMemory(liveFrames),

  '10,000 frames through a port leave memory flat': () => checkFlatMemory((stream) => liveFrames(sendFrames(stream))),

  ...onRoutes(
    'a camera that is turned gives upright tensors, and one that is unplugged ends the loop',
    async (open) => {
      const { stream, write, unplug } = generated('video');
      const [prep, seen] = [new Preprocessor({ dtype: 'uint8' }), new Map()];
      const filming = (async () => {
        for (let time = 1; seen.size < 2; time += 20_000) {
          await write(twoPixels(time, { rotation: 270 * seen.size }));
          await sleep(20);
        }
        await unplug();
      })();
      for await (const frame of await open(stream)) {
        const { dims, data } = await prep.run(frame);
        seen.set(String(dims), [...data]);
      }
      await filming;
      same(Object.fromEntries(seen), { '1,3,1,2': [200, 0, 0, 100, 0, 0], '1,3,2,1': [0, 200, 100, 0, 0, 0] });
      await allReleased();
    },
  ),

  async 'blocks of another rate or channel count are not joined'() {
    const { stream, write } = generated('audio');
    const formats = [{ sampleRate: 11_025 }, { sampleRate: 16_000 }, { sampleRate: 16_000, numberOfChannels: 2 }];
    const seen = [];
    void onceRead().then(() => write(soundOf(0)));
    for await (const { data, sampleRate } of liveSound(stream)) {
      if (seen.push([sampleRate, data.length, data[0].length]) > formats.length) break;
      if (seen.length === 1) for (const format of formats) await write(soundOf(0.5, format));
      await sleep(100);
    }
    same(seen.slice(1), [
      [11_025, 1, 11_025],
      [16_000, 1, 16_000],
      [16_000, 2, 16_000],
    ]);
    await allReleased();
  },

  async 'a loop that falls more than 60 seconds behind gets those, and then an error'() {
    const { stream, write } = generated('audio');
    const seen = [];
    void onceRead().then(() => write(soundOf(0)));
    const outcome = await outcomeOf(liveSound(stream), async ({ data: [samples] }) => {
      if (seen.push(samples) > 1) return;
      for (let second = 0; second < 61; second++) await write(soundOf(second / 64));
      // Recording stops at the limit, although the turn goes on.
      await allReleased();
    });
    await fails(() => Promise.reject(outcome), 'too-large', /^the loop has fallen more than 60 seconds behind source/);
    same([seen.length, stream.active], [2, true]);
    equal(
      seen[1],
      Array.from({ length: 60 * 8000 }, (_, index) => Math.floor(index / 8000) / 64),
    );
  },
};
