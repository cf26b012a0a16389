// Tools for tests that run in the demo's page: reading what it shows, and running the code that it shows.
import { equal, ok, same } from '../../support/check.mjs';

export * from '../../support/check.mjs';

// The snippets import packages by name.
const blank = new DOMParser().parseFromString(await (await fetch('/blank')).text(), 'text/html');
const { imports } = JSON.parse(blank.querySelector('script').textContent);
const textContent = JSON.stringify({ imports: { ...imports, geotiff: '/test-output/demo/modules/geotiff.js' } });
document.head.append(Object.assign(document.createElement('script'), { type: 'importmap', textContent }));

export const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };
export const CLIP = { mean: [0.48145466, 0.4578275, 0.40821073], std: [0.26862954, 0.26130258, 0.27577711] };

export const element = (id) => document.querySelector(`section:not([hidden]) [data-id=${id}]`);
export const text = (id) => element(id).textContent;
export const numbersIn = (string) => string.match(/-?\d+(\.\d+)?(e-?\d+)?/g).map(Number);
/** The dims at the end of a caption. */
export const dimsIn = (id) => JSON.parse(text(id).match(/\[[\d, ]+\]$/)[0]);
/** The value that a `<pre>` shows. */
export const valueIn = (id) => new Function(`return ${text(id)}`)();
export const pathIn = (id) => element(id).querySelector('path').getAttribute('d');

const read = (canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
export const picture = (id) => read(element(id));
export const pictures = (id) => Array.from(element(id).children, read);

/** The first `channels` of each picture, as planes of levels. */
export function planes(shown, channels = 3) {
  const all = [shown].flat();
  const area = all[0].width * all[0].height;
  const levels = new Uint8Array(all.length * channels * area);
  for (let plane = 0; plane < all.length * channels; plane++) {
    const [{ data }, channel] = [all[Math.floor(plane / channels)], plane % channels];
    for (let i = 0; i < area; i++) levels[plane * area + i] = data[4 * i + channel];
  }
  return levels;
}

/** Each level that is shown is the nearest to its element of the tensor, with its normalisation undone. */
export function showsTensor(shown, { data, dims }, { mean = [0, 0, 0], std = [1, 1, 1] } = {}) {
  const [{ width, height }] = [shown].flat();
  same([height, width], dims.slice(-2), 'the size');
  const [channels, area] = [dims.at(-3) ?? 1, width * height];
  const levels = planes(shown, channels);
  same(levels.length, data.length, 'the number of elements');
  for (let i = 0; i < data.length; i++) {
    const channel = Math.floor(i / area) % channels;
    const level = Math.min(255, Math.max(0, 255 * (data[i] * std[channel] + mean[channel])));
    // A tie may go either way in float32.
    if (!(Math.abs(levels[i] - level) <= 0.501)) throw new Error(`element ${i} is ${level}, but shows as ${levels[i]}`);
  }
}

export function showsPictures(shown, expected) {
  equal(planes(shown), planes(expected), 'the levels');
}

/**
 * Imports the code that is shown at the time of the call, exactly as it is. Its `call` takes the arguments of `run` by
 * name, and they must be just those that the code describes.
 */
export async function snippet() {
  const code = text('code');
  const module = await import(URL.createObjectURL(new Blob([code], { type: 'text/javascript' })));
  const names = code.match(/export async function\*? run\((.*)\)/)[1].split(', ');
  for (const name of names) ok(code.includes(`\n// ${name}: `), `the code does not say what ${name} is`);
  const call = (inputs) => {
    same(Object.keys(inputs), names, 'the list of inputs');
    return module.run(...Object.values(inputs));
  };
  return { ...module, call };
}

/** What a live snippet's loop gives on turn number `count`. */
export async function onTurn(loop, count = 1) {
  for await (const result of loop) if (--count === 0) return result;
  throw new Error('the loop has ended');
}

/** A stream that plays these VideoFrames or blocks of AudioData, once `play` is called. */
export function streamOf(kind, items) {
  const track = new MediaStreamTrackGenerator({ kind });
  const writer = track.writable.getWriter();
  return { stream: new MediaStream([track]), play: () => Promise.all(items.map((item) => writer.write(item))) };
}

/** A `<video>` that plays the page's camera. */
export async function cameraVideo() {
  const video = Object.assign(document.createElement('video'), { srcObject: controls.streams.at(-1), muted: true });
  await video.play();
  return video;
}

/** The file that was chosen last unless it is a config, or else the built-in sample. */
export async function chosenPhoto() {
  const { drawScene } = await import('/test-output/demo/modules/scene.js');
  return controls.files.find(({ name }) => !name.endsWith('.json')) ?? drawScene(new OffscreenCanvas(1000, 840), 1);
}
