// The code of the parts that work on one live frame at a time.
import { literal } from '../page/format.js';
import type { Preset } from '../worker/live.js';
import type { Mode } from '../worker/normalise.js';
import type { RegionSettings } from '../worker/regions.js';
import { FRAME, moduleOf } from './module.js';

export function cpuCode(preset: Preset): string {
  return moduleOf({
    imports: { tensorprep: ['init', 'Preprocessor', 'presets'] },
    setUp: ['await init();', `const prep = new Preprocessor(presets.${preset});`],
    inputs: { frame: FRAME },
    body: ['const { type, data, dims } = await prep.run(frame);', 'return { type, data, dims };'],
  });
}

export function gpuCode(preset: Preset): string {
  return moduleOf({
    imports: { tensorprep: ['init', 'presets'], 'tensorprep/webgpu': ['GpuPreprocessor'] },
    setUp: [
      'await init();',
      "// With a model on WebGPU, take its runtime's device.",
      'const device = await (await navigator.gpu.requestAdapter()).requestDevice();',
      `const prep = await GpuPreprocessor.create(presets.${preset}, { device });`,
    ],
    inputs: { frame: FRAME },
    body: ["// The result's buffer stays on the GPU. Its read() copies the tensor back.", 'return prep.run(frame);'],
  });
}

export function regionCode({ side, quad, above }: RegionSettings): string {
  return moduleOf({
    imports: { tensorprep: ['init', 'mapToSource', 'Preprocessor', 'toSource'] },
    setUp: [
      'await init();',
      `const prep = new Preprocessor({ resize: { width: ${side}, height: ${side} }, normalize: {} });`,
      "// The region's corners in the frame, clockwise from its top left.",
      `const quad = ${literal(quad)};`,
    ],
    inputs: {
      frame: FRAME,
      model: `a function from [1, 3, ${side}, ${side}] to scores of [H, W]; the page's gives red minus blue`,
    },
    body: [
      'const region = await prep.runRegions(frame, [{ quad }]);',
      'const [mapping] = region.mappings;',
      `const mask = mapToSource(mapping, await model(region), { reduce: { above: ${above} } });`,
      `const corners = toSource(mapping, ${literal([0, 0, side, 0, side, side, 0, side])}, { clip: false });`,
      'return { region, mask, corners };',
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
  return moduleOf({
    imports: { tensorprep: ['init', name, 'Preprocessor', 'presets'] },
    setUp: ['await init();', 'const prep = new Preprocessor({ ...presets.imagenet, normalize: {} });', setUp].flat(),
    inputs: { frame: `${FRAME}; call it for each frame` },
    body: ['const tensor = await prep.run(frame);', `return { tensor, normalised: ${result} };`],
  });
}
