import { transfer } from 'comlink';
import type { VideoTransformOptions } from 'tensorprep';
import { Section, pretty, program, rounded, worker, type Part } from '../page.js';

const [FRAMES, INTERVAL_MS] = [8, 200];
const section = new Section('clips');
const record = section.element<HTMLButtonElement>('record');
/** The first clip records itself. */
let recorded: ImageData[] = [];
let due = 0;

record.onclick = () => (recorded = []);

function options(): VideoTransformOptions {
  const on = (name: string) => section.field(name).checked;
  return {
    cropScale: [Number(section.field('scale').value), 1],
    randAugment: on('randAugment'),
    motionShift: on('motionShift'),
    randomFlip: on('randomFlip'),
    eraseProbability: Number(on('erase')),
    layout: 'tchw',
    seed: Number(section.field('seed').value),
  };
}

async function augment(): Promise<void> {
  if (recorded.length < FRAMES) return;
  const { pictures, dims, params } = await worker.clips.augment(recorded, options());
  section.drawAll('augmented', pictures);
  section.write('caption', `Augmented: float32 [${dims.join(', ')}]`);
  section.write('params', pretty(rounded(params), 100));
}

export const clips: Part = {
  code: () =>
    program(
      'VideoTransform',
      `const transform = new VideoTransform(${pretty(options())});`,
      'const { data, dims, params } = await transform.run(frames);',
    ),

  refresh: augment,

  async frame(frame) {
    if (recorded.length === FRAMES || performance.now() < due) return frame.close();
    due = performance.now() + INTERVAL_MS;
    const small = await worker.clips.shrink(transfer(frame, [frame]));
    // The camera may take over from the built-in picture in the middle of a clip.
    recorded = [...recorded.filter(({ width, height }) => width === small.width && height === small.height), small];
    section.drawAll('recorded', recorded);
    record.textContent = recorded.length < FRAMES ? `Recording ${recorded.length} of ${FRAMES}` : 'Record a clip';
    await augment();
  },
};
