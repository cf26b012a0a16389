import { Preprocessor, presets, toImageData, unstack, type Tensor } from 'tensorprep';
import { compareWithCanvas, type Comparison } from './canvas-resize.js';
import { runOnGpu } from './gpu.js';
import { pictureOf } from './pictures.js';

export type Preset = keyof typeof presets;

interface Input {
  frame: VideoFrame;
  preset: Preset;
  onGpu: boolean;
  quality: ImageSmoothingQuality;
}

export interface PreparedFrame {
  source: ImageData;
  format: string | null;
  picture: ImageData | ImageBitmap;
  dims: number[];
  /** Each channel's mean, then its deviation. */
  moments: number[];
  ms: number;
  canvas: Comparison;
  /** The largest difference of the GPU's tensor from the CPU's. */
  fromCpu?: number;
}

let current: { preset: Preset; prep: Preprocessor; out?: Float32Array } | undefined;

export async function prepareFrame({ frame, preset, onGpu, quality }: Input): Promise<PreparedFrame> {
  const spec = presets[preset];
  if (current?.preset !== preset) current = { preset, prep: new Preprocessor(spec) };
  const start = performance.now();
  const onCpu = await current.prep.run(frame, { out: current.out });
  const cpuMs = performance.now() - start;
  current.out = onCpu.data;

  const gpu = onGpu ? await runOnGpu(frame, spec) : undefined;
  const tensor = gpu?.tensor ?? onCpu;
  const levels = toImageData(tensor, spec);
  return {
    source: await pictureOf(frame),
    format: frame.format,
    picture: gpu?.picture ?? levels,
    dims: tensor.dims,
    moments: moments(tensor),
    ms: gpu?.ms ?? cpuMs,
    canvas: compareWithCanvas(frame, levels, onCpu.mapping, spec, quality),
    fromCpu: gpu?.tensor.data.reduce((largest, value, i) => Math.max(largest, Math.abs(value - onCpu.data[i])), 0),
  };
}

function moments(batch: Tensor): number[] {
  return unstack(unstack(batch)[0]).flatMap(({ data }) => {
    let [sum, squares] = [0, 0];
    for (let i = 0; i < data.length; i++) {
      sum += data[i];
      squares += data[i] * data[i];
    }
    const mean = sum / data.length;
    return [mean, Math.sqrt(Math.max(0, squares / data.length - mean * mean))];
  });
}
