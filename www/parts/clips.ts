import type { VideoTransformOptions } from 'tensorprep';
import type { FramePick } from 'tensorprep/media';
import { camera } from '../page/camera.js';
import { framesOf, type Feed } from '../page/feed.js';
import { literal, rounded, shapeOf } from '../page/format.js';
import { Part, type Run } from '../page/part.js';
import { callWorker } from '../page/worker.js';
import { Problem } from '../problem.js';
import { recordedCode, videoFileCode } from '../snippets/clips.js';
import type { AugmentedClip } from '../worker/clips.js';

interface Recording {
  feed: Feed;
  frames: ImageData[];
}

interface Settings {
  /** Without one, the recording is used. */
  file?: File;
  recording?: Recording;
  seed: string;
  scale: string;
  randAugment: boolean;
  motionShift: boolean;
  randomFlip: boolean;
  erase: boolean;
}

interface Result {
  frames: ImageData[];
  caption: string;
  /** Which frames of a file these are. */
  pick?: FramePick;
  /** None while the clip is being recorded, or if the settings are wrong. */
  augmented?: AugmentedClip;
}

const [FRAMES, INTERVAL_MS, LAST_SEED] = [8, 150, 2 ** 32 - 1];

function optionsOf({ seed, scale, randAugment, motionShift, randomFlip, erase }: Settings): VideoTransformOptions {
  if (!/^\d+$/.test(seed) || Number(seed) > LAST_SEED) {
    throw new Problem(`The seed must be a whole number from 0 to ${LAST_SEED}.`, 'seed');
  }
  if (!(Number(scale) > 0 && Number(scale) <= 1)) {
    throw new Problem("The smallest crop is a share of the frame's area: above 0, and at most 1.", 'scale');
  }
  return {
    cropScale: [Number(scale), 1],
    randAugment,
    motionShift,
    randomFlip,
    eraseProbability: Number(erase),
    layout: 'tchw',
    seed: Number(seed),
  };
}

async function record(feed: Feed, { signal, show }: Run<Settings, Result>): Promise<Recording> {
  const input = { frames: framesOf(feed, signal), count: FRAMES, milliseconds: INTERVAL_MS };
  const frames = await callWorker('recordClip', input, signal, (frames) =>
    show({ frames, caption: `Recording frame ${frames.length} of ${FRAMES} from the ${feed.name}` }),
  );
  return { feed, frames };
}

const asRecorded = ({ feed, frames }: Recording): Result => ({ frames, caption: `Recorded from the ${feed.name}` });

async function augment(settings: Settings, run: Run<Settings, Result>): Promise<void> {
  const [{ file, recording }, options, { feed }] = [settings, optionsOf(settings), camera];
  if (file) {
    const { frameCount, ...result } = await callWorker('augmentFile', { file, count: FRAMES, options }, run.signal);
    return run.show({ ...result, caption: `${file.name}: ${FRAMES} frames, spread over its ${frameCount}` });
  }
  // A clip of the built-in picture is recorded again once the camera starts. A camera clip is kept when it stops.
  if (!recording || (feed.name === 'camera' && recording.feed.name !== 'camera')) {
    return run.change({ recording: await record(feed, run) });
  }
  const augmented = await callWorker('augmentFrames', { frames: recording.frames, options }, run.signal);
  run.show({ ...asRecorded(recording), augmented });
}

export const clips = new Part<Settings, Result>({
  name: 'clips',
  usesCamera: true,
  settings: { seed: '10', scale: '0.3', randAugment: true, motionShift: true, randomFlip: true, erase: false },
  buttons: {
    record: (part) => part.change({ file: undefined, recording: undefined }),
    back: (part) => part.change({ file: undefined }),
  },
  takeFile: (file) => ({ file }),

  async run(settings, run) {
    try {
      await augment(settings, run);
    } catch (error) {
      if (settings.recording) run.show(asRecorded(settings.recording));
      throw error;
    }
  },

  code: (settings, { augmented, pick }) =>
    augmented && (pick ? videoFileCode(optionsOf(settings), pick) : recordedCode(optionsOf(settings), FRAMES)),

  drawControls(section, { settings: { file, recording } }) {
    section.write('file-name', file?.name ?? '');
    section.control('back').hidden = !(file && recording);
  },

  drawResult(section, { frames, caption, augmented }) {
    section.paintAll('frames', frames);
    section.write('frames-caption', caption);
    section.element('outcome').hidden = !augmented;
    if (!augmented) return;
    section.paintAll('augmented', augmented.pictures);
    section.write('augmented-caption', `Augmented: ${shapeOf(augmented)}`);
    section.write('params', literal(rounded(augmented.params), 110));
  },
});
