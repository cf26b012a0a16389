import { enclosingSignal, settledOrAborted } from '../runtime/abort.js';
import { checkFlag, checkFunction, checkInteger, checkOptions, fieldsOf, isObject } from '../runtime/arguments.js';
import { call } from '../runtime/core.js';
import { mustBe } from '../runtime/error.js';
import type { Rect } from '../runtime/geometry.js';
import { checkList } from '../runtime/lists.js';
import { Queue } from '../runtime/queue.js';
import { allocate, bytesOf, type Borrowed, type TensorResult } from '../runtime/tensor.js';
import { readWindow, watchTogether } from './reads.js';
import { checkScene, type CheckedScene, type Scene, type Stack } from './scene.js';

/** One window of a scene: an image of `[C, h, w]`, and a mask of `[1, h, w]` if the scene has one. */
export interface TileSample {
  image: TensorResult;
  mask?: TensorResult;
  window: Rect & { raster?: number };
}

/** What happens to the pixels of a window, in this order. */
export interface TileOptions<T = TileSample> {
  /** Refuses a scene whose rasters, by their `georeference`, do not cover the same ground. Default false. */
  checkGeoreferencing?: boolean;
  /** The bands to keep, counted from 0 across a scene's images. Default: all. */
  bands?: readonly number[];
  /** Multiplies the image, and not the mask. Default 1. */
  scale?: number;
  /** Fills the image where the window overhangs, after scaling. Default 0. */
  imageValue?: number;
  /** The same for the mask. Default 0. */
  maskValue?: number;
  /** Makes the result from the sample. Calls come in the order of the calls to `get`, however the reads finish. */
  transform?: (sample: TileSample) => T | Promise<T>;
}

/** Float32 tiles from windows of large rasters, each read when it is asked for. */
export class TileDataset<T = TileSample> {
  readonly #scenes: CheckedScene[];
  readonly #windows: TileSample['window'][];
  readonly #values: { scale: number; imageValue: number; maskValue: number };
  readonly #transform: TileOptions<T>['transform'];
  readonly #queue = new Queue();

  /** A window's `raster` is the index of its scene, by default 0. */
  constructor(scenes: readonly Scene[], windows: readonly (Rect & { raster?: number })[], options?: TileOptions<T>) {
    const known = checkOptions(options, [
      'bands',
      'scale',
      'imageValue',
      'maskValue',
      'transform',
      'checkGeoreferencing',
    ]);
    const { bands, scale = 1, imageValue = 0, maskValue = 0, transform, checkGeoreferencing = false } = known;
    if (transform !== undefined) checkFunction('options.transform', transform);
    checkFlag('options.checkGeoreferencing', checkGeoreferencing);
    if (!Number.isFinite(scale)) throw mustBe('options.scale', 'a finite number', scale);
    this.#transform = transform;
    this.#values = { scale, imageValue, maskValue };
    call((core) => core.checkTileOptions(this.#values));
    checkList('scenes', scenes, 1);
    checkList('windows', windows, 0);
    this.#scenes = Array.from(scenes, (scene, index) =>
      checkScene(`scenes[${index}]`, scene, bands, checkGeoreferencing),
    );
    const layers = this.#scenes.flatMap(({ image, mask }) => [...image.layers, ...(mask?.layers ?? [])]);
    watchTogether(layers.map(({ source }) => source));
    this.#windows = Array.from(windows, (window, index) => this.#checkWindow(`windows[${index}]`, window));
  }

  /** The number of windows. */
  get length(): number {
    return this.#windows.length;
  }

  /** Reads one window. The result always has the window's size. */
  async get(index: number): Promise<T> {
    const signal = enclosingSignal();
    const sample = this.#sample(checkInteger('index', index, 0, this.length - 1), signal);
    const transform = this.#transform;
    if (!transform) return sample as Promise<T>;
    // A sample whose loader was aborted gives up its turn, since its read may never end.
    const ready = settledOrAborted(signal, sample);
    // The queue waits for the call and not for its result, so a transform may itself call `get`.
    const [result] = await this.#queue.add(() => ready.then(() => [sample.then(transform)]));
    return result;
  }

  /** A call into the wasm for each of a million windows would take seconds, so only unusual ones go there at once. */
  #checkWindow(name: string, window: TileSample['window']): TileSample['window'] {
    if (!isObject(window)) throw mustBe(name, 'an object', window);
    const fields = fieldsOf(window);
    const { x, y, width, height, raster = 0 } = fields;
    const { size } = this.#scenes[checkInteger(`${name}.raster`, raster, 0, this.#scenes.length - 1)];
    const fits = (value: number, min: number, end: number) => Number.isInteger(value) && value >= min && value < end;
    const isUsual = fits(x, 0, size.width) && fits(y, 0, size.height) && fits(width, 1, 4096) && fits(height, 1, 4096);
    if (!isUsual) call((core) => core.clip(name, { x, y, width, height }, size.width, size.height));
    return fields;
  }

  async #sample(index: number, signal?: AbortSignal): Promise<TileSample> {
    const window = this.#windows[index];
    const scene = this.#scenes[window.raster ?? 0];
    const clipped = call((core) => core.clip('window', window, scene.size.width, scene.size.height));
    const { scale, imageValue, maskValue } = this.#values;
    const [image, mask] = await Promise.all([
      readTile(scene.image, clipped, scale, imageValue, signal),
      scene.mask && readTile(scene.mask, clipped, 1, maskValue, signal),
    ]);
    return { image, ...(mask && { mask }), window: { ...window } };
  }
}

/** Reads all layers at once, and converts each as it arrives. */
async function readTile(
  { channels, layers }: Stack,
  clipped: Int32Array,
  scale: number,
  fill: number,
  signal?: AbortSignal,
): Promise<TensorResult> {
  const [x, y, width, height, tileWidth, tileHeight] = clipped;
  const tile = allocate('float32', [channels, tileHeight, tileWidth]);
  const reads = layers.map(({ path, source, bands, picks }) => {
    const name = `${path}.read()`;
    const take = ({ header, bytes }: Borrowed) =>
      call((core) =>
        core.cut(name, header, bytes, clipped, bands, Uint32Array.from(picks), scale, fill, bytesOf(tile.data)),
      );
    return readWindow({ name, source, window: { x, y, width, height }, signal, take });
  });
  await Promise.all(reads);
  return tile;
}
