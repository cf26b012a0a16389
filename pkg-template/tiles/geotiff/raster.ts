import { checkFlag, checkOptions, isObject } from '../../runtime/arguments.js';
import { TensorprepError, causedBy, describe, mustBe } from '../../runtime/error.js';
import type { Rect } from '../../runtime/geometry.js';
import { allocate, bytesOf, typeOf, type DType, type TensorResult } from '../../runtime/tensor.js';
import { checkRead } from '../raster.js';
import { builtInRaster } from '../reads.js';
import type { Raster } from '../types.js';
import { BlockCache } from './block-cache.js';
import { readGeoreference } from './georeference.js';
import { checkNoNaNLost, withBlockSizeCheck } from './decoded.js';
import { checkStorage, compressionHint } from './refusals.js';
import { findHoles, valueOfHoles } from './sparse.js';
import { LERC, Tags, YCBCR, type TaggedImage } from './tags.js';

/**
 * An image of geotiff.js 2.1 or 3.0. Any other object with these methods is read as it is, with no tags to check.
 *
 * @example
 * ```ts
 * import { fromArrayBuffer, writeArrayBuffer } from 'geotiff';
 *
 * const tiff = await fromArrayBuffer(writeArrayBuffer(Uint8Array.of(1, 2, 3, 4, 5, 6), { width: 3, height: 2 }));
 * const image: GeoTiffImage = await tiff.getImage();
 * console.log(image.getWidth(), rasterFromGeoTiff(image).bands); // 3, 1
 * ```
 */
export interface GeoTiffImage {
  getWidth(): number;
  getHeight(): number;
  /** The number of bands. */
  getSamplesPerPixel(): number;
  /** Gives one typed array for each band, or for each of `samples`, in a `window` of `[left, top, right, bottom]`. */
  readRasters(options: { window: number[]; samples?: number[] }): Promise<ArrayLike<unknown>>;
}

/**
 * What a GeoTIFF's tags do not say.
 *
 * @example
 * ```ts
 * import { fromArrayBuffer, writeArrayBuffer } from 'geotiff';
 *
 * const tiff = await fromArrayBuffer(writeArrayBuffer(Float32Array.of(0, 1.5), { width: 2, height: 1 }));
 * const options: GeoTiffOptions = { assumeNoNaN: true };
 * const raster = rasterFromGeoTiff(await tiff.getImage(), options);
 * console.log((await raster.read({ x: 0, y: 0, width: 2, height: 1 })).data); // 0, 1.5
 * ```
 */
export interface GeoTiffOptions {
  /**
   * Promises that floats under LERC compression hold no NaN. geotiff.js reads such a NaN as 0, so without this a window
   * that holds a 0 is refused. Default false.
   */
  assumeNoNaN?: boolean;
}

/** An image that geotiff.js itself made, and not another object with its methods. */
interface LibraryImage extends GeoTiffImage, TaggedImage {
  readRGB(options: { window: number[]; interleave: true }): Promise<ArrayLike<number>>;
}

const METHODS = ['getWidth', 'getHeight', 'getSamplesPerPixel', 'readRasters'] as const;

/**
 * A raster over a geotiff.js image, with the values and the `nodata` that rasterio reads. Each read decodes only the
 * tiles or strips that its window touches. Throws `'unsupported'`, naming the cause, for a file that geotiff.js would
 * misread.
 *
 * YCbCr JPEG is read as RGB, and the blocks that a sparse file lacks are `nodata`, or else 0. Blocks that extend past a
 * window are kept for the next read: up to 256 MiB for all rasters together, beside those of the latest read.
 *
 * @example
 * ```ts
 * import { fromArrayBuffer, writeArrayBuffer } from 'geotiff';
 *
 * // For a real file, use geotiff.js's fromBlob or fromUrl.
 * const tiff = await fromArrayBuffer(writeArrayBuffer(Uint8Array.of(1, 2, 3, 4, 5, 6), { width: 3, height: 2 }));
 * const raster = rasterFromGeoTiff(await tiff.getImage());
 * console.log((await raster.read({ x: 1, y: 1, width: 2, height: 1 })).data); // 5, 6
 * ```
 */
