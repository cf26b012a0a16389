// Clips in Node, beside V-JEPA 2's steps in single-threaded Python.
import { framesOf } from '../../tests/support/clip-cases.mjs';
import { startPython } from '../python.mjs';
import { isComparing, race } from '../race.mjs';

const SOURCE = `
import numpy, seeded, vjepa
clip = numpy.stack([seeded.noise(t, 720, 1280, 3) for t in range(16)])
def transform(drawn):
    for params in drawn:
        vjepa.transform(clip, params, 224)
`;
/** The work depends on what is drawn, so both sides replay the same draws, and times are their mean. */
const DRAWS = 12;

export const racesInNode = true;

export async function run({ entry }) {
  const { VideoTransform, init } = await import(entry);
  await init();
  const python = startPython(SOURCE);
  const [clip, out] = [framesOf({ frames: 16, width: 1280, height: 720 }), new Float32Array(3 * 16 * 224 * 224)];
  const rows = [];
  for (const randAugment of [false, true]) {
    const transform = new VideoTransform({ randAugment, seed: 1 });
    const drawn = Array.from({ length: DRAWS }, () => transform.sample(clip[0]));
    const contenders = {
      async tensorprep() {
        for (const params of drawn) await transform.apply(clip, params, { out });
      },
      ...python.contender('torch and Pillow', 'transform', drawn),
    };
    const workload = `16 x 720p to 224${randAugment ? ', RandAugment' : ''}${isComparing() ? `, ${DRAWS} draws` : ''}`;
    rows.push(...(await race(workload, contenders, { rounds: 3, warmUpMs: 0 })));
  }
  python.stop();
  return rows.map((row) => ({ ...row, ms: row.ms / DRAWS }));
}
