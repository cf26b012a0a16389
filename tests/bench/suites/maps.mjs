// Masks back to the source, and regions of a frame, beside transformers.js and opencv.js.

export function run({ inBrowser, withoutPeers }) {
  // The earlier commits that builds are compared with may not have these functions.
  return withoutPeers ? [] : inBrowser('maps.mjs');
}
