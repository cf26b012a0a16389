import { Preprocessor, init, mapToSource } from 'tensorprep';
import { difference } from '../../tests/support/check.mjs';
import { uniform } from '../../tests/support/seeded.mjs';
import { race } from '../race.mjs';
import { loadOpencv, loadTransformers } from './peers.mjs';
import { imageData } from './scenes.mjs';

const [WIDTH, HEIGHT, FACE, FACES] = [1920, 1080, 112, 16];

export async function run() {
  await init();
  const [cv, frame] = [await loadOpencv(), imageData(WIDTH, HEIGHT)];
  const { mapping } = new Preprocessor({ resize: { width: 512, height: 512 } }).runSync(frame);
  return [...(await labels(mapping)), ...(await matte(cv, mapping)), ...(await faces(cv, frame))];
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
  const table = new Float32Array(256).map((_, level) => level / 127.5 - 1);
  const contenders = {
    tensorprep: async () => (await prep.runRegions(frame, regions, { out })).data,
    'opencv.js and a loop'() {
      large.data.set(frame.data);
      for (const [index, { transform }] of regions.entries()) {
        matrix.data64F.set(transform);
        cv.warpAffine(large, small, matrix, size, cv.INTER_LINEAR);
        const rgba = small.data;
        for (let from = 0, to = 3 * area * index; from < 4 * area; from += 4, to++) {
          out[to] = table[rgba[from]];
          out[to + area] = table[rgba[from + 1]];
          out[to + 2 * area] = table[rgba[from + 2]];
        }
      }
      return out;
    },
  };
  const note = against(await contenders.tensorprep(), 0.008);
  return race('16 warps from 1080p to 112x112', contenders, { note });
}
