// All that `tensorprep` and `tensorprep/slim` share.
export * from '../runtime/index.js';
export * from '../frames/index.js';
export * from '../outputs/index.js';
export * from '../configs/index.js';
export * from '../scaling/index.js';
export * from '../augment/index.js';
export * from '../tiles/index.js';
export * from '../batches/index.js';
