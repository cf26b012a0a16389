// Clips in Node, beside V-JEPA 2's steps in single-threaded Python where `npm run fixtures` has installed it.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { root } from '../../../scripts/shell.mjs';
import { python } from '../../../scripts/toolchain.mjs';
import { framesOf } from '../../support/clip-cases.mjs';
import { isComparing, race } from '../race.mjs';

const SERVER = `
import json, sys, numpy, torch, seeded, vjepa
torch.set_num_threads(1)
clip = numpy.stack([seeded.noise(t, 720, 1280, 3) for t in range(16)])
for line in sys.stdin:
    for params in json.loads(line):
        vjepa.transform(clip, params, 224)
    print(flush=True)
`;
/** The work depends on what is drawn, so both sides replay the same draws, and times are their mean. */
const DRAWS = 12;

export const racesInNode = true;

export async function run({ entry }) {
  const { VideoTransform, init } = await import(entry);
  await init();
  const cwd = join(root, 'tests/fixtures/generate');
  const child =
    !isComparing() && existsSync(python) && spawn(python, ['-c', SERVER], { cwd, stdio: ['pipe', 'pipe', 'inherit'] });
  const replies = child && createInterface(child.stdout)[Symbol.asyncIterator]();
  const [clip, out] = [framesOf({ frames: 16, width: 1280, height: 720 }), new Float32Array(3 * 16 * 224 * 224)];
  const rows = [];
  for (const randAugment of [false, true]) {
    const transform = new VideoTransform({ randAugment, seed: 1 });
    const drawn = Array.from({ length: DRAWS }, () => transform.sample(clip[0]));
    const contenders = {
      async tensorprep() {
        for (const params of drawn) await transform.apply(clip, params, { out });
      },
    };
    if (child) {
      contenders['torch and Pillow'] = async () => {
        child.stdin.write(`${JSON.stringify(drawn)}\n`);
        if ((await replies.next()).done) throw new Error('Python stopped');
      };
    }
    const workload = `16 x 720p to 224${randAugment ? ', RandAugment' : ''}${isComparing() ? `, ${DRAWS} draws` : ''}`;
    rows.push(...(await race(workload, contenders, { rounds: 3, warmUpMs: 0 })));
  }
  if (child) child.stdin.end();
  return rows.map((row) => ({ ...row, ms: row.ms / DRAWS }));
}
