export { GpuPreprocessor, type GpuResult } from './preprocessor.js';
