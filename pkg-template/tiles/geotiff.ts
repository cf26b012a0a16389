import { isObject } from '../runtime/arguments.js';
import { TensorprepError, causedBy, describe, mustBe } from '../runtime/error.js';
import { allocate, bytesOf, typeOf } from '../runtime/tensor.js';
import { checkRead, type Raster } from './raster.js';

/** What `rasterFromGeoTiff` needs of a geotiff.js image. */
export interface GeoTiffImage {
  getWidth(): number;
  getHeight(): number;
  getSamplesPerPixel(): number;
  readRasters(options: { window: number[] }): Promise<ArrayLike<unknown>>;
}

const METHODS = ['getWidth', 'getHeight', 'getSamplesPerPixel', 'readRasters'] as const;

/** A raster over a geotiff.js image. Each read decodes only the tiles or strips that its window touches. */
export function rasterFromGeoTiff(image: GeoTiffImage): Raster {
  if (!isObject(image) || METHODS.some((method) => typeof image[method] !== 'function')) {
    throw mustBe('image', 'a geotiff.js image, as `await tiff.getImage()` gives', image);
  }
  const shape = { width: image.getWidth(), height: image.getHeight(), bands: image.getSamplesPerPixel() };
  return {
    ...shape,
    async read(window) {
      const { x, y, width, height } = checkRead(shape, window);
      let planes: ArrayLike<unknown>;
      try {
        planes = await image.readRasters({ window: [x, y, x + width, y + height] });
      } catch (cause) {
        throw causedBy(cause, 'decode', `the GeoTIFF could not be read for ${width}x${height} at (${x}, ${y})`);
      }
      const type = typeOf(planes?.[0]) ?? 'uint8';
      const result = allocate(type, [shape.bands, height, width]);
      const into = bytesOf(result.data);
      const length = into.length / shape.bands;
      for (let band = 0; band < shape.bands; band++) {
        const plane = planes?.[band] as ArrayBufferView;
        if (typeOf(plane) !== type || plane.byteLength !== length) {
          const rule = `${width * height} values of ${type}, as all bands must have one type`;
          throw new TensorprepError('unsupported', `band ${band} must read as ${rule}, but is ${describe(plane)}`);
        }
        into.set(bytesOf(plane), band * length);
      }
      return result;
    },
  };
}
