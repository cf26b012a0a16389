// Masks back to the source, and regions of a frame, beside transformers.js and opencv.js.

export function run({ inBrowser }) {
  return inBrowser('maps.mjs');
}