export function rasterFromGeoTiff(image: GeoTiffImage, options?: GeoTiffOptions): Raster;
export function rasterFromGeoTiff(image: GeoTiffImage): Raster;
export function rasterFromGeoTiff(image: GeoTiffImage, options?: GeoTiffOptions): Raster {
  // `images.map(rasterFromGeoTiff)` passes an index.
  const { assumeNoNaN = false } = checkOptions(typeof options === 'number' ? undefined : options, ['assumeNoNaN']);
  checkFlag('options.assumeNoNaN', assumeNoNaN);
  if (!isObject(image) || METHODS.some((method) => typeof image[method] !== 'function')) {
    throw mustBe('image', 'a geotiff.js image, as `await tiff.getImage()` gives', image);
  }
  const shape = { width: image.getWidth(), height: image.getHeight(), bands: image.getSamplesPerPixel() };
  if (!isLibraryImage(image)) {
    return builtInRaster(shape, async (window, { bands }) => readBands(image, checkRead(shape, window), bands, ''));
  }

  const tags = new Tags(image);
  const [storage, nodata, georeference] = [tags.storage(shape.bands), tags.nodata(), readGeoreference(tags)];
  checkStorage(storage);
  const [isYCbCr, isLerc] = [storage.photometric === YCBCR, storage.compression === LERC];
  const blocks = new BlockCache(withBlockSizeCheck(image, storage));
  const fields = { ...shape, ...(nodata !== undefined && { nodata }), ...(georeference && { georeference }) };
  return builtInRaster(fields, async (given, { bands }) => {
    const window = checkRead(shape, given);
    const result = await blocks.read(window, (source) =>
      isYCbCr ? readRgb(source, window) : readBands(source, window, bands, compressionHint(storage)),
    );
    const holes = await findHoles(window, shape, tags, storage, isYCbCr ? undefined : bands);
    const fillHoles = (value: number) => holes.forEach((hole) => (result.data as Float32Array).fill(value, ...hole));
    if (isLerc && !assumeNoNaN) {
      // Missing blocks read as 0. Fill them first, so that the check does not take those zeros for lost NaNs.
      fillHoles(1);
      checkNoNaNLost(result.data, storage);
    }
    fillHoles(valueOfHoles(tags, storage));
    return result;
  });
}

function isLibraryImage(image: GeoTiffImage): image is LibraryImage {
  return 'fileDirectory' in image && 'getTileWidth' in image;
}

async function readBands(
  image: GeoTiffImage,
  window: Rect,
  samples: number[] | undefined,
  hint: string,
): Promise<TensorResult<DType>> {
  const { width, height } = window;
  const wanted = samples && { samples: [...samples] };
  const planes = await decode(window, hint, (corners) => image.readRasters({ window: corners, ...wanted }));
  // An image that is not geotiff.js's may know nothing of `samples`.
  const bands = samples && planes?.length === samples.length ? samples.length : image.getSamplesPerPixel();
  const type = typeOf(planes?.[0]) ?? 'uint8';
  const result = allocate(type, [bands, height, width]);
  const into = bytesOf(result.data);
  const length = into.length / bands;
  for (let band = 0; band < bands; band++) {
    const plane = planes?.[band] as ArrayBufferView;
    if (typeOf(plane) !== type || plane.byteLength !== length) {
      const rule = `${width * height} values of ${type}, as all bands must have one type`;
      throw new TensorprepError('unsupported', `band ${band} must read as ${rule}, but is ${describe(plane)}`);
    }
    into.set(bytesOf(plane), band * length);
  }
  return result;
}

/** Reads YCbCr as RGB. It asks for interleaved pixels, because geotiff.js 2 gives them in no other way. */
async function readRgb(image: LibraryImage, window: Rect): Promise<TensorResult<'uint8'>> {
  const pixels = await decode(window, '', (corners) => image.readRGB({ window: corners, interleave: true }));
  const [result, area] = [allocate('uint8', [3, window.height, window.width]), window.height * window.width];
  for (let band = 0; band < 3; band++) {
    for (let i = 0; i < area; i++) result.data[band * area + i] = pixels[3 * i + band];
  }
  return result;
}

/** Calls geotiff.js with the corners of a window, and turns its failure into a `'decode'` error. */
async function decode<T>(
  { x, y, width, height }: Rect,
  hint: string,
  read: (corners: number[]) => Promise<T>,
): Promise<T> {
  try {
    return await read([x, y, x + width, y + height]);
  } catch (cause) {
    if (cause instanceof TensorprepError) throw cause;
    throw causedBy(cause, 'decode', `the GeoTIFF could not be read for ${width}x${height} at (${x}, ${y})${hint}`);
  }
}
