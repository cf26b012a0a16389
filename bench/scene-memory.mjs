// The memory that a whole scene takes, from two rasters to labels, beside that for one of ten times the area.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { segmentNoise } from '../tests/support/endless-scene.mjs';
import { memoryNote } from './memory.mjs';

const SIDES = [4000, 12_650];
const file = fileURLToPath(import.meta.url);

/** Each size has a process of its own, whose peak memory is then that job's alone. */
export function sceneRows(entry) {
  const options = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  return SIDES.map((side) => JSON.parse(execFileSync(process.execPath, [file, entry, side], options)));
}

async function measure(api, side) {
  await api.init();
  const start = performance.now();
  await segmentNoise(api, side);
  return {
    workload: 'one megapixel of a scene: resampled, fitted, stretched and stitched',
    name: `${side} x ${side}`,
    ms: (performance.now() - start) / (side ** 2 / 1e6),
    note: memoryNote(api),
  };
}

if (process.argv[1] === file) {
  console.log(JSON.stringify(await measure(await import(process.argv[2]), Number(process.argv[3]))));
}
