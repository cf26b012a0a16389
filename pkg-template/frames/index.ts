export type { Matrix, Pixels, Source, YuvOptions } from '../sources/types.js';
export { pixelMask, toSource, type Mapping, type ToSourceOptions } from './mapping.js';
export { Preprocessor, type RunOptions } from './preprocessor.js';
export { toImageData } from './preview.js';
export type { Convention, Crop, Normalize, OutputType, Pad, Sizing, Spec } from './spec.js';
