export { GpuPreprocessor, type GpuBatch, type GpuResult } from '../webgpu/preprocessor.js';
