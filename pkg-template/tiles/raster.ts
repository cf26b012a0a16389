import { coreWasm } from '../runtime/core.js';
import type { Rect } from '../runtime/geometry.js';
import { allocate, borrow, bytesOf, type TensorLike } from '../runtime/tensor.js';
import { builtInRaster } from './reads.js';
import type { Raster } from './types.js';

/**
 * A raster over a tensor of `[C, H, W]` or `[H, W]`. The tensor is not copied, and reads keep its type.
 *
 * @example
 * ```ts
 * const raster = rasterFromTensor({ data: Uint8Array.of(1, 2, 3, 4, 5, 6), dims: [2, 3] });
 * console.log((await raster.read({ x: 1, y: 0, width: 2, height: 2 })).data); // 2, 3, 5, 6
 * ```
 */
export function rasterFromTensor(tensor: TensorLike): Raster {
  const borrowed = borrow('tensor', tensor);
  const checkedShape = () => coreWasm.call((core) => core.tensorShape(borrowed));
  const [shape, { type, bytes }] = [checkedShape(), borrowed];
  const { width, height, bands } = shape;
  return builtInRaster(shape, async (window, { bands: needed }) => {
    // The shape is checked again, since the array may have been transferred.
    const rect = checkRead(checkedShape(), window);
    const count = needed?.length ?? bands;
    const result = allocate(type, [count, rect.height, rect.width]);
    const [into, elementBytes] = [bytesOf(result.data), result.data.BYTES_PER_ELEMENT];
    const rowBytes = rect.width * elementBytes;
    for (let plane = 0; plane < count; plane++) {
      const band = needed?.[plane] ?? plane;
      for (let row = 0; row < rect.height; row++) {
        const start = ((band * height + rect.y + row) * width + rect.x) * elementBytes;
        into.set(bytes.subarray(start, start + rowBytes), (plane * rect.height + row) * rowBytes);
      }
    }
    return result;
  });
}

/** @internal A copy of a window that lies inside the raster. */
export function checkRead(raster: Omit<Raster, 'read'>, window: Rect): Rect {
  return coreWasm.call((core) => core.checkRead(raster, window));
}
