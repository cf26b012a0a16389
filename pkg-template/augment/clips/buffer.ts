import { Planner } from '../../frames/planner.js';
import type { OutputType, Spec } from '../../frames/spec.js';
import type { ClipRing, RingState } from '../../generated/core.js';
import { checkOptions } from '../../runtime/arguments.js';
import { coreWasm } from '../../runtime/core.js';
import { Resource } from '../../runtime/resource.js';
import { Destination, allocate, bytesOf, viewAs, type OutArray, type TensorResult } from '../../runtime/tensor.js';
import { checkPictureOptions } from '../../sources/capture.js';
import type { Source, YuvOptions } from '../../sources/types.js';

/**
 * The shape of a live clip.
 *
 * @example
 * ```ts
 * const options: ClipBufferOptions = { frames: 8, layout: 'ntchw' };
 * const buffer = new ClipBuffer({}, options);
 * await buffer.push({ data: new Uint8Array(64 * 48 * 4), width: 64, height: 48 });
 * console.log(buffer.tensor().dims); // [1, 8, 3, 48, 64]
 * ```
 */
export interface ClipBufferOptions {
  /** How many frames to keep. */
  frames: number;
  /** The order of the axes: channels before time, or after it. Default `'ncthw'`. */
  layout?: 'ncthw' | 'ntchw';
}

/** The frames of a ring buffer, by slot, and Rust's record of their order. `ClipRing` in the crate has the logic. */
interface RingStorage {
  slots: Uint8Array[];
  state?: RingState;
}

/**
 * The last frames of a live stream, each preprocessed once. The spec's own `layout` must be `'nchw'`.
 *
 * @example
 * ```ts browser
 * const buffer = new ClipBuffer(presets.vjepa2, { frames: 16 });
 * // Do this for each new frame.
 * await buffer.push(video);
 * console.log(buffer.tensor().dims); // [1, 3, 16, 256, 256]
 * ```
 */
export class ClipBuffer<T extends OutputType = 'float32'> extends Resource {
  readonly #planner: Planner<T>;
  readonly #ring: ClipRing;
  /** `clear` replaces this object, so pushes that were still pending end up in the old one. */
  #storage: RingStorage = { slots: [] };

  constructor(spec: Spec<T>, options: ClipBufferOptions) {
    super('ClipBuffer');
    this.#planner = new Planner(spec);
    const { frames, layout } = checkOptions(options, ['frames', 'layout']);
    this.#ring = coreWasm.call((core) => core.clipRingNew(this.#planner.layout, frames, layout));
  }

  /**
   * Whether it holds `frames` frames, so that `tensor` repeats none.
   *
   * @example
   * ```ts
   * const [buffer, frame] = [new ClipBuffer({}, { frames: 2 }), { data: new Uint8Array(4), width: 1, height: 1 }];
   * await buffer.push(frame);
   * console.log(buffer.full); // false
   * await buffer.push(frame);
   * console.log(buffer.full); // true
   * ```
   */
  get full(): boolean {
    return coreWasm.call((core) => core.clipRingIsFull(this.#ring, this.#storage.state));
  }

  /**
   * Adds a frame, and drops the oldest if it was full.
   *
   * @example
   * ```ts
   * const buffer = new ClipBuffer({ color: 'gray' }, { frames: 2 });
   * for (const level of [1, 2, 3]) await buffer.push({ data: Uint8Array.of(level), width: 1, height: 1, channels: 1 });
   * console.log(buffer.tensor().data); // 2, 3
   * ```
   */
  async push(source: Source, options?: YuvOptions): Promise<void> {
    this.checkLive();
    const [storage, yuv] = [this.#storage, checkPictureOptions(options, [])];
    return this.#planner.withPicture(source, yuv, async (picture) => {
      const [{ type }, { dims }] = [this.#planner, this.#planner.info(picture, {})];
      const { slot, state } = coreWasm.call((core) => core.clipRingPush(this.#ring, storage.state, dims, type));
      const bytes = storage.slots[slot] ?? bytesOf(allocate(type, dims).data);
      await this.#planner.fill(picture, {}, { type, data: viewAs(type, bytes), dims });
      [storage.slots[slot], storage.state] = [bytes, state];
    });
  }

  /**
   * The clip, oldest frame first. Until it is full, the frames so far repeat cyclically.
   *
   * @example
   * ```ts
   * const buffer = new ClipBuffer({ color: 'gray' }, { frames: 5 });
   * for (const level of [1, 2]) await buffer.push({ data: Uint8Array.of(level), width: 1, height: 1, channels: 1 });
   * console.log(buffer.tensor().data); // 1, 2, 1, 2, 1
   * ```
   */
  tensor(options?: { out?: OutArray<T> }): TensorResult<T> {
    this.checkLive();
    const { out } = checkOptions(options, ['out']);
    const [{ type }, { state, slots }] = [this.#planner, this.#storage];
    const clip = new Destination(type, out);
    coreWasm.call((core) => core.clipRingTensor(this.#ring, state, slots, type, clip.allocate));
    return clip.result;
  }

  /**
   * Forgets all frames, those of pending pushes too.
   *
   * @example
   * ```ts
   * const buffer = new ClipBuffer({}, { frames: 1 });
   * await buffer.push({ data: new Uint8Array(4), width: 1, height: 1 });
   * buffer.clear();
   * console.log(buffer.full); // false
   * ```
   */
  clear(): void {
    this.checkLive();
    this.#storage = { slots: [] };
  }

  override dispose(): void {
    super.dispose();
    this.#storage = { slots: [] };
  }
}
