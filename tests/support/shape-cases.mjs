// Runs the cases of shapes.json through the public API. For Node and browsers.
import { findShapes } from 'tensorprep';
import { close, digest, inflate, ok, same, unpack } from './check.mjs';
import { blobs } from './seeded.mjs';

export async function checkShapeCase({ seed, window, levels, dims, options, ...python }) {
  const what = JSON.stringify({ seed, window, dims, options });
  const data = levels ? Float32Array.from(await inflate(levels), (level) => level / 256) : blobs(seed, ...dims, window);
  if (python.boxes) return checkTextBoxes({ data, dims }, options, python, what);

  const shapes = findShapes({ data, dims: [1, 1, ...dims] }, options);
  const all = (Type, numbersOf) => digest(Type.from(shapes.flatMap(numbersOf)));
  same(await all(Int32Array, ({ contour }) => contour.length), python.lengths, `the contours' lengths of ${what}`);
  same(await all(Int32Array, ({ contour }) => [...contour]), python.contours, `the contours of ${what}`);
  same(await all(Float64Array, ({ area }) => area), python.areas, `the areas of ${what}`);
  const [quads, scores] = [unpack(python.quads), unpack(python.scores)];
  let ties = 0;
  for (const [i, shape] of shapes.entries()) {
    const [points, which] = [quads.subarray(8 * i, 8 * i + 8), `shape ${i} of ${what}`];
    checkOrder(shape.quad, which);
    if (isSameQuad(shape.quad, points)) {
      close([shape.score], [scores[i]], 1e-6, `the score of ${which}`);
    } else {
      checkTie(shape, points, which);
      ties++;
    }
  }
  ok(ties <= shapes.length / 200, `${ties} of the ${shapes.length} quads of ${what} are not OpenCV's`);
}

/** `cv2.boxPoints` go clockwise too, but may start at any corner. */
function isSameQuad(quad, points) {
  return [0, 2, 4, 6].some((start) => quad.every((value, i) => Math.abs(value - points[(start + i) % 8]) < 2e-4));
}

function checkOrder(quad, what) {
  const middles = [0, 2, 4, 6].map((corner) => quad[corner] + quad[(corner + 6) % 8]);
  ok(middles[0] < Math.min(...middles) + 2e-4, `${what}, ${quad}, does not start at the top of its leftmost side`);
}

/** Among rectangles of equal area, OpenCV's choice can depend on how it sorts a point that a contour passes twice. */
function checkTie({ quad, contour }, points, what) {
  const side = (q, from) => [q[(from + 2) % 8] - q[from], q[(from + 3) % 8] - q[from + 1]];
  const area = (q) => Math.hypot(...side(q, 0)) * Math.hypot(...side(q, 2));
  close([area(quad)], [area(points)], 2e-4, `the area of the quad of ${what}`);
  for (const from of [0, 2, 4, 6]) {
    const [dx, dy] = side(quad, from);
    const isInside = (x, i) => i % 2 || dx * (contour[i + 1] - quad[from + 1]) - dy * (x - quad[from]) > -2e-4;
    ok(contour.every(isInside), `the quad of ${what} does not hold its contour`);
  }
}

/**
 * RapidOCR rounds its boxes to whole pixels at the end. Those that are `shifted` are a pixel off, since OpenCV's float32
 * gave a corner such as 179.99997, which pyclipper then truncated.
 */
function checkTextBoxes(map, options, { boxes, shifted }, what) {
  const [rounded, unrounded] = [true, false].map((round) => findShapes(map, { ...options, round }));
  same([rounded.length, unrounded.length], [boxes.length, boxes.length], `the counts of ${what}`);
  for (const [i, box] of boxes.entries()) {
    close(rounded[i].quad.map(Math.round), box, shifted[i] ? 1 : 0, `box ${i} of ${what}`);
    // Its three roundings are a truncation and two to the nearest.
    close(unrounded[i].quad, box, 2, `unrounded box ${i} of ${what}`);
  }
}
