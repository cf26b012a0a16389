// Clips for tests. For Node and browsers.
import { VideoTransform } from 'tensorprep';
import { digest } from './check.mjs';
import { noise, smooth } from './seeded.mjs';

export function framesOf({ kind = 'noise', seed = 0, frames, width, height }) {
  const data = (t) => (kind === 'noise' ? noise(seed + t, height * width * 3) : smooth(seed + t, height, width, 3));
  return Array.from({ length: frames }, (_, t) => ({ data: data(t), width, height, channels: 3 }));
}

/** Runs the seeded calls of `saved/clip-seed.json`, and gives a digest of each result. */
export async function seededDigests({ options, clip, digests }) {
  const [transform, results] = [new VideoTransform(options), []];
  while (results.length < digests.length) results.push(await digest((await transform.run(framesOf(clip))).data));
  return results;
}
