// The batching that the CPU and GPU preprocessors share.
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { framesOf, type Clip } from '../sources/clip.js';
import { withFrames, type Frames } from '../sources/frames.js';
import type { YuvOptions } from '../sources/types.js';
import { copyMapping, type Mapping } from '../outputs/mapping.js';
import type { PlanOptions, Planner } from './planner.js';
import type { OutputType } from './spec.js';

/** Captures `sources` now, and queues `fill`, which makes their tensor. */
export function withBatch<R>(
  planner: Planner<OutputType>,
  sources: Clip,
  yuv: YuvOptions,
  fill: (batch: Batch) => Promise<R>,
): Promise<R & { mappings: Mapping[] }> {
  return withFrames('sources', framesOf('sources', sources), (frames) =>
    planner.queue.add(async () => {
      const batch = new Batch(frames, await planOptionsOf(planner, frames, yuv));
      return { ...(await fill(batch)), mappings: batch.mappings };
    }),
  );
}

/**
 * For `pad: { to: 'batch' }`, finds the largest unpadded width and height. Each image file is released once it is
 * measured, because keeping all of them open would take far more memory than the tensor. A video file is not decoded
 * twice for this, so its frames must have one size.
 */
async function planOptionsOf(
  planner: Planner<OutputType>,
  { captures }: Frames,
  yuv: YuvOptions,
): Promise<PlanOptions> {
  if (!planner.padsToBatch || !captures) return {};
  const largest: Size = { width: 0, height: 0 };
  // Backwards, so that the one that stays open is the first that the batch needs.
  for (const capture of [...captures].reverse()) {
    const { width, height } = planner.info(await capture.picture(yuv), {}).unpadded;
    largest.width = Math.max(largest.width, width);
    largest.height = Math.max(largest.height, height);
    if (capture !== captures[0]) capture.release();
  }
  return { batch: largest };
}

/** The pictures of a batch, which may come in any order, but must all become one size. */
export class Batch {
  readonly mappings: Mapping[] = [];
  #first?: { name: string; size: string };

  constructor(
    readonly frames: Frames,
    readonly planOptions: PlanOptions,
  ) {}

  /** Records the output size and mapping of the picture at `position`, and returns the dims of the whole batch. */
  add(name: string, position: number, { dims, mapping }: { dims: number[]; mapping: Mapping }): number[] {
    const size = `${mapping.size.width}x${mapping.size.height}`;
    const first = (this.#first ??= { name, size });
    if (size !== first.size) {
      const message = `${name} becomes ${size}, but ${first.name} becomes ${first.size}; crop or pad them to one size`;
      throw new TensorprepError('invalid-argument', message);
    }
    this.mappings[position] = copyMapping(mapping);
    return [this.frames.length, ...dims.slice(1)];
  }
}
