import * as ort from 'onnxruntime-web/wasm';
import { Preprocessor, findShapes, init, toSource, unstack } from 'tensorprep';

await init();
const detector = await ort.InferenceSession.create('model/detector.onnx');
const recogniser = await ort.InferenceSession.create('model/recogniser.onnx');
const characters = await (await fetch('model/characters.json')).json();
const run = async (model, { data, dims }) => Object.values(await model.run({ x: new ort.Tensor(data, dims) }))[0];
const prep = (rule, spec) => new Preprocessor({ resize: rule && { ...rule, like: 'opencv' }, ...spec });
const pixels = ({ data, mapping }) => ({ data, ...mapping.size, channels: 3, mapping });
const argmax = ({ data }) => data.indexOf(Math.max(...data));
/** Greedy CTC decoding: the likeliest character of each step, without repeats. The blank is an empty string. */
const spell = (best) => best.map((index, step) => (index === best[step - 1] ? '' : characters[index])).join('');
const readingOrder = ({ quad: [ax, ay] }, { quad: [bx, by] }) => (Math.abs(ay - by) < 10 ? ax - bx : ay - by);

const BYTES = { alpha: { over: [255, 255, 255] }, dtype: 'uint8', layout: 'nhwc' };
const PAGE = { color: 'bgr', normalize: { mean: 0.5, std: 0.5 } };
const LINES = { ...PAGE, pad: { to: 'batch', align: 'top-left', units: 'tensor' } };
const SHAPES = { above: 0.3, minArea: 9, dilate: true, expand: 1.6, round: true };

/** Gives `{ quad, text }` for each line of text in a picture file. */
export async function read(file) {
  const whole = pixels(await prep(undefined, BYTES).run(file));
  const shrink = Math.max(whole.width, whole.height) > 2000 ? { longestEdge: 2000, roundTo: 32 } : undefined;
  const height = whole.width > 8 * whole.height ? Math.ceil(Math.min(whole.width, 2000) / 4) : 1;
  const photo = pixels(await prep(shrink, { ...BYTES, pad: { atLeast: { width: 1, height } } }).run(whole));
  const shortestEdge = Math.max(736, Math.min(photo.width, photo.height));
  const page = await prep({ shortestEdge, roundTo: 32 }, PAGE).run(photo);
  const toPixel = (value, i) => Math.min(Math.round(value), (i % 2 ? photo.height : photo.width) - 1);
  const shapes = findShapes(await run(detector, page), SHAPES).filter(({ score }) => score >= 0.5);
  const regions = shapes.map(({ quad }) => ({ quad: toSource(page.mapping, quad).map(toPixel) }));
  const texts = [];
  while (texts.length < regions.length) {
    const batch = await prep({ height: 48 }, LINES).runRegions(photo, regions.slice(texts.length, texts.length + 6));
    texts.push(...unstack(await run(recogniser, batch)).map((steps) => spell(unstack(steps).map(argmax))));
  }
  const lines = regions.map(({ quad }, i) => ({ quad: toSource(photo.mapping, quad), text: texts[i] }));
  return lines.filter(({ text }) => text.trim()).toSorted(readingOrder);
}
