// A plan is one spec compiled for one shape of picture. Plans live in wasm memory. They belong to one small cache and
// not to the caller's objects, which is why those need no freeing.
import type { Patching, PlanInfo, Regions } from '../generated/frames.js';
import { callFrames, type FramesCore } from '../runtime/core.js';
import type { Rect, Size } from '../runtime/geometry.js';
import { Queue } from '../runtime/queue.js';
import { Recent } from '../runtime/recent.js';
import { copySettings } from '../runtime/settings.js';
import { allocate, bytesOf, checkApart, type Tensor, type TensorResult } from '../runtime/tensor.js';
import { withCapture } from '../sources/capture.js';
import { Staging, type Picture } from '../sources/picture.js';
import type { Source, YuvOptions } from '../sources/types.js';
import type { Mapping } from './mapping.js';
import type { Region, RegionOptions } from './regions.js';
import type { OutputType, Spec } from './spec.js';

/** The part of a picture to use, and the largest unpadded sides in its batch. */
export interface Framing {
  roi?: Rect;
  batch?: Size;
}

interface Entry {
  key: unknown;
  plan: InstanceType<FramesCore['Plan']>;
  /** Every use of the plan shares it, so copy any part that goes to the caller. */
  outline: PlanInfo;
}

const plans = /* @__PURE__ */ new Recent<Entry>();

/** Finds or makes the plans of one spec, and runs them. */
export class Planner<T extends OutputType> {
  readonly type: T;
  readonly layout: Spec['layout'];
  readonly padsToBatch: boolean;
  /** The spec as JSON. */
  readonly spec: string;
  /** All async work goes through this, which also keeps it from sharing the staging buffer. */
  readonly queue = new Queue();
  readonly staging = new Staging();

  constructor(spec: Spec<T>) {
    const copy = copySettings(spec);
    const { type, layout, padsToBatch } = callFrames((core) => core.checkSpec(copy));
    [this.type, this.layout, this.padsToBatch] = [type as T, layout, padsToBatch];
    this.spec = JSON.stringify(copy);
  }

  outline(picture: Picture, framing: Framing): PlanInfo {
    return this.#entry(picture, framing).outline;
  }

  /** Captures `source` now, and hands its picture to `task` in turn. */
  withPicture<R>(source: Source, yuv: YuvOptions, task: (picture: Picture) => Promise<R>): Promise<R> {
    return withCapture(source, (capture) => this.queue.add(async () => task(await capture.picture(yuv))));
  }

  /** Gets a picture's bytes, and writes it. */
  async fill(picture: Picture, framing: Framing, tensor: Tensor<T>, index = 0): Promise<void> {
    this.write(picture, framing, await this.staging.read(picture, this.outline(picture, framing).copy), tensor, index);
  }

  /** Writes a picture whose bytes are `input`, as picture `index` of `tensor`. */
  write(picture: Picture, framing: Framing, input: Uint8Array, tensor: Tensor<T>, index = 0): void {
    checkApart(picture.name, input, tensor.data);
    const { plan } = this.#entry(picture, framing);
    callFrames(() => plan.run(input, bytesOf(tensor.data), index));
  }

  /** The same from element `start` of a tensor of any shape, and as patches if `patching` is given. */
  store(
    picture: Picture,
    framing: Framing,
    input: Uint8Array,
    tensor: Tensor<T>,
    start: number,
    patching?: Patching,
  ): void {
    const { plan } = this.#entry(picture, framing);
    callFrames(() => plan.store(input, bytesOf(tensor.data), start, patching));
  }

  /** Reads a call's regions for `use`. They differ from frame to frame, so their plan is not kept, and displaces no other. */
  async withRegions<R>(
    regions: readonly Region[],
    { border, value }: Pick<RegionOptions, 'border' | 'value'>,
    use: (job: Regions) => Promise<R>,
  ): Promise<R> {
    const job = callFrames((core) => new core.Regions(JSON.parse(this.spec) as unknown, regions, { border, value }));
    try {
      return await use(job);
    } finally {
      job.free();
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
        const { dims, mappings, copy } = callFrames(() => job.plan(picture.name, picture.description));
        const tensor = allocate(this.type, dims, out);
        const input = await this.staging.read(picture, copy);
        checkApart(picture.name, input, tensor.data);
        callFrames(() => job.run(input, bytesOf(tensor.data)));
        return { ...tensor, mappings };
      }),
    );
  }

  #entry({ name, description }: Picture, framing: Framing): Entry {
    const key = [this.spec, description, framing];
    const known = plans.find((entry) => same(entry.key, key));
    if (known) return known;
    const plan = callFrames(
      (core) => new core.Plan(JSON.parse(this.spec) as unknown, name, description, framing.roi, framing.batch),
    );
    return plans.add({ key, plan, outline: plan.outline() });
  }
}

/** Deep equality. `known` is plain data that Rust accepted, which bounds the depth. */
export function same(known: unknown, other: unknown): boolean {
  if (typeof known !== 'object' || typeof other !== 'object' || !known || !other) return known === other;
  // Before listing keys, of which a typed array may have millions.
  if ((known as unknown[]).length !== (other as unknown[]).length) return false;
  const keys = Object.keys(known) as (keyof object)[];
  return keys.length === Object.keys(other).length && keys.every((key) => key in other && same(known[key], other[key]));
}
