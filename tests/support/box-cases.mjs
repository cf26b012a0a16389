// Runs the cases of boxes.json and nms.json through the public API. For Node and browsers.
import { mergeBoxes, nms } from 'tensorprep';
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

/** `scattered` of `make_boxes.py`. */
function scattered(seed, count) {
  const values = uniform(seed, 6 * count).map(Math.abs);
  const record = (_, i) => {
    const [[ax, ay], [bx, by], [score, label]] = [0, 1, 2].map((part) => values.subarray(2 * (part * count + i)));
    return [Math.min(ax, bx), Math.min(ay, by), Math.max(ax, bx), Math.max(ay, by), score, Math.floor(label * 4)];
  };
  return Float32Array.from(Array.from({ length: count }, record).flat());
}

export async function checkNmsCase(item) {
  const { seed, kind, count, threshold, hasLabels } = item;
  const rows = rowsOf(kind === 'scattered' ? scattered(seed, count) : detections(seed, count, kind === 'coarse'));
  const [boxes, scores, labels] = [[0, 4], [4, 5], [5]].map((columns) => rows.flatMap((row) => row.slice(...columns)));
  const kept = nms(boxes, scores, { threshold: threshold ?? undefined, labels: hasLabels ? labels : undefined });
  same([kept.length, await digest(kept)], [item.kept, item.digest], JSON.stringify(item));
}
