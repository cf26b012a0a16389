export { ClipBuffer, type ClipBufferOptions } from './buffer.js';
export type { Clip } from '../sources/clip.js';
export type { ClipOperation, ClipOptions, ClipParams, VideoTransformOptions } from './types.js';
export { VideoTransform } from './transform.js';
