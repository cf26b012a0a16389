import * as ort from 'onnxruntime-web/wasm';
import { Preprocessor, findShapes, init, toSource, unstack } from 'tensorprep';

await init();
const detector = await ort.InferenceSession.create('model/detector.onnx');
const recogniser = await ort.InferenceSession.create('model/recogniser.onnx');
const characters = await (await fetch('model/characters.json')).json();
const run = async (model, { data, dims }) => Object.values(await model.run({ x: new ort.Tensor(data, dims) }))[0];
const prep = (rule, spec) => new Preprocessor({ resize: rule && { ...rule, like: 'opencv' }, ...spec });
const pixels = ({ data, mapping }) => ({ data, ...mapping.size, channels: 3, mapping });

const BYTES = { dtype: 'uint8', layout: 'nhwc' };
const PAGE = { color: 'bgr', normalize: { mean: 0.5, std: 0.5 } };
const LINES = { ...PAGE, pad: { to: 'batch', align: 'top-left', units: 'tensor' } };
const SHAPES = { above: 0.3, minArea: 9, dilate: true, expand: 1.6, round: true };

/** Gives `{ quad, text }` for each line of text in a picture file, from the top down. */
export async function read(file) {
  let photo = pixels(await prep(undefined, BYTES).run(file));
  const shrink = Math.max(photo.width, photo.height) > 2000 && { longestEdge: 2000, truncate: true, roundTo: 32 };
  if (shrink) photo = pixels(await prep(shrink, BYTES).run(photo));
  const shortestEdge = Math.max(736, Math.min(photo.width, photo.height));
  const page = await prep({ shortestEdge, roundTo: 32 }, PAGE).run(photo);
  const toPixel = (value, i) => Math.min(Math.round(value), (i % 2 ? photo.height : photo.width) - 1);
  const shapes = findShapes(await run(detector, page), SHAPES).filter(({ score }) => score >= 0.5);
  const regions = shapes.map(({ quad }) => ({ quad: toSource(page.mapping, quad).map(toPixel) }));
  const texts = [];
  while (texts.length < regions.length) {
    const batch = await prep({ height: 48 }, LINES).runRegions(photo, regions.slice(texts.length, texts.length + 6));
    texts.push(...unstack(await run(recogniser, batch)).map(spell));
  }
  const lines = regions.map(({ quad }, i) => ({ quad: toSource(photo.mapping, quad), text: texts[i] }));
  return lines.filter(({ text }) => text.trim()).toSorted((a, b) => a.quad[1] - b.quad[1]);
}

/** Greedy CTC decoding: the likeliest character of each step, without repeats. The blank is an empty string. */
function spell(steps) {
  const best = unstack(steps).map(({ data }) => data.indexOf(Math.max(...data)));
  return best.map((index, step) => (index === best[step - 1] ? '' : characters[index])).join('');
}
