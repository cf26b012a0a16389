export { ClipBuffer, type ClipBufferOptions } from './clips/buffer.js';
export type { ClipOperation, ClipOptions, ClipParams, VideoTransformOptions } from './clips/types.js';
export { VideoTransform } from './clips/transform.js';
export { SampleTransform } from './samples/transform.js';
export type { LabelledImage, SampleKey, SampleOptions, SampleParams, Transformed } from './samples/types.js';
