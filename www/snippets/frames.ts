// The code of the parts that work on one live frame at a time.
import { literal } from '../page/format.js';
import type { Preset } from '../worker/live.js';
import type { Mode } from '../worker/normalise.js';
import type { Search } from '../worker/regions.js';
import { moduleOf, type Snippet } from './module.js';

/** A module that does `body` for the newest frame of a camera, again and again. */
function loopOf({ imports, setUp, inputs, body }: Omit<Snippet, 'inputs'> & Partial<Snippet>): string {
  return moduleOf({
    imports: { ...imports, tensorprep: ['init', 'liveFrames', ...imports.tensorprep] },
    setUp: ['await init();', ...setUp],
    inputs: { camera: 'a MediaStream, or in a worker the port that the page has from sendFrames(stream)', ...inputs },
    body: ['for await (const frame of liveFrames(camera)) {', ...body.map((line) => `  ${line}`), '}'],
  });
}

export function cpuCode(preset: Preset): string {
  return loopOf({
    imports: { tensorprep: ['Preprocessor', 'presets'] },
    setUp: [`const prep = new Preprocessor(presets.${preset});`],
    body: ['const { type, data, dims } = await prep.run(frame);', 'yield { type, data, dims };'],
  });
}

export function gpuCode(preset: Preset): string {
  return loopOf({
    imports: { tensorprep: ['presets'], 'tensorprep/webgpu': ['GpuPreprocessor'] },
    setUp: [
      "// With a model on WebGPU, take its runtime's device.",
      'const device = await (await navigator.gpu.requestAdapter()).requestDevice();',
      `const prep = await GpuPreprocessor.create(presets.${preset}, { device });`,
    ],
    body: [
      "// The result's buffer stays on the GPU. Its read() copies the tensor back.",
      'yield await prep.run(frame);',
    ],
  });
}

export function regionCode({ side, quad, above, minArea }: Search): string {
  return loopOf({
    imports: { tensorprep: ['findShapes', 'mapToSource', 'Preprocessor', 'toSource'] },
    setUp: [
      `const prep = new Preprocessor({ resize: { width: ${side}, height: ${side} }, normalize: {} });`,
      "// The region's corners in the frame, clockwise from its top left.",
      `const quad = ${literal(quad)};`,
    ],
    inputs: {
      model: `a function from [1, 3, ${side}, ${side}] to scores of [H, W]; the page's gives red minus blue`,
    },
    body: [
      'const region = await prep.runRegions(frame, [{ quad }]);',
      'const [mapping] = region.mappings;',
      `const mask = mapToSource(mapping, await model(region), { reduce: { above: ${above} } });`,
      `const corners = toSource(mapping, ${literal([0, 0, side, 0, side, side, 0, side])}, { clip: false });`,
      `const shapes = findShapes(mask, { minArea: ${minArea} });`,
      'yield { region, mask, corners, shapes };',
    ],
  });
}

const MODES: Record<Mode, { name: string; setUp?: string; result: string }> = {
  constants: { name: 'normalize', result: 'normalize(tensor, presets.imagenet.normalize)' },
  instance: {
    name: 'Scaler',
    setUp: "const scaler = new Scaler({ statistic: 'instance', axes: [2, 3] });",
    result: 'scaler.transform(tensor)',
  },
  fitted: {
    name: 'Scaler',
    setUp: 'export const scaler = new Scaler({ axes: [0, 2, 3] });',
    result: 'scaler.partialFit(tensor).transform(tensor)',
  },
  batchNorm: {
    name: 'BatchNorm2d',
    setUp: 'export const norm = new BatchNorm2d(3);',
    result: 'norm.forward(tensor, { training: true })',
  },
};

export function normaliseCode(mode: Mode): string {
  const { name, setUp = [], result } = MODES[mode];
  return loopOf({
    imports: { tensorprep: [name, 'Preprocessor', 'presets'] },
    setUp: ['const prep = new Preprocessor({ ...presets.imagenet, normalize: {} });', setUp].flat(),
    body: ['const tensor = await prep.run(frame);', `yield { tensor, normalised: ${result} };`],
  });
}
