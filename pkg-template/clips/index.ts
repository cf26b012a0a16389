export { ClipBuffer, type ClipBufferOptions } from './buffer.js';
export type { ClipOperation, ClipOptions, ClipParams, VideoTransformOptions } from './types.js';
export { VideoTransform } from './transform.js';
