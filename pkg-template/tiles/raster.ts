import { call } from '../runtime/core.js';
import { copyRect, type Rect, type Size } from '../runtime/geometry.js';
import { allocate, borrow, bytesOf, type TensorLike } from '../runtime/tensor.js';
import type { Georeference } from './georeference.js';
import { givesNewArrays } from './reads.js';

/** Pixels that are read a window at a time. */
export interface Raster extends Size {
  bands: number;
  /** Used only by a dataset's `checkGeoreferencing`. */
  georeference?: Georeference;
  /** Gives `[bands, height, width]` for a window, which is always inside the raster. It may reuse an array. */
  read(window: Rect): Promise<TensorLike>;
}

/** A raster over a tensor of `[C, H, W]` or `[H, W]`. The tensor is not copied, and reads keep its type. */
export function rasterFromTensor(tensor: TensorLike): Raster {
  const { header, bytes } = borrow('tensor', tensor);
  const [bands, height, width] = call((core) => core.checkDims('tensor', header, bytes, true));
  const shape = { width, height, bands };
  return {
    ...shape,
    read: givesNewArrays(async (window) => {
      const rect = checkRead(shape, window);
      // The array may have been transferred since.
      call((core) => core.checkDims('tensor', header, bytes, true));
      const result = allocate(header.type, [bands, rect.height, rect.width]);
      const [into, element] = [bytesOf(result.data), result.data.BYTES_PER_ELEMENT];
      const length = rect.width * element;
      for (let band = 0; band < bands; band++) {
        for (let row = 0; row < rect.height; row++) {
          const start = ((band * height + rect.y + row) * width + rect.x) * element;
          into.set(bytes.subarray(start, start + length), (band * rect.height + row) * length);
        }
      }
      return result;
    }),
  };
}

/** @internal A copy of a window that lies inside the raster. */
export function checkRead(raster: Omit<Raster, 'read'>, window: Rect): Rect {
  const rect = copyRect(window);
  call((core) => core.rasterShape('raster', raster, true, rect));
  return rect;
}
