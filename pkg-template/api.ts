// All that `tensorprep` and `tensorprep/slim` share: one line for each section of the API.
export * from './runtime/index.js';
export * from './frames/index.js';
export * from './configs/index.js';
export * from './scaling/index.js';
export * from './clips/index.js';
export * from './tiles/index.js';
export * from './samples/index.js';
export * from './batches/index.js';
