import type { Rect, Size } from '../runtime/geometry.js';
import type { TensorLike } from '../runtime/tensor.js';
import type { Georeference } from './georeference.js';

/** Pixels that are read a window at a time. */
export interface Raster extends Size {
  bands: number;
  /** Used only by a dataset's `checkGeoreferencing`. */
  georeference?: Georeference;
  /** Gives `[bands, height, width]` for a window, which is always inside the raster. It may reuse an array. */
  read(window: Rect): Promise<TensorLike>;
}
