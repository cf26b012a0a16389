export { GpuOverlay, type GpuOutput, type OverlayOptions } from '../webgpu/overlay.js';
export { GpuPreprocessor, type GpuBatch, type GpuResult } from '../webgpu/preprocessor.js';
