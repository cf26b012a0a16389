export { attach } from '../transformers/attach.js';
export {
  HuggingFaceProcessor,
  type ProcessorOptions,
  type ProcessorResult,
  type VideoOptions,
} from '../transformers/processor.js';
