export { SampleTransform } from './transform.js';
export type { LabelledImage, SampleKey, SampleOptions, SampleParams, Transformed } from './types.js';
