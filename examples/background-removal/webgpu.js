import { init, liveFrames } from 'tensorprep/frames';
import { GpuOverlay, GpuPreprocessor } from 'tensorprep/webgpu';
import { loadOnGpu, spec } from './model.js';

onmessage = async ({ data: { frames, canvas } }) => {
  const [{ segment, device }] = await Promise.all([loadOnGpu(), init()]);
  const prep = await GpuPreprocessor.create(spec, { device });
  const overlay = await GpuOverlay.create(canvas, { device });
  for await (const frame of liveFrames(frames)) {
    const input = await prep.run(frame);
    const matte = await segment(input);
    await overlay.draw(input.mapping, { buffer: matte.gpuBuffer, dims: matte.dims }, { frame });
    matte.dispose();
  }
};
