import { Preprocessor, init, mapToSource } from 'tensorprep';
import { difference } from '../../tests/support/check.mjs';
import { uniform } from '../../tests/support/seeded.mjs';
import { race } from '../race.mjs';
import { loadOpencv, loadTransformers } from './peers.mjs';
import { imageData } from './scenes.mjs';

const [WIDTH, HEIGHT, FACE, FACES, LINE_HEIGHT, LINES] = [1920, 1080, 112, 16, 48, 12];

export async function run() {
  await init();
  const [cv, frame] = [await loadOpencv(), imageData(WIDTH, HEIGHT)];
  const { mapping } = new Preprocessor({ resize: { width: 512, height: 512 } }).runSync(frame);
  const maps = [...(await labels(mapping)), ...(await matte(cv, mapping))];
  return [...maps, ...(await faces(cv, frame)), ...(await textLines(cv, frame))];
}

/** Says how a contender's result differs from ours, which the tests hold to Python's. */
function against(ours, floor) {
  const expected = ours.slice();
  return (data) => `${(100 * difference(data, expected, floor).share).toFixed(3)}% differ by over ${floor}`;
}

async function labels(mapping) {
  const { SegformerImageProcessor, Tensor } = await loadTransformers();
  const logits = new Tensor('float32', uniform(1, 19 * 128 * 128), [1, 19, 128, 128]);
  const [processor, out] = [new SegformerImageProcessor({}), new Uint16Array(WIDTH * HEIGHT)];
  const contenders = {
    tensorprep: () => mapToSource(mapping, logits, { reduce: 'argmax', out }).data,
    'transformers.js': () =>
      processor.post_process_semantic_segmentation({ logits }, [[HEIGHT, WIDTH]])[0].segmentation.data,
  };
  const note = against(contenders.tensorprep(), 0);
  return race('19 classes of 128x128 to 1080p labels', contenders, { rounds: 15, note });
}

function matte(cv, mapping) {
  const [tensor, out] = [{ data: uniform(2, 256 * 256), dims: [256, 256] }, new Float32Array(WIDTH * HEIGHT)];
  const [small, large, size] = [new cv.Mat(256, 256, cv.CV_32FC1), new cv.Mat(), new cv.Size(WIDTH, HEIGHT)];
  const resize = () => {
    small.data32F.set(tensor.data);
    cv.resize(small, large, size, 0, 0, cv.INTER_LINEAR);
    return large.data32F;
  };
  const contenders = {
    tensorprep: () => mapToSource(mapping, tensor, { out }).data,
    'opencv.js': () => (out.set(resize()), out),
    'opencv.js, left in its heap': resize,
  };
  return race('256x256 matte to 1080p', contenders, { note: against(contenders.tensorprep(), 0.0002) });
}

const SIGNED = new Float32Array(256).map((_, level) => level / 127.5 - 1);

/** Normalises an RGBA `Mat` into three planes of `out` from `start` on, and pads their rows to `width` with zeros. */
function writePlanes({ data, cols, rows }, out, start, width) {
  const area = width * rows;
  for (let y = 0, from = 0; y < rows; y++) {
    const row = start + y * width;
    for (let to = row; to < row + cols; from += 4, to++) {
      out[to] = SIGNED[data[from]];
      out[to + area] = SIGNED[data[from + 1]];
      out[to + 2 * area] = SIGNED[data[from + 2]];
    }
    if (cols < width) for (let at = row; at < row + 3 * area; at += area) out.fill(0, at + cols, at + width);
  }
}

/** Faces of 140 to 290 pixels, tilted by up to 30 degrees either way. */
function faceTransform(index) {
  const [scale, angle] = [FACE / (140 + 10 * index), ((((index * 7) % 16) - 7.5) / 7.5) * (Math.PI / 6)];
  const [x, y] = [270 + 460 * (index % 4), 210 + 220 * (index >> 2)];
  const [cos, sin] = [scale * Math.cos(angle), scale * Math.sin(angle)];
  return [cos, sin, FACE / 2 - cos * x - sin * y, -sin, cos, FACE / 2 + sin * x - cos * y];
}

