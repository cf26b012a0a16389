// The live loops beside hand-written ones, and the age of the frames that a slow loop gets.
import { Preprocessor, init, liveFrames, presets, sendFrames } from 'tensorprep';
import { numberOf, startCounter } from '../../tests/browser/live/counter.mjs';
import { nextFrame, video } from '../../tests/support/elements.mjs';
import { median, race } from '../race.mjs';
import { yuvFrame } from './scenes.mjs';

const FRAME_RATE = 30;

export async function run() {
  await init();
  const [prep, out] = [new Preprocessor(presets.imagenet), new Float32Array(3 * 224 * 224)];
  const toTensor = (source) => prep.run(source, { out });
  return [
    ...(globalThis.MediaStreamTrackGenerator ? await raceOnTrack(toTensor) : []),
    ...(await raceOnVideo(toTensor)),
    ...(await ages()),
  ];
}

/** From a frame's entering the track to its tensor. */
function raceOnTrack(toTensor) {
  const picture = yuvFrame('I420');
  const contender = (loop) => {
    const track = new MediaStreamTrackGenerator({ kind: 'video' });
    const writer = track.writable.getWriter();
    let onDone;
    void loop(track, () => onDone());
    const write = () => writer.write(new VideoFrame(picture, { timestamp: 1000 * performance.now() }));
    return () => new Promise((resolve) => write((onDone = resolve)));
  };
  return race(
    '1080p I420 track, imagenet',
    {
      liveFrames: contender(async (track, done) => {
        for await (const frame of liveFrames(track)) done(await toTensor(frame));
      }),
      MediaStreamTrackProcessor: contender(async (track, done) => {
        const reader = new MediaStreamTrackProcessor({ track }).readable.getReader();
        for (;;) {
          const { value: frame } = await reader.read();
          await toTensor(frame);
          done(frame.close());
        }
      }),
    },
    { rounds: 1001 },
  );
}

/** From the browser's presenting a frame to its tensor. The loops take turns of ten frames. */
async function raceOnVideo(toTensor) {
  const camera = await navigator.mediaDevices.getUserMedia({ video: { width: 1280, height: 720 } });
  const element = await video(camera);
  // This callback was requested first, so it runs before those of the loops.
  let presentedAt;
  (function stamp() {
    presentedAt = performance.now();
    element.requestVideoFrameCallback(stamp);
  })();
  const loops = {
    async liveFrames(isOver) {
      for await (const frame of liveFrames(element)) if (isOver(await toTensor(frame))) break;
    },
    async requestVideoFrameCallback(isOver) {
      do await nextFrame(element);
      while (!isOver(await toTensor(element)));
    },
  };
  const rows = Object.keys(loops).map((name) => ({ name, times: [] }));
  for (let round = 0; round < 30; round++) {
    for (const { name, times } of round % 2 ? rows.toReversed() : rows) {
      // A loop's first frame may have been presented before it began.
      const turns = [];
      await loops[name](() => turns.push(performance.now() - presentedAt) > 10);
      times.push(...turns.slice(1));
    }
  }
  const workload = `${element.videoHeight}p camera in a video, imagenet`;
  camera.getTracks()[0].stop();
  return rows.map(({ name, times }) => ({ workload, name, ms: median(times) }));
}

/** The longest time from a frame's drawing to its turn, among 25 turns of 200 ms. */
async function ages() {
  const workload = `The oldest frame of a slow loop, at ${FRAME_RATE} a second`;
  const rows = [];
  for (const [name, sourceOf] of Object.entries({ stream: (stream) => stream, video, port: sendFrames })) {
    const { stream, track, drawnAt } = startCounter(FRAME_RATE);
    const times = [];
    for await (const frame of liveFrames(await sourceOf(stream))) {
      const arrival = performance.now();
      if (times.push(arrival - drawnAt[await numberOf(frame)]) > 25) break;
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
    track.stop();
    const oldest = Math.max(...times.slice(1));
    rows.push({ workload, name, ms: oldest, note: `${((oldest * FRAME_RATE) / 1000).toFixed(2)} frame times` });
  }
  return rows;
}
