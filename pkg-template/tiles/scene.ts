import { checkInteger, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { checkLength, checkList } from '../runtime/lists.js';
import type { Raster } from './raster.js';

/** Rasters of one size over the same ground. The bands of several images are concatenated; a mask has one. */
export interface Scene {
  image: Raster | readonly Raster[];
  mask?: Raster;
}

/** @internal A raster's part in a tile, as `Cut` in `src/tile/cut.rs` takes it. */
export interface Layer {
  /** What errors call the result of a read. */
  name: string;
  source: Raster;
  bands: number;
  picks: Uint32Array;
}

/** @internal */
export interface CheckedScene {
  size: Size;
  /** Only the rasters that a band is picked from. There is at least one. */
  image: Layer[];
  mask?: Layer;
}

/** @internal Checks a scene, and shares the picked bands out among its rasters. */
export function checkScene(name: string, scene: Scene, picked?: readonly number[]): CheckedScene {
  if (!isObject(scene as unknown)) throw mustBe(name, 'an object with an image', scene);
  const { image, mask } = scene;
  let size: Size | undefined;

  const aligned = (path: string, source: Raster) => {
    const [bands, height, width] = call((core) => core.rasterShape(path, source, false, undefined));
    if (typeof source.read !== 'function') throw mustBe(`${path}.read`, 'a function', source.read);
    size ??= { width, height };
    if (width !== size.width || height !== size.height) {
      const message = `${path} must be ${size.width}x${size.height} like its image, but is ${width}x${height}`;
      throw new TensorprepError('invalid-argument', message);
    }
    return { name: `${path}.read()`, source, bands };
  };

  if (Array.isArray(image)) checkList(`${name}.image`, image, 1);
  const rasters = Array.isArray(image)
    ? Array.from(image, (raster, index) => aligned(`${name}.image[${index}]`, raster))
    : [aligned(`${name}.image`, image as Raster)];
  const total = rasters.reduce((sum, { bands }) => sum + bands, 0);
  const picks = pick(`${name}.image's list of bands`, total, picked);
  let first = 0;
  const layers = rasters.flatMap((raster) => {
    // The bands of earlier rasters wrap round, and so are out of range like those of later ones.
    const own = picks.map((band) => band - first);
    first += raster.bands;
    return own.some((band) => band < raster.bands) ? [{ ...raster, picks: own }] : [];
  });

  const labels = mask === undefined ? undefined : { ...aligned(`${name}.mask`, mask), picks: Uint32Array.of(0) };
  if (labels && labels.bands !== 1) throw mustBe(`${name}.mask.bands`, '1', labels.bands);
  return { size: size!, image: layers, mask: labels };
}

/** The most bands in a scene, as for one raster in `src/limits.rs`. */
const MAX_BANDS = 65_536;

function pick(name: string, total: number, picked?: readonly number[]): Uint32Array {
  checkLength(name, total, MAX_BANDS);
  if (picked === undefined) return new Uint32Array(total).map((_, band) => band);
  checkList('options.bands', picked, 1, MAX_BANDS);
  return Uint32Array.from(picked, (band, index) => checkInteger(`options.bands[${index}]`, band, 0, total - 1));
}
