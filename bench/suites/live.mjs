// The live loops. Their rows are paced by a camera, so two builds cannot run in step.
import { FAKE_CAMERA } from '../../tests/support/engines.mjs';

export async function run({ inBrowser, withoutPeers }) {
  return withoutPeers ? [] : inBrowser('live.mjs', undefined, FAKE_CAMERA);
}
