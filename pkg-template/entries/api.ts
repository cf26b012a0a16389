// All that `tensorprep` and `tensorprep/slim` share.
export * from '../runtime/index.js';
export * from '../frames/index.js';
export * from '../live/frames.js';
export * from '../outputs/index.js';
export {
  decodeDetr,
  decodeYolo,
  instanceMasks,
  nms,
  type Detections,
  type DetrOptions,
  type NmsOptions,
  type YoloOptions,
} from '../outputs/detections.js';
export {
  findShapes,
  maskToImageData,
  type MaskImageOptions,
  type Shape,
  type ShapeOptions,
} from '../outputs/shapes.js';
export * from '../configs/index.js';
export * from '../scaling/index.js';
export * from '../augment/index.js';
export * from '../tiles/index.js';
export * from '../batches/index.js';
