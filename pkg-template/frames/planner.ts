// A plan is one spec compiled for one picture size and format. Plans live in wasm memory. They belong to one small LRU
// cache and not to the caller's objects, which is why those need no freeing.
import type { Patching, PlanInfo, Regions } from '../generated/frames.js';
import { framesWasm, type FramesCore } from '../runtime/core.js';
import { free } from '../runtime/loader.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Queue } from '../runtime/queue.js';
import { PlanCache } from '../runtime/plan-cache.js';
import { refuseExport } from '../runtime/export-file.js';
import { copySettings } from '../runtime/settings.js';
import { allocate, bytesOf, checkApart, type Tensor, type TensorResult } from '../runtime/tensor.js';
import { withCapture } from '../sources/capture.js';
import { PictureFile } from '../sources/file.js';
import { Staging, type Picture } from '../sources/picture.js';
import type { Source, YuvOptions } from '../sources/types.js';
import type { Mapping } from '../outputs/mapping.js';
import type { Region, RegionOptions } from './regions.js';
import type { OutputType, Spec } from './spec.js';

/**
 * What a plan depends on besides the spec and the picture: the region to use, and the batch's largest unpadded size.
 */
export interface PlanOptions {
  roi?: Rect;
  batch?: Size;
}

interface Entry {
  key: unknown;
  plan: InstanceType<FramesCore['Plan']>;
  /** Every use of the plan shares it, so copy any part that goes to the caller. */
  info: PlanInfo;
}

const plans = /* @__PURE__ */ new PlanCache<Entry>();

/** Looks up or compiles the plans of one spec, and runs them. */
export class Planner<T extends OutputType> {
  readonly type: T;
  readonly layout: Spec['layout'];
  readonly padsToBatch: boolean;
  /** The spec as JSON. */
  readonly spec: string;
  /** Serialises all async work, so that only one call uses the staging buffer at a time. */
  readonly queue = new Queue();
  readonly staging = new Staging();

  constructor(spec: Spec<T>) {
    const copy = copySettings(spec);
    refuseExport(copy);
    const { type, layout, padsToBatch } = framesWasm.call((core) => core.checkSpec(copy));
    [this.type, this.layout, this.padsToBatch] = [type as T, layout, padsToBatch];
    this.spec = JSON.stringify(copy);
  }

  /** The output's dims and mapping, and the input bytes that it needs, without running the plan. */
  info(picture: Picture, planOptions: PlanOptions): PlanInfo {
    return this.#entry(picture, planOptions).info;
  }

  /** Captures `source` now, and queues `task` with its picture. */
  withPicture<R>(source: Source, yuv: YuvOptions, task: (picture: Picture) => Promise<R>): Promise<R> {
    return withCapture(source, (capture) => this.queue.add(async () => task(await capture.picture(yuv))));
  }

  /** Reads a picture's bytes, and writes its result as item `index` of `tensor`. */
  async fill(picture: Picture, planOptions: PlanOptions, tensor: Tensor<T>, index = 0): Promise<void> {
    if (picture.content instanceof PictureFile)
      return this.#stream(picture, picture.content, planOptions, tensor, index);
    this.write(
      picture,
      planOptions,
      await this.staging.read(picture, this.info(picture, planOptions).copy),
      tensor,
      index,
    );
  }

  /** Does what `fill` does, for a picture whose bytes are already in `input`. */
  write(picture: Picture, planOptions: PlanOptions, input: Uint8Array, tensor: Tensor<T>, index = 0): void {
    checkApart(picture.name, input, tensor.data);
    const { plan } = this.#entry(picture, planOptions);
    framesWasm.call(() => plan.run(input, bytesOf(tensor.data), index));
  }

  /** Does what `write` does, at element `start` of a tensor of any shape. With `patching`, it writes patches. */
  writeAt(
    picture: Picture,
    planOptions: PlanOptions,
    input: Uint8Array,
    tensor: Tensor<T>,
    start: number,
    patching?: Patching,
  ): void {
    const { plan } = this.#entry(picture, planOptions);
    framesWasm.call(() => plan.store(input, bytesOf(tensor.data), start, patching));
  }

  /** Parses a call's regions for `use`. They change with every frame, so their plan bypasses the cache. */
  async withRegions<R>(
    regions: readonly Region[],
    { border, value }: Pick<RegionOptions, 'border' | 'value'>,
    use: (job: Regions) => Promise<R>,
  ): Promise<R> {
    const job = framesWasm.call(
      (core) => new core.Regions(JSON.parse(this.spec) as unknown, regions, { border, value }),
    );
    try {
      return await use(job);
    } finally {
      free(job);
    }
  }

  /** Makes a batch of regions. */
  regions(
    source: Source,
    regions: readonly Region[],
    { out, border, value, ...yuv }: RegionOptions<T>,
  ): Promise<TensorResult<T> & { mappings: Mapping[] }> {
    return this.withRegions(regions, { border, value }, (job) =>
      this.withPicture(source, yuv, async (picture) => {
        const { dims, mappings, copy } = framesWasm.call(() => job.plan(picture.name, picture.description));
        const tensor = allocate(this.type, dims, out);
        const input = await this.staging.read(picture, copy);
        checkApart(picture.name, input, tensor.data);
        framesWasm.call(() => job.run(input, bytesOf(tensor.data)));
        return { ...tensor, mappings };
      }),
    );
  }

  /** Runs the plan a band at a time as the file is decoded. The staging buffer holds only the rows of one band. */
  #stream(picture: Picture, file: PictureFile, planOptions: PlanOptions, tensor: Tensor<T>, index: number) {
    // Another call may evict the plan during any `await`, so it is looked up for each band.
    const entry = () => this.#entry(picture, planOptions);
    const { plan, info } = entry();
    const [bands, { rect, layout }] = [framesWasm.call(() => plan.bands()), info.copy];
    const { stride } = layout[0];
    return file.decode(async (read) => {
      const rows = this.staging.buffer(stride * Math.max(...bands.map(({ height }) => height)));
      for (const [band, { y, height }] of bands.entries()) {
        // The rows that this band shares with the one before move up, and the decoder adds the rest.
        const before = bands[band - 1];
        if (before && before.y < y) rows.copyWithin(0, (y - before.y) * stride, before.height * stride);
        await read({ ...rect, y, height }, rows);
        const { plan } = entry();
        framesWasm.call(() => plan.runBand(band, rows, bytesOf(tensor.data), index));
      }
    });
  }

  #entry({ name, description }: Picture, planOptions: PlanOptions): Entry {
    const key = [this.spec, description, planOptions];
    const known = plans.find((entry) => deepEqual(entry.key, key));
    if (known) return known;
    const plan = framesWasm.call(
      (core) => new core.Plan(JSON.parse(this.spec) as unknown, name, description, planOptions.roi, planOptions.batch),
    );
    return plans.add({ key, plan, info: plan.outline() });
  }
}

/** `known` is plain data that Rust has accepted, which bounds the recursion. */
export function deepEqual(known: unknown, other: unknown): boolean {
  if (typeof known !== 'object' || typeof other !== 'object' || !known || !other) return known === other;
  // Before listing keys, of which a typed array may have millions.
  if ((known as unknown[]).length !== (other as unknown[]).length) return false;
  const keys = Object.keys(known) as (keyof object)[];
  return (
    keys.length === Object.keys(other).length && keys.every((key) => key in other && deepEqual(known[key], other[key]))
  );
}
