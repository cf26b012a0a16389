export { memoryBytes } from '../runtime/core.js';
export { TensorprepError, type ErrorCode } from '../runtime/error.js';
export type { Tensor, TensorResult } from '../runtime/tensor.js';
export type { Samples, SoundSource } from '../sources/sound.js';
export { fromHuggingFace } from './hugging-face.js';
export { AudioPreprocessor, type AudioFeatures, type AudioStream } from './preprocessor.js';
export { presets } from './presets.js';
export { fromExport, verify } from './python-export.js';
export type { AudioSpec, DecibelOptions, FbankOptions, MelOptions } from './spec.js';
