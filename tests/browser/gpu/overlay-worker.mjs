// Draws on the canvas that it is sent, after only the `init` of `tensorprep/frames`. A worker has no import map.
import { init } from '../../../pkg/frames.js';
import { GpuOverlay } from '../../../pkg/webgpu/index.js';
import { upload } from '../../support/gpu-memory.mjs';
import { newDevice, readCanvas } from './device.mjs';

onmessage = async ({ data: { canvas, mapping, tensor, options } }) => {
  try {
    await init();
    const device = await newDevice();
    await (await GpuOverlay.create(canvas, { device })).draw(mapping, upload(device, tensor), options);
    postMessage({ rgba: readCanvas(canvas) });
  } catch (error) {
    postMessage({ error: `${error}` });
  }
};
