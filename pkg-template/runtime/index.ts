export { TensorprepError, type ErrorCode } from './error.js';
export type { Rect, Size } from './geometry.js';
export { memoryBytes, type WasmSource } from './loader.js';
export type { ArrayOf, DType, OutArray, ResultArray, Tensor, TensorLike, TensorOf, TensorResult } from './tensor.js';
