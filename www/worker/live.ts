import { Preprocessor, Scaler, presets, toImageData, type Tensor } from 'tensorprep';
import { compareWithCanvas, type Comparison } from './canvas-resize.js';
import { runOnGpu } from './gpu.js';
import { pictureOf } from './pictures.js';

export type Preset = keyof typeof presets;

interface Input {
  preset: Preset;
  onGpu: boolean;
  quality: ImageSmoothingQuality;
}

interface PreparedFrame {
  source: ImageData;
  format: string | null;
  picture: ImageData | ImageBitmap;
  dims: number[];
  /** Each channel's mean, then its deviation. */
  moments: number[];
  /** The median of the latest frames. */
  ms: number;
  canvas: Comparison;
  /** The largest difference of the GPU's tensor from the CPU's. */
  fromCpu?: number;
}

const FRAMES_TIMED = 30;

let current: { preset: Preset; onGpu: boolean; prep: Preprocessor; times: number[]; out?: Float32Array } | undefined;

export async function prepareFrame(frame: VideoFrame, { preset, onGpu, quality }: Input): Promise<PreparedFrame> {
  const spec = presets[preset];
  if (current?.preset !== preset || current.onGpu !== onGpu) {
    current = { preset, onGpu, prep: new Preprocessor(spec), times: [] };
  }
  const start = performance.now();
  const onCpu = await current.prep.run(frame, { out: current.out });
  const cpuMs = performance.now() - start;
  current.out = onCpu.data;

  const gpu = onGpu ? await runOnGpu(frame, spec) : undefined;
  const tensor = gpu?.tensor ?? onCpu;
  const levels = toImageData(tensor, spec);
  const times = (current.times = [...current.times, gpu?.ms ?? cpuMs].slice(-FRAMES_TIMED));
  return {
    source: await pictureOf(frame),
    format: frame.format,
    picture: gpu?.picture ?? levels,
    dims: tensor.dims,
    moments: moments(tensor),
    ms: times.toSorted((a, b) => a - b)[times.length >> 1],
    canvas: compareWithCanvas(frame, levels, onCpu.mapping, spec, quality),
    fromCpu: gpu?.tensor.data.reduce((largest, value, i) => Math.max(largest, Math.abs(value - onCpu.data[i])), 0),
  };
}

function moments(batch: Tensor): number[] {
  const state = new Scaler({ axes: [0, 2, 3] }).partialFit(batch).stateDict();
  const [means, squares] = [state.mean, state.mean_squared].map((nested) => (nested as number[]).flat(4));
  return means.flatMap((mean, channel) => [mean, Math.sqrt(Math.max(0, squares[channel] - mean * mean))]);
}
