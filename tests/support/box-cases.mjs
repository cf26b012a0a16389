// Runs the cases of boxes.json through the public API. For Node and browsers.
import { mergeBoxes } from 'tensorprep';
import { digest, ok, same } from './check.mjs';
import { uniform } from './seeded.mjs';

/** `detections` of `make_boxes.py`. */
export function detections(seed, count, isCoarse) {
  const [side, steps] = [Math.sqrt(count) * 3, isCoarse ? 1 : 64];
  const snap = (value) => Math.floor(value * steps) / steps;
  const records = rowsOf(uniform(seed, 6 * count).map(Math.abs)).flatMap(([left, top, width, height, score, label]) => {
    const [x, y] = [snap(left * side), snap(top * side)];
    const corners = [x, y, x + snap(width * 8 + 1), y + snap(height * 8 + 1)];
    return [...corners, isCoarse ? Math.ceil(score * 8) / 8 : score, Math.floor(label * 3)];
  });
  return Float32Array.from(records);
}

export function rowsOf(records) {
  return Array.from({ length: records.length / 6 }, (_, row) => [...records.subarray(6 * row, 6 * row + 6)]);
}

/** The records in the order of their first number, then their second, and so on. */
export function sortedRecords(records) {
  const order = (a, b) => a.map((value, column) => value - b[column]).find(Boolean) ?? 0;
  return Float32Array.from(rowsOf(records).toSorted(order).flat());
}

export async function checkBoxCase(item) {
  const what = JSON.stringify(item);
  const kept = mergeBoxes(detections(item.seed, item.count, item.isCoarse), item.options);
  same([kept.length / 6, await digest(sortedRecords(kept))], [item.kept, item.digest], what);
  const scores = rowsOf(kept).map((row) => row[4]);
  ok(
    scores.every((score, row) => row === 0 || score <= scores[row - 1]),
    `the scores of ${what} do not fall`,
  );
}
