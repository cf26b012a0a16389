// Which way a source takes to the GPU: as its own bytes, or as a texture that the browser fills.
import type { CopyPlan } from '../generated/frames.js';
import { TensorprepError } from '../runtime/error.js';
import type { Description, Held, Staging } from '../sources/picture.js';
import type { YuvOptions } from '../sources/types.js';
import type { Gpu } from './device.js';
import { routeOf, textureSize, type Job } from './dispatcher.js';
import { keepsStraightAlpha } from './straight-alpha.js';

export interface GpuInput {
  /** What errors call it. */
  name: string;
  description: Description;
  /** Gives what the dispatcher brings in, once the plan has said which bytes it needs. */
  read(copy: CopyPlan): Promise<Job['image']>;
}

/** A bitmap is a texture where that keeps its colours, and with `zeroCopy` so is a frame. All else is read as on the CPU. */
export async function inputOf(
  gpu: Gpu,
  held: Held,
  yuv: YuvOptions,
  zeroCopy: boolean,
  staging: Staging,
): Promise<GpuInput> {
  const { name } = held;
  const image = await held.image?.();
  if (image && !('description' in image)) {
    const isFrame = routeOf(image) === 'video';
    if (isFrame && zeroCopy) refuseOverrides(name, yuv);
    if (isFrame ? zeroCopy : await keepsStraightAlpha(gpu))
      return { name, description: textureSize(image), read: async () => image };
  }
  const picture = await held.picture(yuv);
  const read = async (copy: CopyPlan) => {
    const bytes = await staging.read(picture, copy);
    if (bytes.length >= copy.bytes) return bytes.subarray(0, copy.bytes);
    throw new TensorprepError('invalid-argument', `${name}.data was detached or shrunk while the call was pending`);
  };
  return { name, description: picture.description, read };
}

function refuseOverrides(name: string, { matrix, fullRange }: YuvOptions): void {
  if (matrix === undefined && fullRange === undefined) return;
  const message = `options.${matrix ? 'matrix' : 'fullRange'} cannot be applied to ${name}`;
  throw new TensorprepError(
    'unsupported',
    `${message}, whose colours the browser converts under zeroCopy; leave one out`,
  );
}
