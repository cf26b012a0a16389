export type { Clip } from '../sources/clip.js';
export type { LazyClip } from '../sources/lazy-clip.js';
export type { FileSource, Matrix, Pixels, Source, YuvOptions } from '../sources/types.js';
export { decodeImage } from './decode-image.js';
export { Preprocessor, type RunOptions } from './preprocessor.js';
export { toImageData } from './preview.js';
export { similarityTransform, type Region, type RegionOptions } from './regions.js';
export type { Convention, Crop, Gray, Normalize, OutputType, Pad, Sizing, Snap, Spec } from './spec.js';
