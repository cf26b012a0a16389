export { BatchNorm2d, type BatchNormGradients, type BatchNormOptions } from './batch-norm.js';
export type { FitOptions } from './fitting.js';
export { denormalize, normalize, type NormalizeOptions } from './normalize.js';
export type { OutOptions } from './result.js';
export { Scaler } from './scaler.js';
export type { ScalerOptions, Statistics, StatisticsOptions } from './scaler-options.js';
export type { NestedNumbers, StateDict, StateDictOptions } from './state.js';
