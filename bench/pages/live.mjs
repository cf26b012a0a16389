// The live loops beside hand-written ones, and the age of the frames that a slow loop gets.
import { Preprocessor, init, liveFrames, presets, sendFrames } from 'tensorprep';
import { AudioPreprocessor, liveSound, presets as soundPresets } from 'tensorprep/audio';
import { numberOf, startCounter } from '../../tests/browser/live/counter.mjs';
import { nextFrame, video } from '../../tests/support/elements.mjs';
import { uniform } from '../../tests/support/seeded.mjs';
import { median, race } from '../race.mjs';
import { yuvFrame } from './scenes.mjs';

const FRAME_RATE = 30;

export async function run() {
  await init();
  const [prep, out] = [new Preprocessor(presets.imagenet), new Float32Array(3 * 224 * 224)];
  const toTensor = (source) => prep.run(source, { out });
  return [
    ...(globalThis.MediaStreamTrackGenerator ? [...(await raceOnTrack(toTensor)), ...(await raceOnSound())] : []),
    ...(await raceOnVideo(toTensor)),
    ...(await ages()),
  ];
}

/** Times `loops`, from the entry of what `make` gives into their track until they call `done`. */
function raceOnGenerated(workload, kind, make, loops) {
  const contenders = Object.entries(loops).map(([name, loop]) => {
    const track = new MediaStreamTrackGenerator({ kind });
    const writer = track.writable.getWriter();
    let onDone;
    void loop(track, () => onDone());
    const turn = () =>
      new Promise((resolve) => {
        onDone = resolve;
        void writer.write(make(1000 * performance.now()));
      });
    return [name, turn];
  });
  return race(workload, Object.fromEntries(contenders), { rounds: 1001 });
}

/** The loop that one writes by hand in Chromium. */
const processorLoop = (use) => async (track, done) => {
  const reader = new MediaStreamTrackProcessor({ track }).readable.getReader();
  for (;;) {
    const { value } = await reader.read();
    await use(value);
    done(value.close());
  }
};

function raceOnTrack(toTensor) {
  const picture = yuvFrame('I420');
  return raceOnGenerated('1080p I420 track, imagenet', 'video', (timestamp) => new VideoFrame(picture, { timestamp }), {
    async liveFrames(track, done) {
      for await (const frame of liveFrames(track)) done(await toTensor(frame));
    },
    MediaStreamTrackProcessor: processorLoop(toTensor),
  });
}

async function raceOnSound() {
  const prep = await AudioPreprocessor.create(soundPresets.desed);
  const [ours, theirs] = [prep.stream(48_000), prep.stream(48_000)];
  const block = {
    format: 'f32-planar',
    sampleRate: 48_000,
    numberOfChannels: 1,
    numberOfFrames: 4800,
    data: uniform(1, 4800),
  };
  return raceOnGenerated('100 ms of a track, desed', 'audio', (timestamp) => new AudioData({ ...block, timestamp }), {
    async liveSound(track, done) {
      for await (const sound of liveSound(track)) done(ours.push(sound));
    },
    MediaStreamTrackProcessor: processorLoop((audio) => theirs.push(audio)),
  });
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
    rows.push({ workload, name, ms: Math.max(...times.slice(1)) });
  }
  return rows;
}
