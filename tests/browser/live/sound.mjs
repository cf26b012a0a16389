// `liveSound`, in every engine.
import { allReleased, block, sleep, unwatched } from './watch.mjs';
import { AudioPreprocessor, liveSound, presets } from 'tensorprep/audio';
import { fails, ok, same } from '../../support/check.mjs';
import { withStub } from '../../support/elements.mjs';
import { outcomeOf } from './routes.mjs';

const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const STEP = 2 ** -22;

async function withMicrophone(action) {
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: RAW });
  const [track] = microphone.getAudioTracks();
  try {
    await action(microphone, track);
    await allReleased();
  } finally {
    track.stop();
  }
}

/** A node whose left samples count up in steps of `STEP`, and whose right ones count down. */
function rampIn(context) {
  const { sampleRate } = context;
  const buffer = new AudioBuffer({ length: 30 * sampleRate, numberOfChannels: 2, sampleRate });
  for (const [channel, sign] of [1, -1].entries()) {
    buffer.getChannelData(channel).forEach((_, index, samples) => (samples[index] = sign * (index + 1) * STEP));
  }
  const ramp = new AudioBufferSourceNode(context, { buffer });
  ramp.start();
  return ramp;
}

/**
 * Runs `action` with a stream of that ramp. On a busy machine WebKitGTK 2.50 itself repeats and skips blocks between a
 * track and Web Audio, so there the ramp enters after that step, in the loop's own context.
 */
async function withRamp(engine, action) {
  const context = unwatched(() => new AudioContext());
  const destination = context.createMediaStreamDestination();
  rampIn(context).connect(destination);
  await context.resume();
  const run = () => action(destination.stream, context);
  const inOwnContext = () =>
    function () {
      return rampIn(this);
    };
  try {
    return await (engine === 'webkit'
      ? withStub(AudioContext.prototype, 'createMediaStreamSource', inOwnContext, run)
      : run());
  } finally {
    await context.close();
    await allReleased();
  }
}

/** Checks that blocks go on with the ramp, and counts their samples. Silence before it is passed over. */
class RampCheck {
  count = 0;
  #last = 0;

  add({ data: [left, right] }) {
    for (const [index, sample] of left.entries()) {
      if (sample === 0 && this.#last === 0) continue;
      const isNext = this.#last === 0 || sample === this.#last + STEP;
      ok(isNext && right[index] === -sample, `sample ${sample / STEP} follows ${this.#last / STEP}`);
      this.#last = sample;
      this.count++;
    }
  }
}

export const tests = {
  "a microphone's blocks have its rate and channels, go into a window, and leave the track alive": () =>
    withMicrophone(async (microphone, track) => {
      const [prep, { sampleRate, channelCount = 1 }] = [
        await AudioPreprocessor.create(presets.whisper),
        track.getSettings(),
      ];
      let recent;
      for await (const sound of liveSound(microphone)) {
        same([sound.sampleRate, sound.data.length], [sampleRate ?? sound.sampleRate, channelCount]);
        (recent ??= prep.window(sound.sampleRate, 30)).push(sound);
        // The fake microphones beep now and then.
        if (sound.data[0].some((sample) => Math.abs(sample) > 0.01)) break;
      }
      same([recent.latest().dims, track.readyState], [[1, 80, 3000], 'live']);
    }),

  'no sample is lost across a stall of one second, and the next turn has all of it': (engine) =>
    withRamp(engine, async (stream, { sampleRate }) => {
      const [ramp, stalls, lengths] = [new RampCheck(), [sleep, block, async (ms) => block(ms, await sleep(0))], []];
      let hasStalled = false;
      for await (const sound of liveSound(stream)) {
        same(sound.sampleRate, sampleRate);
        ramp.add(sound);
        if (hasStalled) lengths.push(sound.data[0].length / sampleRate);
        if (lengths.length === stalls.length) break;
        if ((hasStalled = ramp.count > 0)) await stalls[lengths.length](1000);
      }
      ok(Math.min(...lengths) > 0.5, `the blocks after the stalls have ${lengths} seconds`);
      return `${ramp.count} samples in a row`;
    }),

  async 'what was recorded before the track ended is still given, also if the page was busy until then'(engine) {
    for (const stall of [sleep, block]) {
      await withRamp(engine, async (stream, { sampleRate }) => {
        const [[track], ramp] = [stream.getTracks(), new RampCheck()];
        let atEnd;
        for await (const { data } of liveSound(track)) {
          // After the end, Web Audio gives silence.
          ramp.add({ data: data.map((channel) => channel.subarray(0, channel.findLastIndex(Boolean) + 1)) });
          if (atEnd || ramp.count === 0) continue;
          atEnd = ramp.count;
          await stall(1000);
          track.stop();
        }
        ok(ramp.count - atEnd > sampleRate / 2, `${ramp.count - atEnd} samples came after the end`);
      });
    }
  },

  'a track that is disabled gives silence, so time goes on': () =>
    withMicrophone(async (_, track) => {
      let seconds = 0;
      for await (const { data, sampleRate } of liveSound(track)) {
        track.enabled = false;
        // The fake microphones beep at least once a second.
        seconds = data.some((channel) => channel.some(Boolean)) ? 0 : seconds + data[0].length / sampleRate;
        if (seconds > 1.2) break;
      }
    }),

  async 'an abort, an exception and a track that has ended release everything'() {
    await withMicrophone(async (microphone, track) => {
      for (const isEarly of [true, false]) {
        const controller = new AbortController();
        const outcome = outcomeOf(liveSound(microphone, { signal: controller.signal }), () =>
          controller.abort('enough'),
        );
        if (isEarly) controller.abort('enough');
        same(await outcome, 'enough');
      }
      same(await outcomeOf(liveSound(track), () => Promise.reject('the model failed')), 'the model failed');
      same(track.readyState, 'live');
      track.stop();
      same(await outcomeOf(liveSound(track), () => ok(false, 'a turn ran')), 'ended');
    });
  },

  async 'a wrong source or option is refused at the call'() {
    await fails(() => liveSound(new MediaStream()), 'invalid-argument', /^source has no audio track$/);
    await fails(() => liveSound(new Audio()), 'invalid-argument', /^source must be a MediaStream or a track, but is/);
    await fails(() => liveSound(new MediaStream(), { rate: 1 }), 'invalid-argument', /unknown key 'rate'/);
  },
};
