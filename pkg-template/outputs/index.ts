// What `tensorprep/frames` has too. Detections and shapes need the full wasm, so `entries/api.ts` lists them.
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
