import type { Cut, TileValues } from '../generated/core.js';
import { enclosingSignal, settledOrAborted } from '../runtime/abort.js';
import { checkFlag, checkFunction, checkInteger, checkOptions, fieldsOf, isObject } from '../runtime/arguments.js';
import { coreWasm } from '../runtime/core.js';
import type { Rect } from '../runtime/geometry.js';
import { checkList } from '../runtime/lists.js';
import { Queue } from '../runtime/queue.js';
import { allocate, bytesOf, type DType, type TensorResult } from '../runtime/tensor.js';
import { readWindow, sharedQueue } from './reads.js';
import { checkScene, type CheckedScene, type Scene, type Stack } from './scene.js';

/**
 * One window of a scene: an image of `[C, h, w]`, and a mask of `[1, h, w]` if the scene has one.
 *
 * @example
 * ```ts
 * const image = rasterFromTensor({ data: new Uint8Array(3 * 4 * 8), dims: [3, 4, 8] });
 * const sample: TileSample = await new TileDataset([{ image }], gridWindows(image, { size: 4 })).get(1);
 * console.log(sample.image.dims, sample.window.x, sample.mask); // [3, 4, 4], 4, undefined
 * ```
 */
export interface TileSample<Mask extends DType = 'float32'> {
  /** The pixels, as `[C, h, w]`. */
  image: TensorResult;
  /** The labels, as `[1, h, w]`, if the scene has a mask. */
  mask?: TensorResult<Mask>;
  /** The window that was read. `raster` is the index of its scene. */
  window: Rect & { raster?: number };
}

/**
 * What happens to the pixels of a window, in this order.
 *
 * @example
 * ```ts
 * const image = rasterFromTensor({ data: Uint8Array.of(10, 20, 30), dims: [3, 1, 1] });
 * const options: TileOptions = { bands: [2, 0], scale: 0.5 };
 * const tiles = new TileDataset([{ image }], gridWindows(image, { size: 1 }), options);
 * console.log((await tiles.get(0)).image.data); // 15, 5
 * ```
 */
export interface TileOptions<T = TileSample, Mask extends DType = 'float32'> {
  /**
   * By default a scene is refused if its rasters, by their `georeference`, lie over half a pixel apart. `true` allows
   * only a hundredth, and requires each to have one. `false` checks nothing. Different EPSG codes are refused by
   * default, and with `true` any different `crs`.
   */
  checkGeoreferencing?: boolean;
  /** The bands to keep, counted from 0 across a scene's images. Default: all. Others are not read. */
  bands?: readonly number[];
  /** Multiplies the image, and not the mask. Default 1. */
  scale?: number;
  /** The stored value of the image's missing pixels, which become `imageValue`. Default: each raster's own. */
  nodata?: number;
  /** Fills the image where the window overhangs and where it has `nodata`, after scaling. Default 0. */
  imageValue?: number;
  /** Fills the mask where the window overhangs. Default 0. */
  maskValue?: number;
  /** The mask's element type, which must hold each label. Default `'float32'`. */
  maskType?: Mask;
  /** Makes the result from the sample. Calls come in the order of the calls to `get`, however the reads finish. */
  transform?: (sample: TileSample<Mask>) => T | Promise<T>;
}

/** What a dataset gives: `T`, unless that was left as `TileSample` and the mask has another type. */
type Item<T, Mask extends DType> = Mask extends 'float32'
  ? T
  : [T, TileSample] extends [TileSample, T]
    ? TileSample<Mask>
    : T;

/**
 * Float32 tiles from windows of large rasters, each read when it is asked for.
 *
 * @example
 * ```ts
 * const image = rasterFromTensor({ data: new Uint8Array(3 * 64 * 64), dims: [3, 64, 64] });
 * const tiles = new TileDataset([{ image }], gridWindows(image, { size: 32 }), { scale: 1 / 255 });
 * for await (const batch of new DataLoader(tiles, { batchSize: 4 })) {
 *   console.log(batch.image.dims); // [4, 3, 32, 32]
 * }
 * ```
 */
export class TileDataset<T = TileSample, Mask extends DType = 'float32'> {
  readonly #scenes: CheckedScene[];
  readonly #windows: TileSample['window'][];
  readonly #values: TileValues;
  readonly #transform: TileOptions<T, Mask>['transform'];
  readonly #transforms = new Queue();

