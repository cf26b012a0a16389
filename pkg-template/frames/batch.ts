// What a batch needs, whether the CPU or a GPU makes it.
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import type { Frames } from '../sources/frames.js';
import type { YuvOptions } from '../sources/types.js';
import { copyMapping, type Mapping } from './mapping.js';
import type { Framing, Planner } from './planner.js';
import type { OutputType } from './spec.js';

/**
 * Finds the largest unpadded width and height, if the spec pads to them. The frames of a video file are not
 * decoded twice for it, and so must have one size. Each file is released once it is measured, because holding all of them decoded would take far more memory
 * than the tensor.
 */
export async function framingOf(planner: Planner<OutputType>, { captures }: Frames, yuv: YuvOptions): Promise<Framing> {
  if (!planner.padsToBatch || !captures) return {};
  const largest: Size = { width: 0, height: 0 };
  // Backwards, so that the one that stays decoded is the first that the batch needs.
  for (const capture of [...captures].reverse()) {
    const { width, height } = planner.outline(await capture.picture(yuv), {}).unpadded;
    largest.width = Math.max(largest.width, width);
    largest.height = Math.max(largest.height, height);
    if (capture !== captures[0]) capture.release();
  }
  return { batch: largest };
}

/** The mappings of a batch, whose pictures may come in any order, but must all become one size. */
export class BatchMappings {
  readonly list: Mapping[] = [];
  #first?: { name: string; size: string };

  add(name: string, position: number, mapping: Mapping): void {
    const size = `${mapping.size.width}x${mapping.size.height}`;
    const first = (this.#first ??= { name, size });
    if (size !== first.size) {
      const message = `${name} becomes ${size}, but ${first.name} becomes ${first.size}; crop or pad them to one size`;
      throw new TensorprepError('invalid-argument', message);
    }
    this.list[position] = copyMapping(mapping);
  }
}
