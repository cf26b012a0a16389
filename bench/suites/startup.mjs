// From an empty page to the first 1080p tensor, each time in a new browser, so that nothing is cached or compiled.
import { median } from '../race.mjs';

export const startsAfresh = true;

export async function run({ inBrowser, withoutPeers }) {
  const times = { tensorprep: [], ...(!withoutPeers && { 'transformers.js': [] }) };
  for (let round = 0; round < 3; round++) {
    for (const name of Object.keys(times)) times[name].push(await inBrowser('startup.mjs', name));
  }
  return Object.entries(times).map(([name, ms]) => ({ workload: 'import to first tensor', name, ms: median(ms) }));
}
