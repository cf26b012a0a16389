export { attach } from './attach.js';
export { HuggingFaceProcessor, type ProcessorOptions, type ProcessorResult, type VideoOptions } from './processor.js';
