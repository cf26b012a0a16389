export { TensorprepError, type ErrorCode } from '../runtime/error.js';
export { memoryBytes } from '../runtime/loader.js';
export type { Tensor, TensorResult } from '../runtime/tensor.js';
export type { Samples, SoundSource } from '../sources/sound.js';
export { fromHuggingFace } from '../audio/hugging-face.js';
export { AudioPreprocessor, type AudioFeatures, type AudioStream } from '../audio/preprocessor.js';
export { presets } from '../audio/presets.js';
export { fromExport, verify } from '../audio/python-export.js';
export type { AudioSpec, DecibelOptions, FbankOptions, MelOptions } from '../audio/spec.js';
