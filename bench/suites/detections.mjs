// What follows a detector, beside JavaScript loops, opencv.js and whole maps.

export function run({ inBrowser }) {
  return inBrowser('detections.mjs');
}
