import {
  Preprocessor,
  decodeDetr,
  decodeYolo,
  findShapes,
  init,
  instanceMasks,
  mapToSource,
  maskToImageData,
  nms,
  presets,
} from 'tensorprep';
import { detections, rowsOf } from '../../tests/support/box-cases.mjs';
import { difference } from '../../tests/support/check.mjs';
import { prototypesOf, yoloOutput } from '../../tests/support/detection-cases.mjs';
import { blobs, noise, uniform } from '../../tests/support/seeded.mjs';
import { race } from '../race.mjs';
import { paintLabels, suppress, yoloDecoder } from './detection-loops.mjs';
import { loadOpencv, loadTransformers } from './peers.mjs';
import { imageData } from './scenes.mjs';

const [WIDTH, HEIGHT] = [1920, 1080];

export async function run() {
  await init();
  const { mapping } = new Preprocessor(presets.yolo).runSync(imageData(WIDTH, HEIGHT));
  const rows = [];
  for (const workload of [yolo, detr, suppression, masks, page, paint]) rows.push(...(await workload(mapping)));
  return rows;
}

/** Several calls to a time, since one is close to the resolution of the clock. */
const repeated = (times, call) => () => Array.from({ length: times }, call).at(-1);

function yolo(mapping) {
  const output = yoloOutput(1, { classes: 80, extras: 0, candidates: 8400, every: 64 });
  const loop = yoloDecoder(mapping, 80, 8400);
  const contenders = {
    tensorprep: repeated(10, () => decodeYolo(mapping, output, { classes: 80 })),
    'a JavaScript loop': repeated(10, () => loop(output)),
  };
  const ours = contenders.tensorprep();
  const note = ({ boxes }) => `${boxes.length / 4} boxes, within ${difference(boxes, ours.boxes).largest.toFixed(4)}`;
  return race('decodeYolo of [1, 84, 8400], ten times', contenders, { note });
}

async function detr(mapping) {
  const { DetrImageProcessor, Tensor } = await loadTransformers();
  const logits = new Tensor(
    'float32',
    uniform(1, 100 * 92).map((value) => 16 * value ** 3),
    [1, 100, 92],
  );
  const boxes = new Tensor('float32', uniform(2, 100 * 4).map(Math.abs), [1, 100, 4]);
  const processor = new DetrImageProcessor({});
  const contenders = {
    tensorprep: repeated(10, () => decodeDetr(mapping, { logits, boxes }, { scores: 'softmax' })),
    'transformers.js': repeated(
      10,
      () => processor.post_process_object_detection({ logits, pred_boxes: boxes }, 0.5, [[HEIGHT, WIDTH]])[0],
    ),
  };
  return race('decodeDetr of [1, 100, 92], ten times', contenders, { note: ({ scores }) => `${scores.length} boxes` });
}

function suppression() {
  const rows = rowsOf(detections(1, 5000));
  const boxes = Float32Array.from(rows.flatMap((row) => row.slice(0, 4)));
  const [scores, labels] = [Float32Array.from(rows, (row) => row[4]), Uint32Array.from(rows, (row) => row[5])];
  const byScore = () => Uint32Array.from(scores.keys()).toSorted((a, b) => scores[b] - scores[a]);
  const contenders = {
    tensorprep: () => nms(boxes, scores, { labels }),
    'a JavaScript loop': () => suppress(boxes, labels, byScore(), 0.5),
  };
  return race('nms of 5,000 boxes', contenders, { rounds: 15, note: (kept) => `${kept.length} kept` });
}

/** Ten people, from 150 x 330 to 420 x 870 pixels, whose boxes add up to 0.9 of the frame. */
function masks(mapping) {
  const [prototypes, extras] = [prototypesOf(1, 32, [160, 160]), { data: uniform(1, 10 * 32), dims: [10, 32] }];
  const boxOf = (_, i) => [160.5 * i, 100 + 7 * i, 160.5 * i + 150 + 30 * i, 100 + 7 * i + 330 + 60 * i];
  const boxes = Float32Array.from(Array.from({ length: 10 }, boxOf).flat());
  // Their combination is left out of the time of the whole maps.
  const maps = Array.from({ length: 10 }, (_, i) => ({
    data: prototypes.data.subarray(i * 25600, (i + 1) * 25600),
    dims: [160, 160],
  }));
  const [reduce, out] = [{ above: 0 }, new Uint8Array(WIDTH * HEIGHT)];
  return race('ten instance masks on 1080p', {
    tensorprep: () => instanceMasks(mapping, prototypes, { boxes, extras }),
    'ten whole mapToSource': () => maps.map((map) => mapToSource(mapping, map, { reduce })),
    'ten whole mapToSource, into one out': () => maps.map((map) => mapToSource(mapping, map, { reduce, out })),
  });
}

/** A text detector's map: three columns of 24 lines, which tilt a little and have ragged edges. */
function textMap(width, height) {
  const [ragged, lengths] = [blobs(1, height, width, 7), noise(2, 3 * 25)];
  const data = ragged.map((value, i) => {
    const [x, y] = [i % width, Math.floor(i / width) + (i % width) / 90 - 15];
    const [column, line] = [Math.floor(x / 427), Math.floor(y / 30)];
    const isOnLine = line >= 0 && line < 24 && x % 427 > 15 && x % 427 < 150 + lengths[3 * line + column];
    return isOnLine ? 1 / (1 + Math.exp(2 * Math.abs((y % 30) - 15) - 10 + 40 * (value - 0.5))) : 0;
  });
  return { data, dims: [1, 1, height, width] };
}

async function page() {
  const [cv, map] = [await loadOpencv(), textMap(1280, 736)];
  const [floats, above, bitmap, hierarchy] = [
    new cv.Mat(736, 1280, cv.CV_32FC1),
    new cv.Mat(),
    new cv.Mat(),
    new cv.Mat(),
  ];
  // It leaves out the scores, which would take a mask and a mean for each shape.
  const opencv = () => {
    floats.data32F.set(map.data);
    cv.threshold(floats, above, 0.3, 1, cv.THRESH_BINARY);
    above.convertTo(bitmap, cv.CV_8U);
    const contours = new cv.MatVector();
    cv.findContours(bitmap, contours, hierarchy, cv.RETR_EXTERNAL, cv.CHAIN_APPROX_SIMPLE);
    const shapes = Array.from({ length: contours.size() }, (_, i) => {
      const points = contours.get(i);
      const quad = cv.RotatedRect.points(cv.minAreaRect(points));
      const shape = { contour: points.data32S.slice(), quad, area: cv.contourArea(points) };
      points.delete();
      return shape;
    });
    contours.delete();
    return shapes;
  };
  const contenders = { tensorprep: () => findShapes(map, { above: 0.3 }), 'opencv.js, without scores': opencv };
  const note = (shapes) =>
    `${shapes.length} shapes, ${shapes.reduce((sum, { contour }) => sum + contour.length / 2, 0)} points`;
  return race('findShapes on a 1280x736 page', contenders, { note });
}

function paint() {
  const labels = { data: Uint16Array.from(noise(1, WIDTH * HEIGHT), (level) => level % 19), dims: [HEIGHT, WIDTH] };
  const palette = noise(2, 4 * 19);
  return race('1080p labels to ImageData', {
    tensorprep: () => maskToImageData(labels, { palette }),
    'a JavaScript loop': () => paintLabels(labels, palette),
  });
}
