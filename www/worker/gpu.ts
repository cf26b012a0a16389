// The same tensor on WebGPU.
import type { Spec, Tensor } from 'tensorprep';
import { GpuPreprocessor } from 'tensorprep/webgpu';
import { Problem, explaining } from '../problem.js';
import { TensorPainter } from './painter.js';

interface GpuRun {
  tensor: Tensor;
  picture: ImageBitmap;
  ms: number;
}

/** All that belongs to one device, and is lost with it. */
let current: { painter: TensorPainter; preps: Map<Spec, GpuPreprocessor> } | undefined;

/** A device can be lost at any time, as when a laptop sleeps. So a failure gets a second try on a new one. */
export function runOnGpu(frame: VideoFrame, spec: Spec<'float32'>): Promise<GpuRun> {
  const explain = () => new Problem('WebGPU has failed, also on a new device. Run on the CPU instead.', 'processor');
  return explaining(explain, () =>
    attempt(frame, spec).catch(() => {
      current?.painter.device.destroy();
      current = undefined;
      return attempt(frame, spec);
    }),
  );
}

async function attempt(frame: VideoFrame, spec: Spec<'float32'>): Promise<GpuRun> {
  const { painter, preps } = (current ??= { painter: new TensorPainter(await requestDevice()), preps: new Map() });
  const prep: GpuPreprocessor = preps.get(spec) ?? (await GpuPreprocessor.create(spec, { device: painter.device }));
  preps.set(spec, prep);
  const start = performance.now();
  const result = await prep.run(frame);
  await painter.device.queue.onSubmittedWorkDone();
  const ms = performance.now() - start;
  // Only the figures need the tensor back. The picture is drawn from the buffer.
  return { tensor: await result.read(), picture: painter.paint(result, spec), ms };
}

async function requestDevice(): Promise<GPUDevice> {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Problem('The GPU is no longer available. Try again, or run on the CPU.', 'processor');
  return adapter.requestDevice();
}
