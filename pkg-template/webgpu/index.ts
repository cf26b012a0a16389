export { GpuPreprocessor, type GpuBatch, type GpuResult } from './preprocessor.js';
