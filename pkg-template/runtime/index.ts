export { memoryBytes, type WasmSource } from './core.js';
export { TensorprepError, type ErrorCode } from './error.js';
export type { Rect, Size } from './geometry.js';
export type { ArrayOf, DType, Tensor, TensorLike, TensorOf } from './tensor.js';