async function faces(cv, frame) {
  const regions = Array.from({ length: FACES }, (_, index) => ({ transform: faceTransform(index) }));
  const prep = new Preprocessor({ resize: { width: FACE, height: FACE }, normalize: { mean: 0.5, std: 0.5 } });
  const [area, out] = [FACE * FACE, new Float32Array(FACES * 3 * FACE * FACE)];
  const [large, small] = [new cv.Mat(HEIGHT, WIDTH, cv.CV_8UC4), new cv.Mat()];
  const [matrix, size] = [new cv.Mat(2, 3, cv.CV_64F), new cv.Size(FACE, FACE)];
  const contenders = {
    tensorprep: async () => (await prep.runRegions(frame, regions, { out })).data,
    'opencv.js and a loop'() {
      large.data.set(frame.data);
      for (const [index, { transform }] of regions.entries()) {
        matrix.data64F.set(transform);
        cv.warpAffine(large, small, matrix, size, cv.INTER_LINEAR);
        writePlanes(small, out, 3 * area * index, FACE);
      }
      return out;
    },
  };
  const note = against(await contenders.tensorprep(), 0.008);
  return race('16 warps from 1080p to 112x112', contenders, { note });
}

/** Lines of 200 to 860 by 28 to 50 pixels, tilted by up to 6 degrees either way, each with its own size. */
function textLine(index) {
  const [width, height] = [200 + 60 * ((index * 5) % LINES), 28 + 2 * index];
  const angle = ((((index * 7) % LINES) - 5.5) / 5.5) * (Math.PI / 30);
  const [x, y, cos, sin] = [60 + 930 * (index % 2), 110 + 160 * (index >> 1), Math.cos(angle), Math.sin(angle)];
  const corner = (along, down) => [x + cos * along - sin * down, y + sin * along + cos * down];
  // Half a pixel more, so that no side is truncated to the pixel before.
  const [right, bottom] = [width + 0.5, height + 0.5];
  return { quad: [corner(0, 0), corner(right, 0), corner(right, bottom), corner(0, bottom)].flat(), width, height };
}

async function textLines(cv, frame) {
  const lines = Array.from({ length: LINES }, (_, index) => textLine(index));
  const regions = lines.map(({ quad }) => ({ quad }));
  const prep = new Preprocessor({
    resize: { height: LINE_HEIGHT, like: 'opencv' },
    pad: { to: 'batch', align: 'top-left', units: 'tensor' },
    normalize: { mean: 0.5, std: 0.5 },
  });
  const { data: out, dims, mappings } = await prep.runRegions(frame, regions);
  const large = new cv.Mat(HEIGHT, WIDTH, cv.CV_8UC4);
  const [from, to] = [new cv.Mat(4, 1, cv.CV_32FC2), new cv.Mat(4, 1, cv.CV_32FC2)];
  // Each line keeps its own two results, so that OpenCV never allocates them again.
  const results = lines.map(() => [new cv.Mat(), new cv.Mat()]);
  const contenders = {
    tensorprep: async () => (await prep.runRegions(frame, regions, { out })).data,
    'opencv.js and a loop'() {
      large.data.set(frame.data);
      for (const [index, { quad, width, height }] of lines.entries()) {
        from.data32F.set(quad);
        to.data32F.set([0, 0, width, 0, width, height, 0, height]);
        const [matrix, [warped, resized]] = [cv.getPerspectiveTransform(from, to), results[index]];
        cv.warpPerspective(large, warped, matrix, { width, height }, cv.INTER_LINEAR);
        matrix.delete();
        cv.resize(
          warped,
          resized,
          { width: mappings[index].content.width, height: LINE_HEIGHT },
          0,
          0,
          cv.INTER_LINEAR,
        );
        writePlanes(resized, out, (index * out.length) / LINES, dims[3]);
      }
      return out;
    },
  };
  return race('12 text lines from 1080p to height 48', contenders, { note: against(out, 0.008) });
}
