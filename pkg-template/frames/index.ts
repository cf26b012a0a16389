export type { Clip } from '../sources/clip.js';
export type { LazyClip } from '../sources/lazy-clip.js';
export type { Matrix, Pixels, Source, YuvOptions } from '../sources/types.js';
export { fromSource, pixelMask, toSource, type Mapping, type ToSourceOptions } from './mapping.js';
export {
  interpolate,
  mapFromSource,
  mapToSource,
  type InterpolateOptions,
  type MapFromSourceOptions,
  type MapToSourceOptions,
  type TensorFilter,
} from './maps.js';
export { Preprocessor, type RunOptions } from './preprocessor.js';
export { toImageData } from './preview.js';
export { similarityTransform, type Region, type RegionOptions } from './regions.js';
export type { Convention, Crop, Gray, Normalize, OutputType, Pad, Sizing, Snap, Spec } from './spec.js';