  /**
   * A window's `raster` is the index of its scene, by default 0. A window must start inside its scene, and may overhang
   * it.
   */
  constructor(
    scenes: readonly Scene[],
    windows: readonly (Rect & { raster?: number })[],
    options?: TileOptions<T, Mask>,
  ) {
    const known = checkOptions(options, [
      'bands',
      'scale',
      'nodata',
      'imageValue',
      'maskValue',
      'maskType',
      'transform',
      'checkGeoreferencing',
    ]);
    const { bands, transform, checkGeoreferencing } = known;
    if (transform !== undefined) checkFunction('options.transform', transform);
    if (checkGeoreferencing !== undefined) checkFlag('options.checkGeoreferencing', checkGeoreferencing);
    this.#transform = transform;
    this.#values = coreWasm.call((core) => core.tileValues(known));
    checkList('scenes', scenes, 1);
    checkList('windows', windows, 0);
    this.#scenes = Array.from(scenes, (scene, index) =>
      checkScene(`scenes[${index}]`, scene, bands, checkGeoreferencing),
    );
    this.#windows = Array.from(windows, (window) => (isObject(window) ? fieldsOf(window) : window));
    const sizes = this.#scenes.map(({ size }) => size);
    coreWasm.call((core) => core.checkWindows(this.#windows, asRecords(this.#windows), sizes));
  }

  /**
   * The number of windows.
   *
   * @example
   * ```ts
   * const image = rasterFromTensor({ data: new Uint8Array(64 * 96), dims: [64, 96] });
   * console.log(new TileDataset([{ image }], gridWindows(image, { size: 32 })).length); // 6
   * ```
   */
  get length(): number {
    return this.#windows.length;
  }

  /**
   * Reads one window. The result always has the window's size.
   *
   * A read that hangs holds up the `transform` of later calls, until the loader or the fit that asked for it is
   * aborted. For that abort to arrive through a dataset of your own, your `get` must call this one before its first
   * `await`.
   *
   * @example
   * ```ts
   * const image = rasterFromTensor({ data: Uint8Array.of(1, 2, 3), dims: [1, 3] });
   * // This window overhangs the raster by one pixel.
   * const tiles = new TileDataset([{ image }], [{ x: 1, y: 0, width: 3, height: 1 }], { imageValue: -1 });
   * console.log((await tiles.get(0)).image.data); // 2, 3, -1
   * ```
   */
  async get(index: number): Promise<Item<T, Mask>> {
    const signal = enclosingSignal();
    const sample = this.#sample(checkInteger('index', index, 0, this.length - 1), signal);
    const transform = this.#transform;
    if (!transform) return sample as Promise<Item<T, Mask>>;
    // A sample whose loader was aborted gives up its turn, since its read may never settle.
    const ready = settledOrAborted(signal, sample);
    // The queue waits for the call and not for its result, so a transform may itself call `get`.
    const [result] = await this.#transforms.add(() => ready.then(() => [sample.then(transform)]));
    return result as Promise<Item<T, Mask>>;
  }

  async #sample(index: number, signal?: AbortSignal): Promise<TileSample<Mask>> {
    const window = this.#windows[index];
    const scene = this.#scenes[window.raster ?? 0];
    const place = { window, raster: scene.size };
    const { scale, nodata, imageValue, maskValue, maskType } = this.#values;
    const [image, mask] = await Promise.all([
      readTile<'float32'>(scene.image, { ...place, scale, nodata, fill: imageValue }, signal),
      scene.mask && readTile<Mask>(scene.mask, { ...place, scale: 1, maskType, fill: maskValue }, signal),
    ]);
    return { image, ...(mask && { mask }), window: { ...window } };
  }
}

/** Requests all layers at once, and converts each as it arrives. */
async function readTile<Type extends DType>(
  { channels, layers }: Stack,
  cut: Omit<Cut, 'bands' | 'picks'>,
  signal?: AbortSignal,
): Promise<TensorResult<Type>> {
  const inside = coreWasm.call((core) => core.insideRaster(cut.window, cut.raster));
  const tile = allocate((cut.maskType ?? 'float32') as Type, [channels, cut.window.height, cut.window.width]);
  const context = { isMask: cut.maskType !== undefined, signal, queue: sharedQueue() };
  const reads = layers.map((layer) =>
    readWindow(layer, inside, { ...context, bands: layer.subset?.bands }, (pixels, isSubset) => {
      const { bands, picks } = isSubset ? { ...layer.subset!, bands: layer.subset!.bands.length } : layer;
      const nodata = cut.nodata ?? layer.nodata;
      coreWasm.call((core) => core.cutTile({ ...cut, bands, picks, nodata }, pixels, bytesOf(tile.data)));
    }),
  );
  await Promise.all(reads);
  return tile;
}

/** The five numbers of each window, for Rust to check. What is not a number becomes NaN. */
function asRecords(windows: TileSample['window'][]): Uint8Array {
  const { data } = allocate('float64', [windows.length, 5]);
  data.fill(NaN);
  windows.forEach((window, index) => {
    if (!isObject(window)) return;
    const { raster = 0, x, y, width, height } = window;
    let at = 5 * index;
    for (const value of [raster, x, y, width, height]) data[at++] = typeof value === 'number' ? value : NaN;
  });
  return bytesOf(data);
}
