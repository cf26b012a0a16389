import { checkInteger, isObject } from '../runtime/arguments.js';
import { TensorprepError, mustBe } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import * as limits from '../runtime/limits.js';
import { checkLength, checkList } from '../runtime/lists.js';
import { checkSameGround } from './georeference.js';
import { checkRaster, type CheckedRaster } from './reads.js';
import type { Raster } from './types.js';

/**
 * Rasters of one size over the same ground. The bands of several images are concatenated; a mask has one.
 *
 * @example
 * ```ts
 * const band = (value: number) => rasterFromTensor({ data: Uint16Array.of(value), dims: [1, 1] });
 * const scene: Scene = { image: [band(300), band(4000)], mask: band(1) };
 * const { image, mask } = await new TileDataset([scene], [{ x: 0, y: 0, width: 1, height: 1 }]).get(0);
 * console.log(image.data, mask?.data); // 300, 4000, 1
 * ```
 */
export interface Scene {
  /** One raster, or several whose bands are concatenated in order. */
  image: Raster | readonly Raster[];
  /** The labels, in one band. */
  mask?: Raster;
}

/** @internal One raster of a scene, and the channels of a tile that it fills. */
export interface Layer extends CheckedRaster {
  /** Each band of this raster that is used, and the channel of the tile that it becomes. */
  picks: { band: number; channel: number }[];
  /** If only some bands are used: those in ascending order, and `picks` renumbered for a read of only those. */
  subset?: { bands: number[]; picks: Layer['picks'] };
}

/** @internal The rasters whose bands are concatenated into one tensor. */
export interface Stack {
  channels: number;
  /** Only the rasters that a band is picked from. There is at least one. */
  layers: Layer[];
}

/** @internal */
export interface CheckedScene {
  size: Size;
  image: Stack;
  mask?: Stack;
}

/** @internal Checks a scene, and finds the raster of each picked band. */
export function checkScene(
  name: string,
  scene: Scene,
  picked: readonly number[] | undefined,
  checkGeoreferencing: boolean | undefined,
): CheckedScene {
  if (!isObject(scene as unknown)) throw mustBe(name, 'an object with an image', scene);
  const { image, mask } = scene;
  let size: Size | undefined;

  const checkLayer = (path: string, source: Raster): Layer => {
    const raster = checkRaster(path, source);
    const { width, height } = raster;
    size ??= { width, height };
    if (width !== size.width || height !== size.height) {
      const message = `${path} must be ${size.width}x${size.height} like its image, but is ${width}x${height}; see resampleRaster`;
      throw new TensorprepError('invalid-argument', message);
    }
    return { ...raster, picks: [] };
  };

  if (Array.isArray(image)) checkList(`${name}.image`, image, 1);
  const images = Array.isArray(image)
    ? Array.from(image, (raster, index) => checkLayer(`${name}.image[${index}]`, raster))
    : [checkLayer(`${name}.image`, image as Raster)];
  const imageStack = selectBands(`${name}.image`, images, picked);
  const masks = mask === undefined ? [] : [checkLayer(`${name}.mask`, mask)];
  if (mask && masks[0].bands !== 1) throw mustBe(`${name}.mask.bands`, '1', masks[0].bands);
  if (checkGeoreferencing !== false) checkSameGround([...images, ...masks], size!, checkGeoreferencing === true);
  return { size: size!, image: imageStack, mask: mask && selectBands(`${name}.mask`, masks) };
}

/** Fills in the layers' `picks`. `picked` counts bands across all of them. */
function selectBands(name: string, layers: Layer[], picked?: readonly number[]): Stack {
  const total = layers.reduce((sum, { bands }) => sum + bands, 0);
  checkLength(`${name}'s list of bands`, total, limits.BANDS);
  if (picked !== undefined) checkList('options.bands', picked, 1, limits.BANDS);
  const all = layers.flatMap((layer) => Array.from({ length: layer.bands }, (_, band) => ({ layer, band })));
  const chosen = picked
    ? Array.from(picked, (band, i) => all[checkInteger(`options.bands[${i}]`, band, 0, total - 1)])
    : all;
  chosen.forEach(({ layer, band }, channel) => layer.picks.push({ band, channel }));
  return { channels: chosen.length, layers: layers.filter(({ picks }) => picks.length > 0).map(withSubset) };
}

/** Adds `subset` to a layer that needs only some of its bands. */
function withSubset(layer: Layer): Layer {
  const bands = [...new Set(layer.picks.map(({ band }) => band))].sort((a, b) => a - b);
  if (bands.length === layer.bands) return layer;
  const positions = new Map(bands.map((band, position) => [band, position]));
  const picks = layer.picks.map(({ band, channel }) => ({ band: positions.get(band)!, channel }));
  return { ...layer, subset: { bands, picks } };
}
