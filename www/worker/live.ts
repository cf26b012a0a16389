import { Preprocessor, presets, toImageData, unstack, type Tensor } from 'tensorprep';
import { GpuPreprocessor } from 'tensorprep/webgpu';
import { TensorPainter } from './painter.js';

export type Preset = keyof typeof presets;

interface Result {
  picture: ImageData | ImageBitmap;
  dims: number[];
  /** Each channel's mean, then its deviation. */
  moments: number[];
  ms: number;
  difference?: number;
}

let painter: TensorPainter | undefined;
let current: { preset: Preset; cpu: Preprocessor; gpu?: GpuPreprocessor; out?: Float32Array } | undefined;

/** Why WebGPU cannot be used, or ''. */
export async function whyNoGpu(): Promise<string> {
  if (!navigator.gpu) return 'This browser has no WebGPU.';
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) return 'This browser found no GPU for WebGPU.';
  painter = new TensorPainter(await adapter.requestDevice());
  return '';
}

export async function run(frame: VideoFrame, preset: Preset, onGpu: boolean): Promise<Result> {
  try {
    const spec = presets[preset];
    if (current?.preset !== preset) {
      current?.gpu?.dispose();
      current = { preset, cpu: new Preprocessor(spec) };
    }
    let start = performance.now();
    const tensor = await current.cpu.run(frame, { out: current.out });
    const [ms, { dims }] = [performance.now() - start, tensor];
    current.out = tensor.data;
    if (!onGpu || !painter) return { picture: toImageData(tensor, spec), dims, moments: moments(tensor), ms };

    current.gpu ??= await GpuPreprocessor.create(spec, { device: painter.device });
    start = performance.now();
    const result = await current.gpu.run(frame);
    await painter.device.queue.onSubmittedWorkDone();
    const gpuMs = performance.now() - start;
    // Only the figures need the tensor back. The picture is drawn from the buffer.
    const back = await result.read();
    const difference = back.data.reduce((largest, value, i) => Math.max(largest, Math.abs(value - tensor.data[i])), 0);
    return { picture: painter.paint(result, spec), dims, moments: moments(back), ms: gpuMs, difference };
  } finally {
    frame.close();
  }
}

function moments(batch: Tensor): number[] {
  return unstack(unstack(batch)[0]).flatMap(({ data }) => {
    let [sum, squares] = [0, 0];
    for (const value of data as Float32Array) [sum, squares] = [sum + value, squares + value * value];
    const mean = sum / data.length;
    return [mean, Math.sqrt(Math.max(0, squares / data.length - mean * mean))];
  });
}
